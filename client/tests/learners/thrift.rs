//! The default learner on targets that no full table could hold, and what it spends.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use arboracle_automata::generate::{Spec, generate};
use arboracle_automata::{Alphabet, Dfta, Policy, State, Symbol};
use arboracle_client::{Method, Settings, Trace};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use crate::local::Local;
use crate::support::{Learned, POLICIES, learn_from, learn_minimal};

fn generated(spec: &Spec) -> Dfta {
    generate(spec, &mut ChaCha8Rng::seed_from_u64(5)).unwrap()
}

fn learn_exactly(target: &Dfta, policy: Policy, eq_cost: u64) -> Learned {
    learn_minimal(target, policy, eq_cost, Settings::default())
}

#[test]
fn learns_a_sparse_target_of_rank_11() {
    let target =
        generated(&Spec { dimension: 2, states: 30, ranks: vec![0, 0, 0, 2, 11], transitions: Some(120) });
    for policy in POLICIES {
        learn_exactly(&target, policy, 1);
        learn_exactly(&target, policy, 100);
    }
}

#[test]
fn learns_a_language_whose_only_member_has_more_nodes_than_any_integer() {
    let mut target = Dfta::new(Alphabet::terms([("a", 0), ("f", 2)]));
    let states: Vec<State> = (0..140).map(|level| target.add_state(level == 139)).collect();
    target.set(Symbol(0), &[], states[0]);
    for pair in states.windows(2) {
        target.set(Symbol(1), &[pair[0], pair[0]], pair[1]);
    }
    for policy in POLICIES {
        let asked = learn_exactly(&target, policy, 1).asked;
        assert!(asked.mq + asked.eq < states.len() as u64, "{asked:?}");
    }
}

#[test]
fn asks_less_than_the_full_table() {
    let target = generated(&Spec::words(60, 3));
    for policy in POLICIES {
        let mut settings = Settings::default();
        settings.full_table = Some(Method::Minimize);
        let table = learn_from(Local::new(&target, policy, 1), settings).asked;
        let default = learn_exactly(&target, policy, 1).asked;
        assert!(default.mq + default.eq < table.mq + table.eq, "{default:?} {table:?}");
    }
}

#[test]
fn a_high_price_trades_equivalence_queries_for_membership_queries() {
    let target = generated(&Spec::words(100, 4));
    let [cheap, dear] = [1, 100].map(|price| learn_exactly(&target, Policy::Smallest, price).asked);
    assert!(dear.mq + 100 * dear.eq < (cheap.mq + 100 * cheap.eq) / 4, "{cheap:?} {dear:?}");
}

#[test]
fn the_end_of_a_long_chain_does_not_try_every_state() {
    let mut target = Dfta::new(Alphabet::words(["a"]));
    let states: Vec<State> = (0..=300).map(|length| target.add_state(length == 300)).collect();
    target.set(Alphabet::START, &[], states[0]);
    for pair in states.windows(2) {
        target.set(Symbol(1), &[pair[0]], pair[1]);
    }
    let asked = learn_exactly(&target, Policy::Smallest, 1).asked;
    assert!(asked.mq + asked.eq < 50, "{asked:?}");
}

/// Two branches of `depth` levels under one root. Each context accepts just one state.
fn two_spines(depth: usize) -> Dfta {
    let mut target = Dfta::new(Alphabet::terms([("a", 0), ("b", 0), ("f", 2)]));
    let [a, b] = [0, 1].map(|leaf| {
        let state = target.add_state(false);
        target.set(Symbol(leaf), &[], state);
        state
    });
    let ends = [a, b].map(|leaf| {
        (0..depth).fold(leaf, |below, _| {
            let state = target.add_state(false);
            target.set(Symbol(2), &[leaf, below], state);
            state
        })
    });
    let root = target.add_state(true);
    target.set(Symbol(2), &ends, root);
    target
}

