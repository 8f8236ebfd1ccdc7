//! Turns callers' batches into requests of the size that the teacher takes.
//!
//! It has no timer. A caller that finds a free slot sends at once, on its own task. Others queue, and leave together
//! when a slot comes free.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll};

use arboracle_automata::{Alphabet, Batch};
use arboracle_proto::v1::Limits;
use futures::future::BoxFuture;
use futures::{StreamExt, TryStreamExt, stream};
use tokio::sync::{Semaphore, oneshot};
use tower::{Service, ServiceExt};

use super::limits::{Load, split};
use super::selection::concatenate;
use crate::OracleError;

type Answers = Result<Vec<bool>, OracleError>;

/// Merges concurrent callers, splits large batches and bounds the requests in flight.
#[derive(Clone)]
pub struct Batcher<S>(Arc<Shared<S>>);

struct Shared<S> {
    inner: S,
    alphabet: Arc<Alphabet>,
    limits: Limits,
    slots: Semaphore,
    parts_in_flight: usize,
    queue: Mutex<VecDeque<Waiting>>,
}

/// A queued caller. If `reply` is dropped, it sends its batch alone.
struct Waiting {
    batch: Arc<Batch>,
    load: Load,
    reply: oneshot::Sender<Answers>,
}

impl<S> Batcher<S> {
    pub fn new(inner: S, alphabet: Arc<Alphabet>, limits: Limits, in_flight: usize, budgeted: bool) -> Self {
        // Near the end of a budget, timing would decide which of several parts in flight is still paid for.
        let parts_in_flight = if budgeted { 1 } else { in_flight };
        let slots = Semaphore::new(in_flight);
        Self(Arc::new(Shared { inner, alphabet, limits, slots, parts_in_flight, queue: Mutex::default() }))
    }
}

impl<S> Service<Arc<Batch>> for Batcher<S>
where
    S: Service<Arc<Batch>, Response = Vec<bool>, Error = OracleError, Future: Send>,
    S: Clone + Send + Sync + 'static,
{
    type Response = Vec<bool>;
    type Error = OracleError;
    type Future = BoxFuture<'static, Answers>;

    /// Always ready: callers must get in to be merged.
    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), OracleError>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, batch: Arc<Batch>) -> Self::Future {
        let shared = self.0.clone();
        Box::pin(async move {
            let load = Load::of(&batch, &shared.alphabet);
            if !load.fits(&shared.limits) {
                Box::pin(shared.send_in_parts(&batch)).await
            } else if let Ok(_slot) = shared.slots.try_acquire() {
                shared.inner.clone().oneshot(batch).await
            } else {
                Box::pin(shared.send_with_others(batch, load)).await
            }
        })
    }
}

impl<S> Shared<S>
where
    S: Service<Arc<Batch>, Response = Vec<bool>, Error = OracleError, Future: Send>,
    S: Clone + Send + Sync + 'static,
{
    async fn send_alone(&self, batch: Arc<Batch>) -> Answers {
        let _slot = self.slots.acquire().await;
        self.inner.clone().oneshot(batch).await
    }

    /// Parts are never merged, so a repeated run repeats its requests and gets them for free.
    fn send_in_parts<'a>(&'a self, batch: &'a Batch) -> impl Future<Output = Answers> + Send + 'a {
        let parts = stream::iter(split(batch, &self.alphabet, &self.limits));
        parts.map(|part| self.send_alone(Arc::new(part))).buffered(self.parts_in_flight).try_concat()
    }

    async fn send_with_others(self: Arc<Self>, batch: Arc<Batch>, load: Load) -> Answers {
        let (reply, answers) = oneshot::channel();
        self.queue().push_back(Waiting { batch: batch.clone(), load, reply });
        // On a task of its own, so that a caller who leaves does not lose the answers that the others are charged for.
        tokio::spawn(self.clone().send_next_group());
        match answers.await {
            Ok(answers) => answers,
            Err(_) => self.send_alone(batch).await,
        }
    }

    /// The callers at the front of the queue that are still there and fit in one request.
    fn next_group(&self) -> Vec<Waiting> {
        let mut queue = self.queue();
        let (mut group, mut load) = (Vec::new(), Load::default());
        while let Some(next) = queue.pop_front_if(|next| (load + next.load).fits(&self.limits)) {
            if !next.reply.is_closed() {
                load = load + next.load;
                group.push(next);
            }
        }
        group
    }

    async fn send_next_group(self: Arc<Self>) {
        let _slot = self.slots.acquire().await;
        let group = self.next_group();
        if group.is_empty() {
            return;
        }
        let merged = concatenate(group.iter().map(|caller| &*caller.batch), &self.alphabet);
        let answers = self.inner.clone().oneshot(Arc::new(merged)).await;
        // The refusal was free, and the budget may still cover some of the callers.
        if matches!(answers, Err(OracleError::OutOfBudget)) {
            return;
        }
        let mut start = 0;
        for Waiting { batch, reply, .. } in group {
            let own = start..start + batch.len();
            start = own.end;
            let _ = reply.send(answers.as_ref().map(|all| all[own].to_vec()).map_err(Clone::clone));
        }
    }

    fn queue(&self) -> MutexGuard<'_, VecDeque<Waiting>> {
        self.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
