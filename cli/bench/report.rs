//! The findings as text for a terminal.

use std::collections::BTreeSet;

use arboracle_client::bench::{Baseline, Ending, Group, Medians, Ratio, Row, Terms};

use super::Findings;
use super::paper::{LEGEND, by_terms, cells};
use crate::output::table;

/// The terms in words.
pub fn caption(Terms { sources, policy, eq_cost, .. }: &Terms) -> String {
    let of_eqs = format!("{policy} counterexamples");
    match sources.split(',').collect::<Vec<_>>() {
        _ if sources.is_empty() => format!("EQ price {eq_cost}, {of_eqs}"),
        used if used.contains(&"eq") => format!("EQ price {eq_cost}, {of_eqs}, sources {sources}"),
        _ => format!("No EQs, sources {sources}"),
    }
}

/// A section for each of the terms.
pub fn text(findings: &Findings<'_>) -> String {
    let sections = by_terms(&findings.medians).map(|(terms, medians)| section(findings, terms, medians));
    sections.collect::<Vec<_>>().join("\n\n")
}

fn section(findings: &Findings<'_>, terms: &Terms, medians: &[Medians]) -> String {
    let rows: Vec<&Row> = findings.results.rows().filter(|row| row.terms() == *terms).collect();
    let summary: Vec<&Group> = findings.summary.iter().filter(|group| group.terms == *terms).collect();
    let mut tables = vec![format!("{}:\n{}", caption(terms), runs(&rows, findings.baseline))];
    if medians.iter().any(|medians| medians.runs > 1) {
        let mut cells = cells(medians);
        cells[0].iter_mut().for_each(|title| title.make_ascii_uppercase());
        tables.push(format!("{LEGEND}:\n{}", table(cells)));
    }
    tables.push(totals(&summary));
    if summary.iter().any(|group| group.cost_over_peer.is_some()) {
        tables.push(format!(
            "Each count divided by the best peer's, as geometric means over the solved runs:\n{}",
            over_peers(&summary)
        ));
    }
    let noted = rows.iter().filter(|row| !row.note.is_empty() && row.outcome != Ending::TooLarge);
    let notes = noted.map(|row| [row.target.clone(), row.algorithm.clone(), row.note.clone()]);
    tables.push(table(BTreeSet::from_iter(notes)));
    tables.join("\n\n").trim_end().to_owned()
}

fn runs(rows: &[&Row], baseline: &Baseline) -> String {
    let peer = |row: &Row| baseline.peer(row)?.cost(row.eq_cost).filter(|_| row.is_solved());
    let header = [
        "TARGET",
        "ALGORITHM",
        "SEED",
        "OUTCOME",
        "STATES",
        "TRANSITIONS",
        "MQ",
        "NODES",
        "EQ",
        "REQUESTS",
        "SECONDS",
        "COST/PEER",
    ];
    headed(
        header,
        rows.iter().map(|row| {
            [
                row.target.clone(),
                row.algorithm.clone(),
                row.seed.to_string(),
                serde_json::json!(row.outcome).as_str().unwrap_or_default().to_owned(),
                row.states.to_string(),
                row.transitions.to_string(),
                row.mq.to_string(),
                row.mq_nodes.to_string(),
                row.eq.to_string(),
                row.requests.to_string(),
                format!("{:.3}", row.seconds),
                peer(row).map_or(String::new(), |cost| format!("{:.3}", row.cost as f64 / cost.max(1.0))),
            ]
        }),
    )
}

fn totals(summary: &[&Group]) -> String {
    headed(
        [
            "SET",
            "ALGORITHM",
            "SOLVED",
            "MQ",
            "NODES",
            "EQ",
            "COST",
            "SECONDS",
            "REQUESTS/(EQ+STATES)",
            "COST/FIRST",
            "NODES/FIRST",
        ],
        summary.iter().map(|group| {
            [
                group.set.clone(),
                group.algorithm.clone(),
                format!("{} of {}", group.solved, group.runs),
                group.mq.to_string(),
                group.mq_nodes.to_string(),
                group.eq.to_string(),
                group.cost.to_string(),
                format!("{:.2}", group.seconds),
                mean(group.requests_per_round),
                spread(group.cost_over_first),
                mean(group.mq_nodes_over_first),
            ]
        }),
    )
}

fn over_peers(summary: &[&Group]) -> String {
    let rows = summary.iter().filter_map(|group| {
        Some([
            group.set.clone(),
            group.algorithm.clone(),
            group.cost_over_peer?.runs.to_string(),
            spread(group.cost_over_peer),
            mean(group.mq_over_peer),
            mean(group.eq_over_peer),
            mean(group.requests_over_peer),
        ])
    });
    headed(["SET", "ALGORITHM", "RUNS", "COST", "MQ", "EQ", "REQUESTS"], rows)
}

fn mean(ratio: Option<Ratio>) -> String {
    ratio.map_or(String::new(), |ratio| format!("{:.3}", ratio.mean))
}

fn spread(ratio: Option<Ratio>) -> String {
    ratio.map_or(String::new(), |Ratio { mean, least, most, .. }| {
        format!("{mean:.3} ({least:.3} to {most:.3})")
    })
}

/// A table in which a column without any value has no title.
fn headed<const N: usize>(header: [&str; N], rows: impl Iterator<Item = [String; N]>) -> String {
    let rows: Vec<[String; N]> = rows.collect();
    let title =
        |column: usize| if rows.iter().all(|row| row[column].is_empty()) { "" } else { header[column] };
    table([std::array::from_fn(|column| title(column).to_owned())].into_iter().chain(rows))
}
