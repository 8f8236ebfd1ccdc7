//! A program as the oracle: it is shown the text of each tree, and accepts or rejects it.
//!
//! [`Program`] keeps the answers by text, and shares the open texts of a batch among its workers. Each worker runs
//! one process at a time.

mod answers;
mod cache_file;
mod error;
mod process;
mod worker;

use std::ffi::OsString;
use std::num::NonZero;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use arboracle_automata::texts::Templates;
use arboracle_automata::{Alphabet, Dfta, Forest, Query};
use futures::future::try_join_all;

use self::answers::{Answer, Answers, hash};
pub use self::error::{Fault, ProgramError};
use self::worker::Worker;
use crate::{Counted, Counts, Oracle, OracleError, Sources};

/// Which program to run, and how.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ProgramOptions {
    /// The executable. A name without a folder is looked up in `PATH`.
    pub program: OsString,
    /// Its arguments. Without `lines`, an argument `{}` or `{}.EXTENSION` is replaced by the name of a file that
    /// holds the text. If there is none, the text goes to standard input.
    pub arguments: Vec<OsString>,
    /// If set, the program stays alive: it reads one JSON string a line, and prints `1` or `0` for each.
    /// Otherwise each text gets a new process, which accepts it by ending with status 0.
    pub lines: bool,
    /// The most processes at once.
    pub jobs: NonZero<usize>,
    /// The time allowed for one answer.
    pub timeout: Duration,
    /// A file that keeps the answers for later runs.
    pub cache: Option<PathBuf>,
}

impl ProgramOptions {
    /// One process for each text and one at a time, with 10 seconds for an answer.
    pub fn new(
        program: impl Into<OsString>,
        arguments: impl IntoIterator<Item = impl Into<OsString>>,
    ) -> Self {
        Self {
            program: program.into(),
            arguments: arguments.into_iter().map(Into::into).collect(),
            lines: false,
            jobs: NonZero::<usize>::MIN,
            timeout: Duration::from_secs(10),
            cache: None,
        }
    }
}

/// An oracle that answers membership queries by running a program. Dropping it ends all its processes.
///
/// ```
/// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
/// use arboracle_automata::{Forest, format, texts::Templates};
/// use arboracle_client::{Oracle, Program, ProgramOptions};
///
/// let letters = Templates::letters(&["a", "b"], "")?;
/// let grep = Program::start(letters, ProgramOptions::new("grep", ["ab"])).await?;
/// let mut forest = Forest::new();
/// let word = format::parse_term("bab", grep.alphabet(), &mut forest)?;
/// assert_eq!(grep.member(&forest, &[word.into()]).await?, [true]);
/// # Ok(()) }
/// ```
pub struct Program {
    templates: Templates,
    budget: AtomicU64,
    /// A batch holds this lock until it is answered, so no text is asked by two callers at once.
    workers: tokio::sync::Mutex<Vec<Worker>>,
    answers: Mutex<Answers>,
}

impl Program {
    /// Finds the program and opens the cache file. If that has answers, the program must still give the first ones.
    pub async fn start(templates: Templates, options: ProgramOptions) -> Result<Self, ProgramError> {
        let executable = which::which(&options.program)
            .map_err(|_| ProgramError::Missing(options.program.display().to_string()))?;
        let workers =
            (0..options.jobs.get()).map(|_| Worker::new(&options)).collect::<Result<Vec<_>, _>>()?;
        let answers = Answers::load(&executable, &options)?;
        let program =
            Self { templates, budget: u64::MAX.into(), workers: workers.into(), answers: answers.into() };
        match (program.recheck().await, options.cache) {
            (Err(error @ ProgramError::ChangedAnswer { .. }), Some(path)) => {
                Err(ProgramError::stale(&path, error))
            }
            (result, _) => result.map(|()| program),
        }
    }

    /// Asks the first accepted and rejected texts again, and fails if an answer has changed. It adds to no count.
    async fn recheck(&self) -> Result<(), ProgramError> {
        let kept = self.answers().kept.clone();
        let mut workers = self.workers.lock().await;
        let turns = Turns::new(&kept);
        try_join_all(workers.iter_mut().map(async |worker| {
            while let Some(answer) = turns.next() {
                worker.confirm(answer).await?;
            }
            Ok(())
        }))
        .await
        .map(drop)
    }

    /// The end of what the program wrote to standard error. It tells why a program that was
    /// called wrongly rejects everything.
    pub async fn last_message(&self) -> String {
        self.workers.lock().await[0].last_message()
    }

    fn answers(&self) -> MutexGuard<'_, Answers> {
        self.answers.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Lets one worker answer open queries until none is left.
    async fn work(
        &self,
        worker: &mut Worker,
        forest: &Forest,
        open: &Turns<'_, Query>,
    ) -> Result<(), ProgramError> {
        while let Some(&query) = open.next() {
            // Texts are written again here, so that a batch never holds all of them at once.
            let text = self.templates.text(forest, query)?;
            let size = forest.context_size(query.context) + forest.size(query.tree);
            let (hash, nodes) = (hash(&text), size - self.alphabet().hidden_nodes() as u64);
            if !self.answers().pay_if_stored(hash, nodes) {
                let answer = Answer { accepted: worker.ask(&text).await?, text };
                let spot_checks = self.answers().record(hash, nodes, answer)?;
                for answer in &spot_checks {
                    worker.confirm(answer).await?;
                }
            }
        }
        Ok(())
    }
}

impl Oracle for Program {
    fn alphabet(&self) -> &Arc<Alphabet> {
        self.templates.alphabet()
    }

    async fn member(&self, forest: &Forest, queries: &[Query]) -> Result<Vec<bool>, OracleError> {
        let hashes = queries.iter().map(|&query| Ok(hash(&self.templates.text(forest, query)?)));
        let hashes = hashes.collect::<Result<Vec<_>, ProgramError>>()?;
        let mut workers = self.workers.lock().await;
        let open = self.answers().admit(queries, &hashes, self.budget.load(Ordering::Relaxed))?;
        let turns = Turns::new(&open);
        try_join_all(workers.iter_mut().take(open.len()).map(|worker| self.work(worker, forest, &turns)))
            .await?;
        let answers = self.answers();
        Ok(hashes.iter().map(|hash| answers.paid[hash]).collect())
    }
}

impl Counted for Program {
    /// `mq` and `cost` count distinct texts. Those from the cache file count too, so a resumed run has the counts of
    /// an undisturbed one.
    fn counts(&self) -> Counts {
        self.answers().counts
    }

    fn cache_hits(&self) -> u64 {
        self.answers().cache_hits
    }

    fn limit(&self, budget: u64) {
        self.budget.store(budget, Ordering::Relaxed);
    }

    fn check_sources(&self, wanted: Sources) -> Result<(), OracleError> {
        let refusal = "a program answers no equivalence queries; tests can take their place";
        if wanted.eq { Err(OracleError::Forbidden(refusal.into())) } else { Ok(()) }
    }

    /// Nobody can judge the result, but the answers that it rests on must still hold.
    async fn judge(&self, _: &Dfta) -> Result<Option<bool>, OracleError> {
        self.recheck().await?;
        Ok(None)
    }
}

/// Items that several workers take in order, each when it is free.
struct Turns<'a, T>(Mutex<std::slice::Iter<'a, T>>);

impl<'a, T> Turns<'a, T> {
    fn new(items: &'a [T]) -> Self {
        Self(Mutex::new(items.iter()))
    }

    fn next(&self) -> Option<&'a T> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).next()
    }
}
