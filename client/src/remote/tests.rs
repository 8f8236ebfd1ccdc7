//! The batcher and the retry policy, over services that stand in for the network.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use arboracle_automata::{Alphabet, Batch, Context, Forest, Query, Symbol, Tree};
use arboracle_proto::Reason;
use arboracle_proto::v1::{Limits, MembershipRequest};
use futures::future::join_all;
use prost::Message;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use tonic::Status;
use tower::ServiceExt;
use tower::retry::Retry;

use super::batcher::{Batcher, Requests};
use super::retry::{Backoff, give_up};
use super::{Connection, ConnectionError};
use crate::OracleError;

const ROOMY: Limits = Limits {
    request_bytes: 1 << 20,
    batch_trees: 1 << 20,
    batch_work: 1 << 20,
    hypotheses: 1,
    hypothesis_states: 1,
    hypothesis_transitions: 1,
    page_trees: 1,
};

fn alphabet() -> Arc<Alphabet> {
    Alphabet::terms([("a", 0), ("g", 1), ("f", 2)]).into()
}

fn random_queries(seed: u64, questions: usize) -> (Forest, Vec<Query>) {
    let (mut random, mut forest) = (ChaCha8Rng::seed_from_u64(seed), Forest::new());
    let (mut context, leaf) = (Context::HOLE, forest.add(Symbol(0), &[]));
    forest.add(Symbol(1), &[leaf]);
    let question = |_| {
        let children = [(); 2].map(|()| Tree::at(random.random_range(0..forest.len())));
        let tree = forest.add(Symbol(2), &children);
        if random.random_bool(0.2) {
            let outer = if random.random() { context } else { Context::HOLE };
            context = forest.descend(outer, tree, random.random_range(0..2));
        }
        Query { context, tree }
    };
    let queries: Vec<Query> = (0..questions).map(question).collect();
    (forest, queries)
}

/// The language of trees whose size is a multiple of three.
fn answers(batch: &Batch) -> Vec<bool> {
    batch.check(&alphabet()).unwrap();
    let mut forest = Forest::new();
    let queries = batch.unpack(&alphabet(), &mut forest);
    let trees: Vec<Tree> = queries.iter().map(|query| forest.plug(query.context, query.tree)).collect();
    trees.iter().map(|&tree| forest.size(tree).is_multiple_of(3)).collect()
}

#[derive(Default)]
struct Wire {
    requests: Mutex<Vec<Arc<Batch>>>,
    in_flight: AtomicUsize,
    most_in_flight: AtomicUsize,
}

/// A batcher over a teacher that checks the limits and refuses batches of over `budget` trees.
fn batcher(limits: Limits, in_flight: usize, budget: usize) -> (Arc<Batcher>, Arc<Wire>) {
    let wire = Arc::new(Wire::default());
    let seen = wire.clone();
    let teacher = tower::service_fn(move |batch: Arc<Batch>| {
        let wire = seen.clone();
        async move {
            let bytes = MembershipRequest::new("r".repeat(64), Batch::clone(&batch)).encoded_len();
            let work: usize =
                batch.columns.iter().map(|column| column.frames.len() * column.trees.len()).sum();
            assert!(bytes as u64 <= limits.request_bytes && work as u64 <= limits.batch_work);
            assert!(batch.len() as u64 <= limits.batch_trees);
            wire.requests.lock().unwrap().push(batch.clone());
            wire.most_in_flight.fetch_max(wire.in_flight.fetch_add(1, SeqCst) + 1, SeqCst);
            for _ in 0..=batch.symbols.len() % 4 {
                tokio::task::yield_now().await;
            }
            wire.in_flight.fetch_sub(1, SeqCst);
            if batch.len() > budget { Err(OracleError::OutOfBudget) } else { Ok(answers(&batch)) }
        }
    });
    (Batcher::new(Requests::new(teacher), alphabet(), limits, in_flight, false), wire)
}

#[tokio::test]
async fn a_large_batch_is_split_the_same_way_however_many_parts_are_in_flight() {
    let (forest, queries) = random_queries(1, 2000);
    for limits in [
        Limits { batch_trees: 70, ..ROOMY },
        Limits { batch_work: 200, ..ROOMY },
        Limits { request_bytes: 4000, ..ROOMY },
    ] {
        let mut splits = Vec::new();
        for in_flight in [1, 16] {
            let (batcher, wire) = batcher(limits, in_flight, usize::MAX);
            assert_eq!(
                batcher.answer(&forest, &queries).await.unwrap(),
                answers(&Batch::pack(&forest, &queries))
            );
            assert_eq!(wire.most_in_flight.load(SeqCst), in_flight);
            splits.push(wire.requests.lock().unwrap().clone());
        }
        assert_eq!(splits[0], splits[1]);
    }
}

