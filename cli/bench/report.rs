//! The rows and the summary as text.

use arboracle_client::bench::{Baseline, Ending, Group, Ratio, Results, Row};

use crate::output::table;

pub fn text(results: &Results, summary: &[Group], baseline: &Baseline) -> String {
    let mut tables = vec![runs(results, baseline), totals(summary)];
    if summary.iter().any(|group| group.cost_over_peer.is_some()) {
        tables.push(format!(
            "Over the best peer's, as geometric means of the solved runs:\n{}",
            over_peers(summary)
        ));
    }
    let failures = results.rows().filter(|row| row.outcome == Ending::Failed);
    tables.push(table(failures.map(|row| [row.target.clone(), row.algorithm.clone(), row.note.clone()])));
    tables.join("\n\n").trim_end().to_owned()
}

fn runs(results: &Results, baseline: &Baseline) -> String {
    let peer = |row: &Row| baseline.peer(&row.target)?.cost(row.eq_cost).filter(|_| row.is_solved());
    let last = if results.rows().any(|row| peer(row).is_some()) { "COST/PEER" } else { "" };
    let header = [
        "TARGET",
        "ALGORITHM",
        "SEED",
        "OUTCOME",
        "STATES",
        "TRANSITIONS",
        "MQ",
        "EQ",
        "REQUESTS",
        "SECONDS",
        last,
    ];
    headed(
        header,
        results.rows().map(|row| {
            [
                row.target.clone(),
                row.algorithm.clone(),
                row.seed.to_string(),
                serde_json::json!(row.outcome).as_str().unwrap_or_default().to_owned(),
                row.states.to_string(),
                row.transitions.to_string(),
                row.mq.to_string(),
                row.eq.to_string(),
                row.requests.to_string(),
                format!("{:.3}", row.seconds),
                peer(row)
                    .map_or(String::new(), |cost| format!("{:.3}", row.cost as f64 / cost.max(1) as f64)),
            ]
        }),
    )
}

fn totals(summary: &[Group]) -> String {
    let last = if summary.iter().any(|group| group.cost_over_first.is_some()) { "COST/FIRST" } else { "" };
    headed(
        ["SET", "ALGORITHM", "SOLVED", "MQ", "EQ", "COST", "SECONDS", "REQUESTS/(EQ+STATES)", last],
        summary.iter().map(|group| {
            [
                group.set.clone(),
                group.algorithm.clone(),
                format!("{} of {}", group.solved, group.runs),
                group.mq.to_string(),
                group.eq.to_string(),
                group.cost.to_string(),
                format!("{:.2}", group.seconds),
                mean(group.requests_per_round),
                spread(group.cost_over_first),
            ]
        }),
    )
}

fn over_peers(summary: &[Group]) -> String {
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

fn headed<const N: usize>(header: [&str; N], rows: impl Iterator<Item = [String; N]>) -> String {
    table([header.map(String::from)].into_iter().chain(rows))
}
