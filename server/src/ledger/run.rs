//! The counting rules: what a run admits, and where a charge leaves it.

use std::ops::Add;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use arboracle_proto::v1::{EntryKind, RunStatus, SampleKind};
use bytes::Bytes;
use parking_lot::Mutex;
use tokio::sync::Notify;

/// The credit of a solved run. Credit is counted in thousandths.
pub(crate) const FULL_CREDIT: u64 = 1000;

/// The identity of a request, derived from its run and its content.
pub(crate) type RequestHash = [u8; 32];

/// A caller whom the teacher has let in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Caller {
    Anonymous,
    Team(i64),
    Host,
}

impl Caller {
    /// The value of a run's `owner` column.
    pub fn id(self) -> i64 {
        match self {
            Self::Host => -1,
            Self::Anonymous => 0,
            Self::Team(id) => id,
        }
    }
}

/// What a run has been charged. Each field is a column of `entries`, and docs/counting.md defines it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Totals {
    pub mq: u64,
    pub mq_nodes: u64,
    pub eq: u64,
    pub samples: u64,
    pub requests: u64,
    pub cost: u64,
}

/// Where a run stands after some entries.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct RunState {
    pub entries: i64,
    pub status: RunStatus,
    pub counts: Totals,
    /// The room that its entries take in the ledger.
    pub bytes: u64,
    /// How many second chances the host has given.
    pub reopens: u64,
    /// The partial credit that the last entry gave.
    pub credit: Option<u64>,
}

/// What an entry records beside its request and its answer.
#[derive(Clone, Copy)]
pub(crate) struct Effect {
    /// What it adds to the run's counts.
    pub counts: Totals,
    /// The run's status afterwards.
    pub status: RunStatus,
    pub credit: Option<u64>,
    pub page: Option<PageEnd>,
}

/// How far a page reaches into a sample.
#[derive(Clone, Copy)]
pub(crate) struct PageEnd {
    pub kind: SampleKind,
    pub end: u64,
}

/// A run that is about to be recorded.
pub(crate) struct NewRun {
    pub id: i64,
    pub owner: i64,
    pub target: i64,
    pub learner: String,
    /// In a family, the encoded automaton.
    pub instance: Option<Vec<u8>>,
}

/// An entry that a run does not have yet.
#[derive(Clone)]
pub(crate) struct Charge {
    pub request: RequestHash,
    pub kind: EntryKind,
    pub effect: Effect,
    pub answer: Bytes,
    /// The most that the run may cost.
    pub budget: Option<u64>,
    /// The epoch of the catalogue that allowed it. The ledger refuses it if teams or targets have changed since.
    pub epoch: i64,
}

/// A run, and the latest that this process knows of it.
pub(crate) struct Run {
    pub id: i64,
    pub owner: i64,
    pub target: i64,
    /// Another replica may be further on. That is safe: the ledger takes no entry that follows an old state, and
    /// no request is refused before the state has been read again.
    state: Mutex<RunState>,
    /// Set while a restarted learner repeats its requests. Each is then looked up before it is worked out.
    pub replaying: AtomicBool,
    /// The catalogue's epoch when the run was read. A practice run may have been pruned in any later one.
    pub epoch: i64,
    /// The cost of the requests that this replica is working on.
    reserved: Mutex<u64>,
    released: Notify,
}

/// A part of a run's budget that no other request can spend until this is dropped.
pub(crate) struct Reservation {
    run: Arc<Run>,
    cost: u64,
}

/// A run's committed state, and the stored answer to one request if the run has paid for it.
pub(crate) struct Lookup {
    pub state: RunState,
    /// How many times teams or targets have changed.
    pub epoch: i64,
    pub answer: Option<Vec<u8>>,
}

/// Why a run does not admit an entry.
pub(crate) enum Rejection {
    Closed(RunStatus),
    OverBudget { cost: u64, left: u64 },
}

impl Add for Totals {
    type Output = Self;

    /// Saturates at the largest value that a database's integer holds.
    fn add(self, other: Self) -> Self {
        let sum = |a: u64, b: u64| a.saturating_add(b).min(i64::MAX as u64);
        Self {
            mq: sum(self.mq, other.mq),
            mq_nodes: sum(self.mq_nodes, other.mq_nodes),
            eq: sum(self.eq, other.eq),
            samples: sum(self.samples, other.samples),
            requests: sum(self.requests, other.requests),
            cost: sum(self.cost, other.cost),
        }
    }
}