#[tokio::test]
async fn callers_that_wait_leave_together() {
    let (batcher, wire) = batcher(Limits { batch_trees: 100, ..ROOMY }, 2, usize::MAX);
    let callers: Vec<_> = (0..62).map(|seed| random_queries(seed, 5)).collect();
    let ask = |(forest, queries): (Forest, Vec<Query>)| {
        let batcher = batcher.clone();
        tokio::spawn(async move { batcher.answer(&forest, &queries).await })
    };
    let replies = join_all(callers.iter().cloned().map(ask)).await;
    for ((forest, queries), reply) in callers.iter().zip(replies) {
        assert_eq!(reply.unwrap().unwrap(), answers(&Batch::pack(forest, queries)));
    }
    let sizes: Vec<usize> = wire.requests.lock().unwrap().iter().map(|batch| batch.len()).collect();
    assert_eq!((sizes.iter().sum::<usize>(), sizes.iter().max()), (310, Some(&100)));
    assert!(sizes.len() <= 6, "{sizes:?}");
}

#[tokio::test]
async fn a_caller_within_the_budget_is_not_refused_for_its_neighbours() {
    let (batcher, _) = batcher(ROOMY, 1, 10);
    let (forest, queries) = random_queries(0, 11);
    let replies = join_all([1, 8, 11, 8].map(|size| batcher.answer(&forest, &queries[..size]))).await;
    assert_eq!(replies.iter().map(Result::is_ok).collect::<Vec<_>>(), [true, true, false, true]);
}

/// What comes of a call whose first attempts fail, and how many attempts were made.
async fn retried(failure: Status, failures: usize, patience: Duration) -> (Result<(), OracleError>, usize) {
    let attempts = AtomicUsize::new(0);
    let call = tower::service_fn(|()| async {
        if attempts.fetch_add(1, SeqCst) < failures { Err(failure.clone()) } else { Ok(()) }
    });
    let result = Retry::new(Backoff::new(patience), call).oneshot(()).await;
    (result.map_err(|status| give_up("there", &status)), attempts.into_inner())
}

#[tokio::test]
async fn only_failures_that_may_pass_are_retried() {
    let broken = Status::from_error(Box::new(std::io::Error::other("reset")));
    for failure in [broken, Reason::SlowDown.status("slow"), Reason::LedgerUnavailable.status("paused")] {
        assert!(matches!(retried(failure, 2, Duration::MAX).await, (Ok(()), 3)));
    }
    let spent = retried(Reason::BudgetSpent.status("spent"), 2, Duration::MAX).await;
    assert!(matches!(spent, (Err(OracleError::OutOfBudget), 1)));
    let closed = retried(Reason::RunClosed.status("closed"), 2, Duration::MAX).await;
    assert!(matches!(closed, (Err(OracleError::Refused { reason: Reason::RunClosed, .. }), 1)));
}

#[tokio::test]
async fn patience_ends() {
    let (result, _) = retried(Status::unavailable("down"), usize::MAX, Duration::from_millis(20)).await;
    assert_eq!(result.unwrap_err().to_string(), "no answer from the teacher at there: down");
}

/// A channel connects on its first call, so nothing is sent here.
#[tokio::test]
async fn a_token_travels_in_clear_only_on_loopback_or_when_allowed() {
    let with_token = |url| Connection::new(url).token("secret");
    for url in ["127.0.0.1:1", "http://localhost:1", "http://[::1]:1"] {
        assert!(with_token(url).channel().is_ok(), "{url}");
    }
    for url in ["http://teacher.invalid", "http://localhost.invalid", "http://localhost@teacher.invalid"] {
        assert!(matches!(with_token(url).channel(), Err(ConnectionError::Plaintext(_))), "{url}");
        assert!(with_token(url).allow_plaintext(true).channel().is_ok());
        assert!(Connection::new(url).channel().is_ok());
    }
    assert!(matches!(with_token("ftp://teacher.invalid").channel(), Err(ConnectionError::Url(_))));
}
