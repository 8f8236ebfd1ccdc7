//! The default learner on targets whose members are large samples.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use arboracle_automata::generate::{Spec, generate};
use arboracle_automata::{Dfta, Policy};
use arboracle_client::{Attempt, Cached, Outcome, Settings, Trace};
use futures::executor::block_on;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use crate::local::Local;
use crate::support::learn_minimal;

fn sparse(states: usize, ranks: &[u32], transitions: usize, seed: u64) -> Dfta {
    let spec = Spec { dimension: 2, states, ranks: ranks.to_vec(), transitions: Some(transitions) };
    generate(&spec, &mut ChaCha8Rng::seed_from_u64(seed)).unwrap()
}

/// The cost of learning a target exactly, and whether the table had to take over. A limit on states leaves out the opening.
fn learn_exactly(target: &Dfta, seed: u64, max_states: Option<usize>) -> (u64, bool) {
    let (took_over, mut settings) = (Arc::new(AtomicBool::new(false)), Settings::default());
    let seen = took_over.clone();
    settings.trace = Trace::to(move |step| _ = seen.fetch_or(step.contains("takes over"), Relaxed));
    settings.max_states = max_states;
    let learned = learn_minimal(target, Policy::Random { seed }, 1, settings);
    (learned.asked.mq + learned.asked.eq, took_over.load(Relaxed))
}

#[test]
fn a_sparse_target_costs_less_than_two_queries_for_each_transition() {
    for seed in 0..4 {
        let (cost, _) = learn_exactly(&sparse(50, &[0, 0, 1, 2, 5], 400, seed), seed, None);
        assert!(cost < 2 * 400, "{seed}: {cost}");
    }
}

#[test]
fn the_table_takes_over_at_a_bounded_loss_where_merging_fails() {
    let mut takeovers = 0;
    for seed in 0..3 {
        let target = sparse(20, &[0, 0, 3], 400, seed);
        let (cost, took_over) = learn_exactly(&target, seed, None);
        let (table_cost, _) = learn_exactly(&target, seed, Some(usize::MAX));
        assert!(cost < 3 * table_cost, "{seed}: {cost} and {table_cost}");
        takeovers += usize::from(took_over);
    }
    assert!(takeovers > 0);
}

#[test]
fn a_dense_target_goes_to_the_table_after_a_few_queries() {
    for seed in 0..6 {
        let target = sparse(3, &[0, 0, 4], 83, seed);
        let [(cost, _), (table_cost, _)] =
            [None, Some(usize::MAX)].map(|limit| learn_exactly(&target, seed, limit));
        assert!(cost < table_cost + 20, "{seed}: {cost} and {table_cost}");
    }
}

#[test]
fn small_targets_of_any_density_are_learned_exactly() {
    for seed in 0..40 {
        let transitions = 30 + 5 * seed as usize;
        learn_exactly(&sparse(8 + seed as usize % 9, &[0, 0, 1, 3, 4], transitions, seed), seed, None);
    }
}

#[test]
fn the_subtrees_of_members_do_not_count_against_a_limit_on_states() {
    let oracle = Cached::new(Local::new(&sparse(30, &[0, 0, 1, 4], 150, 1), Policy::Random { seed: 1 }, 1));
    let mut attempt = Attempt::default();
    attempt.settings.max_states = Some(60);
    let report = block_on(attempt.run_on("sparse", &oracle, |_| {}, std::future::pending())).unwrap();
    assert_eq!((report.outcome, report.states), (Outcome::Equivalent, 30));
}
