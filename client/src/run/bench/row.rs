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
    /// An outside learner ended with status 0, and left its run open.
    GaveUp,
    /// An outside learner ended with another status or by a signal, and left its run open.
    Crashed,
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
    // The first release wrote none of the following columns.
    #[serde(default)]
    pub sources: String,
    #[serde(default)]
    pub setup: String,
    #[serde(default)]
    pub settled_at: Option<u64>,
}

/// The conditions of a run. Only runs under equal terms are summed up or compared.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[non_exhaustive]
pub struct Terms {
    /// The sources that were chosen, or nothing for all that the target allows.
    pub sources: String,
    /// How counterexamples were chosen.
    pub policy: String,
    /// The price of an equivalence query.
    pub eq_cost: u64,
}

/// What a learner was asked to solve.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Task {
    target: String,
    version: String,
    terms: Terms,
    budget: Option<u64>,
    seed: u64,
    target_id: String,
}

/// All of a row that is known beforehand: the task, the learner and its setup.
type Key = (Task, String, String);

/// A text that is equal before and after saving. In CSV, apostrophes keep a text from being run as a formula.
pub(super) fn comparable(text: &str) -> String {
    text.replace('\'', "")
}

impl Row {
    pub(super) fn new(target: &Target, seed: u64) -> Self {
        Self {
            version: env!("CARGO_PKG_VERSION").into(),
            target: target.name.clone(),
            target_id: target.id.clone(),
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

    pub(super) fn fail(&mut self, error: impl ToString) {
        (self.outcome, self.note) = (Ending::Failed, error.to_string());
    }

    /// Whether the target was learned.
    pub fn is_solved(&self) -> bool {
        self.outcome == Ending::Equivalent
    }

    /// The conditions of the run.
    pub fn terms(&self) -> Terms {
        Terms { sources: self.sources.clone(), policy: self.policy.clone(), eq_cost: self.eq_cost }
    }

    pub(super) fn task(&self) -> Task {
        let (target_id, version) = (self.target_id.clone(), self.version.clone());
        let (target, terms) = (comparable(&self.target), self.terms());
        Task { target, target_id, version, terms, budget: self.budget, seed: self.seed }
    }

    fn key(&self) -> Key {
        (self.task(), comparable(&self.algorithm), comparable(&self.setup))
    }
}

/// The latest row of each run, in the order of the targets' names.
#[derive(Clone, Debug, Default)]
pub struct Results(BTreeMap<Key, Row>);

impl Results {
    /// Reads rows from CSV.
    pub fn parse(text: &str) -> Result<Self, TableError> {
        let rows: Vec<(u64, Row)> = spreadsheet::read(text, &spreadsheet::header_with(text, "target_id")?)?;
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
            Ending::Failed | Ending::Crashed | Ending::GaveUp => false,
            Ending::TimedOut => timeout.is_some_and(|timeout| timeout.as_secs_f64() <= row.seconds),
            _ => true,
        })?;
        let Row { target, algorithm, setup, .. } = run.clone();
        Some(Row { target, algorithm, setup, ..row.clone() })
    }
}
