//! A call on one run: the order in which it is checked, answered and charged.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use arboracle_proto::Reason;
use arboracle_proto::v1::{self, Counts, EntryKind};
use prost::Message;
use tonic::Status;

use super::call::Call;
use crate::ledger::secret::{HashNumbers, Purpose};
use crate::ledger::{Charge, Effect, LedgerError, Lookup, RequestHash, Reservation, Run, RunState};
use crate::limits::RANKED_RUN_BYTES;
use crate::targets::catalogue::Target;
use crate::targets::language::Language;

/// How often a charge is retried when another request extends its run first. Then the caller is told to slow down.
const ATTEMPTS: usize = 16;

/// A [`Call`] with its run and target. A handler calls `check`, works out the answer, and calls `charge`.
pub(crate) struct RunCall {
    pub call: Call,
    pub run: Arc<Run>,
    pub target: Arc<Target>,
    reservation: Option<Reservation>,
}

/// What identifies a request, and what it costs at most.
#[derive(Clone, Copy)]
pub(crate) struct PendingCharge {
    pub request: RequestHash,
    pub kind: EntryKind,
    pub cost: u64,
}

pub(crate) fn unknown_run() -> Status {
    Reason::UnknownRun.status("you have no run with this id")
}

fn is_query(kind: EntryKind) -> bool {
    matches!(kind, EntryKind::Membership | EntryKind::Equivalence | EntryKind::Sample)
}

impl RunCall {
    /// A call on the caller's own run. Another's is refused exactly as one that does not exist.
    pub async fn own(call: Call, id: &str) -> Result<Self, Status> {
        let found = Self::any(call, id).await?;
        if found.run.owner == found.call.caller.id() { Ok(found) } else { Err(unknown_run()) }
    }

    /// A call on anyone's run, for the host.
    pub async fn any(call: Call, id: &str) -> Result<Self, Status> {
        let number = call.service.secret.unseal(id).ok_or_else(unknown_run)?;
        let run = call.run(number).await?.ok_or_else(unknown_run)?;
        Self::new(call, run).await
    }

    pub async fn new(mut call: Call, run: Arc<Run>) -> Result<Self, Status> {
        if call.catalogue.target(run.target).is_err() {
            call.refresh().await?;
        }
        Ok(Self { target: call.catalogue.target(run.target)?.clone(), run, call, reservation: None })
    }

    /// Starts the hash that identifies a request.
    pub fn hasher(&self, kind: EntryKind) -> blake3::Hasher {
        let mut hasher = self.call.service.secret.hasher(Purpose::Request);
        hasher.number(self.run.id).number(kind as i64);
        hasher
    }

    /// Like [`hasher`](Self::hasher), for a request that may be made anew after each reopening.
    pub fn hasher_since_reopening(&self, kind: EntryKind) -> blake3::Hasher {
        let (mut hasher, reopens) = (self.hasher(kind), self.run.state().reopens);
        if reopens > 0 {
            hasher.number(reopens.cast_signed());
        }
        hasher
    }

    /// Gives the stored answer if the run is known to have paid for the request, and a refusal if it cannot pay.
    /// Otherwise it reserves the cost and gives `None`. No work on the target may come before this.
    pub async fn check<A: Message + Default>(&mut self, pending: PendingCharge) -> Result<Option<A>, Status> {
        self.reservation = None;
        let mut must_look = self.run.replaying.load(Relaxed);
        loop {
            if must_look || self.admit(self.run.state(), pending).is_err() {
                let Lookup { state, answer, .. } = self.look_up(pending.request).await?;
                self.run.replaying.store(answer.is_some(), Relaxed);
                if let Some(stored) = answer {
                    return self.replay(&stored).map(Some);
                }
                self.admit(state, pending)?;
            }
            // Without a reservation, another request could spend the budget during the work, which would then be free.
            let Some(budget) = self.budget() else { return Ok(None) };
            self.reservation = self.run.reserve(pending.cost, budget).await;
            if self.reservation.is_some() {
                return Ok(None);
            }
            must_look = true;
        }
    }

    pub fn budget(&self) -> Option<u64> {
        self.target.budget(self.run.owner)
    }

