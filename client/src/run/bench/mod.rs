//! Many runs at once: algorithms × targets × seeds, as rows and a summary.

mod baseline;
mod row;
mod summary;

use std::error::Error;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use arboracle_proto::v1::Target;
use tokio::sync::watch;

pub use self::baseline::{Baseline, Peer};
pub use self::row::{Ending, Results, Row};
pub use self::summary::{Group, Ratio, summarise};
pub use crate::spreadsheet::TableError;
use crate::{
    Algorithm, Attempt, LearnError, LearnerFactory, Outcome, Report, RunOptions, Settings, Sources, Teacher,
};

/// Whatever keeps a target from being offered.
pub type HostError = Box<dyn Error + Send + Sync>;

/// Where the targets of a benchmark come from.
pub trait Host: Sync {
    /// How many targets there are.
    fn targets(&self) -> usize;

    /// A teacher for one target under one seed, what it publishes about the target, and what keeps it serving.
    ///
    /// Each run calls this on a runtime of its own.
    fn open(
        &self,
        target: usize,
        seed: u64,
    ) -> impl Future<Output = Result<(Teacher, Target, impl Sized), HostError>>;
}

/// What to run on each target.
#[derive(Clone, Debug)]
pub struct Bench<A = Algorithm> {
    /// The learners. To compare your own with built-in ones, run one benchmark for each type into the same [`Results`].
    pub algorithms: Vec<A>,
    /// The seeds, which the host interprets.
    pub seeds: Vec<u64>,
    /// The runs in progress at once.
    pub threads: usize,
    /// The time allowed for one run.
    pub timeout: Option<Duration>,
    /// Whether ranked targets may be run, which spends the team's one run on each.
    pub ranked: bool,
}

impl<A: LearnerFactory> Bench<A> {
    /// Makes every run that `earlier` does not settle, and passes on each row as it comes, the settled ones too.
    ///
    /// It blocks until all are done, the host fails or `stop` turns true. An interrupted run gives no row.
    pub fn run(
        &self,
        host: &impl Host,
        earlier: &Results,
        stop: &watch::Receiver<bool>,
        record: impl Fn(Row) + Sync,
    ) -> Result<(), HostError> {
        let seeded =
            (0..host.targets()).flat_map(|target| self.seeds.iter().map(move |&seed| (target, seed)));
        let jobs =
            Mutex::new(seeded.flat_map(|job| self.algorithms.iter().map(move |algorithm| (job, algorithm))));
        let jobs = || jobs.lock().expect("taking a job cannot panic");
        let work = || -> Result<(), HostError> {
            while let Some(((target, seed), algorithm)) = { jobs().next() }.filter(|_| !*stop.borrow()) {
                // One thread for the learner and an embedded teacher, since they take turns.
                let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
                runtime.block_on(async {
                    let opened = host.open(target, seed).await;
                    let (teacher, target, _serving) =
                        opened.inspect_err(|_| jobs().by_ref().for_each(drop))?;
                    let row = Row::new(&target, algorithm.name(), seed);
                    match earlier.settled(&row, self.timeout) {
                        Some(settled) => record(settled),
                        None => {
                            self.complete(row, &teacher, algorithm, stop.clone()).await.map_or((), &record)
                        }
                    }
                    Ok::<(), HostError>(())
                })?;
            }
            Ok(())
        };
        std::thread::scope(|scope| {
            let threads: Vec<_> = (0..self.threads.min(self.runs(host))).map(|_| scope.spawn(work)).collect();
            threads
                .into_iter()
                .try_for_each(|t| t.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        })
    }

    /// How many rows a whole benchmark gives.
    pub fn runs(&self, host: &impl Host) -> usize {
        host.targets() * self.seeds.len() * self.algorithms.len()
    }

    /// Makes a run and fills in its row, unless it is interrupted.
    async fn complete(
        &self,
        mut row: Row,
        teacher: &Teacher,
        algorithm: &A,
        mut stop: watch::Receiver<bool>,
    ) -> Option<Row> {
        let start = Instant::now();
        let stopped = async {
            let interrupted = stop.wait_for(|&stop| stop);
            drop(tokio::time::timeout(self.timeout.unwrap_or(Duration::MAX), interrupted).await);
        };
        let result = self.learn(&mut row, teacher, algorithm, stopped).await;
        row.seconds = (start.elapsed().as_secs_f64() * 1e4).ceil() / 1e4;
        row.outcome = match result {
            Ok(Report { outcome, states, transitions, .. }) => {
                (row.states, row.transitions) = (states, transitions);
                match outcome {
                    Outcome::Equivalent => Ending::Equivalent,
                    Outcome::Wrong | Outcome::Unverified | Outcome::Tested => Ending::Wrong,
                    Outcome::OutOfBudget => Ending::OutOfBudget,
                    Outcome::Interrupted if *stop.borrow() => return None,
                    Outcome::Interrupted => Ending::TimedOut,
                    Outcome::TooLarge => Ending::TooLarge,
                    Outcome::Failed => Ending::Failed,
                }
            }
            Err(error) => {
                row.note = error.to_string();
                if matches!(error, LearnError::TooLarge { .. }) { Ending::TooLarge } else { Ending::Failed }
            }
        };
        Some(row)
    }

    async fn learn(
        &self,
        row: &mut Row,
        teacher: &Teacher,
        algorithm: &A,
        stop: impl Future<Output = ()>,
    ) -> Result<Report, LearnError> {
        let options = RunOptions { ranked: self.ranked, ..RunOptions::default() };
        let session = teacher.clone().learner(&row.algorithm).start(&row.target, options).await?;
        let mut attempt = Attempt { algorithm, settings: Settings::default() };
        attempt.settings.sources = Sources::allowed_by(session.target());
        let report = attempt.run(&session, |_| {}, stop).await;
        row.charge(session.counts(), session.cache_hits());
        report
    }
}
