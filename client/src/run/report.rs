//! What comes of an attempt.

use arboracle_automata::Dfta;
use arboracle_proto::v1::Counts;
use serde::Serialize;

use crate::LearnError;

/// How an attempt ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Outcome {
    /// The teacher confirmed the automaton.
    Equivalent,
    /// The learner was done, and the teacher judged its automaton wrong.
    Wrong,
    /// The learner was done, and there was no teacher to judge.
    Unverified,
    /// The automaton passed its tests, or they spent the budget. There was no teacher to judge it.
    Tested,
    /// The automaton would have had more states than were allowed. The run stays open.
    TooLarge,
    /// The next query would have passed the budget. The run stays open.
    OutOfBudget,
    /// The caller stopped it. The run stays open.
    Interrupted,
    /// An error ended it. Only the report of a [`Failure`] has this outcome.
    Failed,
}

/// What came of an attempt. It serialises to the fields of `arboracle learn --json`.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// The target's name.
    pub target: String,
    /// The learner's name.
    pub algorithm: String,
    /// How it ended.
    pub outcome: Outcome,
    /// The states of the automaton.
    pub states: usize,
    /// Its transitions.
    pub transitions: usize,
    /// The ledger's counts for the whole run, also if it was resumed.
    #[serde(flatten)]
    pub counts: Counts,
    /// The membership queries that were answered without being sent.
    pub cache_hits: u64,
    /// The membership queries that were spent on [`Tests`](crate::Tests).
    pub tests: u64,
    /// The membership queries that had been paid when the automaton's language last changed.
    pub settled_at: u64,
    /// The wall time of learning.
    pub seconds: f64,
    /// The last hypothesis, minimised.
    #[serde(skip)]
    pub automaton: Dfta,
}

/// An attempt that an error ended, with what it had learned and paid by then.
#[derive(Debug, thiserror::Error)]
#[error("{error}")]
pub struct Failure {
    /// What went wrong.
    pub error: LearnError,
    /// The counts and the best hypothesis.
    pub report: Box<Report>,
}
