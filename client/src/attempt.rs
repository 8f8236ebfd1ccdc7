//! One algorithm on one run, from the first query to an outcome with counts.

use std::pin::pin;
use std::sync::Arc;
use std::time::{Duration, Instant};

use arboracle_automata::{Alphabet, Counterexample, Dfta, Forest, Query};
use arboracle_proto::v1::{Counts, Source, Target};
use serde::Serialize;

use crate::{
    DrewesHoegberg, Genmulti, LearnError, Learner, Method, Oracle, OracleError, Progress, Session, Settings,
    Sources,
};

/// How long an interrupted attempt waits for the ledger's last word.
const LAST_WORD: Duration = Duration::from_secs(2);

/// A learner that the command line knows by name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(into = "&str")]
#[non_exhaustive]
pub enum Algorithm {
    /// GENMULTI, asking only for the cells that it needs.
    #[default]
    Genmulti,
    /// GENMULTI with the report's full table.
    GenmultiTable,
    /// The learner of report 08-2, which needs both kinds of query.
    DrewesHoegberg,
}

impl Algorithm {
    /// Every algorithm, the default first.
    pub const ALL: &[Self] = &[Self::Genmulti, Self::GenmultiTable, Self::DrewesHoegberg];

    /// The name on the command line and in results.
    pub fn name(self) -> &'static str {
        match self {
            Self::Genmulti => "genmulti",
            Self::GenmultiTable => "genmulti-table",
            Self::DrewesHoegberg => "drewes-hoegberg",
        }
    }
}

impl From<Algorithm> for &str {
    fn from(algorithm: Algorithm) -> Self {
        algorithm.name()
    }
}

/// How an attempt ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    /// The teacher confirmed the automaton.
    Equivalent,
    /// The learner was done, and the teacher judged its automaton wrong.
    Wrong,
    /// The learner was done, and there was no teacher to judge.
    Unverified,
    /// The next query would have passed the budget. The run stays open.
    OutOfBudget,
    /// The caller stopped it. The run stays open.
    Interrupted,
}

/// What came of an attempt. It serialises to the fields of `arboracle learn --json`.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// The target's name.
    pub target: String,
    /// The learner.
    pub algorithm: Algorithm,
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
    /// The wall time of learning.
    pub seconds: f64,
    /// The last hypothesis, minimised.
    #[serde(skip)]
    pub automaton: Dfta,
}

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
#[derive(Clone, Debug, Default)]
pub struct Attempt {
    /// The learner.
    pub algorithm: Algorithm,
    /// Its settings. [`Algorithm::GenmultiTable`] sets `full_table` unless it is set.
    pub settings: Settings,
}

impl Attempt {
    /// Learns a session's target. A learner that ends without an equivalence query is judged by `Finish`.
    ///
    /// `watch` sees the hypothesis after each round. Once `stop` is ready, the attempt is interrupted.
    pub async fn run(
        self,
        session: &Session,
        watch: impl FnMut(&Dfta),
        stop: impl Future<Output = ()>,
    ) -> Result<Report, LearnError> {
        self.check_sources(session.target())?;
        let mut report = self.learn(&session.target().name, session, watch, stop).await?;
        match report.outcome {
            Outcome::Unverified if session.finish(&report.automaton).await? => {
                report.outcome = Outcome::Equivalent
            }
            Outcome::Unverified => report.outcome = Outcome::Wrong,
            // The request that was dropped may have been charged.
            Outcome::Interrupted => drop(tokio::time::timeout(LAST_WORD, session.refresh()).await),
            _ => {}
        }
        Ok(Report { counts: session.counts(), cache_hits: session.cache_hits(), ..report })
    }

    /// Like [`run`](Self::run), from the sample in the settings alone. `name` stands for the target in the report.
    pub async fn run_without_teacher(
        self,
        name: &str,
        alphabet: Arc<Alphabet>,
        watch: impl FnMut(&Dfta),
        stop: impl Future<Output = ()>,
    ) -> Result<Report, LearnError> {
        self.learn(name, &NoTeacher(alphabet), watch, stop).await
    }

