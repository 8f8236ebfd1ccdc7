//! The default learner on targets that no full table could hold, and what it spends.

use arboracle_automata::generate::{Spec, generate};
use arboracle_automata::{Alphabet, Dfta, Policy, State, Symbol, compare};
use arboracle_client::{Method, Settings};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use crate::local::Local;
use crate::support::{Learned, POLICIES, learn_from};

fn generated(spec: &Spec) -> Dfta {
    generate(spec, &mut ChaCha8Rng::seed_from_u64(5)).unwrap()
}

fn learn_exactly(target: &Dfta, policy: Policy, eq_cost: u64) -> Learned {
    let learned = learn_from(Local::new(target, policy, eq_cost), Settings::default());
    assert!(compare(target, &learned.automaton).unwrap().is_none());
    assert_eq!(learned.automaton.state_count(), target.state_count());
    learned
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
        learn_exactly(&target, policy, 1);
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
