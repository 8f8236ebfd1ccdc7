//! Totals and geometric means for each set of targets and each algorithm.

use std::collections::BTreeMap;

use serde::Serialize;

use super::{Baseline, Peer, Results, Row};

/// Ratios of two counts over the solved runs that have both. A count of 0 is taken as 1.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Ratio {
    /// How many runs.
    pub runs: usize,
    /// The geometric mean.
    pub mean: f64,
    /// The least.
    pub least: f64,
    /// The greatest.
    pub most: f64,
}

/// One algorithm on one set of targets. The totals are those of all runs, solved or not.
#[derive(Clone, Debug, Serialize)]
#[allow(missing_docs, reason = "the totals are those of the rows' columns")]
#[non_exhaustive]
pub struct Group {
    pub set: String,
    pub algorithm: String,
    pub runs: usize,
    pub solved: usize,
    pub mq: u64,
    pub eq: u64,
    pub cost: u64,
    pub requests: u64,
    pub seconds: f64,
    /// Requests over equivalence queries plus states.
    pub requests_per_round: Option<Ratio>,
    /// The cost over that of the first algorithm, where both solved the target.
    pub cost_over_first: Option<Ratio>,
    pub cost_over_peer: Option<Ratio>,
    pub mq_over_peer: Option<Ratio>,
    pub eq_over_peer: Option<Ratio>,
    pub requests_over_peer: Option<Ratio>,
}

/// A group for each named algorithm and each set that the baseline names. The other targets form one more set.
pub fn summarise(results: &Results, algorithms: &[impl AsRef<str>], baseline: &Baseline) -> Vec<Group> {
    let set = |row: &Row| baseline.peer(&row.target).and_then(|peer| peer.set.as_deref());
    let rest = if results.rows().any(|row| set(row).is_some()) { "other" } else { "all" };
    let mut groups: BTreeMap<(&str, usize), Vec<&Row>> = BTreeMap::new();
    for row in results.rows() {
        if let Some(algorithm) = algorithms.iter().position(|algorithm| algorithm.as_ref() == row.algorithm) {
            groups.entry((set(row).unwrap_or(rest), algorithm)).or_default().push(row);
        }
    }
    let group = |((set, algorithm), rows): ((&str, usize), Vec<&Row>)| {
        let total = |count: fn(&Row) -> u64| rows.iter().map(|row| count(row)).fold(0, u64::saturating_add);
        let over_peer = |ours: fn(&Row) -> u64, theirs: fn(&Peer, &Row) -> Option<u64>| {
            ratio(&rows, |row| Some((ours(row), theirs(baseline.peer(&row.target)?, row)?)))
        };
        let first = |row: &Row| {
            results.by(algorithms[0].as_ref(), row).filter(|first| algorithm > 0 && first.is_solved())
        };
        Group {
            set: set.into(),
            algorithm: algorithms[algorithm].as_ref().into(),
            runs: rows.len(),
            solved: rows.iter().filter(|row| row.is_solved()).count(),
            mq: total(|row| row.mq),
            eq: total(|row| row.eq),
            cost: total(|row| row.cost),
            requests: total(|row| row.requests),
            seconds: rows.iter().map(|row| row.seconds).sum(),
            requests_per_round: ratio(&rows, |row| {
                Some((row.requests, row.eq.saturating_add(row.states as u64)))
            }),
            cost_over_first: ratio(&rows, |row| Some((row.cost, first(row)?.cost))),
            cost_over_peer: over_peer(|row| row.cost, |peer, row| peer.cost(row.eq_cost)),
            mq_over_peer: over_peer(|row| row.mq, |peer, _| peer.mq),
            eq_over_peer: over_peer(|row| row.eq, |peer, _| peer.eq),
            requests_over_peer: over_peer(|row| row.requests, |peer, _| peer.requests),
        }
    };
    groups.into_iter().map(group).collect()
}

fn ratio(rows: &[&Row], counts: impl Fn(&Row) -> Option<(u64, u64)>) -> Option<Ratio> {
    let counts = rows.iter().filter(|row| row.is_solved()).filter_map(|row| counts(row));
    let ratios: Vec<f64> = counts.map(|(ours, theirs)| ours.max(1) as f64 / theirs.max(1) as f64).collect();
    let (least, most) = (ratios.iter().copied().reduce(f64::min)?, ratios.iter().copied().reduce(f64::max)?);
    let mean = (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp();
    Some(Ratio { runs: ratios.len(), mean, least, most })
}
