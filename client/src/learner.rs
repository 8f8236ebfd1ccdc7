//! What every learner offers.

use arboracle_automata::Dfta;

use crate::OracleError;

/// A learner that works in rounds, so that a caller can watch it and stop it.
pub trait Learner: Send {
    /// Runs one round. Dropping the future ends the learning, and leaves the hypothesis whole.
    fn step(&mut self) -> impl Future<Output = Result<Progress, LearnError>> + Send;

    /// The best automaton so far. It may hold a dead state: [`Dfta::minimise`] removes it.
    fn hypothesis(&self) -> &Dfta;

    /// Runs rounds until the learner stops.
    fn learn(&mut self) -> impl Future<Output = Result<Progress, LearnError>> + Send {
        async {
            loop {
                match self.step().await? {
                    Progress::Learning => {}
                    end => return Ok(end),
                }
            }
        }
    }
}

/// Where a learner stands after a round.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    /// It needs another round.
    Learning,
    /// An equivalence query confirmed the hypothesis.
    Equivalent,
    /// It has used all that its sources tell, and no teacher has confirmed the hypothesis.
    Unverified,
}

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
