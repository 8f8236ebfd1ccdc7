use std::sync::Arc;

use arboracle_automata::generate::{Spec, generate};
use arboracle_automata::{
    Alphabet, Changes, Comparison, Counterexample, Dfta, Policy, Reference, State, Symbol, WorkLimit,
    compare, on_one_alphabet,
};
use rand::seq::IteratorRandom;
use rand::{Rng, SeedableRng};

use crate::support::*;

fn ask(target: &Dfta, hypothesis: &Dfta, policy: Policy) -> Result<Option<Counterexample>, WorkLimit> {
    let mut comparison = Comparison::new(Arc::new(Reference::new(target.minimise())));
    comparison.apply(&hypothesis.changes_since(comparison.hypothesis()).unwrap());
    comparison.counterexample(policy)
}

fn assert_real(target: &Dfta, hypothesis: &Dfta, found: &Counterexample) {
    assert_eq!(target.accepts(&found.forest, found.tree), found.member);
    assert_eq!(hypothesis.accepts(&found.forest, found.tree), !found.member);
    assert_eq!(found.tree.index() + 1, found.forest.len());
}

/// Adds a state, flips one, or adds, retargets or removes a rule.
fn random_change(dfta: &Dfta, rng: &mut Random) -> Changes {
    let states = dfta.state_count().max(1) + usize::from(rng.random_ratio(1, 15));
    let mut changes = Changes { states, ..Changes::default() };
    let any_state = |rng: &mut Random| State::at(rng.random_range(0..states));
    for _ in 0..rng.random_range(1..=2) {
        let symbol = dfta.alphabet().symbols().choose(rng).unwrap();
        let children = (0..dfta.alphabet().rank(symbol)).map(|_| any_state(rng)).collect();
        match rng.random_range(0..6) {
            0 => changes.accepting.push((any_state(rng), rng.random())),
            1 => changes.rules.push((symbol, children, None)),
            _ => changes.rules.push((symbol, children, Some(any_state(rng)))),
        }
    }
    changes
}

#[test]
fn the_counterexample_is_the_least_of_all_trees() {
    for_cases(600, |alphabet, rng| {
        let target = any_dfta(alphabet, 3, rng);
        let mut hypothesis = if rng.random() { any_dfta(alphabet, 2, rng) } else { shuffled(&target, rng) };
        hypothesis.apply(&random_change(&hypothesis, rng));
        let found = compare(&target, &hypothesis).unwrap();
        assert_same(&found, &naive_counterexample(&target, &hypothesis));

        let (forest, trees) = small_trees(alphabet);
        if let Some(&tree) =
            trees.iter().find(|&&t| target.accepts(&forest, t) != hypothesis.accepts(&forest, t))
        {
            let member = target.accepts(&forest, tree);
            assert_same(&found, &Some(Counterexample { forest, tree, member }));
        }
    });
}

#[test]
fn changes_give_the_same_answers_as_whole_hypotheses() {
    for_cases(300, |alphabet, rng| {
        let (dimension, states) = (alphabet.dimension(), rng.random_range(3..40));
        let ranks = alphabet.ranks()[alphabet.hidden_nodes()..].to_vec();
        let transitions = Some(states + rng.random_range(0..=states) / [1, 10][rng.random_range(0..2)]);
        let target = generate(&Spec { dimension, states, ranks, transitions }, rng)
            .unwrap_or_else(|_| any_dfta(alphabet, 5, rng).minimise());
        let mut comparison = Comparison::new(Arc::new(Reference::new(target.clone())));
        for _ in 0..80 {
            // Mostly a step towards the target, as a learner would take.
            let mut changes = random_change(comparison.hypothesis(), rng);
            if let Some(mut repairs) = target.changes_since(comparison.hypothesis())
                && rng.random_ratio(4, 5)
            {
                repairs.rules.retain(|_| rng.random_ratio(1, 3));
                changes = repairs;
            } else if changes.states > target.state_count() && rng.random_ratio(9, 10) {
                continue;
            }
            comparison.apply(&changes);
            if rng.random_ratio(4, 5) {
                let whole = compare(&target, &shuffled(comparison.hypothesis(), rng)).unwrap();
                assert_same(&comparison.counterexample(Policy::Smallest).unwrap(), &whole);
            }
        }
    });
}

