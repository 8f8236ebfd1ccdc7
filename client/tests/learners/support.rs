//! Seeded targets, and a naive comparison that owes nothing to the library's.

use std::collections::BTreeSet;

use arboracle_automata::generate::Spec;
use arboracle_automata::{Dfta, Policy, State, compare};
use arboracle_client::{Cached, Genmulti, Learner, Progress, Settings, Sources};
use futures::executor::block_on;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::local::{Asked, Local};

pub const POLICIES: [Policy; 2] = [Policy::Smallest, Policy::Random { seed: 7 }];

fn tuples<T: Copy>(values: &[T], length: usize) -> Vec<Vec<T>> {
    (0..length).fold(vec![Vec::new()], |lists, _| {
        lists.iter().flat_map(|list| values.iter().map(move |&value| [list, &[value][..]].concat())).collect()
    })
}

/// Minimal automata of the dimensions 1 to 4 by turns, partial and total, with empty and full languages among them.
pub fn targets(count: u64) -> impl Iterator<Item = Dfta> {
    (0..count).map(|seed| {
        println!("seed {seed}");
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let dimension = 1 + (seed % 4) as u8;
        let ranks = match dimension {
            1 => vec![1; rng.random_range(1..=3)],
            _ => vec![rng.random_range(0..=1), 0, rng.random_range(1..=2), rng.random_range(0..=3)],
        };
        let alphabet = Spec { dimension, states: 1, ranks, transitions: None }.alphabet().unwrap();
        let mut dfta = Dfta::new(alphabet.clone());
        let accepting = [0.3, 0.5, 0.5, 1.0][rng.random_range(0..4)];
        let density = [0.3, 0.6, 0.9, 1.0][rng.random_range(0..4)];
        let size = rng.random_range(1..=if dimension == 1 { 9 } else { 5 });
        let states: Vec<State> = (0..size).map(|_| dfta.add_state(rng.random_bool(accepting))).collect();
        for symbol in alphabet.symbols() {
            for children in tuples(&states, alphabet.rank(symbol)) {
                if children.is_empty() || rng.random_bool(density) {
                    dfta.set(symbol, &children, states[rng.random_range(0..size)]);
                }
            }
        }
        dfta.minimise()
    })
}

/// Every pair of states that some tree reaches, the dead state included.
fn pairs(left: &Dfta, right: &Dfta) -> BTreeSet<(Option<State>, Option<State>)> {
    let mut pairs = BTreeSet::new();
    loop {
        let known: Vec<_> = pairs.iter().copied().collect();
        for symbol in left.alphabet().symbols() {
            for tuple in tuples(&known, left.alphabet().rank(symbol)) {
                let (ours, theirs): (Vec<_>, Vec<_>) = tuple.into_iter().unzip();
                pairs.insert((
                    left.step_over(symbol, ours, &mut vec![]),
                    right.step_over(symbol, theirs, &mut vec![]),
                ));
            }
        }
        if pairs.len() == known.len() {
            return pairs;
        }
    }
}

pub fn same_language(left: &Dfta, right: &Dfta) -> bool {
    pairs(left, right).into_iter().all(|(l, r)| left.is_accepting(l) == right.is_accepting(r))
}

/// The states of the minimal total automaton, given the one without a dead state.
pub fn index(target: &Dfta) -> usize {
    pairs(target, target).len()
}

/// The sources with these initials: m, e, p and n.
pub fn sources(initials: &str) -> Sources {
    let has = |initial| initials.contains(initial);
    Sources { mq: has('m'), eq: has('e'), positive: has('p'), negative: has('n') }
}

pub fn using(initials: &str) -> Settings {
    let mut settings = Settings::default();
    settings.sources = sources(initials);
    settings
}

pub struct Learned {
    pub automaton: Dfta,
    pub end: Progress,
    pub rounds: usize,
    pub asked: Asked,
}

pub fn learn_from(teacher: Local, settings: Settings) -> Learned {
    let oracle = Cached::new(teacher);
    let mut learner = Genmulti::new(&oracle, settings);
    let end = block_on(learner.learn()).unwrap();
    let rounds = learner.rounds() as usize;
    Learned { automaton: learner.hypothesis().clone(), end, rounds, asked: oracle.inner().asked() }
}

/// Learns a target, and checks that the result is its minimal automaton.
pub fn learn_minimal(target: &Dfta, policy: Policy, eq_cost: u64, settings: Settings) -> Learned {
    let learned = learn_from(Local::new(target, policy, eq_cost), settings);
    assert!(compare(target, &learned.automaton).unwrap().is_none());
    assert_eq!(learned.automaton.state_count(), target.state_count());
    learned
}

pub fn learn(target: &Dfta, settings: Settings) -> Learned {
    learn_from(Local::new(target, Policy::Smallest, 1), settings)
}