impl Default for RunState {
    fn default() -> Self {
        Self {
            entries: 0,
            status: RunStatus::Open,
            counts: Totals::default(),
            bytes: 0,
            reopens: 0,
            credit: None,
        }
    }
}

impl RunState {
    /// Whether an entry of this kind and cost may follow.
    pub fn admit(&self, kind: EntryKind, cost: u64, budget: Option<u64>) -> Result<(), Rejection> {
        let follows = match kind {
            EntryKind::Judgement => self.status == RunStatus::Failed,
            EntryKind::Void => self.status != RunStatus::Void,
            EntryKind::Reopen => true,
            _ => self.status == RunStatus::Open,
        };
        if !follows {
            return Err(Rejection::Closed(self.status));
        }
        let left = self.left(budget);
        if cost > left { Err(Rejection::OverBudget { cost, left }) } else { Ok(()) }
    }

    /// What the run may still spend.
    pub fn left(&self, budget: Option<u64>) -> u64 {
        budget.unwrap_or(u64::MAX).saturating_sub(self.counts.cost)
    }

    /// Where a charge leaves the run, if it is admitted.
    pub fn after(&self, charge: &Charge) -> Option<Self> {
        let Effect { counts, status, credit, .. } = charge.effect;
        self.admit(charge.kind, counts.cost, charge.budget).ok()?;
        let (bytes, reopens) =
            (self.bytes + charge.bytes(), self.reopens + u64::from(charge.kind == EntryKind::Reopen));
        Some(Self { entries: self.entries + 1, status, counts: self.counts + counts, bytes, reopens, credit })
    }

    /// The credit that counts on the board, from 0 to [`FULL_CREDIT`].
    pub fn score(&self) -> u64 {
        if self.status == RunStatus::Solved { FULL_CREDIT } else { self.credit.unwrap_or(0) }
    }
}

impl Effect {
    /// An entry that costs nothing and leaves the run with this status.
    pub fn free(status: RunStatus) -> Self {
        Self { counts: Totals::default(), status, credit: None, page: None }
    }
}

impl Charge {
    /// The room that it takes at most: the row with its index entries, the answer, and the unused rest of a page.
    pub fn bytes(&self) -> u64 {
        (256 + self.answer.len() + self.answer.len().min(768)) as u64
    }
}

impl NewRun {
    /// The room that it takes at most, with the two entries of a `Finish`.
    pub fn bytes(&self) -> u64 {
        (1024 + 2 * self.learner.len() + self.instance.as_ref().map_or(0, |instance| instance.len() + 1024))
            as u64
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        *self.run.reserved.lock() -= self.cost;
        self.run.released.notify_waiters();
    }
}

impl Run {
    pub fn new(id: i64, owner: i64, target: i64, epoch: i64) -> Self {
        let (state, reserved, released) = Default::default();
        Self { id, owner, target, state, replaying: AtomicBool::new(true), epoch, reserved, released }
    }

    pub fn state(&self) -> RunState {
        *self.state.lock()
    }

    /// Reserves a cost. If the budget does not cover it beside the other reservations, this waits for one of them to
    /// end and gives `None`: the request must then be checked again.
    pub async fn reserve(self: &Arc<Self>, cost: u64, budget: u64) -> Option<Reservation> {
        let released = self.released.notified();
        {
            let mut reserved = self.reserved.lock();
            if reserved.saturating_add(cost) <= self.state().left(Some(budget)) {
                *reserved += cost;
                return Some(Reservation { run: self.clone(), cost });
            } else if *reserved == 0 {
                return None;
            }
        }
        released.await;
        None
    }

    /// Takes note of a committed state, unless a later one is known.
    pub fn advance(&self, state: RunState) {
        let mut known = self.state.lock();
        if state.entries > known.entries {
            *known = state;
        }
    }
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;

    use super::*;

    #[test]
    fn a_request_cannot_spend_what_another_has_reserved() {
        let run = Arc::new(Run::new(1, 1, 1, 0));
        let heavy = run.reserve(9, 10).now_or_never().flatten().unwrap();
        let _fits = run.reserve(1, 10).now_or_never().flatten().unwrap();
        let mut waiting = Box::pin(run.reserve(1, 10));
        assert!((&mut waiting).now_or_never().is_none());
        drop(heavy);
        assert!(matches!(waiting.now_or_never(), Some(None)));
        assert!(run.reserve(9, 10).now_or_never().flatten().is_some());
    }
}
