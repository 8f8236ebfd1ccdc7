//! Equivalence queries, answered by membership queries.
//!
//! The `tester` takes whichever kind of test is likeliest to find an error next:
//!
//! | Module | A test is | It finds |
//! |---|---|---|
//! | `gaps` | a transition with its symbol or one child swapped | missing transitions |
//! | `walks` | a random member, or a tree in a context that tells its state from a similar one | wrong destinations and merged states |
//! | `small` | the next of all trees, by size | the first member, and small oddities |
//! | `leaps` | a few random symbols, on their own or inside a known rule, or known rules reshaped | states that look like no other |
//!
//! [`Testing`] runs the tester in place of a teacher. The default learner runs it before a dear equivalence query.

mod atlas;
mod gaps;
mod leaps;
mod regression;
mod small;
mod tester;
mod tuning;
mod walks;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use arboracle_automata::{Alphabet, Counterexample, Dfta, Forest, Query, Sample, Tree};
use tokio::sync::Mutex;

pub(crate) use self::atlas::{Atlas, Lhs, Part};
pub(crate) use self::tester::Tester;
use self::tuning::{DRAWS_PER_TEST, LEAST_PRICE, LEAST_STREAK, MOST_PRICE, STREAK_PER_RULE};
use crate::{Counted, Oracle, OracleError, SampleKind};

/// How hypotheses are tested.
#[derive(Clone, Debug, Default)]
pub struct Tests {
    /// Chooses the tests.
    pub seed: u64,
    /// A hypothesis passes once this many new tests in a row agree with it. The default grows with the hypothesis.
    pub streak: Option<u64>,
    /// The most membership queries, tests included.
    pub budget: Option<u64>,
    /// How far the tests have come.
    pub progress: TestProgress,
}

/// The counts of tests, for another thread to read. Clones share them.
#[derive(Clone, Debug, Default)]
pub struct TestProgress {
    tests: Arc<AtomicU64>,
    since_change: Arc<AtomicU64>,
}

impl TestProgress {
    /// The membership queries spent on testing.
    pub fn tests(&self) -> u64 {
        self.tests.load(Ordering::Relaxed)
    }

    /// Those of them that came after the last error was found.
    pub fn since_change(&self) -> u64 {
        self.since_change.load(Ordering::Relaxed)
    }
}

/// An oracle that answers equivalence queries by testing, so that it needs only membership queries of another.
///
/// A hypothesis without a counterexample has passed many tests. That proves nothing about the other trees.
///
/// ```
/// use std::sync::Arc;
///
/// use arboracle_automata::{Alphabet, Forest, Query};
/// use arboracle_client::{Cached, Genmulti, Learner, Oracle, OracleError, Settings, Testing, Tests};
///
/// /// The words whose length is a multiple of three. A word has one node more than it has letters.
/// struct Triples(Arc<Alphabet>);
///
/// impl Oracle for Triples {
///     fn alphabet(&self) -> &Arc<Alphabet> {
///         &self.0
///     }
///
///     async fn member(&self, forest: &Forest, queries: &[Query]) -> Result<Vec<bool>, OracleError> {
///         Ok(queries.iter().map(|query| (forest.context_size(query.context) + forest.size(query.tree)) % 3 == 1).collect())
///     }
/// }
///
/// # #[tokio::main(flavor = "current_thread")]
/// # async fn main() -> Result<(), Box<dyn std::error::Error>> {
/// let function = Cached::new(Triples(Alphabet::words(["a", "b"]).into()));
/// let oracle = Testing::new(&function, Tests::default());
/// let mut learner = Genmulti::new(&oracle, Settings::default());
/// learner.learn().await?;
/// assert_eq!(learner.hypothesis().state_count(), 3);
/// # Ok(()) }
/// ```
pub struct Testing<'o, O> {
    inner: &'o O,
    tests: Tests,
    subject: Mutex<Subject>,
    /// The tests that finding an error has lately taken.
    price: AtomicU64,
}

/// The hypothesis under test, and what is known about it.
struct Subject {
    forest: Forest,
    hypothesis: Dfta,
    atlas: Atlas,
    tester: Tester,
}

