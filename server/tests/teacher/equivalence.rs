//! Counterexamples, and hypotheses as changes.

use arboracle_automata::generate::{Spec, generate};
use arboracle_automata::{Alphabet, Dfta, State, Symbol, compare};
use arboracle_proto::Reason;
use arboracle_proto::v1::{self, Policy, RunStatus};
use arboracle_server::Offer;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::support::{THIRDS, Teacher, counterexample, offer, refusal};

#[tokio::test]
async fn a_counterexample_does_not_depend_on_the_numbering_of_states() {
    for policy in [Policy::Smallest, Policy::Random] {
        let mut examples = Vec::new();
        for teacher in Teacher::both(Offer { policy, seed: 5, ..offer("t", THIRDS) }).await {
            for [p, q, r] in [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]] {
                let transitions = vec![0, p, 1, p, q, 1, q, r, 1, r, q, 2, p, p, 2, q, r, 2, r, p];
                let hypothesis =
                    v1::Hypothesis { states: 3, accepting: vec![p], transitions, ..Default::default() };
                let verdict = teacher.anonymous().start("t").await.verdict(hypothesis).await.unwrap();
                examples.push(counterexample(&verdict).unwrap().clone());
            }
        }
        assert!(examples.iter().all(|example| *example == examples[0]), "{policy:?}: {examples:?}");
    }
}

#[tokio::test]
async fn the_empty_word_is_a_counterexample() {
    let teacher = Teacher::embedded(offer("t", "accepting: P\nε -> P\nP,a -> P")).await;
    let run = teacher.anonymous().start("t").await;
    let verdict =
        run.verdict(crate::support::text("accepting: Q\nε -> P\nP,a -> Q\nQ,a -> Q")).await.unwrap();
    let example = counterexample(&verdict).unwrap();
    assert_eq!((&example.forest.as_ref().unwrap().symbols[..], example.member), (&[0][..], true));
    assert_eq!(run.status().await, RunStatus::Open);
}

/// Each differs from the one before by a few transitions, set or removed, and states.
fn drifting(target: &Dfta, rng: &mut ChaCha8Rng) -> Vec<Dfta> {
    let mut hypothesis = Dfta::new(target.alphabet().clone());
    let step = |round: usize| {
        if round.is_multiple_of(4) {
            hypothesis.add_state(rng.random());
        }
        let mut state = || State::at(rng.random_range(0..=round / 4));
        let (children, flipped, to) = ([state(), state()], state(), state());
        hypothesis.set_accepting(flipped, rng.random());
        let symbol = Symbol::at(rng.random_range(0..3));
        hypothesis.set(symbol, &children[..symbol.index()], rng.random_bool(0.8).then_some(to));
        hypothesis.clone()
    };
    (0..60).map(step).collect()
}

#[tokio::test]
async fn changes_and_whole_hypotheses_get_the_same_verdicts_and_are_paid_for_once() {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let target =
        generate(&Spec { dimension: 2, states: 5, ranks: vec![0, 1, 2], transitions: None }, &mut rng)
            .unwrap();
    let hypotheses = drifting(&target, &mut rng);
    for teacher in Teacher::both(Offer::new("t", target.clone())).await {
        let run = teacher.anonymous().start("t").await;
        let mut passes = Vec::new();
        for as_changes in [true, false, true] {
            let mut verdicts: Vec<v1::Verdict> = Vec::new();
            for (round, hypothesis) in hypotheses.iter().enumerate() {
                let wire = verdicts.last().filter(|_| as_changes).map_or_else(
                    || hypothesis.into(),
                    |last| {
                        let changes = hypothesis.changes_since(&hypotheses[round - 1]).unwrap();
                        v1::Hypothesis::from_changes(last.digest.clone(), &changes)
                    },
                );
                verdicts.push(run.verdict(wire).await.unwrap());
                let expected = compare(&target, hypothesis).unwrap().map(|example| (&example).into());
                assert_eq!(counterexample(&verdicts[round]), expected.as_ref());
            }
            passes.push((verdicts, run.counts().await.eq));
        }
        assert!(passes.iter().all(|pass| *pass == passes[0]));
        let same = |a: &Dfta, b: &Dfta| {
            a.state_count() == b.state_count()
                && a.changes_since(b).is_some_and(|c| c.rules.is_empty() && c.accepting.is_empty())
        };
        let distinct = (0..60)
            .filter(|&round| !hypotheses[..round].iter().any(|earlier| same(&hypotheses[round], earlier)));
        assert_eq!(passes[0].1, distinct.count() as u64);
    }
}

#[tokio::test]
async fn only_the_last_hypothesis_is_a_base_and_a_refusal_keeps_it() {
    let teacher = Teacher::embedded(offer("t", THIRDS)).await;
    let run = teacher.anonymous().start("t").await;
    let on = |base: &[u8], accepting: &[u32], transitions: &[u32]| v1::Hypothesis {
        base: base.into(),
        states: 1,
        accepting: accepting.into(),
        transitions: transitions.into(),
        ..Default::default()
    };
    let first = run.verdict(on(&[], &[], &[0, 0])).await.unwrap().digest;
    assert_eq!(refusal(run.verdict(on(&first, &[9], &[])).await), Reason::Malformed);
    let siblings = vec![on(&first, &[0], &[2, 0, 0]), on(&first, &[0], &[])];
    let verdicts = run.verdicts(siblings).await.unwrap();
    let lengths = verdicts
        .iter()
        .map(|verdict| counterexample(verdict).unwrap().forest.as_ref().unwrap().children.len());
    assert_eq!(lengths.collect::<Vec<_>>(), [3, 1], "aaa, then b");
    assert_eq!(refusal(run.verdict(on(&first, &[], &[1, 0, 0])).await), Reason::UnknownBase);
    run.verdict(on(&verdicts[1].digest, &[], &[1, 0, 0])).await.unwrap();
    assert_eq!(run.counts().await.eq, 4);
}

/// The words over `a` and `b` that have fewer than 2000 of one letter.
fn fewer(counted: Symbol, other: Symbol) -> Dfta {
    let mut counter = Dfta::new(Alphabet::words(["a", "b"]));
    let states: Vec<State> = (0..2000).map(|_| counter.add_state(true)).collect();
    counter.set(Alphabet::START, &[], states[0]);
    for (count, &state) in states.iter().enumerate() {
        counter.set(counted, &[state], states.get(count + 1).copied());
        counter.set(other, &[state], state);
    }
    counter
}

#[tokio::test]
async fn a_comparison_that_passes_the_work_limit_is_charged() {
    // Two million pairs of states come before the smallest counterexample.
    let teacher = Teacher::embedded(Offer::new("t", fewer(Symbol(1), Symbol(2)))).await;
    let run = teacher.anonymous().start("t").await;
    let verdict = run.verdict((&fewer(Symbol(2), Symbol(1))).into()).await.unwrap();
    assert!(matches!(verdict.result, Some(v1::verdict::Result::WorkLimit(_))));
    assert_eq!(run.counts().await.eq, 1);
}
