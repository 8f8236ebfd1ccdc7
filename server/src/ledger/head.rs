//! The counting rules: what a run admits, and where a charge leaves it.

use std::sync::atomic::AtomicBool;

use arboracle_proto::Reason;
use arboracle_proto::v1::{Counts, EntryKind, RunStatus};
use bytes::Bytes;
use parking_lot::Mutex;
use tonic::Status;

/// The identity of a request, derived from its run and its content.
pub(crate) type RequestHash = [u8; 32];

/// Where a run stands after some entries.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Head {
    pub entries: i64,
    pub status: RunStatus,
    pub counts: Counts,
}

/// An entry that a run does not have yet.
#[derive(Clone)]
pub(crate) struct Charge {
    pub request: RequestHash,
    pub kind: EntryKind,
    /// What it adds to the run's counts.
    pub counts: Counts,
    /// The run's status afterwards.
    pub status: RunStatus,
    pub answer: Bytes,
    /// The most that the run may cost.
    pub budget: Option<u64>,
    /// The epoch of the teams and targets by which it was allowed.
    pub epoch: i64,
}

/// A run, and the latest that this process knows of it.
pub(crate) struct Run {
    pub id: i64,
    pub owner: i64,
    pub target: i64,
    /// Another replica may be further on. That is safe, since costs only rise, runs never reopen, and the ledger
    /// takes no entry that follows an old head.
    head: Mutex<Head>,
    /// Whether the next request is likely to be paid for, so that looking beats working it out.
    pub replaying: AtomicBool,
}

impl Default for Head {
    fn default() -> Self {
        Self { entries: 0, status: RunStatus::Open, counts: Counts::default() }
    }
}

impl Head {
    /// Whether an entry of this kind and cost may follow.
    pub fn admit(&self, kind: EntryKind, cost: u64, budget: Option<u64>) -> Result<(), Status> {
        let follows = match kind {
            EntryKind::Judgement => self.status == RunStatus::Failed,
            EntryKind::Void => self.status != RunStatus::Void,
            _ => self.status == RunStatus::Open,
        };
        if !follows {
            return Err(Reason::RunClosed.status(format!("the run is closed: it is {}", self.status.word())));
        }
        let left = self.left(budget);
        if cost > left {
            let message =
                format!("the budget is spent: the request costs {cost} and the run has {left} left");
            return Err(Reason::BudgetSpent.status(message));
        }
        Ok(())
    }

    /// What the run may still spend.
    pub fn left(&self, budget: Option<u64>) -> u64 {
        budget.unwrap_or(u64::MAX).saturating_sub(self.counts.cost)
    }

    /// Where a charge leaves the run, if it is admitted.
    pub fn after(&self, charge: &Charge) -> Option<Self> {
        self.admit(charge.kind, charge.counts.cost, charge.budget).ok()?;
        Some(Self { entries: self.entries + 1, status: charge.status, counts: self.counts + charge.counts })
    }
}

impl Run {
    pub fn new(id: i64, owner: i64, target: i64) -> Self {
        Self { id, owner, target, head: Mutex::default(), replaying: AtomicBool::new(true) }
    }

    pub fn head(&self) -> Head {
        *self.head.lock()
    }

    /// Takes note of a committed head, unless a later one is known.
    pub fn advance(&self, head: Head) {
        let mut known = self.head.lock();
        if head.entries > known.entries {
            *known = head;
        }
    }
}
