//! The counting rules: what a run admits, and where a charge leaves it.

use std::ops::Add;
use std::sync::atomic::AtomicBool;

use arboracle_proto::v1::{EntryKind, RunStatus};
use bytes::Bytes;
use parking_lot::Mutex;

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
}

/// An entry that a run does not have yet.
#[derive(Clone)]
pub(crate) struct Charge {
    pub request: RequestHash,
    pub kind: EntryKind,
    /// What it adds to the run's counts.
    pub counts: Totals,
    /// The run's status afterwards.
    pub status: RunStatus,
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
    /// Another replica may be further on. That is safe, since costs only rise, runs never reopen, and the ledger
    /// takes no entry that follows an old state.
    state: Mutex<RunState>,
    /// Set while a restarted learner repeats its requests. Each is then looked up before it is worked out.
    pub replaying: AtomicBool,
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
        Self { entries: 0, status: RunStatus::Open, counts: Totals::default() }
    }
}

impl RunState {
    /// Whether an entry of this kind and cost may follow.
    pub fn admit(&self, kind: EntryKind, cost: u64, budget: Option<u64>) -> Result<(), Rejection> {
        let follows = match kind {
            EntryKind::Judgement => self.status == RunStatus::Failed,
            EntryKind::Void => self.status != RunStatus::Void,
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
        self.admit(charge.kind, charge.counts.cost, charge.budget).ok()?;
        Some(Self { entries: self.entries + 1, status: charge.status, counts: self.counts + charge.counts })
    }
}

impl Run {
    pub fn new(id: i64, owner: i64, target: i64) -> Self {
        Self { id, owner, target, state: Mutex::default(), replaying: AtomicBool::new(true) }
    }

    pub fn state(&self) -> RunState {
        *self.state.lock()
    }

    /// Takes note of a committed state, unless a later one is known.
    pub fn advance(&self, state: RunState) {
        let mut known = self.state.lock();
        if state.entries > known.entries {
            *known = state;
        }
    }
}
