//! All that a learner sees of a target.

use std::sync::Arc;

use arboracle_automata::{Alphabet, Counterexample, Dfta, Forest, Query, Sample};
use arboracle_proto::Reason;

/// Answers questions about one language. Implement it to learn a system of your own.
pub trait Oracle: Sync {
    /// The symbols of the language.
    fn alphabet(&self) -> &Arc<Alphabet>;

    /// The price of an equivalence query, in membership queries.
    fn eq_cost(&self) -> u64 {
        1
    }

    /// Whether each counterexample is the first in the order of [`Forest::compare`].
    ///
    /// The default learner then takes the hypothesis to be right about every earlier tree, and asks about none of them.
    fn gives_smallest(&self) -> bool {
        false
    }

    /// Whether each tree is in the language, in order.
    fn member(
        &self,
        forest: &Forest,
        queries: &[Query],
    ) -> impl Future<Output = Result<Vec<bool>, OracleError>> + Send;

    /// A tree that the hypothesis gets wrong, or `None` if it is right.
    fn equivalent(
        &self,
        hypothesis: &Dfta,
    ) -> impl Future<Output = Result<Option<Counterexample>, OracleError>> + Send;

    /// A whole sample.
    fn sample(&self, kind: SampleKind) -> impl Future<Output = Result<Sample, OracleError>> + Send {
        std::future::ready(Err(OracleError::Forbidden(format!("this oracle has no {kind:?} sample"))))
    }
}

/// What a sample promises.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SampleKind {
    /// Members that use every transition and reach every accepting state.
    Representative,
    /// Non-members whose contexts tell every two states apart.
    Separative,
    /// Members and non-members from which merging finds the target.
    Characteristic,
    /// Seeded random trees.
    Random {
        /// Chooses the trees.
        seed: u64,
        /// How many.
        trees: u64,
    },
}

/// Why a question got no answer.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum OracleError {
    /// The answer would cost more than the run has left.
    #[error("the run's budget is spent")]
    OutOfBudget,
    /// The target does not allow this source.
    #[error("{0}")]
    Forbidden(String),
    /// The teacher gave up comparing a hypothesis, and charged for it.
    #[error("the teacher reached its work limit on the hypothesis")]
    WorkLimit,
    /// The oracle's answers cannot all be true.
    #[error("the teacher contradicts itself: {0}")]
    Inconsistent(String),
    /// A remote teacher stayed away or busy for longer than the session's patience.
    #[error("no answer from the teacher at {url}: {cause}")]
    Unreachable {
        /// The teacher's address.
        url: String,
        /// The last failure.
        cause: String,
    },
    /// A remote teacher refused for another reason.
    #[error("{message}")]
    Refused {
        /// The protocol's name for the cause.
        reason: Reason,
        /// The teacher's words.
        message: String,
    },
    /// The oracle failed in a way of its own.
    #[error(transparent)]
    Other(Arc<dyn std::error::Error + Send + Sync>),
}

impl OracleError {
    /// Wraps an error or a message of an oracle's own.
    pub fn other(error: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Self {
        Self::Other(Arc::from(error.into()))
    }
}
