//! One learner on one oracle, from the first query to an outcome with counts.

use std::pin::pin;
use std::sync::Arc;
use std::time::Instant;

use arboracle_automata::{Alphabet, Dfta, Forest, Query};

use super::{Algorithm, Failure, LearnerFactory, Outcome, Report};
use crate::{Cached, Counted, LearnError, Learner, Oracle, OracleError, Progress, Session, Settings};

/// An algorithm and its settings.
///
/// ```no_run
/// # async fn example() -> Result<(), Box<dyn std::error::Error>> {
/// use arboracle_client::{Attempt, Connection, RunOptions, Teacher};
///
/// let teacher = Teacher::new(&Connection::new("http://127.0.0.1:50051"))?;
/// let session = teacher.start("copy", RunOptions::default()).await?;
/// let report = Attempt::default().run(&session, |_| {}, std::future::pending()).await?;
/// println!("{:?}: {} states for a cost of {}", report.outcome, report.states, report.counts.cost);
/// # Ok(()) }
/// ```
#[derive(Clone, Debug)]
pub struct Attempt<A = Algorithm> {
    /// The learner: an [`Algorithm`], or a [`LearnerFactory`] of your own.
    pub algorithm: A,
    /// Its settings. [`Algorithm::GenmultiTable`] sets `full_table` unless it is set.
    pub settings: Settings,
}

impl Default for Attempt {
    fn default() -> Self {
        Self { algorithm: Algorithm::default(), settings: Settings::default() }
    }
}

impl<A: LearnerFactory> Attempt<A> {
    /// Learns a session's target, as [`run_on`](Self::run_on) does, but gives no report with an error.
    pub async fn run(
        self,
        session: &Session,
        watch: impl FnMut(&Dfta),
        stop: impl Future<Output = ()>,
    ) -> Result<Report, LearnError> {
        self.run_on(&session.target().name, session, watch, stop).await.map_err(|failure| failure.error)
    }

    /// Like [`run`](Self::run), from the sample in the settings alone. `name` stands for the target in the report.
    pub async fn run_without_teacher(
        self,
        name: &str,
        alphabet: Arc<Alphabet>,
        watch: impl FnMut(&Dfta),
        stop: impl Future<Output = ()>,
    ) -> Result<Report, LearnError> {
        self.run_on(name, &Cached::new(NoTeacher(alphabet)), watch, stop)
            .await
            .map_err(|failure| failure.error)
    }

    /// Learns the language of any oracle, which the report calls `name`. If the learner ends without an equivalence
    /// query, the oracle judges its result where it can.
    ///
    /// `watch` sees the hypothesis after each round. Once `stop` is ready, the attempt is interrupted.
    pub async fn run_on(
        self,
        name: &str,
        oracle: &impl Counted,
        watch: impl FnMut(&Dfta),
        stop: impl Future<Output = ()>,
    ) -> Result<Report, Failure> {
        let (start, mut automaton) = (Instant::now(), Dfta::new(oracle.alphabet().clone()));
        let learning = async {
            oracle.check_sources(self.settings.sources)?;
            let mut learner = self.algorithm.start(oracle, self.settings)?;
            let ending = drive(&mut learner, watch, stop).await;
            automaton = learner.hypothesis().minimise();
            ending
        };
        let ending = learning.await;
        let seconds = start.elapsed().as_secs_f64();
        let ending = conclude(ending, oracle, &automaton).await;
        let report = Report {
            target: name.to_owned(),
            algorithm: self.algorithm.name().to_owned(),
            outcome: *ending.as_ref().unwrap_or(&Outcome::Failed),
            states: automaton.state_count(),
            transitions: automaton.transition_count(),
            counts: oracle.counts(),
            cache_hits: oracle.cache_hits(),
            seconds,
            automaton,
        };
        match ending {
            Ok(_) => Ok(report),
            Err(error) => Err(Failure { error, report: Box::new(report) }),
        }
    }
}

async fn drive(
    learner: &mut impl Learner,
    mut watch: impl FnMut(&Dfta),
    stop: impl Future<Output = ()>,
) -> Result<Outcome, LearnError> {
    let mut stop = pin!(stop);
    loop {
        let progress = tokio::select! {
            biased;
            () = &mut stop => return Ok(Outcome::Interrupted),
            progress = learner.step() => progress,
        };
        match progress {
            Ok(Progress::Learning) => watch(learner.hypothesis()),
            Ok(Progress::Equivalent) => return Ok(Outcome::Equivalent),
            Ok(Progress::Unverified) => return Ok(Outcome::Unverified),
            Err(LearnError::Oracle(OracleError::OutOfBudget)) => return Ok(Outcome::OutOfBudget),
            Err(error) => return Err(error),
        }
    }
}

/// Gives the oracle the last word on how the learner ended.
async fn conclude(
    ending: Result<Outcome, LearnError>,
    oracle: &impl Counted,
    result: &Dfta,
) -> Result<Outcome, LearnError> {
    Ok(match ending? {
        Outcome::Unverified => match oracle.judge(result).await? {
            Some(true) => Outcome::Equivalent,
            Some(false) => Outcome::Wrong,
            None => Outcome::Unverified,
        },
        Outcome::Interrupted => {
            oracle.recount().await;
            Outcome::Interrupted
        }
        outcome => outcome,
    })
}

struct NoTeacher(Arc<Alphabet>);

impl Oracle for NoTeacher {
    fn alphabet(&self) -> &Arc<Alphabet> {
        &self.0
    }

    async fn member(&self, _: &Forest, _: &[Query]) -> Result<Vec<bool>, OracleError> {
        Err(OracleError::Forbidden("queries need a teacher, and only a sample was given".into()))
    }
}
