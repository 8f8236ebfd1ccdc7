//! The learners, and what each of them offers.

mod asking;
mod drewes_hoegberg;
mod error;
mod genmulti;
mod trace;
mod tuples;

use arboracle_automata::Dfta;

pub use self::drewes_hoegberg::DrewesHoegberg;
pub use self::error::LearnError;
pub use self::genmulti::{Genmulti, Method, Order, Settings};
pub use self::trace::Trace;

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