#[test]
fn states_that_no_context_shares_cost_far_less_than_all_their_pairs() {
    let target = two_spines(150);
    let asked = learn_exactly(&target, Policy::Random { seed: 1 }, 1).asked;
    let pairs = (target.state_count() * target.state_count() / 2) as u64;
    assert!(asked.mq + asked.eq < pairs / 10, "{asked:?}");
}

#[test]
fn tests_that_find_nothing_cost_less_than_one_equivalence_query() {
    let target = two_spines(60);
    let [cheap, dear] = [1, 100].map(|price| learn_exactly(&target, Policy::Random { seed: 1 }, price).asked);
    assert!(dear.mq + 100 * dear.eq < cheap.mq + 100 * (cheap.eq + 1), "{cheap:?} {dear:?}");
}

#[test]
fn letters_that_lead_alike_cost_less_than_others() {
    let [narrow, wide] = [4, 24].map(|letters| generated(&Spec::words(60, letters)));
    let mut classes = Dfta::new(wide.alphabet().clone());
    narrow.states().for_each(|state| _ = classes.add_state(narrow.is_accepting(state)));
    classes.set(Alphabet::START, &[], narrow.step(Alphabet::START, &[]));
    for (state, letter) in narrow.states().flat_map(|state| (0..24).map(move |letter| (state, letter))) {
        classes.set(Symbol(1 + letter), &[state], narrow.step(Symbol(1 + letter % 4), &[state]));
    }
    let [alike, unlike] =
        [classes, wide].map(|target| learn_exactly(&target, Policy::Random { seed: 1 }, 100).asked);
    assert!(alike.mq < unlike.mq / 2, "{alike:?} {unlike:?}");
}

#[test]
fn a_large_first_member_does_not_fill_red_with_twins() {
    let spec = Spec { dimension: 2, states: 30, ranks: vec![0, 0, 1, 4], transitions: Some(150) };
    for seed in 0..6 {
        let target = generate(&spec, &mut ChaCha8Rng::seed_from_u64(seed)).unwrap();
        // A limit on states leaves out the opening.
        let mut settings = Settings::default();
        settings.max_states = Some(usize::MAX);
        let asked = learn_minimal(&target, Policy::Random { seed }, 1, settings).asked;
        assert!(asked.mq + asked.eq < 8 * 150, "{seed}: {asked:?}");
    }
}

#[test]
fn twins_do_not_multiply_in_a_sparse_dfa_with_one_accepting_state() {
    let mut target = generated(&Spec { transitions: Some(1500), ..Spec::words(130, 20) });
    target.states().for_each(|state| target.set_accepting(state, state.0 == 77));
    let asked = learn_exactly(&target.minimise(), Policy::Random { seed: 1 }, 1).asked;
    // A full table has a cell for each state, letter and context.
    assert!(asked.mq + asked.eq < 130 * 20 * 130 / 4, "{asked:?}");
}

#[test]
fn guessed_states_that_are_twins_leave_again() {
    let mut merges = 0;
    for seed in 0..4 {
        let spec =
            Spec { dimension: 2, states: 120, ranks: vec![0, 0, 0, 1, 1, 2, 3], transitions: Some(260) };
        let mut target = generate(&spec, &mut ChaCha8Rng::seed_from_u64(seed)).unwrap();
        // Where many states accept, the learner proves its states instead.
        target.states().for_each(|state| target.set_accepting(state, state.0 % 40 == 39));
        let target = target.minimise();
        let (seen, mut settings) = (Arc::new(AtomicUsize::new(0)), Settings::default());
        let counter = seen.clone();
        settings.trace =
            Trace::to(move |step| _ = counter.fetch_add(step.contains("leaves RED").into(), Relaxed));
        learn_minimal(&target, Policy::Random { seed }, 1, settings);
        merges += seen.load(Relaxed);
    }
    assert!(merges > 20, "{merges}");
}
