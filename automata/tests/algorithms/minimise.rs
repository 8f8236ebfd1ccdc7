use arboracle_automata::{Alphabet, Dfta, State, Symbol};
use rand::{Rng, SeedableRng};

use crate::support::*;

/// The number of classes of reachable states, the dead one aside, by marking pairs over all tuples.
fn naive_index(dfta: &Dfta) -> usize {
    let step =
        |symbol, children: &[Option<State>]| dfta.step_over(symbol, children.to_vec(), &mut Vec::new());
    let mut reached = vec![None];
    while let Some(state) = sides(dfta.alphabet(), &reached)
        .iter()
        .map(|(f, children)| step(*f, children))
        .find(|s| !reached.contains(s))
    {
        reached.push(state);
    }
    let (sides, mut same) = (sides(dfta.alphabet(), &reached), tuples(&reached, 2));
    same.retain(|pair| dfta.is_accepting(pair[0]) == dfta.is_accepting(pair[1]));
    loop {
        let before = same.clone();
        same.retain(|pair| {
            sides.iter().all(|(symbol, children)| {
                (0..children.len()).filter(|&at| children[at] == pair[0]).all(|at| {
                    let mut other = children.clone();
                    other[at] = pair[1];
                    before.contains(&vec![step(*symbol, children), step(*symbol, &other)])
                })
            })
        });
        if same == before {
            return reached.iter().filter(|&&s| !same.iter().any(|p| p[0] == s && p[1] < s)).count() - 1;
        }
    }
}

/// The same language with two copies of each state.
fn doubled(dfta: &Dfta, rng: &mut Random) -> Dfta {
    let mut copy = Dfta::new(dfta.alphabet().clone());
    let states: Vec<State> =
        dfta.states().flat_map(|s| [s; 2]).map(|s| copy.add_state(dfta.is_accepting(s))).collect();
    for (symbol, children) in sides(dfta.alphabet(), &states) {
        let target = dfta.step(symbol, &Vec::from_iter(children.iter().map(|child| State(child.0 / 2))));
        copy.set(symbol, &children, target.map(|target| State(2 * target.0 + rng.random_range(0..2))));
    }
    copy
}

#[test]
fn the_result_is_equivalent_minimal_and_canonical() {
    for_cases(600, |alphabet, rng| {
        let dfta = any_dfta(alphabet, if alphabet.dimension() == 1 { 8 } else { 4 }, rng);
        let minimal = dfta.minimise();
        assert!(naive_counterexample(&dfta, &minimal).is_none());
        assert_eq!(minimal.state_count(), naive_index(&dfta));
        assert_identical(&minimal, &shuffled(&doubled(&dfta, rng), rng).minimise());
    });
}

#[test]
fn the_order_is_canonical_where_sizes_saturate() {
    let (dfta, mut rng) = (complete_trees(200, &[0, 1]), Random::seed_from_u64(1));
    assert_identical(&dfta.minimise(), &shuffled(&dfta, &mut rng).minimise());
    assert_eq!(dfta.minimise().state_count(), 201);
}

#[test]
fn a_long_chain_stays_whole() {
    let mut chain = Dfta::new(Alphabet::words(["a"]));
    let mut state = chain.add_state(false);
    chain.set(Alphabet::START, &[], state);
    for length in 1..=100_000 {
        let next = chain.add_state(length == 100_000);
        chain.set(Symbol(1), &[state], next);
        state = next;
    }
    assert_identical(&chain, &chain.minimise());
}
