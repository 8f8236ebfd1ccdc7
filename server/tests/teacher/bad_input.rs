//! Bad input gets a clear error, is not charged and harms no run.

use arboracle_proto::Reason;
use arboracle_proto::v1::{self, Counts};
use arboracle_server::{Offer, OfferError};
use tonic::Status;

use crate::support::{Ledger, Teacher, offer, text};

const TREES: &str = "accepting: E\na -> E; g(E) -> O; g(O) -> E; f(E,E) -> E";

fn nodes(symbols: &[u32], children: &[u32], roots: Vec<u32>) -> v1::MembershipRequest {
    let forest = Some(v1::Forest { symbols: symbols.into(), children: children.into() });
    v1::MembershipRequest { forest, roots, ..Default::default() }
}

fn terms(terms: Vec<String>) -> v1::MembershipRequest {
    v1::MembershipRequest { terms, ..Default::default() }
}

#[track_caller]
fn assert_refused<T>(result: Result<T, Status>, reason: Reason, cause: &str) {
    let status = result.err().unwrap_or_else(|| panic!("answered despite: {cause}"));
    assert!(Reason::of(&status) == Some(reason) && status.message().contains(cause), "{cause}: {status:?}");
}

#[tokio::test]
async fn a_bad_batch_names_its_fault_and_costs_nothing() {
    let teacher = Ledger::new().await.serve_with(|config| config.offers = vec![offer("t", TREES)]).await;
    let (run, other) = (teacher.anonymous().start("t").await, teacher.anonymous().start("t").await);
    let columns = |columns| v1::MembershipRequest { columns, ..nodes(&[0], &[], vec![]) };
    let column = |frames: Vec<u32>, trees| v1::Column { frames, trees };
    for (request, reason, cause) in [
        (nodes(&[9], &[], vec![0]), Reason::Malformed, "unknown symbol 9"),
        (nodes(&[0, 1], &[0, 0, 0], vec![1]), Reason::Malformed, "wrong rank"),
        (nodes(&[1, 0], &[1], vec![0]), Reason::Malformed, "does not precede"),
        (nodes(&[0], &[], vec![1]), Reason::Malformed, "names node 1"),
        (nodes(&[0], &[], vec![]), Reason::Malformed, "no tree"),
        (columns(vec![column(vec![1, 1], vec![0])]), Reason::Malformed, "frame 0"),
        (terms(vec!["a".into(), "h(a)".into()]), Reason::Malformed, "term 1"),
        (terms(vec!["x".repeat(1 << 20)]), Reason::Malformed, "term 0"),
        (v1::MembershipRequest { roots: vec![0], ..terms(vec!["a".into()]) }, Reason::Malformed, "either"),
        (nodes(&[0], &[], vec![0; 300_000]), Reason::TooLarge, "300000 trees"),
        (columns(vec![column([1, 0].repeat(10_000), vec![0; 10_000])]), Reason::TooLarge, "frames"),
        (columns(vec![v1::Column::default(); 300_000]), Reason::TooLarge, "items"),
        (terms(vec![" ".repeat(17 << 20)]), Reason::TooLarge, "bytes"),
    ] {
        assert_refused(run.batch(request).await, reason, cause);
        assert_eq!(other.member(&["g(g(a))"]).await.unwrap(), [true]);
    }
    assert_eq!((run.counts().await, other.counts().await.mq), (Counts::default(), 1));
}

#[tokio::test]
async fn a_bad_hypothesis_names_its_fault_and_neither_costs_nor_closes() {
    let teacher = Teacher::embedded(offer("t", TREES)).await;
    let run = teacher.anonymous().start("t").await;
    let rules = |states, transitions: &[u32]| v1::Hypothesis {
        states,
        transitions: transitions.into(),
        ..Default::default()
    };
    for (hypothesis, reason, cause) in [
        (rules(2, &[0, 0, 0, 1]), Reason::Malformed, "not deterministic"),
        (rules(1, &[7, 0]), Reason::Malformed, "unknown symbol 7"),
        (rules(1, &[1, 0]), Reason::Malformed, "wrong rank"),
        (rules(1, &[0, 1]), Reason::Malformed, "state 1"),
        (rules(u32::MAX, &[]), Reason::TooLarge, "states"),
        (rules(1 << 20, &[0, 0]), Reason::TooLarge, "more states than transitions"),
        (text("a -> F\na -> Q"), Reason::Malformed, "determinis"),
        (text("a -> F\nh(F) -> F"), Reason::Malformed, "line 2, column 1"),
        (v1::Hypothesis { states: 1, ..text("a -> P") }, Reason::Malformed, "no other field"),
        (v1::Hypothesis { base: vec![1], ..rules(1, &[]) }, Reason::UnknownBase, "whole"),
    ] {
        assert_refused(run.verdicts(vec![text(TREES), hypothesis.clone()]).await, reason, cause);
        let finish = v1::FinishRequest { run: run.id.clone(), hypothesis: Some(hypothesis) };
        assert_refused(run.caller.send("Teacher/Finish", finish).await, reason, cause);
    }
    assert_refused(run.verdicts(vec![]).await, Reason::Malformed, "no hypothesis");
    assert_refused(run.verdicts(vec![text(TREES); 17]).await, Reason::TooLarge, "17 hypotheses");
    assert_eq!((run.counts().await, run.status().await), (Counts::default(), v1::RunStatus::Open));
}

#[tokio::test]
async fn a_term_nested_100_000_deep_is_answered() {
    for teacher in Teacher::both(offer("t", TREES)).await {
        let run = teacher.anonymous().start("t").await;
        let [even, odd] =
            [100_000, 100_001].map(|depth| format!("{}a{}", "g(".repeat(depth), ")".repeat(depth)));
        assert_eq!(run.member(&[&even, &odd]).await.unwrap(), [true, false]);
        assert_eq!(run.counts().await.mq_nodes, 200_003);
    }
}

#[tokio::test]
async fn a_mistyped_target_gets_a_suggestion() {
    let teacher = Teacher::durable().await;
    assert_refused(
        teacher.anonymous().try_start("thrids", "").await,
        Reason::UnknownTarget,
        "did you mean `thirds`",
    );
}

#[test]
fn a_folder_gives_its_automata_or_names_the_file_at_fault() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| std::fs::write(folder.path().join(name), text).unwrap();
    write("even.FTA", &format!("# An even chain\n{TREES}"));
    write("README.md", "not an automaton");
    write("._even.fta", "\0");
    let offers = Offer::from_folder(folder.path()).unwrap();
    assert_eq!(
        offers.iter().map(|offer| (&*offer.name, &*offer.description)).collect::<Vec<_>>(),
        [("even", "An even chain")]
    );

    write("broken.fta", "a -> E\ng(E -> E");
    let error = Offer::from_folder(folder.path()).unwrap_err().to_string();
    assert!(error.contains("broken.fta:2:"), "{error}");
    write("broken.dot", "");
    assert!(matches!(Offer::from_folder(folder.path()), Err(OfferError::Namesakes { .. })));
}
