//! The counting rules, on both kinds of ledger.

use arboracle_proto::Reason;
use arboracle_proto::v1::{self, Counts, RunStatus};
use arboracle_server::Offer;
use futures::future::join_all;

use crate::support::{THIRDS, Teacher, WRONG, offer, refusal, text, word};

#[tokio::test]
async fn every_tree_and_hypothesis_is_counted_at_its_price() {
    for teacher in Teacher::both(Offer { eq_cost: 10, ..offer("t", THIRDS) }).await {
        let run = teacher.anonymous().start("t").await;
        assert_eq!(run.member(&["", "a,b", "a,b", "a,a,b,a"]).await.unwrap(), [true, false, false, true]);
        run.verdicts(vec![text(WRONG), text(WRONG)]).await.unwrap();
        run.sample(v1::SampleKind::Random, 0, 5).await.unwrap();
        assert_eq!(run.equivalent(THIRDS).await.unwrap(), None);
        assert_eq!(
            run.counts().await,
            Counts { mq: 4, mq_nodes: 8, eq: 3, samples: 5, requests: 4, cost: 39 }
        );
        assert_eq!(run.status().await, RunStatus::Solved);
    }
}

#[tokio::test]
async fn a_paid_request_is_free_even_once_the_run_is_closed() {
    for teacher in Teacher::both(offer("t", THIRDS)).await {
        let run = teacher.anonymous().start("t").await;
        let mut totals = Vec::new();
        for _ in 0..2 {
            for _ in 0..2 {
                assert_eq!(run.member(&["a", "b"]).await.unwrap(), [false, true]);
                assert_eq!(run.equivalent(WRONG).await.unwrap().unwrap(), "b");
            }
            assert_eq!(run.equivalent(THIRDS).await.unwrap(), None);
            totals.push(run.counts().await.cost);
        }
        assert_eq!(totals, [4, 4]);
        assert_eq!(refusal(run.member(&["b", "a"]).await), Reason::RunClosed);
        let other = teacher.anonymous().start("t").await;
        other.member(&["a", "b"]).await.unwrap();
        assert_eq!(other.counts().await.cost, 2);
    }
}

#[tokio::test]
async fn text_and_numbers_are_the_same_request() {
    let teacher = Teacher::embedded(offer("t", THIRDS)).await;
    let run = teacher.anonymous().start("t").await;
    run.member(&["b"]).await.unwrap();
    let forest = Some(v1::Forest { symbols: vec![0, 2], children: vec![0] });
    let reply =
        run.batch(v1::MembershipRequest { forest, roots: vec![1], ..Default::default() }).await.unwrap();
    assert_eq!((reply.members, reply.counts.unwrap().mq), (vec![1], 1));
}

#[tokio::test]
async fn a_batch_that_passes_the_budget_is_refused_whole_and_for_free() {
    for teacher in Teacher::both(Offer { budget: Some(3), eq_cost: 2, ..offer("t", THIRDS) }).await {
        let run = teacher.anonymous().start("t").await;
        run.member(&["a", "b"]).await.unwrap();
        assert_eq!(refusal(run.member(&["a,a", "b,b"]).await), Reason::BudgetSpent);
        assert_eq!(refusal(run.equivalent(THIRDS).await), Reason::BudgetSpent);
        run.member(&["a,a"]).await.unwrap();
        assert_eq!(run.member(&["a", "b"]).await.unwrap(), [false, true]);
        assert_eq!(
            run.counts().await,
            Counts { mq: 3, mq_nodes: 4, requests: 2, cost: 3, ..Counts::default() }
        );
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn requests_that_race_are_each_charged_once() {
    for teacher in Teacher::both(offer("t", THIRDS)).await {
        let run = teacher.anonymous().start("t").await;
        let answers =
            join_all((0..100).map(async |call| run.member(&[&word(call % 25)]).await.unwrap()[0])).await;
        let expected: Vec<_> =
            (0..100).map(|call: usize| (call % 25).count_ones().is_multiple_of(3)).collect();
        assert_eq!((answers, run.counts().await.mq), (expected, 25));
    }
}

#[tokio::test]
async fn the_size_of_shared_trees_saturates() {
    for teacher in Teacher::both(offer("t", "a -> F; f(F,F) -> F")).await {
        let run = teacher.anonymous().start("t").await;
        for height in [100, 101] {
            let symbols = std::iter::once(0).chain((0..height).map(|_| 1)).collect();
            let forest =
                Some(v1::Forest { symbols, children: (0..height).flat_map(|node| [node, node]).collect() });
            run.batch(v1::MembershipRequest { forest, roots: vec![height], ..Default::default() })
                .await
                .unwrap();
        }
        assert_eq!(run.counts().await.mq_nodes, i64::MAX as u64);
    }
}

#[tokio::test]
async fn finish_judges_one_hypothesis_for_free() {
    for teacher in Teacher::both(offer("t", THIRDS)).await {
        let (right, wrong) = (teacher.anonymous().start("t").await, teacher.anonymous().start("t").await);
        for _ in 0..2 {
            assert!(right.finish(THIRDS).await.unwrap());
            assert!(!wrong.finish(WRONG).await.unwrap());
        }
        assert_eq!(refusal(wrong.finish(THIRDS).await), Reason::RunClosed);
        assert_eq!(refusal(wrong.member(&["a"]).await), Reason::RunClosed);
        assert_eq!((right.status().await, wrong.status().await), (RunStatus::Solved, RunStatus::Failed));
        assert_eq!(right.counts().await, Counts::default());
    }
}

#[tokio::test]
async fn a_key_resumes_its_own_run() {
    for teacher in Teacher::both(offer("t", THIRDS)).await {
        let caller = teacher.anonymous();
        let ids =
            join_all(["x", "x", "y", "", ""].map(async |key| caller.try_start("t", key).await.unwrap().id))
                .await;
        assert_eq!(ids[0], ids[1]);
        assert_eq!(ids.iter().collect::<std::collections::HashSet<_>>().len(), 4);
    }
}