#[test]
fn a_large_alphabet_gives_the_same_answers_after_changes() {
    let mut rng = Random::seed_from_u64(1);
    for case in 0..24 {
        let (states, ranks) = (3 + case % 4, [vec![1; 90], vec![0, 2]].concat());
        let spec = match case % 3 {
            0 => Spec::words(states, 90),
            1 => Spec { transitions: Some(50 * states), ..Spec::words(states, 90) },
            _ => Spec { dimension: 2, states, ranks, transitions: Some(80 * states) },
        };
        let target = generate(&spec, &mut rng).unwrap();
        let mut comparison = Comparison::new(Arc::new(Reference::new(target.clone())));
        comparison.apply(&target.changes_since(comparison.hypothesis()).unwrap());
        for _ in 0..300 {
            // Mistakes come and go, so the same pairs of states are met again and again.
            let mut repairs = target.changes_since(comparison.hypothesis()).unwrap();
            repairs.rules.retain(|_| rng.random());
            comparison.apply(&repairs);
            let mut mistakes = random_change(&target, &mut rng);
            // Many symbols share a mistake, so that the least of them is often mended before the others.
            let [from, to] = [(); 2].map(|()| target.states().choose(&mut rng).unwrap());
            let unary = target.alphabet().symbols().filter(|&symbol| target.alphabet().rank(symbol) == 1);
            let sharing = unary.filter(|_| rng.random_ratio(1, 4));
            mistakes.rules.extend(sharing.map(|symbol| (symbol, vec![from], Some(to))));
            if mistakes.states == target.state_count() && rng.random_ratio(1, 3) {
                comparison.apply(&mistakes);
            }
            let whole = compare(&target, comparison.hypothesis()).unwrap();
            assert_same(&comparison.counterexample(Policy::Smallest).unwrap(), &whole);
        }
    }
}

#[test]
fn changes_turn_any_earlier_automaton_into_the_later_one() {
    for_cases(200, |alphabet, rng| {
        let mut later = any_dfta(alphabet, 3, rng);
        let mut copy = if rng.random() { later.clone() } else { shuffled(&later, rng) };
        for _ in 0..10 {
            (0..rng.random_range(0..4)).for_each(|_| later.apply(&random_change(&later, rng)));
            let changes = later.changes_since(&copy).unwrap();
            assert!(
                changes
                    .rules
                    .iter()
                    .all(|(symbol, children, target)| copy.step(*symbol, children) != *target)
            );
            copy.apply(&changes);
            assert!(later.states().all(|state| later.is_accepting(state) == copy.is_accepting(state)));
            assert!(
                later.rules().all(|rule| copy.step(rule.symbol, rule.children) == Some(rule.destination))
            );
            assert_eq!(later.rule_count(), copy.rule_count());
        }
    });
}

#[test]
fn no_policy_depends_on_the_numbering() {
    let (mut smallest, mut random) = (0, 0);
    for_cases(200, |alphabet, rng| {
        let (target, hypothesis) = (any_dfta(alphabet, 5, rng), any_dfta(alphabet, 3, rng));
        for (policy, nodes) in [(Policy::Smallest, &mut smallest), (Policy::Random { seed: 7 }, &mut random)]
        {
            let found = ask(&target, &hypothesis, policy).unwrap();
            for _ in 0..6 {
                assert_same(&found, &ask(&target, &shuffled(&hypothesis, rng), policy).unwrap());
            }
            if let Some(found) = found {
                assert_real(&target, &hypothesis, &found);
                *nodes += found.forest.size(found.tree);
            }
        }
    });
    assert!(random > 2 * smallest, "{random} nodes against {smallest}");
}

#[test]
fn automata_of_very_different_sizes_compare_both_ways() {
    let mut rng = Random::seed_from_u64(1);
    let [small, large] = [2, 100].map(|states| generate(&Spec::words(states, 2), &mut rng).unwrap());
    assert_real(&small, &large, &compare(&small, &large).unwrap().unwrap());
    assert_real(&large, &small, &compare(&large, &small).unwrap().unwrap());
}

#[test]
fn the_empty_word_is_a_counterexample() {
    let mut all = Dfta::new(Alphabet::words(["a"]));
    let state = all.add_state(true);
    all.set(Alphabet::START, &[], state);
    all.set(Symbol(1), &[state], state);
    let mut non_empty = all.clone();
    let start = non_empty.add_state(false);
    non_empty.set(Alphabet::START, &[], start);
    non_empty.set(Symbol(1), &[start], state);
    let found = compare(&all, &non_empty).unwrap().unwrap();
    assert!(found.member && found.forest.letters(found.tree).is_empty());
}

