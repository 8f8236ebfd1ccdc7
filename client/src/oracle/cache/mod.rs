//! Never pays twice for one tree.

mod fingerprint;
mod memory;
#[cfg(test)]
mod tests;

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use arboracle_automata::{Alphabet, Batch, Counterexample, Dfta, Forest, Query, Sample};
use arboracle_proto::v1::Counts;

use self::memory::Memory;
pub(crate) use self::memory::tree_name;
use crate::{Counted, Oracle, OracleError, SampleKind};

/// An oracle that passes each distinct tree on to another oracle at most once, and counts what it passes on.
///
/// It joins repeats within a call and among concurrent calls, and keeps the labels of counterexamples and samples.
/// A label that contradicts an earlier one is an [`OracleError::Inconsistent`].
pub struct Cached<O> {
    inner: O,
    memory: Memory,
    counts: Mutex<Counts>,
    budget: AtomicU64,
}

impl<O: Oracle> Cached<O> {
    /// Puts an empty cache before `inner`.
    pub fn new(inner: O) -> Self {
        Self { inner, memory: Memory::default(), counts: Mutex::default(), budget: u64::MAX.into() }
    }

    /// The oracle behind the cache.
    pub fn inner(&self) -> &O {
        &self.inner
    }

    /// How many membership queries were answered without being passed on.
    pub fn hits(&self) -> u64 {
        self.memory.hits()
    }

    /// Counts one request at this cost, and gives the counts for the caller to add what it asked.
    fn charge(&self, cost: u64) -> MutexGuard<'_, Counts> {
        let mut counts = self.counts.lock().unwrap_or_else(PoisonError::into_inner);
        (counts.requests, counts.cost) = (counts.requests + 1, counts.cost.saturating_add(cost));
        counts
    }

    async fn pass_on(&self, forest: &Forest, queries: Vec<Query>) -> Result<Vec<bool>, OracleError> {
        if self.counts().mq + queries.len() as u64 > self.budget.load(Ordering::Relaxed) {
            return Err(OracleError::OutOfBudget);
        }
        let answers = self.inner.member(forest, &queries).await?;
        let mut counts = self.charge(queries.len() as u64);
        counts.mq += queries.len() as u64;
        let hidden = self.alphabet().hidden_nodes() as u64;
        for query in &queries {
            let nodes = (forest.size(query.tree) - hidden).saturating_add(forest.context_size(query.context));
            counts.mq_nodes = counts.mq_nodes.saturating_add(nodes);
        }
        Ok(answers)
    }
}

impl<O: Oracle> Counted for Cached<O> {
    fn counts(&self) -> Counts {
        *self.counts.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn cache_hits(&self) -> u64 {
        self.hits()
    }

    fn limit(&self, budget: u64) {
        self.budget.store(budget, Ordering::Relaxed);
    }
}

impl<O: Oracle> Oracle for Cached<O> {
    fn alphabet(&self) -> &Arc<Alphabet> {
        self.inner.alphabet()
    }

    fn eq_cost(&self) -> u64 {
        self.inner.eq_cost()
    }

    fn gives_smallest(&self) -> bool {
        self.inner.gives_smallest()
    }

    fn is_exact(&self) -> bool {
        self.inner.is_exact()
    }

    async fn member(&self, forest: &Forest, queries: &[Query]) -> Result<Vec<bool>, OracleError> {
        let batch = Batch::pack(forest, queries);
        batch.check(self.alphabet()).map_err(OracleError::other)?;
        let ask = |unknown: &[usize]| self.pass_on(forest, unknown.iter().map(|&at| queries[at]).collect());
        self.memory.answer(&fingerprint::of_batch(&batch, self.alphabet()), ask).await
    }

    async fn equivalent(&self, hypothesis: &Dfta) -> Result<Option<Counterexample>, OracleError> {
        let verdict = self.inner.equivalent(hypothesis).await?;
        self.charge(self.eq_cost()).eq += 1;
        if let Some(Counterexample { forest, tree, member }) = &verdict {
            self.memory.learn_counterexamples(hypothesis, forest, &[(*tree, *member)])?;
        }
        Ok(verdict)
    }

    async fn counterexamples(&self, hypothesis: &Dfta) -> Result<Sample, OracleError> {
        let found = self.inner.counterexamples(hypothesis).await?;
        self.charge(self.eq_cost()).eq += 1;
        self.memory.learn_counterexamples(hypothesis, &found.forest, &found.examples)?;
        Ok(found)
    }

    async fn sample(&self, kind: SampleKind) -> Result<Sample, OracleError> {
        let sample = self.inner.sample(kind).await?;
        self.charge(sample.examples.len() as u64).samples += sample.examples.len() as u64;
        self.memory.learn_sample(self.alphabet(), &sample)?;
        Ok(sample)
    }
}
