//! Seeded automata, and naive references to hold the real algorithms against.

use std::collections::HashMap;
use std::sync::Arc;

use arboracle_automata::generate::Spec;
use arboracle_automata::{Alphabet, Counterexample, Dfta, Forest, State, Symbol, Tree};
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

pub type Random = ChaCha8Rng;

/// Runs a check on seeded cases, in the dimensions 1 to 4 by turns.
pub fn for_cases(cases: u64, mut check: impl FnMut(&Arc<Alphabet>, &mut Random)) {
    for seed in 0..cases {
        let mut rng = Random::seed_from_u64(seed);
        let dimension = 1 + (seed % 4) as u8;
        let spec = Spec { dimension, states: 1, ranks: ranks(dimension, &mut rng), transitions: None };
        println!("seed {seed}");
        check(&Arc::new(spec.alphabet().unwrap()), &mut rng);
    }
}

pub fn ranks(dimension: u8, rng: &mut Random) -> Vec<u32> {
    if dimension == 1 {
        return vec![1; rng.random_range(1..=3)];
    }
    let mut ranks: Vec<u32> = (0..rng.random_range(1..=3)).map(|_| rng.random_range(0..=3)).collect();
    ranks.extend([0, rng.random_range(1..=2)]);
    ranks.shuffle(rng);
    ranks
}

/// Every list of `length` values.
pub fn tuples<T: Copy>(values: &[T], length: usize) -> Vec<Vec<T>> {
    (0..length).fold(vec![Vec::new()], |lists, _| {
        lists.iter().flat_map(|list| values.iter().map(move |&value| [list, &[value][..]].concat())).collect()
    })
}

/// Every symbol over every tuple of these values.
pub fn sides<T: Copy>(alphabet: &Alphabet, values: &[T]) -> Vec<(Symbol, Vec<T>)> {
    let over = |symbol| tuples(values, alphabet.rank(symbol)).into_iter().map(move |tuple| (symbol, tuple));
    alphabet.symbols().flat_map(over).collect()
}

/// Any automaton: partial or total, with useless and equivalent states, for an empty or a full language too.
pub fn any_dfta(alphabet: &Arc<Alphabet>, most_states: usize, rng: &mut Random) -> Dfta {
    let mut dfta = Dfta::new(alphabet.clone());
    let accepting = [0.2, 0.5, 0.5, 1.0][rng.random_range(0..4)];
    let density = [0.3, 0.6, 0.9, 1.0][rng.random_range(0..4)];
    let count = if rng.random_ratio(1, 30) { 0 } else { rng.random_range(1..=most_states) };
    let states: Vec<State> = (0..count).map(|_| dfta.add_state(rng.random_bool(accepting))).collect();
    for (symbol, children) in sides(alphabet, &states) {
        if count > 0 && rng.random_bool(if children.is_empty() { 0.95 } else { density }) {
            dfta.set(symbol, &children, states[rng.random_range(0..count)]);
        }
    }
    dfta
}

/// The same automaton, with states and rules in a random order.
pub fn shuffled(dfta: &Dfta, rng: &mut Random) -> Dfta {
    let mut copy = Dfta::new(dfta.alphabet().clone());
    let mut numbers: Vec<State> = dfta.states().map(|_| copy.add_state(false)).collect();
    numbers.shuffle(rng);
    dfta.states().for_each(|state| copy.set_accepting(numbers[state.index()], dfta.is_accepting(state)));
    let mut rules: Vec<_> = dfta.rules().collect();
    rules.shuffle(rng);
    for rule in rules {
        let children: Vec<State> = rule.children.iter().map(|child| numbers[child.index()]).collect();
        copy.set(rule.symbol, &children, numbers[rule.destination.index()]);
    }
    copy
}