    /// Refuses before anything is spent, rather than at the first query of a forbidden kind.
    fn check_sources(&self, target: &Target) -> Result<(), OracleError> {
        let (wanted, allowed) = (self.settings.sources, Sources::allowed_by(target));
        let refusal = |kind| Err(OracleError::Forbidden(format!("{} allows no {kind} queries", target.name)));
        match wanted {
            Sources { mq: true, .. } if !allowed.mq => refusal("membership"),
            Sources { mq: true, eq: true, .. } if !allowed.eq => refusal("equivalence"),
            _ => Ok(()),
        }
    }

    async fn learn(
        self,
        target: &str,
        oracle: &impl Oracle,
        watch: impl FnMut(&Dfta),
        stop: impl Future<Output = ()>,
    ) -> Result<Report, LearnError> {
        let (Self { algorithm, mut settings }, start) = (self, Instant::now());
        if algorithm == Algorithm::GenmultiTable {
            settings.full_table.get_or_insert(Method::default());
        }
        let (outcome, automaton) = match algorithm {
            Algorithm::Genmulti | Algorithm::GenmultiTable => {
                drive(Genmulti::new(oracle, settings), watch, stop).await?
            }
            Algorithm::DrewesHoegberg if settings.sources.mq && settings.sources.eq => {
                drive(DrewesHoegberg::new(oracle, settings.trace), watch, stop).await?
            }
            Algorithm::DrewesHoegberg => {
                let cause =
                    "drewes-hoegberg needs both membership and equivalence queries; genmulti does without";
                return Err(OracleError::Forbidden(cause.into()).into());
            }
        };
        Ok(Report {
            target: target.to_owned(),
            algorithm,
            outcome,
            states: automaton.state_count(),
            transitions: automaton.transition_count(),
            counts: Counts::default(),
            cache_hits: 0,
            seconds: start.elapsed().as_secs_f64(),
            automaton,
        })
    }
}

async fn drive(
    mut learner: impl Learner,
    mut watch: impl FnMut(&Dfta),
    stop: impl Future<Output = ()>,
) -> Result<(Outcome, Dfta), LearnError> {
    let mut stop = pin!(stop);
    let outcome = loop {
        let progress = tokio::select! {
            biased;
            () = &mut stop => break Outcome::Interrupted,
            progress = learner.step() => progress,
        };
        match progress {
            Ok(Progress::Learning) => watch(learner.hypothesis()),
            Ok(Progress::Equivalent) => break Outcome::Equivalent,
            Ok(Progress::Unverified) => break Outcome::Unverified,
            Err(LearnError::Oracle(OracleError::OutOfBudget)) => break Outcome::OutOfBudget,
            Err(error) => return Err(error),
        }
    };
    Ok((outcome, learner.hypothesis().minimise()))
}

impl Sources {
    /// All that a target allows.
    pub fn allowed_by(target: &Target) -> Self {
        let allows = |source| target.sources().any(|allowed| allowed == source);
        let (positive, negative) = (allows(Source::Positive), allows(Source::Negative));
        Self { mq: allows(Source::Mq), eq: allows(Source::Eq), positive, negative }
    }
}

struct NoTeacher(Arc<Alphabet>);

impl NoTeacher {
    fn refuse<T>() -> Result<T, OracleError> {
        Err(OracleError::Forbidden("queries need a teacher, and only a sample was given".into()))
    }
}

impl Oracle for NoTeacher {
    fn alphabet(&self) -> &Arc<Alphabet> {
        &self.0
    }

    async fn member(&self, _: &Forest, _: &[Query]) -> Result<Vec<bool>, OracleError> {
        Self::refuse()
    }

    async fn equivalent(&self, _: &Dfta) -> Result<Option<Counterexample>, OracleError> {
        Self::refuse()
    }
}