#[test]
fn huge_counterexamples_stay_small_as_graphs() {
    let mut rng = Random::seed_from_u64(1);
    for height in [105, 127, 128, 400] {
        let (target, hypothesis) = (complete_trees(height, &[0, 1]), complete_trees(height, &[0]));
        assert!(compare(&target, &shuffled(&target, &mut rng)).unwrap().is_none());
        for policy in [Policy::Smallest, Policy::Random { seed: 1 }] {
            let found = ask(&target, &hypothesis, policy).unwrap();
            assert_same(&found, &ask(&target, &shuffled(&hypothesis, &mut rng), policy).unwrap());
            let found = found.unwrap();
            assert_real(&target, &hypothesis, &found);
            assert!(found.forest.len() < 20 * height);
        }
    }
}

#[test]
fn sizes_beyond_64_bits_are_still_ordered() {
    // Both heights are accepted; the symbol at the root would favour the taller tree.
    let mut target = Dfta::new(Alphabet::terms([("a", 0), ("tall", 1), ("short", 1), ("f", 2)]));
    let states: Vec<State> = (0..=106).map(|number| target.add_state(number == 106)).collect();
    target.set(Symbol(0), &[], states[0]);
    for pair in states[..106].windows(2) {
        target.set(Symbol(3), &[pair[0]; 2], pair[1]);
    }
    target.set(Symbol(1), &[states[105]], states[106]);
    target.set(Symbol(2), &[states[104]], states[106]);
    let found = compare(&target, &Dfta::new(target.alphabet().clone())).unwrap().unwrap();
    assert_eq!(found.forest.symbol(found.tree), Symbol(2));
}

#[test]
fn merged_states_at_rank_twelve_are_not_enumerated() {
    let spec =
        Spec { dimension: 2, states: 40, ranks: [vec![0; 20], vec![12]].concat(), transitions: Some(400) };
    let target = generate(&spec, &mut Random::seed_from_u64(1)).unwrap();
    let mut merged = Dfta::new(target.alphabet().clone());
    let [leaves, root] = [false, true].map(|accepting| merged.add_state(accepting));
    for leaf in target.rules().filter(|rule| rule.children.is_empty()) {
        merged.set(leaf.symbol, &[], if target.is_accepting(leaf.destination) { root } else { leaves });
    }
    merged.set(Symbol(20), &[leaves; 12], root);
    assert_real(&target, &merged, &compare(&target, &merged).unwrap().unwrap());
}

/// Counts letters modulo `period`, and accepts every word.
fn counter(period: usize) -> Dfta {
    let mut dfta = Dfta::new(Alphabet::words(["a"]));
    let states: Vec<State> = (0..period).map(|_| dfta.add_state(true)).collect();
    dfta.set(Alphabet::START, &[], states[0]);
    for (number, &state) in states.iter().enumerate() {
        dfta.set(Symbol(1), &[state], states[(number + 1) % period]);
    }
    dfta
}

#[test]
fn a_quadratic_product_meets_the_work_limit() {
    assert_eq!(compare(&counter(1200), &counter(1201)).unwrap_err(), WorkLimit);
    assert!(compare(&counter(200), &counter(201)).unwrap().is_none());
}

#[test]
fn the_work_limit_does_not_depend_on_earlier_hypotheses() {
    // The search that a rejecting state cuts short is kept, and has done a part of the work already.
    let mut comparison = Comparison::new(Arc::new(Reference::new(counter(1200))));
    let mut cut_short = counter(1201);
    cut_short.set_accepting(State(1200), false);
    for (hypothesis, is_answered) in [(cut_short, true), (counter(1201), false)] {
        comparison.apply(&hypothesis.changes_since(comparison.hypothesis()).unwrap());
        assert_eq!(comparison.counterexample(Policy::Smallest).is_ok(), is_answered);
    }
}

#[test]
fn automata_over_different_alphabets_meet_on_their_union() {
    let only = |letters: [&str; 2], accepted: u32| {
        let mut dfta = Dfta::new(Alphabet::words(letters));
        let [start, end] = [false, true].map(|accepting| dfta.add_state(accepting));
        dfta.set(Alphabet::START, &[], start);
        dfta.set(Symbol(accepted), &[start], end);
        dfta
    };
    let differ = |left: &Dfta, right: &Dfta| {
        let (left, right) = on_one_alphabet(left, right).unwrap();
        compare(&left, &right).unwrap().is_some()
    };
    assert!(!differ(&only(["a", "b"], 2), &only(["b", "c"], 1)));
    assert!(differ(&only(["a", "b"], 2), &only(["b", "c"], 2)));
    assert!(on_one_alphabet(&only(["a", "b"], 1), &complete_trees(1, &[0])).is_err());
}
