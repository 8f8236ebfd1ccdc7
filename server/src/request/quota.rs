//! Each caller's share of the server, so that one team's loop cannot starve another.

use std::num::NonZero;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Instant;

use arboracle_proto::Reason;
use hashbrown::HashMap;
use parking_lot::Mutex;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tonic::Status;

use crate::ledger::Caller;
use crate::limits::Limits;

/// How many requests of the largest size a caller may be sending at once.
const FULL_REQUESTS: usize = 4;
/// How many of a caller's large requests are held decoded, which takes many times their size.
const DECODED_REQUESTS: usize = 3;

pub(crate) struct Quotas {
    limits: Limits,
    /// Callers whose tokens this replica does not know share the quota under `None`.
    by_caller: Mutex<HashMap<Option<Caller>, Arc<Quota>>>,
    /// One permit for each core, handed out in turn. An embedded teacher has no threads of its own.
    cores: Option<Arc<Semaphore>>,
    /// The most cores that one caller keeps busy.
    share: usize,
}

struct Quota {
    limits: Limits,
    bucket: Mutex<TokenBucket>,
    requests: AtomicUsize,
    bytes: AtomicUsize,
    decoded: Arc<Semaphore>,
    scans: Arc<Semaphore>,
    share: Arc<Semaphore>,
    cores: Option<Arc<Semaphore>>,
}

/// Limits the rate of requests.
struct TokenBucket {
    turns: f64,
    filled_at: Instant,
}

/// A request's place in its caller's quota, given back when it is dropped.
pub(crate) struct Ticket {
    quota: Arc<Quota>,
    bytes: AtomicUsize,
}

/// Whether some work is too long for an async thread.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Load {
    Light,
    Heavy,
}

impl Load {
    /// The load of decoding and checking a message. A light message takes well under a millisecond.
    pub fn of_bytes(bytes: usize) -> Self {
        Self::heavy_if(bytes > 16 << 10)
    }

    pub fn heavy_if(heavy: bool) -> Self {
        if heavy { Self::Heavy } else { Self::Light }
    }
}

impl Quotas {
    pub fn new(limits: Limits, embedded: bool) -> Self {
        let cores =
            if embedded { 0 } else { std::thread::available_parallelism().map_or(2, NonZero::get).max(2) };
        let permits = (!embedded).then(|| Arc::new(Semaphore::new(cores)));
        Self { limits, by_caller: Mutex::default(), cores: permits, share: cores / 2 }
    }

    pub fn admit(&self, caller: Option<Caller>) -> Result<Ticket, Status> {
        let quota = self.by_caller.lock().entry(caller).or_insert_with(|| self.quota()).clone();
        let earlier = quota.requests.fetch_add(1, Relaxed);
        let ticket = Ticket { quota, bytes: AtomicUsize::new(0) };
        let Limits { concurrency, rate, .. } = self.limits;
        if earlier >= concurrency {
            return Err(Reason::SlowDown.status(format!("slow down: at most {concurrency} requests at once")));
        }
        if !ticket.quota.take_turn() {
            return Err(Reason::SlowDown.status(format!("slow down: at most {rate} requests a second")));
        }
        Ok(ticket)
    }

    fn quota(&self) -> Arc<Quota> {
        Arc::new(Quota {
            limits: self.limits,
            bucket: Mutex::new(TokenBucket { turns: self.limits.rate.into(), filled_at: Instant::now() }),
            requests: AtomicUsize::new(0),
            bytes: AtomicUsize::new(0),
            decoded: Arc::new(Semaphore::new(DECODED_REQUESTS.max(self.share))),
            scans: Arc::new(Semaphore::new(1)),
            share: Arc::new(Semaphore::new(self.share)),
            cores: self.cores.clone(),
        })
    }
}

impl Quota {
    fn take_turn(&self) -> bool {
        let rate = f64::from(self.limits.rate);
        let TokenBucket { turns, filled_at } = &mut *self.bucket.lock();
        let now = Instant::now();
        *turns = rate.min(*turns + rate * (now - std::mem::replace(filled_at, now)).as_secs_f64());
        let allowed = *turns >= 1.0;
        *turns -= f64::from(allowed);
        allowed
    }
}

