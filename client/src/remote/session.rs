//! A run on a remote teacher, behind a cache.

use std::sync::Arc;
use std::time::Duration;

use arboracle_automata::{Alphabet, Counterexample, Dfta, Forest, Query, Sample};
use arboracle_proto::v1::{self, Counts};

use super::run::Run;
use super::{Sent, Teacher};
use crate::{Cached, Counted, Oracle, OracleError, SampleKind, Sources};

/// How long an interrupted run waits for the ledger's counts.
const RECOUNT_PATIENCE: Duration = Duration::from_secs(2);

/// Which run to start, and how to send its queries.
#[derive(Clone, Debug)]
pub struct RunOptions {
    /// The same key resumes a practice run. Without one, the run gets a random key.
    pub key: Option<String>,
    /// Allows a ranked target, whose one run this spends.
    pub ranked: bool,
    /// The most membership requests in flight. One caller's requests and answers do not depend on it.
    pub in_flight: u16,
}

impl Default for RunOptions {
    fn default() -> Self {
        Self { key: None, ranked: false, in_flight: 4 }
    }
}

impl Teacher {
    /// Starts or resumes a run on a target.
    pub async fn start(&self, target: &str, options: RunOptions) -> Result<Session, OracleError> {
        // With a key, a retry finds the run that a lost reply had started.
        let key = options.key.unwrap_or_else(|| format!("{:020x}", rand::random::<u128>() >> 48));
        let (ranked, learner) = (options.ranked, self.learner.to_string());
        let request = v1::StartRunRequest { target: target.into(), key: key.clone(), ranked, learner };
        let started =
            self.call(request, |mut client, request| async move { client.start_run(request).await }).await?;
        let run = Run::new(self.for_a_run(), started, options.in_flight.max(1).into())?;
        Ok(Session { cached: Cached::new(run), key })
    }
}

/// A run on a remote teacher, with a cache, batching and retries. Any number of tasks may share it.
///
/// ```no_run
/// # async fn example() -> Result<(), Box<dyn std::error::Error>> {
/// use arboracle_automata::{Forest, Symbol};
/// use arboracle_client::{Connection, Oracle, RunOptions, Teacher};
///
/// let teacher = Teacher::new(&Connection::new("http://127.0.0.1:50051"))?;
/// let session = teacher.start("tomita-1", RunOptions::default()).await?;
/// let mut forest = Forest::new();
/// let word = forest.word([Symbol(1), Symbol(2)]);
/// let answers = session.member(&forest, &[word.into(), word.into()]).await?;
/// assert_eq!((answers.len(), session.counts().mq), (2, 1));
/// # Ok(()) }
/// ```
pub struct Session {
    cached: Cached<Run>,
    key: String,
}

impl Session {
    /// The teacher's name for the run.
    pub fn id(&self) -> &str {
        &self.cached.inner().id
    }

    /// The key that resumes the run.
    pub fn key(&self) -> &str {
        &self.key
    }

    /// What the teacher publishes about the target.
    pub fn target(&self) -> &v1::Target {
        &self.cached.inner().target
    }

    /// The ledger's counts, as of the latest reply.
    pub fn counts(&self) -> Counts {
        self.cached.inner().tally.ledger()
    }

    /// This session's own count of what it asked.
    pub fn sent(&self) -> Sent {
        self.cached.inner().tally.sent()
    }

    /// How many membership queries were answered without being sent.
    pub fn cache_hits(&self) -> u64 {
        self.cached.hits()
    }

    /// Reads the run from the ledger, which also has the charges whose replies were not waited for.
    pub async fn refresh(&self) -> Result<v1::Run, OracleError> {
        self.cached.inner().refresh().await
    }

    /// Closes the run for good, and says whether the hypothesis is right. It is free and gives no counterexample.
    pub async fn finish(&self, hypothesis: &Dfta) -> Result<bool, OracleError> {
        self.cached.inner().finish(hypothesis).await
    }
}

impl Oracle for Session {
    fn alphabet(&self) -> &Arc<Alphabet> {
        self.cached.alphabet()
    }

    fn eq_cost(&self) -> u64 {
        self.cached.eq_cost()
    }

    fn gives_smallest(&self) -> bool {
        self.cached.gives_smallest()
    }

    async fn member(&self, forest: &Forest, queries: &[Query]) -> Result<Vec<bool>, OracleError> {
        self.cached.member(forest, queries).await
    }

    async fn equivalent(&self, hypothesis: &Dfta) -> Result<Option<Counterexample>, OracleError> {
        self.cached.equivalent(hypothesis).await
    }

    async fn sample(&self, kind: SampleKind) -> Result<Sample, OracleError> {
        self.cached.sample(kind).await
    }
}

impl Counted for Session {
    fn counts(&self) -> Counts {
        self.counts()
    }

    fn cache_hits(&self) -> u64 {
        self.cache_hits()
    }

    fn asked(&self) -> u64 {
        self.cached.asked()
    }

    fn limit(&self, budget: u64) {
        self.cached.limit(budget);
    }

    fn check_sources(&self, wanted: Sources) -> Result<(), OracleError> {
        let (name, allowed) = (&self.target().name, Sources::allowed_by(self.target()));
        let refusal = |kind| Err(OracleError::Forbidden(format!("{name} allows no {kind} queries")));
        match wanted {
            Sources { mq: true, .. } if !allowed.mq => refusal("membership"),
            Sources { mq: true, eq: true, .. } if !allowed.eq => refusal("equivalence"),
            _ => Ok(()),
        }
    }

    async fn judge(&self, result: &Dfta) -> Result<Option<bool>, OracleError> {
        self.finish(result).await.map(Some)
    }

    async fn recount(&self) {
        drop(tokio::time::timeout(RECOUNT_PATIENCE, self.refresh()).await);
    }
}
