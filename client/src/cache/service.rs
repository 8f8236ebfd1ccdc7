//! The cache as the top layer of a session's membership stack.

use std::sync::Arc;
use std::task::{Context, Poll};

use arboracle_automata::{Alphabet, Batch};
use futures::future::BoxFuture;
use tower::{Service, ServiceExt};

use super::{Memory, fingerprint};
use crate::OracleError;
use crate::selection::Selector;

/// Passes on only the questions that `memory` has not met.
#[derive(Clone)]
pub struct Cache<S> {
    pub inner: S,
    pub memory: Arc<Memory>,
    pub alphabet: Arc<Alphabet>,
}

impl<S> Service<Arc<Batch>> for Cache<S>
where
    S: Service<Arc<Batch>, Response = Vec<bool>, Error = OracleError, Future: Send>,
    S: Clone + Send + Sync + 'static,
{
    type Response = Vec<bool>;
    type Error = OracleError;
    type Future = BoxFuture<'static, Result<Vec<bool>, OracleError>>;

    /// Always ready: a hit needs nothing from below, and a miss waits for it.
    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), OracleError>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, batch: Arc<Batch>) -> Self::Future {
        let Self { inner, memory, alphabet } = self.clone();
        Box::pin(async move {
            let trees = fingerprint::of_batch(&batch, &alphabet);
            let ask = |positions: &[usize]| {
                let unknown = if positions.len() == trees.len() {
                    batch.clone()
                } else {
                    Arc::new(Selector::new(&batch, &alphabet).select(positions.iter().copied()))
                };
                inner.clone().oneshot(unknown)
            };
            memory.answer(&trees, ask).await
        })
    }
}