/// All trees of the smallest sizes, in the canonical order.
pub fn small_trees(alphabet: &Alphabet) -> (Forest, Vec<Tree>) {
    let (mut forest, mut trees) = (Forest::new(), Vec::new());
    for size in 1..=9 {
        let mut new = Vec::new();
        for symbol in alphabet.symbols() {
            let mut lists: Vec<(Vec<Tree>, u64)> = vec![(Vec::new(), 1)];
            for _ in 0..alphabet.rank(symbol) {
                let forest = &forest;
                let longer = lists.iter().flat_map(|(list, used)| {
                    let fitting = trees.iter().take_while(move |&&tree| used + forest.size(tree) <= size);
                    fitting.map(move |&tree| ([list, &[tree][..]].concat(), used + forest.size(tree)))
                });
                lists = longer.collect();
            }
            new.extend(lists.iter().filter(|list| list.1 == size).map(|list| forest.add(symbol, &list.0)));
        }
        trees.extend(new);
        if trees.len() > 150 {
            break;
        }
    }
    (forest, trees)
}

/// The least tree on which two automata disagree.
pub fn naive_counterexample(left: &Dfta, right: &Dfta) -> Option<Counterexample> {
    let mut forest = Forest::new();
    let tree = *naive_disagreements(left, right, &mut forest).first()?;
    Some(Counterexample { member: left.accepts(&forest, tree), forest, tree })
}

/// The least tree of each pair of states that disagree, in order, by a fixed point over all tuples of pairs.
pub fn naive_disagreements(left: &Dfta, right: &Dfta, forest: &mut Forest) -> Vec<Tree> {
    let mut least: HashMap<[Option<State>; 2], Tree> = HashMap::new();
    loop {
        let before = least.clone();
        for (symbol, children) in sides(left.alphabet(), &Vec::from_iter(&before)) {
            let tree = forest.add(symbol, &Vec::from_iter(children.iter().map(|child| *child.1)));
            let step = |side: usize| {
                [left, right][side].step_over(
                    symbol,
                    children.iter().map(|child| child.0[side]),
                    &mut Vec::new(),
                )
            };
            let best = least.entry([0, 1].map(step)).or_insert(tree);
            *best = std::cmp::min_by(*best, tree, |&a, &b| forest.compare(a, b));
        }
        if least == before {
            let wrong =
                least.iter().filter(|(pair, _)| left.is_accepting(pair[0]) != right.is_accepting(pair[1]));
            let mut trees: Vec<Tree> = wrong.map(|(_, &tree)| tree).collect();
            trees.sort_by(|&a, &b| forest.compare(a, b));
            return trees;
        }
    }
}

/// Asserts that two answers are the same tree with the same label.
pub fn assert_same(left: &Option<Counterexample>, right: &Option<Counterexample>) {
    let mut forest = Forest::new();
    let mut key = |found: &Counterexample| (forest.import(&found.forest, found.tree), found.member);
    assert_eq!(left.as_ref().map(&mut key), right.as_ref().map(&mut key), "{left:?}\n{right:?}");
}

/// Asserts that two automata have the same states and the same rules in the same order.
pub fn assert_identical(left: &Dfta, right: &Dfta) {
    let accepting = |dfta: &Dfta| Vec::from_iter(dfta.states().map(|state| dfta.is_accepting(state)));
    assert_eq!(accepting(left), accepting(right));
    assert!(left.rules().eq(right.rules()));
}

/// Accepts only the complete binary trees of this height, over the leaves listed: 0 is `a`, 1 is `b`.
pub fn complete_trees(height: usize, leaves: &[u32]) -> Dfta {
    let mut dfta = Dfta::new(Alphabet::terms([("a", 0), ("b", 0), ("f", 2)]));
    let mut state = dfta.add_state(false);
    for &leaf in leaves {
        dfta.set(Symbol(leaf), &[], state);
    }
    for level in 1..=height {
        let above = dfta.add_state(level == height);
        dfta.set(Symbol(2), &[state, state], above);
        state = above;
    }
    dfta
}
