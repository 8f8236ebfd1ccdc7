//! A call on one run: the order in which it is checked, answered and charged.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use arboracle_proto::Reason;
use arboracle_proto::v1::{self, Counts, EntryKind, RunStatus};
use prost::Message;
use tonic::Status;

use crate::catalogue::Target;
use crate::language::Language;
use crate::ledger::{Charge, Head, LedgerError, RequestHash, Run};
use crate::quota::Load;
use crate::secret::{HashNumbers, Purpose};
use crate::service::{Call, Service};

/// How often a charge may lose its run's next entry to another replica before its caller has to wait.
const ATTEMPTS: usize = 16;

pub(crate) struct RunCall {
    pub call: Call,
    pub run: Arc<Run>,
    pub target: Arc<Target>,
}

/// What identifies a request, and what it costs at least.
#[derive(Clone, Copy)]
pub(crate) struct Order {
    pub request: RequestHash,
    pub kind: EntryKind,
    pub cost: u64,
}

impl Service {
    /// The run with this number, from the cache or else from the ledger.
    pub async fn run(&self, number: i64) -> Result<Option<Arc<Run>>, LedgerError> {
        if let Some(run) = self.runs.get(number) {
            return Ok(Some(run));
        }
        let run = self.ledger.run(number).await?.map(Arc::new);
        Ok(run.inspect(|run| self.runs.insert(number, run.clone(), 1)))
    }

    pub fn describe(&self, number: i64, target: &Target, head: Head) -> v1::Run {
        v1::Run {
            id: self.secret.run_id(number),
            target: target.listing.name.clone(),
            status: head.status.into(),
            counts: Some(head.counts),
        }
    }
}

impl Call {
    /// The caller's own run. Another's is refused exactly as one that does not exist.
    pub async fn on_own_run(self, id: &str) -> Result<RunCall, Status> {
        let owner = self.caller.id();
        self.on_run(id, |run| run.owner == owner).await
    }

    pub async fn on_run(self, id: &str, may: impl FnOnce(&Arc<Run>) -> bool) -> Result<RunCall, Status> {
        let number = self.service.secret.unseal(id).ok_or_else(unknown_run)?;
        let run = self.service.run(number).await?.filter(may).ok_or_else(unknown_run)?;
        self.on(run).await
    }

    pub async fn on(mut self, run: Arc<Run>) -> Result<RunCall, Status> {
        if self.catalogue.target(run.target).is_err() {
            self.refresh().await?;
        }
        Ok(RunCall { target: self.catalogue.target(run.target)?.clone(), run, call: self })
    }

    /// The language of a target outside a family.
    pub async fn language(&self, target: &Target) -> Result<Arc<Language>, Status> {
        let load =
            async || self.decode(target, self.service.ledger.database()?.automaton(target.id).await?).await;
        target.language.get_or_try_init(load).await.cloned()
    }

    async fn decode(&self, target: &Target, bytes: Vec<u8>) -> Result<Arc<Language>, Status> {
        let (alphabet, load) = (target.alphabet.clone(), Load::of_bytes(bytes.len()));
        Ok(self.ticket.work(load, move || Language::decode(alphabet, &bytes)).await?)
    }
}

pub(crate) fn unknown_run() -> Status {
    Reason::UnknownRun.status("you have no run with this id")
}

impl RunCall {
    /// Starts the hash that identifies a request.
    pub fn hasher(&self, kind: EntryKind) -> blake3::Hasher {
        let mut hasher = self.call.service.secret.hasher(Purpose::Request);
        hasher.number(self.run.id).number(kind as i64);
        hasher
    }

    /// The stored answer if the run is known to have paid for it, or else `None` if it can pay.
    /// No work on the target may come before this.
    pub async fn check<A: Message + Default>(&mut self, order: Order) -> Result<Option<A>, Status> {
        if !self.run.replaying.load(Relaxed) && self.admit(order).is_ok() {
            return Ok(None);
        }
        let stored = self.recall(order.request).await?;
        self.run.replaying.store(stored.is_some(), Relaxed);
        match stored {
            Some(stored) => self.replay(&stored).map(Some),
            None => self.admit(order).map(|()| None),
        }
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
        order: Order,
        counts: Counts,
        status: RunStatus,
        answer: A,
    ) -> Result<A, Status> {
        let stored = self.append(order, counts, status, answer.encode_to_vec()).await?;
        stored.map_or(Ok(answer), |stored| self.replay(&stored))
    }

    /// Commits an entry, unless there is one for the request: then it gives that entry's answer.
    pub async fn append(
        &mut self,
        order: Order,
        counts: Counts,
        status: RunStatus,
        answer: Vec<u8>,
    ) -> Result<Option<Vec<u8>>, Status> {
        let Order { request, kind, cost } = order;
        let (counts, budget) = (Counts { cost, ..counts }, self.target.listing.budget);
        let mut charge = Charge { request, kind, counts, status, answer: answer.into(), budget, epoch: 0 };
        for _ in 0..ATTEMPTS {
            charge.epoch = self.call.catalogue.epoch;
            if self.call.service.ledger.append(&self.run, &charge).await? {
                return Ok(None);
            }
            if let Some(stored) = self.recall(request).await? {
                return Ok(Some(stored));
            }
            self.admit(order)?;
        }
        Err(Reason::SlowDown.status("slow down: too many requests are racing for this run"))
    }

    /// Brings the run, its target and the caller's rights up to date.
    pub async fn catch_up(&mut self) -> Result<(), Status> {
        self.recall(RequestHash::default()).await.map(drop)
    }

    async fn recall(&mut self, request: RequestHash) -> Result<Option<Vec<u8>>, Status> {
        let recall = self.call.service.ledger.recall(&self.run, request).await?;
        if recall.epoch > self.call.catalogue.epoch {
            self.call.refresh().await?;
            self.target = self.call.catalogue.target(self.run.target)?.clone();
        }
        Ok(recall.answer)
    }

    fn admit(&self, order: Order) -> Result<(), Status> {
        self.run.head().admit(order.kind, order.cost, self.target.listing.budget)?;
        match order.kind {
            EntryKind::Judgement | EntryKind::Void => Ok(()),
            _ => self.target.check_open(),
        }
    }

    /// The language that the run faces.
    pub async fn language(&self) -> Result<Arc<Language>, Status> {
        let Self { call, run, target } = self;
        if target.family.is_none() {
            return call.language(target).await;
        }
        if let Some(language) = call.service.instances.get(run.id) {
            return Ok(language);
        }
        let language = call.decode(target, call.service.ledger.database()?.instance(run.id).await?).await?;
        call.service.instances.insert(run.id, language.clone(), 16 + language.automaton().rule_count());
        Ok(language)
    }

    pub fn counts(&self) -> Option<Counts> {
        Some(self.run.head().counts)
    }

    pub fn describe(&self) -> Option<v1::Run> {
        Some(self.call.service.describe(self.run.id, &self.target, self.run.head()))
    }
}
