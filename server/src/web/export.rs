//! Results as tables and plots, for spreadsheets, scripts and papers.

use arboracle_proto::v1;
use serde::Serialize;

pub use super::plot::{Point, Series, scatter};
pub use super::text::compact;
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
}

impl From<v1::RunRecord> for RunRow {
    fn from(record: v1::RunRecord) -> Self {
        let run = record.run.unwrap_or_default();
        let v1::Counts { mq, mq_nodes, eq, samples, requests, cost } = run.counts.unwrap_or_default();
        let (started, updated) = (time_text(record.started_ms), time_text(record.updated_ms));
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
    let mut safe = csv::Writer::from_writer(Vec::new());
    safe.write_record(reader.headers()?)?;
    for record in reader.records().skip(1) {
        safe.write_record(record?.iter().map(as_text))?;
    }
    safe.flush()?;
    Ok(String::from_utf8_lossy(safe.get_ref()).into_owned())
}

/// Guards each part between semicolons, because spreadsheets in some locales split cells there.
fn as_text(cell: &str) -> String {
    let guard = |part: &str| {
        if part.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{part}") } else { part.to_owned() }
    };
    cell.split(';').map(guard).collect::<Vec<_>>().join(";")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn formulas_stay_text_and_an_empty_table_has_its_header() {
        let team = |name: &str| v1::Team { name: name.into(), revoked: false };
        assert_eq!(csv::<v1::Team>([]).unwrap(), "name,revoked\n");
        let table = csv([team("=1+1"), team("a,b"), team("x;@y")]).unwrap();
        assert_eq!(table, "name,revoked\n'=1+1,false\n\"a,b\",false\nx;'@y,false\n");
    }
}
