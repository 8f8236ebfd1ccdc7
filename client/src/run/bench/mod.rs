//! Many runs at once: algorithms × targets × seeds, as rows and a summary.

mod baseline;
mod entrant;
mod medians;
mod outside;
mod row;
mod summary;

use std::error::Error;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use arboracle_proto::v1::Target;
use tokio::sync::watch;

pub use self::baseline::{Baseline, Peer};
pub use self::entrant::{Entrant, Trial};
pub use self::medians::{Medians, Quartiles, medians};
pub use self::outside::{CommandError, Outside};
pub use self::row::{Ending, Results, Row, Terms};
pub use self::summary::{Group, Ratio, summarise};
pub use crate::spreadsheet::TableError;
use crate::{Algorithm, RunOptions, Teacher};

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

    /// The states and transitions of a target's minimal automaton, if the host knows them.
    ///
    /// They go in the row of an [`Outside`] learner that solves it, since its automaton stays in its own process.
    fn size(&self, _target: usize, _seed: u64) -> Option<(usize, usize)> {
        None
    }
}

/// What to run on each target.
#[derive(Clone, Debug)]
pub struct Bench<A = Algorithm> {
    /// The learners. To compare several types of [`Entrant`], run one benchmark for each into the same [`Results`].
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

impl<A: Entrant> Bench<A> {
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
                    let (teacher, listing, _serving) =
                        opened.inspect_err(|_| jobs().by_ref().for_each(drop))?;
                    let mut row = Row::new(&listing, seed);
                    algorithm.describe(&mut row);
                    let timeout = self.timeout.or(algorithm.default_timeout());
                    if let Some(settled) = earlier.settled(&row, timeout) {
                        record(settled);
                        return Ok(());
                    }
                    self.complete(&mut row, teacher, algorithm, until(timeout, stop.clone())).await;
                    if row.is_solved() && row.states == 0 {
                        (row.states, row.transitions) = host.size(target, seed).unwrap_or_default();
                    }
                    let was_interrupted = row.outcome == Ending::TimedOut && *stop.borrow();
                    if !was_interrupted {
                        record(row);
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

    /// Makes a run and fills in its row.
    async fn complete(&self, row: &mut Row, teacher: Teacher, algorithm: &A, stop: impl Future<Output = ()>) {
        let start = Instant::now();
        let teacher = teacher.learner(&row.algorithm);
        match teacher.start(&row.target, RunOptions { ranked: self.ranked, ..RunOptions::default() }).await {
            Ok(session) => algorithm.run(Trial { url: teacher.url(), session: &session, row }, stop).await,
            Err(error) => row.fail(error),
        }
        row.seconds = (start.elapsed().as_secs_f64() * 1e4).ceil() / 1e4;
    }
}

/// Ready once the time has passed or `stop` is true.
async fn until(timeout: Option<Duration>, mut stop: watch::Receiver<bool>) {
    let interrupted = async {
        // Without a sender, nobody can ask to stop any more.
        if stop.wait_for(|&stop| stop).await.is_err() {
            std::future::pending().await
        }
    };
    let _ = tokio::time::timeout(timeout.unwrap_or(Duration::MAX), interrupted).await;
}
