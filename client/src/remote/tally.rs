//! The client's count of what it asked, beside the ledger's.

use std::sync::{Mutex, MutexGuard, PoisonError};

use arboracle_proto::v1::Counts;

/// What a session has asked and got answers to. The ledger charges exactly this, but for requests that the
/// run has paid for before, as when it is resumed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Sent {
    /// Trees asked.
    pub mq: u64,
    /// Hypotheses asked.
    pub eq: u64,
    /// Labelled trees received.
    pub samples: u64,
    /// Round trips, a retried one counting once.
    pub requests: u64,
}

impl Sent {
    pub(super) const REQUEST: Self = Self { mq: 0, eq: 0, samples: 0, requests: 1 };
}

#[derive(Default)]
pub struct Tally(Mutex<Totals>);

#[derive(Default)]
struct Totals {
    sent: Sent,
    ledger: Counts,
}

impl Tally {
    /// Notes an answered call, and the ledger's counts that came with it.
    pub fn add(&self, call: Sent, counts: Option<Counts>) {
        let Totals { sent, ledger } = &mut *self.lock();
        sent.mq += call.mq;
        sent.eq += call.eq;
        sent.samples += call.samples;
        sent.requests += call.requests;
        // Replies may overtake each other.
        *ledger = counts.filter(|counts| counts.requests >= ledger.requests).unwrap_or(*ledger);
    }

    pub fn sent(&self) -> Sent {
        self.lock().sent
    }

    pub fn ledger(&self) -> Counts {
        self.lock().ledger
    }

    fn lock(&self) -> MutexGuard<'_, Totals> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
