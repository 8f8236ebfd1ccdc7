//! Turns callers' batches into requests of the size that the teacher takes.
//!
//! It has no timer. A caller that finds a free slot sends at once, on its own task. Others queue, and leave together
//! when a slot comes free.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use arboracle_automata::{Alphabet, Batch, Column, Forest, Query};
use arboracle_proto::v1::Limits;
use futures::{StreamExt, TryStreamExt, stream};
use tokio::sync::{Semaphore, oneshot};
use tower::ServiceExt;
use tower::util::BoxCloneSyncService;

use super::limits::{Load, split};
use crate::OracleError;

type Answers = Result<Vec<bool>, OracleError>;

/// Sends one batch as one request.
pub type Requests = BoxCloneSyncService<Arc<Batch>, Vec<bool>, OracleError>;

/// Merges concurrent callers, splits large batches and bounds the requests in flight.
pub struct Batcher {
    requests: Requests,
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

impl Batcher {
    pub fn new(
        requests: Requests,
        alphabet: Arc<Alphabet>,
        limits: Limits,
        in_flight: usize,
        budgeted: bool,
    ) -> Arc<Self> {
        // Near the end of a budget, timing would decide which of several parts in flight is still paid for.
        let parts_in_flight = if budgeted { 1 } else { in_flight };
        let slots = Semaphore::new(in_flight);
        Arc::new(Self { requests, alphabet, limits, slots, parts_in_flight, queue: Mutex::default() })
    }

    /// Whether each tree is in the language, in order.
    pub async fn answer(self: &Arc<Self>, forest: &Forest, queries: &[Query]) -> Answers {
        let batch = Arc::new(Batch::pack(forest, queries));
        let load = Load::of(&batch, &self.alphabet);
        if !load.fits(&self.limits) {
            drop(batch);
            Box::pin(self.send_in_parts(forest, queries, load)).await
        } else if let Ok(_slot) = self.slots.try_acquire() {
            self.requests.clone().oneshot(batch).await
        } else {
            Box::pin(self.clone().send_with_others(batch, load)).await
        }
    }

    async fn send_alone(&self, batch: Arc<Batch>) -> Answers {
        let _slot = self.slots.acquire().await;
        self.requests.clone().oneshot(batch).await
    }

    /// Parts are never merged, so a repeated run repeats its requests and gets them for free.
    async fn send_in_parts(&self, forest: &Forest, queries: &[Query], load: Load) -> Answers {
        let parts = stream::iter(split(forest, queries, load, &self.alphabet, &self.limits));
        parts.map(|part| self.send_alone(Arc::new(part))).buffered(self.parts_in_flight).try_concat().await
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
        let answers = self.requests.clone().oneshot(Arc::new(merged)).await;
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

/// The batch that asks the queries of all these, in order.
fn concatenate<'a>(batches: impl Iterator<Item = &'a Batch>, alphabet: &Alphabet) -> Batch {
    let mut all = Batch::default();
    for batch in batches {
        let offset = all.symbols.len() as u32;
        let moved = |node: &u32| node + offset;
        all.symbols.extend(&batch.symbols);
        all.children.extend(batch.children.iter().map(moved));
        for column in &batch.columns {
            let mut frames = Vec::with_capacity(column.frames.len());
            for (symbol, hole, siblings) in column.frames(alphabet) {
                frames.extend([symbol.0, hole as u32]);
                frames.extend(siblings.iter().map(moved));
            }
            all.columns.push(Column { frames, trees: column.trees.iter().map(moved).collect() });
        }
    }
    all
}
