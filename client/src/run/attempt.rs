//! One learner on one oracle, from the first query to an outcome with counts.

use std::sync::Arc;
use std::time::Instant;

use arboracle_automata::{Alphabet, Dfta, Forest, Query, Sample};

use super::history::History;
use super::{Algorithm, Failure, LearnerFactory, Outcome, Report};
use crate::oracle::tree_name;
use crate::{
    Cached, Counted, Genmulti, LearnError, Learner, Oracle, OracleError, Progress, Session, Settings,
    Sources, Testing,
};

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
        let (start, tests) = (Instant::now(), self.settings.tests.clone());
        let history = History::new(Dfta::new(oracle.alphabet().clone()));
        let mut rounds = Rounds { history, max_states: self.settings.max_states, oracle, watch };
        let ending = tokio::select! {
            biased;
            () = stop => Ok(Outcome::Interrupted),
            ending = rounds.learn(&self.algorithm, self.settings) => ending,
        };
        let (seconds, automaton) = (start.elapsed().as_secs_f64(), rounds.history.latest().minimise());
        let ending = conclude(ending, tests.is_some(), oracle, &automaton).await;
        let report = Report {
            target: name.to_owned(),
            algorithm: self.algorithm.name().to_owned(),
            outcome: *ending.as_ref().unwrap_or(&Outcome::Failed),
            states: automaton.state_count(),
            transitions: automaton.transition_count(),
            counts: oracle.counts(),
            cache_hits: oracle.cache_hits(),
            tests: tests.map_or(0, |tests| tests.progress.tests()),
            settled_at: rounds.history.settled_at(),
            seconds,
            automaton,
        };
        match ending {
            Ok(_) => Ok(report),
            Err(error) => Err(Failure { error, report: Box::new(report) }),
        }
    }
}

/// A learner's rounds, and who watches them.
struct Rounds<'o, O, W> {
    oracle: &'o O,
    history: History,
    max_states: Option<usize>,
    watch: W,
}

impl<O: Counted, W: FnMut(&Dfta)> Rounds<'_, O, W> {
    async fn learn(
        &mut self,
        algorithm: &impl LearnerFactory,
        settings: Settings,
    ) -> Result<Outcome, LearnError> {
        let (sources, merge, trace) = (settings.sources, settings.merge, settings.trace.clone());
        match self.learn_from_sources(algorithm, settings).await {
            // Nothing is left for queries, but merging can still use the trees that were paid for.
            Err(LearnError::Oracle(OracleError::SampleCutShort(paid))) => {
                let (sources, sample) = (Sources { mq: false, ..sources }, Some(Arc::unwrap_or_clone(paid)));
                let settings = Settings { sources, sample, merge, trace, ..Settings::default() };
                self.drive(Genmulti::new(self.oracle, settings)).await.map(|_| Outcome::OutOfBudget)
            }
            ending => ending,
        }
    }

    async fn learn_from_sources(
        &mut self,
        algorithm: &impl LearnerFactory,
        mut settings: Settings,
    ) -> Result<Outcome, LearnError> {
        let Some(tests) = settings.tests.take() else {
            self.oracle.check_sources(settings.sources)?;
            let examples = settings.sample.clone().filter(|_| settings.sources.mq);
            let ending = self.drive(algorithm.start(self.oracle, settings)?).await;
            // The likely cause of a contradiction is a wrong example, and asking them all names it.
            if let (Err(LearnError::Contradiction(_)), Some(examples)) = (&ending, examples) {
                check_examples(self.oracle, &examples).await?;
            }
            return ending;
        };
        (settings.sources.mq, settings.sources.eq) = (true, false);
        self.oracle.check_sources(settings.sources)?;
        let testing = Testing::new(self.oracle, tests);
        match (&settings.sample, settings.sample_kind()) {
            (Some(examples), _) => check_examples(&testing, examples).await?,
            (None, Some(kind)) => settings.sample = Some(testing.sample(kind).await?),
            (None, None) => {}
        }
        settings.sources.eq = true;
        self.drive(algorithm.start(&testing, settings)?).await
    }

    async fn drive(&mut self, mut learner: impl Learner) -> Result<Outcome, LearnError> {
        loop {
            // The box keeps callers' futures within the compiler's limit on nesting.
            let progress = Box::pin(learner.step()).await?;
            let hypothesis = learner.hypothesis();
            if self.max_states.is_some_and(|most| {
                hypothesis.state_count() > most && hypothesis.minimise().state_count() > most
            }) {
                return Ok(Outcome::TooLarge);
            }
            self.history.note(hypothesis, self.oracle.asked());
            match progress {
                Progress::Learning => (self.watch)(hypothesis),
                Progress::Equivalent => return Ok(Outcome::Equivalent),
                Progress::Unverified => return Ok(Outcome::Unverified),
            }
            // A learner may go through many rounds without a query, and must still be stoppable.
            tokio::task::coop::consume_budget().await;
        }
    }
}

/// Asks the user's examples, and gives an error if the oracle denies one's label.
async fn check_examples(
    oracle: &impl Oracle,
    Sample { forest, examples }: &Sample,
) -> Result<(), OracleError> {
    let queries: Vec<Query> = examples.iter().map(|&(tree, _)| tree.into()).collect();
    let answers = oracle.member(forest, &queries).await?;
    match examples.iter().zip(answers).position(|(&(_, label), answer)| label != answer) {
        Some(position) => {
            let (tree, member) = examples[position];
            let tree = tree_name(oracle.alphabet(), forest, tree);
            Err(OracleError::WrongExample { number: position + 1, tree, member })
        }
        None => Ok(()),
    }
}

/// Gives the oracle the last word on how the learner ended.
async fn conclude(
    ending: Result<Outcome, LearnError>,
    was_tested: bool,
    oracle: &impl Counted,
    result: &Dfta,
) -> Result<Outcome, LearnError> {
    let outcome = match ending {
        Err(LearnError::Oracle(OracleError::OutOfBudget)) if !was_tested => Outcome::OutOfBudget,
        // Tests could go on for ever, so the budget is an ordinary end for them.
        Err(LearnError::Oracle(OracleError::OutOfBudget)) => Outcome::Unverified,
        ending => ending?,
    };
    let is_unproven = outcome == Outcome::Unverified || (was_tested && outcome == Outcome::Equivalent);
    Ok(match outcome {
        _ if is_unproven => match oracle.judge(result).await? {
            Some(true) => Outcome::Equivalent,
            Some(false) => Outcome::Wrong,
            None if was_tested => Outcome::Tested,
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
