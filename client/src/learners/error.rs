//! How learning can fail.

use crate::OracleError;

/// Why a learner gave up.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum LearnError {
    /// A question got no answer.
    #[error(transparent)]
    Oracle(#[from] OracleError),
    /// No language fits everything that the learner was told.
    #[error("the answers contradict each other: {0}")]
    Contradiction(&'static str),
    /// The work would pass a stated limit.
    #[error(
        "this needs at least {needed} {what}, over the limit of {limit}; \
         the default learner, genmulti with membership and equivalence queries, has no such limit"
    )]
    TooLarge {
        /// What there is too much of.
        what: &'static str,
        /// How much would be needed. It saturates.
        needed: u64,
        /// How much is allowed.
        limit: u64,
    },
}

impl LearnError {
    pub(crate) const FALSE_COUNTEREXAMPLE: Self =
        Self::Contradiction("the hypothesis already gets the counterexample right");

    pub(crate) const BOTH_WAYS: Self = Self::Contradiction("one tree is both a member and not a member");

    /// Refuses work past a limit.
    pub(crate) fn check_size(what: &'static str, needed: u64, limit: u64) -> Result<(), Self> {
        if needed > limit { Err(Self::TooLarge { what, needed, limit }) } else { Ok(()) }
    }
}
