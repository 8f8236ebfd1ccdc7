//! The size of replies, and the room that callers take in the ledger.

use arboracle_automata::{Alphabet, Dfta, State, Symbol};
use arboracle_proto::Reason;
use arboracle_proto::v1::{self, SampleKind, verdict};

use crate::support::{Ledger, Run, SECRET, Teacher, WRONG, offer, ranked, refusal, text, word};

/// Accepts all words over `a` with fewer letters than this.
fn chain(states: usize) -> v1::Hypothesis {
    let mut chain = Dfta::new(Alphabet::words(["a"]));
    (0..states).for_each(|_| _ = chain.add_state(true));
    chain.set(Alphabet::START, &[], State::at(0));
    (1..states).for_each(|state| _ = chain.set(Symbol(1), &[State::at(state - 1)], State::at(state)));
    (&chain).into()
}

#[tokio::test]
async fn a_reply_that_is_full_leaves_the_later_hypotheses_unanswered_and_unpaid() {
    let all = offer("all", "accepting: P\nε -> P\nP,a -> P");
    let teacher = Ledger::new().await.serve_with(|config| config.offers = vec![all]).await;
    let run = teacher.anonymous().start("all").await;
    // Each counterexample takes five bytes a letter, so the sixth passes 4 MiB.
    let base = run.verdict(chain(150_000)).await.unwrap().digest;
    let verdicts =
        run.verdicts(vec![v1::Hypothesis { base, states: 150_000, ..Default::default() }; 16]).await.unwrap();
    let answered =
        verdicts.iter().map(|verdict| !matches!(verdict.result, Some(verdict::Result::NotCompared(_))));
    assert_eq!(answered.collect::<Vec<_>>(), (0..16).map(|number| number < 6).collect::<Vec<_>>());
    assert_eq!((run.counts().await.cost, run.transcript(&teacher).await.len()), (7, 2));
}

#[tokio::test]
async fn counterexamples_are_spelled_out_only_while_the_reply_has_room() {
    // The only member has 4,095 nodes, whose names make 4 MB of text.
    let name = "n".repeat(2000);
    let rules: String =
        (0..11).map(|level| format!("{name}(S{level},S{level}) -> S{}\n", level + 1)).collect();
    let teacher = Teacher::embedded(offer("t", &format!("accepting: S11\nleaf -> S0\n{rules}"))).await;
    let verdicts =
        teacher.anonymous().start("t").await.verdicts(vec![text("accepting:\nleaf -> Q"); 16]).await.unwrap();
    let examples: Vec<_> =
        verdicts.iter().map(|verdict| crate::support::counterexample(verdict).unwrap()).collect();
    assert_eq!(examples.iter().filter(|example| example.term.is_some()).count(), 4);
}

#[tokio::test]
async fn a_long_batch_of_terms_is_answered_in_order_and_one_huge_term_is_refused() {
    let run = &Teacher::durable().await;
    let run = run.anonymous().start("thirds").await;
    let words: Vec<String> = (0..9000).map(word).collect();
    let answers = run.member(&words.iter().map(String::as_str).collect::<Vec<_>>()).await.unwrap();
    assert_eq!(answers, (0..9000_u32).map(|number| number.count_ones() % 3 == 0).collect::<Vec<_>>());
    assert_eq!(refusal(run.member(&[&"a".repeat(5 << 20)]).await), Reason::TooLarge);
}

/// Fetches random trees until that is refused, and gives the number of pages.
async fn fill(runs: &[Run]) -> u64 {
    for page in 0..10_000 {
        let fetched = runs[page as usize % runs.len()].sample(SampleKind::Random, 0, 100 + page).await;
        if fetched.is_err() {
            assert_eq!(refusal(fetched), Reason::NoRoom);
            return page;
        }
    }
    panic!("the room has no end");
}

#[tokio::test]
async fn practice_has_an_allowance_on_all_replicas_together_until_the_host_prunes() {
    const ALLOWANCE: u64 = 200_000;
    let ledger = Ledger::new().await;
    let serve = || ledger.serve_with(|config| config.limits.practice_bytes = ALLOWANCE);
    let (one, two) = (serve().await, serve().await);
    one.add(ranked("final", SECRET)).await.unwrap();
    let (red, blue) = (one.team("red").await, one.team("blue").await.start("thirds").await);
    let run = red.try_start("thirds", "key").await.unwrap();
    let pages = fill(&[run.clone(), run.at(&two)]).await;
    let stored: usize = run.transcript(&one).await.iter().map(|entry| entry.answer.len()).sum();
    assert!(pages > 10 && stored as u64 <= ALLOWANCE, "{pages} pages, {stored} bytes");

    run.sample(SampleKind::Random, 0, 100).await.expect("a paid request is still answered");
    let exam = red.start("final").await;
    exam.equivalent(WRONG).await.unwrap();
    blue.sample(SampleKind::Random, 0, 500).await.unwrap();

    let prune = async |team: &str, before| {
        let request = v1::PruneRunsRequest { team: Some(team.into()), before };
        one.host().call::<v1::PruneRunsResponse>("Admin/PruneRuns", request).await.unwrap().runs
    };
    assert_eq!([prune("red", Some(0)).await, prune("red", None).await], [0, 1]);
    assert_eq!(refusal(run.at(&two).member(&["a"]).await), Reason::UnknownRun);
    let again = red.try_start("thirds", "key").await.unwrap().at(&two);
    again.sample(SampleKind::Random, 0, 500).await.unwrap();
    assert_eq!((again.counts().await.cost, again.transcript(&one).await[0].number), (500, 1));
    assert_eq!((exam.counts().await.cost, blue.counts().await.cost), (1, 500));
}

#[tokio::test]
async fn empty_runs_take_room_too() {
    let teacher = Ledger::new().await.serve_with(|config| config.limits.practice_bytes = 3500).await;
    for _ in 0..3 {
        teacher.anonymous().start("thirds").await;
    }
    assert_eq!(refusal(teacher.anonymous().try_start("thirds", "").await), Reason::NoRoom);
}
