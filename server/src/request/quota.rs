//! Each caller's share of the server, so that one team's loop cannot starve another, and the server's own bounds on
//! memory and cores, so that all teams together cannot exhaust it.

use std::num::NonZero;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use arboracle_proto::Reason;
use hashbrown::HashMap;
use parking_lot::Mutex;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tonic::Status;

use crate::ledger::Caller;
use crate::limits::Limits;

/// How many requests of the largest size a caller may be sending at once.
const FULL_REQUESTS: usize = 4;
/// The encoded requests and replies that the server holds. Half is kept for callers that hold none.
const SERVER_BYTES: usize = 192 << 20;
/// However busy the server is, a caller may hold small messages, and others up to an assured total.
const SMALL_BYTES: usize = 16 << 10;
const ASSURED_BYTES: usize = 1 << 20;
/// How many of a caller's heavy requests are held decoded, which takes many times their size.
const DECODED_REQUESTS: usize = 3;
/// After a job that took longer than this, all of a caller's work counts as huge for twenty times as long.
const SLOW_JOB: Duration = Duration::from_millis(250);

pub(crate) struct Quotas {
    shared: Arc<Shared>,
    by_account: Mutex<HashMap<Account, Arc<Quota>>>,
}

/// Whose quota a request counts against.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Account {
    Calls(Caller),
    /// Open streams have their own, since each request on them counts as a call.
    Streams(Caller),
    /// Pages have their own, so that calls which never end hide no board.
    Pages(Caller),
    /// Callers whose tokens this replica does not know yet.
    Strangers,
}

struct Shared {
    limits: Limits,
    bytes: AtomicUsize,
    /// An embedded teacher has no threads of its own.
    workers: Option<Workers>,
}

struct Workers {
    /// Half of the cores: the most that one caller keeps busy, and the most that huge jobs do.
    half: usize,
    cores: Arc<Semaphore>,
    huge_jobs: Arc<Semaphore>,
    huge_requests: Arc<Semaphore>,
}

struct Quota {
    shared: Arc<Shared>,
    bucket: Mutex<TokenBucket>,
    requests: AtomicUsize,
    bytes: AtomicUsize,
    decoded: Arc<Semaphore>,
    scans: Arc<Semaphore>,
    share: Arc<Semaphore>,
    slow_until: Mutex<Instant>,
}

/// Limits the rate of requests.
struct TokenBucket {
    turns: f64,
    filled_at: Instant,
}

/// A request's place in its caller's quota, given back when it is dropped.
pub(crate) struct Ticket(Arc<Quota>);

/// The room of one encoded message, given back when it is dropped.
pub(crate) struct HeldBytes {
    quota: Arc<Quota>,
    bytes: usize,
}

/// How long some work may take.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Load {
    /// Well under a millisecond, so it runs on the async thread.
    Light,
    /// Some milliseconds, so it runs on a worker.
    Heavy,
    /// Up to seconds, and hundreds of megabytes. Such work leaves half of the workers to the rest.
    Huge,
}

impl Load {
    /// The load of some work that is heavy above one size, and huge above another.
    pub fn of(size: usize, heavy: usize, huge: usize) -> Self {
        if size > huge {
            Self::Huge
        } else if size > heavy {
            Self::Heavy
        } else {
            Self::Light
        }
    }
}

impl Quotas {
    pub fn new(limits: Limits, embedded: bool) -> Self {
        let workers = (!embedded).then(|| {
            let cores = std::thread::available_parallelism().map_or(2, NonZero::get).max(2);
            let half = cores / 2;
            Workers { half, cores: permits(cores), huge_jobs: permits(half), huge_requests: permits(half) }
        });
        Self {
            shared: Arc::new(Shared { limits, bytes: AtomicUsize::new(0), workers }),
            by_account: Mutex::default(),
        }
    }