impl<'o, O: Counted> Testing<'o, O> {
    /// Tests hypotheses against `inner`.
    pub fn new(inner: &'o O, tests: Tests) -> Self {
        if let Some(budget) = tests.budget {
            inner.limit(budget);
        }
        let (hypothesis, atlas) = (Dfta::new(inner.alphabet().clone()), Atlas::new(inner.alphabet()));
        let subject =
            Mutex::new(Subject { forest: Forest::new(), hypothesis, atlas, tester: Tester::new(tests.seed) });
        Self { inner, tests, subject, price: LEAST_PRICE.into() }
    }

    /// Tests until some tests fail or the streak is complete, and gives the failed ones.
    async fn test(&self, subject: &mut Subject) -> Result<Vec<(Tree, bool)>, OracleError> {
        let (Subject { forest, hypothesis, atlas, tester }, progress) = (subject, &self.tests.progress);
        let usual = LEAST_STREAK + STREAK_PER_RULE * hypothesis.rule_count() as u64;
        let streak = self.tests.streak.unwrap_or(usual.max(progress.tests()));
        let (mut paid, mut drawn) = (0, 0);
        progress.since_change.store(0, Ordering::Relaxed);
        // The cache may know nearly all tests, as when many trees have one text.
        while paid < streak && drawn < streak.saturating_mul(DRAWS_PER_TEST) {
            let queries = tester.draw(forest, hypothesis, atlas, 0.0, (streak - paid) as usize);
            if queries.is_empty() {
                break;
            }
            let before = self.inner.asked();
            let answers = self.inner.member(forest, &queries).await?;
            let new = self.inner.asked() - before;
            (paid, drawn) = (paid + new, drawn + queries.len() as u64);
            progress.tests.fetch_add(new, Ordering::Relaxed);
            progress.since_change.store(paid, Ordering::Relaxed);
            let failed = tester.judge(forest, hypothesis, atlas, &answers);
            if !failed.is_empty() {
                let price = (3 * self.price.load(Ordering::Relaxed) + paid / failed.len() as u64).div_ceil(4);
                self.price.store(price.clamp(LEAST_PRICE, MOST_PRICE), Ordering::Relaxed);
                return Ok(failed);
            }
        }
        Ok(tester.recheck(forest, hypothesis))
    }
}

impl Subject {
    fn take_in(&mut self, hypothesis: &Dfta) {
        let changes = hypothesis.changes_since(&self.hypothesis).unwrap_or_else(|| {
            (self.hypothesis, self.atlas) =
                (Dfta::new(hypothesis.alphabet().clone()), Atlas::new(hypothesis.alphabet()));
            hypothesis.changes_since(&self.hypothesis).expect("an automaton without states has lost none")
        });
        self.hypothesis.apply(&changes);
        for (symbol, children, _) in &changes.rules {
            let rule = self.hypothesis.find_lhs(*symbol, children).expect("the rule has just been set");
            self.atlas.note(&self.hypothesis, rule);
        }
    }
}

impl<O: Counted> Oracle for Testing<'_, O> {
    fn alphabet(&self) -> &Arc<Alphabet> {
        self.inner.alphabet()
    }

    fn eq_cost(&self) -> u64 {
        self.price.load(Ordering::Relaxed)
    }

    fn is_exact(&self) -> bool {
        false
    }

    async fn member(&self, forest: &Forest, queries: &[Query]) -> Result<Vec<bool>, OracleError> {
        self.inner.member(forest, queries).await
    }

    async fn equivalent(&self, hypothesis: &Dfta) -> Result<Option<Counterexample>, OracleError> {
        let Sample { forest, examples } = self.counterexamples(hypothesis).await?;
        let smallest = examples.into_iter().min_by_key(|&(tree, _)| forest.size(tree));
        Ok(smallest.map(|(tree, member)| Counterexample { forest, tree, member }))
    }

    async fn counterexamples(&self, hypothesis: &Dfta) -> Result<Sample, OracleError> {
        if hypothesis.alphabet() != self.alphabet() {
            return Err(OracleError::other("the hypothesis is not over the target's alphabet"));
        }
        let mut subject = self.subject.lock().await;
        subject.take_in(hypothesis);
        let mut sample = Sample::default();
        for (tree, member) in self.test(&mut subject).await? {
            sample.examples.push((sample.forest.import(&subject.forest, tree), member));
        }
        Ok(sample)
    }

    async fn sample(&self, kind: SampleKind) -> Result<Sample, OracleError> {
        self.inner.sample(kind).await
    }
}
