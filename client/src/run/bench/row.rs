//! One row for each run, and the rows of earlier benchmarks.

use std::collections::BTreeMap;
use std::time::Duration;

use arboracle_proto::v1::{Counts, Target};
use serde::{Deserialize, Serialize};

use crate::spreadsheet::{self, TableError};

/// How a run of a benchmark ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Ending {
    /// The teacher confirmed the automaton.
    Equivalent,
    /// The teacher judged it wrong.
    Wrong,
    /// The next query would have passed the budget.
    OutOfBudget,
    /// The time allowed ran out.
    TimedOut,
    /// The learner refused, since its table would pass its limit.
    TooLarge,
    /// Any other error, which the note names.
    #[default]
    Failed,
}

/// One run. `docs/benchmarking.md` explains the columns.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "the manual explains the columns")]
#[non_exhaustive]
pub struct Row {
    pub version: String,
    pub target: String,
    pub target_id: String,
    pub algorithm: String,
    pub policy: String,
    pub eq_cost: u64,
    pub budget: Option<u64>,
    pub seed: u64,
    pub outcome: Ending,
    pub states: usize,
    pub transitions: usize,
    pub mq: u64,
    pub mq_nodes: u64,
    pub eq: u64,
    pub samples: u64,
    pub requests: u64,
    pub cost: u64,
    pub cache_hits: u64,
    pub seconds: f64,
    pub note: String,
}

/// What was run: all of a row that is known beforehand.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Key {
    target: String,
    target_id: String,
    version: String,
    policy: String,
    eq_cost: u64,
    budget: Option<u64>,
    seed: u64,
    algorithm: String,
}

impl Row {
    pub(super) fn new(target: &Target, algorithm: &str, seed: u64) -> Self {
        Self {
            version: env!("CARGO_PKG_VERSION").into(),
            target: target.name.clone(),
            target_id: target.id.clone(),
            algorithm: algorithm.into(),
            policy: target.policy().word(),
            eq_cost: target.eq_cost,
            budget: target.budget,
            seed,
            ..Self::default()
        }
    }

    pub(super) fn charge(&mut self, counts: Counts, cache_hits: u64) {
        let Counts { mq, mq_nodes, eq, samples, requests, cost } = counts;
        *self = Self { mq, mq_nodes, eq, samples, requests, cost, cache_hits, ..std::mem::take(self) };
    }

    /// Whether the target was learned.
    pub fn is_solved(&self) -> bool {
        self.outcome == Ending::Equivalent
    }

    fn key(&self) -> Key {
        let Self { target, target_id, version, policy, eq_cost, budget, seed, algorithm, .. } = self.clone();
        // In a CSV file, apostrophes keep a name from being run as a formula.
        Key { target: target.replace('\'', ""), target_id, version, policy, eq_cost, budget, seed, algorithm }
    }
}

/// The latest row of each run, in the order of the targets' names.
#[derive(Clone, Debug, Default)]
pub struct Results(BTreeMap<Key, Row>);

impl Results {
    /// Reads rows from CSV.
    pub fn parse(text: &str) -> Result<Self, TableError> {
        let rows: Vec<(u64, Row)> = spreadsheet::read(text, "target_id")?;
        Ok(Self(rows.into_iter().map(|(_, row)| (row.key(), row)).collect()))
    }

    /// Adds a row, in place of an earlier one of the same run.
    pub fn insert(&mut self, row: Row) {
        self.0.insert(row.key(), row);
    }

    /// All rows.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = &Row> + Clone {
        self.0.values()
    }

    /// The row of this run, unless another try within `timeout` could end differently.
    pub(super) fn settled(&self, run: &Row, timeout: Option<Duration>) -> Option<Row> {
        let row = self.0.get(&run.key()).filter(|row| match row.outcome {
            Ending::Failed => false,
            Ending::TimedOut => timeout.is_some_and(|timeout| timeout.as_secs_f64() <= row.seconds),
            _ => true,
        })?;
        Some(Row { target: run.target.clone(), ..row.clone() })
    }

    /// The row of the same run by another algorithm.
    pub(super) fn by(&self, algorithm: &str, run: &Row) -> Option<&Row> {
        self.0.get(&Row { algorithm: algorithm.into(), ..run.clone() }.key())
    }
}
