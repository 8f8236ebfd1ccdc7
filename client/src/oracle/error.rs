//! How a question can fail.

use std::sync::Arc;

use arboracle_automata::Sample;
use arboracle_proto::Reason;

use super::ProgramError;

/// Why a question got no answer.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum OracleError {
    /// The answer would cost more than the run has left.
    #[error("the run's budget is spent")]
    OutOfBudget,
    /// The budget ran out inside a sample. These are the trees that were paid for.
    #[error("the run's budget is spent, after {} trees of a sample", .0.examples.len())]
    SampleCutShort(Arc<Sample>),
    /// The target does not allow this source.
    #[error("{0}")]
    Forbidden(String),
    /// The teacher gave up comparing a hypothesis, and charged for it.
    #[error("the teacher reached its work limit on the hypothesis")]
    WorkLimit,
    /// The oracle's answers cannot all be true.
    #[error("the teacher contradicts itself: {0}")]
    Inconsistent(String),
    /// The oracle denies the label of an example that the user gave.
    #[error("example {number}, {tree}, is labelled as a {}, but the oracle {} it",
        if *member { "member" } else { "non-member" }, if *member { "rejects" } else { "accepts" })]
    WrongExample {
        /// Its position among the examples, from 1.
        number: usize,
        /// The example, as a message shows it.
        tree: String,
        /// Its label.
        member: bool,
    },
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
    /// A program gave no usable answer.
    #[error(transparent)]
    Program(#[from] ProgramError),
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