    pub fn admit(&self, account: Account) -> Result<Ticket, Status> {
        let quota = self.by_account.lock().entry(account).or_insert_with(|| self.quota()).clone();
        let earlier = quota.requests.fetch_add(1, Relaxed);
        let ticket = Ticket(quota);
        let Limits { concurrency, rate, .. } = self.shared.limits;
        if earlier >= concurrency {
            return Err(Reason::SlowDown.status(format!("slow down: at most {concurrency} requests at once")));
        }
        if !ticket.0.bucket.lock().take_turn(rate.into()) {
            return Err(Reason::SlowDown.status(format!("slow down: at most {rate} requests a second")));
        }
        Ok(ticket)
    }

    fn quota(&self) -> Arc<Quota> {
        let share = self.shared.workers.as_ref().map_or(0, |workers| workers.half);
        Arc::new(Quota {
            shared: self.shared.clone(),
            bucket: Mutex::new(TokenBucket {
                turns: self.shared.limits.rate.into(),
                filled_at: Instant::now(),
            }),
            requests: AtomicUsize::new(0),
            bytes: AtomicUsize::new(0),
            decoded: permits(DECODED_REQUESTS.max(share)),
            scans: permits(1),
            share: permits(share),
            slow_until: Mutex::new(Instant::now()),
        })
    }
}

impl TokenBucket {
    fn take_turn(&mut self, rate: f64) -> bool {
        let now = Instant::now();
        self.turns =
            rate.min(self.turns + rate * (now - std::mem::replace(&mut self.filled_at, now)).as_secs_f64());
        let allowed = self.turns >= 1.0;
        self.turns -= f64::from(allowed);
        allowed
    }
}

impl Ticket {
    /// Takes room for an encoded request or reply.
    pub fn hold(&self, bytes: usize) -> Result<HeldBytes, Status> {
        let (quota, shared) = (&self.0, &self.0.shared);
        let (own, all) = (quota.bytes.fetch_add(bytes, Relaxed), shared.bytes.fetch_add(bytes, Relaxed));
        let held = HeldBytes { quota: quota.clone(), bytes };
        let most = shared.limits.request_bytes.saturating_mul(FULL_REQUESTS);
        if own > 0 && own + bytes > most {
            return Err(
                Reason::SlowDown.status(format!("slow down: at most {most} bytes of messages at once"))
            );
        }
        let room = if own < ASSURED_BYTES { SERVER_BYTES } else { SERVER_BYTES / 2 };
        if bytes > SMALL_BYTES && own + bytes > ASSURED_BYTES && all + bytes > room {
            return Err(Reason::SlowDown.status("slow down: the teacher is busy with other large messages"));
        }
        Ok(held)
    }

    /// Waits until a request of this size may be decoded. The permits must be kept for as long as it is.
    pub async fn room_to_decode(&self, size: Load) -> [Option<OwnedSemaphorePermit>; 2] {
        let own = Some(&self.0.decoded).filter(|_| size >= Load::Heavy);
        let workers = self.0.shared.workers.as_ref().filter(|_| size == Load::Huge);
        [acquire(own).await, acquire(workers.map(|workers| &workers.huge_requests)).await]
    }

    /// Waits until the caller may run a query over many runs. One at a time leaves connections for others.
    pub async fn turn_to_scan(&self) -> Option<OwnedSemaphorePermit> {
        acquire(Some(&self.0.scans)).await
    }

