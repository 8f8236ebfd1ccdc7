//! Results as tables and plots, for spreadsheets, scripts and papers.

use arboracle_proto::v1;
use hashbrown::HashMap;
use serde::Serialize;

pub use super::figures::{Interval, Series, intervals, scatter};
pub use super::plot::Point;
pub use super::text::{compact, grouped};
pub use super::transcript::Step;
pub use crate::clock::time_text;

/// A run as one flat row.
#[derive(Clone, Debug, Default, Serialize)]
#[allow(missing_docs, reason = "the fields are those of the protocol's RunRecord and Counts")]
#[non_exhaustive]
pub struct RunRow {
    pub run: String,
    pub team: String,
    pub target: String,
    pub ranked: bool,
    pub status: String,
    pub mq: u64,
    pub mq_nodes: u64,
    pub eq: u64,
    pub samples: u64,
    pub requests: u64,
    pub cost: u64,
    pub started: String,
    pub updated: String,
    pub learner: String,
    pub credit: Option<f64>,
}

impl From<v1::RunRecord> for RunRow {
    fn from(record: v1::RunRecord) -> Self {
        let run = record.run.unwrap_or_default();
        let v1::Counts { mq, mq_nodes, eq, samples, requests, cost } = run.counts.unwrap_or_default();
        let (started, updated) = (time_text(record.started_ms), time_text(record.updated_ms));
        let (learner, credit) = (record.learner, run.credit);
        let (team, ranked, status, run, target) =
            (record.team, record.ranked, run.status().word(), run.id, run.target);
        Self {
            run,
            team,
            target,
            ranked,
            status,
            mq,
            mq_nodes,
            eq,
            samples,
            requests,
            cost,
            started,
            updated,
            learner,
            credit,
        }
    }
}

/// Flat rows as CSV, under a header that is there even without rows.
///
/// A cell that a spreadsheet would run as a formula gets a leading apostrophe.
pub fn csv<Row: Serialize + Default>(rows: impl IntoIterator<Item = Row>) -> Result<String, csv::Error> {
    let mut plain = csv::Writer::from_writer(Vec::new());
    // The header comes with the first row, so a blank one goes first and is dropped below.
    std::iter::once(Row::default()).chain(rows).try_for_each(|row| plain.serialize(row))?;
    plain.flush()?;
    let mut reader = csv::Reader::from_reader(plain.get_ref().as_slice());
    let records = std::iter::once(reader.headers().cloned()).chain(reader.records().skip(1));
    Ok(csv_of(&records.collect::<Result<Vec<_>, _>>()?))
}

/// Rows of cells as CSV, guarded as in [`csv()`].
pub fn csv_of<Cell: AsRef<str>>(rows: impl IntoIterator<Item = impl IntoIterator<Item = Cell>>) -> String {
    let mut writer = csv::WriterBuilder::new().flexible(true).from_writer(Vec::new());
    for row in rows {
        writer
            .write_record(row.into_iter().map(|cell| as_text(cell.as_ref())))
            .expect("memory takes any row");
    }
    String::from_utf8_lossy(&writer.into_inner().expect("memory takes any row")).into_owned()
}

/// The board as rows of cells under a header. Each of the `targets` adds a column with the cost of a solved run and,
/// if it gives partial credit, one with the credit.
pub fn board_cells(board: &[v1::BoardRow], targets: &[v1::TargetGrades]) -> Vec<Vec<String>> {
    let mut header = Vec::from(["rank", "team", "solved", "cost", "mq", "eq"].map(String::from));
    header.extend(board.first().and_then(|row| row.credit).map(|_| "credit".into()));
    let mut grades = HashMap::new();
    for target in targets {
        header.push(target.target.clone());
        header.extend(target.credit.then(|| format!("{} credit", target.target)));
        grades.extend(target.grades.iter().map(|grade| ((&target.target, &grade.team), grade)));
    }
    let cells = |row: &v1::BoardRow| {
        let mut cells = vec![row.rank.to_string(), row.team.clone()];
        cells.extend([row.solved, row.cost, row.mq, row.eq].map(|count| count.to_string()));
        cells.extend(row.credit.map(|credit| credit.to_string()));
        for target in targets {
            let grade = grades.get(&(&target.target, &row.team));
            cells.push(
                grade.filter(|grade| grade.solved).map(|grade| grade.cost.to_string()).unwrap_or_default(),
            );
            cells.extend(
                target.credit.then(|| grade.map(|grade| grade.credit.to_string()).unwrap_or_default()),
            );
        }
        cells
    };
    std::iter::once(header).chain(board.iter().map(cells)).collect()
}

/// Guards each part between semicolons, because spreadsheets in some locales split cells there.
fn as_text(cell: &str) -> String {
    let guard = |part: &str| if is_formula(part) { format!("'{part}") } else { part.to_owned() };
    cell.split(';').map(guard).collect::<Vec<_>>().join(";")
}

/// A cell without the apostrophes that [`csv()`] adds.
pub fn unguarded(cell: &str) -> String {
    let plain = |part| str::strip_prefix(part, '\'').filter(|rest| is_formula(rest)).unwrap_or(part);
    cell.split(';').map(plain).collect::<Vec<_>>().join(";")
}

fn is_formula(text: &str) -> bool {
    text.trim_start().starts_with(['=', '+', '-', '@'])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn formulas_stay_text_and_an_empty_table_has_its_header() {
        let team = |name: &str| v1::TeamToken { team: name.into(), token: "t".into() };
        assert_eq!(csv::<v1::TeamToken>([]).unwrap(), "team,token\n");
        let table = csv([team("=1+1"), team("a,b"), team("x;@y")]).unwrap();
        assert_eq!(table, "team,token\n'=1+1,t\n\"a,b\",t\nx;'@y,t\n");
        assert_eq!(["'=1+1", "x;'@y", "'t Hooft"].map(unguarded), ["=1+1", "x;@y", "'t Hooft"]);
    }
}
