//! What a benchmark needs of a learner.

use std::time::Duration;

use super::{Ending, Row};
use crate::{Attempt, Failure, LearnError, LearnerFactory, Outcome, Session, Settings, Sources};

/// A learner in a [`Bench`](super::Bench): any [`LearnerFactory`], or an [`Outside`](super::Outside) command.
pub trait Entrant: Sync {
    /// Fills in what tells its runs from those of others: `algorithm`, and perhaps `sources` and `setup`.
    fn describe(&self, row: &mut Row);

    /// The time allowed for one run if the benchmark sets none.
    fn default_timeout(&self) -> Option<Duration> {
        None
    }

    /// Learns, and fills in the row's outcome and counts. Once `stop` is ready, it ends as [`Ending::TimedOut`].
    fn run(&self, trial: Trial<'_>, stop: impl Future<Output = ()>) -> impl Future<Output = ()>;
}

/// A run that has just started.
#[non_exhaustive]
pub struct Trial<'a> {
    /// The teacher's address.
    pub url: &'a str,
    /// The run.
    pub session: &'a Session,
    /// Its row.
    pub row: &'a mut Row,
}

impl<F: LearnerFactory> Entrant for F {
    fn describe(&self, row: &mut Row) {
        row.algorithm = self.name().into();
    }

    async fn run(&self, trial: Trial<'_>, stop: impl Future<Output = ()>) {
        let settings =
            Settings { sources: Sources::allowed_by(trial.session.target()), ..Settings::default() };
        trial.attempt(Attempt { algorithm: self, settings }, stop).await;
    }
}

impl Trial<'_> {
    /// Runs a learner in this process, and fills in the row.
    pub async fn attempt(self, attempt: Attempt<impl LearnerFactory>, stop: impl Future<Output = ()>) {
        let Self { session, row, .. } = self;
        let is_tested = attempt.settings.tests.is_some();
        let result = attempt.run_on(&row.target, session, |_| {}, stop).await;
        row.charge(session.counts(), session.cache_hits());
        match result {
            Ok(report) => {
                (row.states, row.transitions) = (report.states, report.transitions);
                row.settled_at = is_tested.then_some(report.settled_at);
                row.outcome = match report.outcome {
                    Outcome::Equivalent => Ending::Equivalent,
                    Outcome::Wrong | Outcome::Unverified | Outcome::Tested => Ending::Wrong,
                    Outcome::OutOfBudget => Ending::OutOfBudget,
                    Outcome::Interrupted => Ending::TimedOut,
                    Outcome::TooLarge => Ending::TooLarge,
                    Outcome::Failed => Ending::Failed,
                };
            }
            Err(Failure { error: error @ LearnError::TooLarge { .. }, .. }) => {
                (row.outcome, row.note) = (Ending::TooLarge, error.to_string());
            }
            Err(failure) => row.fail(failure),
        }
    }
}