    /// Does light work at once, and other work on another thread when it is the caller's turn.
    pub async fn work<T: Send + 'static>(&self, load: Load, work: impl FnOnce() -> T + Send + 'static) -> T {
        let quota = self.0.clone();
        let Some(workers) = self.0.shared.workers.as_ref().filter(|_| load > Load::Light) else {
            return work();
        };
        let share = acquire(Some(&quota.share)).await;
        // A comparison's work is not known beforehand, so the caller's last jobs count too.
        let is_huge = load == Load::Huge || Instant::now() < *quota.slow_until.lock();
        let permits = [
            share,
            acquire(is_huge.then_some(&workers.huge_jobs)).await,
            acquire(Some(&workers.cores)).await,
        ];
        let job = tokio::task::spawn_blocking(move || {
            let (_permits, start) = (permits, Instant::now());
            let result = work();
            if start.elapsed() > SLOW_JOB {
                *quota.slow_until.lock() = start + 20 * start.elapsed();
            }
            result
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
        self.0.requests.fetch_sub(1, Relaxed);
    }
}

impl Drop for HeldBytes {
    fn drop(&mut self) {
        self.quota.bytes.fetch_sub(self.bytes, Relaxed);
        self.quota.shared.bytes.fetch_sub(self.bytes, Relaxed);
    }
}

fn permits(count: usize) -> Arc<Semaphore> {
    Arc::new(Semaphore::new(count))
}

async fn acquire(semaphore: Option<&Arc<Semaphore>>) -> Option<OwnedSemaphorePermit> {
    Some(semaphore?.clone().acquire_owned().await.expect("no semaphore is ever closed"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn slows_down<T>(result: Result<T, Status>) -> bool {
        result.is_err_and(|status| Reason::of(&status) == Some(Reason::SlowDown))
    }

    fn ticket(quotas: &Quotas, team: i64) -> Result<Ticket, Status> {
        quotas.admit(Account::Calls(Caller::Team(team)))
    }

    #[test]
    fn a_full_quota_refuses_its_own_caller_alone_until_a_request_ends() {
        let quotas = Quotas::new(Limits { concurrency: 2, request_bytes: 10, ..Limits::default() }, false);
        let (first, second) = (ticket(&quotas, 1).unwrap(), ticket(&quotas, 1).unwrap());
        assert!(slows_down(ticket(&quotas, 1)));
        let held = first.hold(40).unwrap();
        assert!(slows_down(second.hold(1)));
        ticket(&quotas, 2).unwrap().hold(40).unwrap();
        drop((first, held));
        ticket(&quotas, 1).unwrap().hold(40).unwrap();
    }

    #[test]
    fn all_teams_together_hold_a_bounded_number_of_bytes_and_small_requests_still_pass() {
        let (quotas, size) = (Quotas::new(Limits::default(), false), 16 << 20);
        let large = (0..30)
            .flat_map(|team| [team; 4])
            .filter_map(|team| ticket(&quotas, team).unwrap().hold(size).ok());
        let held: Vec<_> = large.collect();
        assert_eq!(held.len() * size, SERVER_BYTES);
        ticket(&quotas, 30).unwrap().hold(100_000).unwrap();
        // Team 2 holds one large message, and team 0 all that one caller may.
        ticket(&quotas, 2).unwrap().hold(100).unwrap();
        assert!(ticket(&quotas, 0).unwrap().hold(100).is_err());
    }

    /// Whether another team's heavy work is done while these teams' work never ends.
    async fn passes(blockers: impl Iterator<Item = i64>, blocked: Load) -> bool {
        let quotas = Arc::new(Quotas::new(Limits { concurrency: 9999, ..Limits::default() }, false));
        let gate = Arc::new(std::sync::OnceLock::new());
        for team in blockers {
            let (ticket, gate) = (ticket(&quotas, team).unwrap(), gate.clone());
            tokio::spawn(async move { ticket.work(blocked, move || *gate.wait()).await });
        }
        for _ in 0..100 {
            tokio::task::yield_now().await;
        }
        let other = ticket(&quotas, -5).unwrap();
        let done = tokio::time::timeout(Duration::from_secs(30), other.work(Load::Heavy, || ())).await;
        gate.set(()).unwrap();
        done.is_ok()
    }

    #[tokio::test]
    async fn neither_one_caller_nor_the_huge_jobs_of_many_take_all_cores() {
        assert!(passes([1; 500].into_iter(), Load::Heavy).await);
        assert!(passes(0..500, Load::Huge).await);
    }
}
