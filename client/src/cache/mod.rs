//! Never pays twice for one tree.

mod fingerprint;
mod memory;
mod service;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use arboracle_automata::{Alphabet, Batch, Counterexample, Dfta, Forest, Query, Sample};

use crate::{Oracle, OracleError, SampleKind};
pub(crate) use memory::Memory;
pub(crate) use service::Cache;

/// An oracle that passes each distinct tree on to another oracle at most once.
///
/// It joins repeats within a call and among concurrent calls, and keeps the labels of counterexamples and samples.
/// A label that contradicts an earlier one is an [`OracleError::Inconsistent`].
pub struct Cached<O> {
    inner: O,
    memory: Memory,
}

impl<O: Oracle> Cached<O> {
    /// Puts an empty cache before `inner`.
    pub fn new(inner: O) -> Self {
        Self { inner, memory: Memory::default() }
    }

    /// The oracle behind the cache.
    pub fn inner(&self) -> &O {
        &self.inner
    }

    /// How many membership queries were answered without being passed on.
    pub fn hits(&self) -> u64 {
        self.memory.hits()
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

    async fn member(&self, forest: &Forest, queries: &[Query]) -> Result<Vec<bool>, OracleError> {
        let trees = fingerprint::of_batch(&Batch::pack(forest, queries), self.alphabet());
        let ask = |positions: &[usize]| {
            let unknown: Vec<Query> = positions.iter().map(|&position| queries[position]).collect();
            async move { self.inner.member(forest, &unknown).await }
        };
        self.memory.answer(&trees, ask).await
    }

    async fn equivalent(&self, hypothesis: &Dfta) -> Result<Option<Counterexample>, OracleError> {
        let verdict = self.inner.equivalent(hypothesis).await?;
        if let Some(counterexample) = &verdict {
            self.memory.learn_counterexample(hypothesis, counterexample)?;
        }
        Ok(verdict)
    }

    async fn sample(&self, kind: SampleKind) -> Result<Sample, OracleError> {
        let sample = self.inner.sample(kind).await?;
        self.memory.learn_sample(self.alphabet(), &sample)?;
        Ok(sample)
    }
}
