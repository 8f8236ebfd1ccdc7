//! Medians and quartiles over the seeds of each target.

use serde::Serialize;

use super::summary::grouped;
use super::{Results, Row, Terms};

/// The values at a quarter, half and three quarters of the way from the least to the greatest.
///
/// Between two values it interpolates, as R and NumPy do by default.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Quartiles {
    /// The first quartile.
    pub lower: f64,
    /// The median.
    pub median: f64,
    /// The third quartile.
    pub upper: f64,
}

/// One algorithm on one target under equal terms. The quartiles are those of the solved runs, if there are any.
#[derive(Clone, Debug, Serialize)]
#[allow(missing_docs, reason = "the quartiles are those of the rows' columns")]
#[non_exhaustive]
pub struct Medians {
    pub target: String,
    #[serde(flatten)]
    pub terms: Terms,
    pub algorithm: String,
    pub runs: usize,
    pub solved: usize,
    pub mq: Option<Quartiles>,
    pub mq_nodes: Option<Quartiles>,
    pub eq: Option<Quartiles>,
    pub cost: Option<Quartiles>,
    pub settled_at: Option<Quartiles>,
    pub seconds: Option<Quartiles>,
}

/// The medians of each named algorithm on each target, in the order of the terms, the targets and the algorithms.
pub fn medians(results: &Results, algorithms: &[impl AsRef<str>]) -> Vec<Medians> {
    let over_seeds = |rows: Vec<&Row>| {
        let solved = rows.iter().copied().filter(|row| row.is_solved());
        let of = |value: fn(&Row) -> Option<f64>| Quartiles::of(solved.clone().filter_map(value).collect());
        Medians {
            target: rows[0].target.clone(),
            terms: rows[0].terms(),
            algorithm: rows[0].algorithm.clone(),
            runs: rows.len(),
            solved: solved.clone().count(),
            mq: of(|row| Some(row.mq as f64)),
            mq_nodes: of(|row| Some(row.mq_nodes as f64)),
            eq: of(|row| Some(row.eq as f64)),
            cost: of(|row| Some(row.cost as f64)),
            settled_at: of(|row| Some(row.settled_at? as f64)),
            seconds: of(|row| Some(row.seconds)),
        }
    };
    grouped(results, algorithms, |row| &row.target).map(over_seeds).collect()
}

impl Quartiles {
    fn of(mut values: Vec<f64>) -> Option<Self> {
        let last = values.len().checked_sub(1)?;
        values.sort_by(f64::total_cmp);
        let [lower, median, upper] = [0.25, 0.5, 0.75].map(|share| {
            let position = share * last as f64;
            let (below, above) = (values[position.floor() as usize], values[position.ceil() as usize]);
            below + position.fract() * (above - below)
        });
        Some(Self { lower, median, upper })
    }
}
