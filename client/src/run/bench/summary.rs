//! Totals and geometric means for each set of targets, each kind of terms and each algorithm.

use std::collections::btree_map::{BTreeMap, IntoValues};

use serde::Serialize;

use super::{Baseline, Peer, Results, Row, Terms};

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

/// One algorithm on one set of targets under equal terms. The totals are those of all runs, solved or not.
#[derive(Clone, Debug, Serialize)]
#[allow(missing_docs, reason = "the totals are those of the rows' columns")]
#[non_exhaustive]
pub struct Group {
    pub set: String,
    #[serde(flatten)]
    pub terms: Terms,
    pub algorithm: String,
    pub runs: usize,
    pub solved: usize,
    pub mq: u64,
    pub mq_nodes: u64,
    pub eq: u64,
    pub cost: u64,
    pub requests: u64,
    pub seconds: f64,
    /// Requests over equivalence queries plus states.
    pub requests_per_round: Option<Ratio>,
    /// The cost over that of the first algorithm, where both solved the target.
    pub cost_over_first: Option<Ratio>,
    pub mq_nodes_over_first: Option<Ratio>,
    pub cost_over_peer: Option<Ratio>,
    pub mq_over_peer: Option<Ratio>,
    pub eq_over_peer: Option<Ratio>,
    pub requests_over_peer: Option<Ratio>,
}

/// A group for each set that the baseline names, each of the terms and each named algorithm. The other targets form
/// one more set.
pub fn summarise(results: &Results, algorithms: &[impl AsRef<str>], baseline: &Baseline) -> Vec<Group> {
    let set = |row: &Row| baseline.peer(row).and_then(|peer| peer.set.as_deref());
    let rest = if results.rows().any(|row| set(row).is_some()) { "other" } else { "all" };
    let is_first = |row: &Row| algorithms.first().is_some_and(|first| first.as_ref() == row.algorithm);
    let firsts: BTreeMap<_, _> =
        results.rows().filter(|row| is_first(row) && row.is_solved()).map(|row| (row.task(), row)).collect();
    let group = |rows: Vec<&Row>| {
        let total = |count: fn(&Row) -> u64| rows.iter().map(|row| count(row)).fold(0, u64::saturating_add);
        let over_first = |count: fn(&Row) -> u64| {
            let first = |row: &Row| firsts.get(&row.task()).filter(|_| !is_first(row));
            ratio(&rows, |row| Some((count(row), count(first(row)?) as f64)))
        };
        let over_peer = |ours: fn(&Row) -> u64, theirs: fn(&Peer, &Row) -> Option<f64>| {
            ratio(&rows, |row| Some((ours(row), theirs(baseline.peer(row)?, row)?)))
        };
        Group {
            set: set(rows[0]).unwrap_or(rest).into(),
            terms: rows[0].terms(),
            algorithm: rows[0].algorithm.clone(),
            runs: rows.len(),
            solved: rows.iter().filter(|row| row.is_solved()).count(),
            mq: total(|row| row.mq),
            mq_nodes: total(|row| row.mq_nodes),
            eq: total(|row| row.eq),
            cost: total(|row| row.cost),
            requests: total(|row| row.requests),
            seconds: rows.iter().map(|row| row.seconds).sum(),
            requests_per_round: ratio(&rows, |row| Some((row.requests, row.eq as f64 + row.states as f64))),
            cost_over_first: over_first(|row| row.cost),
            mq_nodes_over_first: over_first(|row| row.mq_nodes),
            cost_over_peer: over_peer(|row| row.cost, |peer, row| peer.cost(row.eq_cost)),
            mq_over_peer: over_peer(|row| row.mq, |peer, _| peer.mq),
            eq_over_peer: over_peer(|row| row.eq, |peer, _| peer.eq),
            requests_over_peer: over_peer(|row| row.requests, |peer, _| peer.requests),
        }
    };
    grouped(results, algorithms, |row| set(row).unwrap_or(rest)).map(group).collect()
}

/// The rows of the named algorithms in groups, none empty, by their terms, by `part` and by algorithm.
pub(super) fn grouped<'a>(
    results: &'a Results,
    algorithms: &[impl AsRef<str>],
    part: impl Fn(&'a Row) -> &'a str,
) -> IntoValues<(Terms, &'a str, usize), Vec<&'a Row>> {
    let mut groups: BTreeMap<_, Vec<&Row>> = BTreeMap::new();
    for row in results.rows() {
        if let Some(algorithm) = algorithms.iter().position(|algorithm| algorithm.as_ref() == row.algorithm) {
            groups.entry((row.terms(), part(row), algorithm)).or_default().push(row);
        }
    }
    groups.into_values()
}

fn ratio(rows: &[&Row], counts: impl Fn(&Row) -> Option<(u64, f64)>) -> Option<Ratio> {
    let counts = rows.iter().filter(|row| row.is_solved()).filter_map(|row| counts(row));
    let ratios: Vec<f64> = counts.map(|(ours, theirs)| ours.max(1) as f64 / theirs.max(1.0)).collect();
    let (least, most) = (ratios.iter().copied().reduce(f64::min)?, ratios.iter().copied().reduce(f64::max)?);
    let mean = (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp();
    Some(Ratio { runs: ratios.len(), mean, least, most })
}