impl Ticket {
    /// Counts bytes of the request as they arrive.
    pub fn receive(&self, bytes: usize) -> Result<(), Status> {
        let most = self.quota.limits.request_bytes.saturating_mul(FULL_REQUESTS);
        self.bytes.fetch_add(bytes, Relaxed);
        if self.quota.bytes.fetch_add(bytes, Relaxed) + bytes > most {
            return Err(
                Reason::SlowDown.status(format!("slow down: at most {most} bytes of requests at once"))
            );
        }
        Ok(())
    }

    /// Waits until the caller may have one more large request decoded.
    pub async fn room_to_decode(&self) -> OwnedSemaphorePermit {
        acquire(&self.quota.decoded).await
    }

    /// Waits until the caller may run a query over many runs. One at a time leaves connections for others.
    pub async fn turn_to_scan(&self) -> OwnedSemaphorePermit {
        acquire(&self.quota.scans).await
    }

    /// Does light work at once, and heavy work on another thread when it is the caller's turn.
    pub async fn work<T: Send + 'static>(&self, load: Load, work: impl FnOnce() -> T + Send + 'static) -> T {
        let Some(cores) = self.quota.cores.as_ref().filter(|_| load == Load::Heavy) else { return work() };
        let permits = (acquire(&self.quota.share).await, acquire(cores).await);
        let job = tokio::task::spawn_blocking(move || {
            let _permits = permits;
            work()
        });
        match job.await.map_err(tokio::task::JoinError::try_into_panic) {
            Ok(result) => result,
            Err(Ok(panic)) => std::panic::resume_unwind(panic),
            // The runtime is shutting down, and drops this task next.
            Err(Err(_cancelled)) => std::future::pending().await,
        }
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        self.quota.requests.fetch_sub(1, Relaxed);
        self.quota.bytes.fetch_sub(*self.bytes.get_mut(), Relaxed);
    }
}

async fn acquire(semaphore: &Arc<Semaphore>) -> OwnedSemaphorePermit {
    semaphore.clone().acquire_owned().await.expect("no semaphore is ever closed")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn slows_down<T>(result: Result<T, Status>) -> bool {
        result.is_err_and(|status| Reason::of(&status) == Some(Reason::SlowDown))
    }

    #[test]
    fn a_full_quota_refuses_its_own_caller_alone_until_a_request_ends() {
        let quotas = Quotas::new(Limits { concurrency: 2, request_bytes: 10, ..Limits::default() }, false);
        let [red, blue] = [1, 2].map(|team| Some(Caller::Team(team)));
        let (first, second) = (quotas.admit(red).unwrap(), quotas.admit(red).unwrap());
        assert!(slows_down(quotas.admit(red)));
        first.receive(40).unwrap();
        assert!(slows_down(second.receive(1)));
        quotas.admit(blue).unwrap().receive(40).unwrap();
        drop((first, second));
        quotas.admit(red).unwrap().receive(40).unwrap();
    }

    #[tokio::test]
    async fn a_caller_that_fills_its_share_of_the_cores_leaves_some_for_another() {
        let quotas = Arc::new(Quotas::new(Limits { concurrency: 9999, ..Limits::default() }, false));
        let gate = Arc::new(std::sync::OnceLock::new());
        for _ in 0..=2 * quotas.share {
            let (ticket, gate) = (quotas.admit(Some(Caller::Team(1))).unwrap(), gate.clone());
            tokio::spawn(async move { ticket.work(Load::Heavy, move || *gate.wait()).await });
        }
        tokio::task::yield_now().await;
        let other = quotas.admit(Some(Caller::Team(2))).unwrap();
        let done =
            tokio::time::timeout(std::time::Duration::from_secs(60), other.work(Load::Heavy, || ())).await;
        gate.set(()).unwrap();
        assert!(done.is_ok());
    }
}