    fn replay<A: Message + Default>(&self, stored: &[u8]) -> Result<A, Status> {
        self.run.replaying.store(true, Relaxed);
        self.call.service.metrics.replays.inc();
        Ok(A::decode(stored).map_err(LedgerError::damaged)?)
    }

    /// Commits the charge for an answer, and only then gives it back. If the run turns out to have paid for the
    /// request, the stored answer comes back instead.
    pub async fn charge<A: Message + Default>(
        &mut self,
        pending: PendingCharge,
        effect: Effect,
        answer: A,
    ) -> Result<A, Status> {
        let stored = self.append(pending, effect, answer.encode_to_vec()).await?;
        stored.map_or(Ok(answer), |stored| self.replay(&stored))
    }

    /// Commits an entry, unless there is one for the request: then it gives that entry's answer.
    pub async fn append(
        &mut self,
        pending: PendingCharge,
        effect: Effect,
        answer: Vec<u8>,
    ) -> Result<Option<Vec<u8>>, Status> {
        let pending = PendingCharge { cost: effect.counts.cost, ..pending };
        let PendingCharge { request, kind, .. } = pending;
        let mut charge = Charge { request, kind, effect, answer: answer.into(), budget: None, epoch: 0 };
        if is_query(kind)
            && !self.target.listing.ranked
            && self.call.take_practice_room(charge.bytes()).await.is_err()
        {
            // The request may be paid for, or the host may just have pruned.
            if let Some(stored) = self.look_up(request).await?.answer {
                return Ok(Some(stored));
            }
            self.call.take_practice_room(charge.bytes()).await?;
        }
        for _ in 0..ATTEMPTS {
            (charge.epoch, charge.budget) = (self.call.catalogue.epoch, self.budget());
            if self.call.service.ledger.append(&self.run, &charge).await? {
                self.reservation = None;
                return Ok(None);
            }
            let Lookup { state, answer, .. } = self.look_up(request).await?;
            if answer.is_some() {
                return Ok(answer);
            }
            self.admit(state, pending)?;
        }
        Err(Reason::SlowDown.status("slow down: too many requests are racing for this run"))
    }

    /// Brings the run, its target and the caller's rights up to date.
    pub async fn catch_up(&mut self) -> Result<(), Status> {
        self.look_up(RequestHash::default()).await.map(drop)
    }

    async fn look_up(&mut self, request: RequestHash) -> Result<Lookup, Status> {
        let lookup = self.call.service.ledger.look_up(&self.run, request).await?;
        if lookup.epoch > self.call.catalogue.epoch {
            self.call.refresh().await?;
            self.target = self.call.catalogue.target(self.run.target)?.clone();
            self.run = self.call.run(self.run.id).await?.ok_or(LedgerError::Pruned)?;
            self.run.advance(lookup.state);
        }
        Ok(lookup)
    }

    /// A refusal that reaches the caller must rest on the state of a look-up that found no answer. A later state may
    /// include this very request, which another replica has charged meanwhile.
    fn admit(&self, state: RunState, pending: PendingCharge) -> Result<(), Status> {
        state.admit(pending.kind, pending.cost, self.budget())?;
        if is_query(pending.kind) && self.target.listing.ranked && state.bytes > RANKED_RUN_BYTES {
            return Err(Reason::NoRoom.status(format!(
                "the run has filled its {RANKED_RUN_BYTES} bytes of the ledger, but it can still finish"
            )));
        }
        match pending.kind {
            EntryKind::Judgement | EntryKind::Void | EntryKind::Reopen => Ok(()),
            _ => self.target.check_open(self.run.owner),
        }
    }

    /// The language that the run faces.
    pub async fn language(&self) -> Result<Arc<Language>, Status> {
        let Self { call, run, target, .. } = self;
        if target.family.is_none() {
            return call.language(target).await;
        }
        if let Some(language) = call.service.instances.get(run.id) {
            return Ok(language);
        }
        let language = call.decode(target, call.service.ledger.database()?.instance(run.id).await?).await?;
        call.service.instances.insert(run.id, language.clone(), language.footprint());
        Ok(language)
    }

    pub fn counts(&self) -> Option<Counts> {
        Some(self.run.state().counts.into())
    }

    pub fn describe(&self) -> Option<v1::Run> {
        Some(self.call.service.describe(self.run.id, &self.target, self.run.state()))
    }
}
