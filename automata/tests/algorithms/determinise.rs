use std::collections::BTreeSet;

use arboracle_automata::{Alphabet, Nfta, State, Symbol};
use rand::Rng;

use crate::support::*;

#[test]
fn the_language_is_that_of_all_runs() {
    for_cases(400, |alphabet, rng| {
        let mut nfta = Nfta::new(alphabet.clone());
        let accepting: Vec<bool> = (0..rng.random_range(1..=4)).map(|_| rng.random()).collect();
        let states: Vec<State> = accepting.iter().map(|&accepting| nfta.add_state(accepting)).collect();
        let mut rules = Vec::new();
        for (symbol, children) in sides(alphabet, &states) {
            let chance = 0.6 / (1 + children.len() * children.len()) as f64;
            let targets = states.iter().filter(|_| rng.random_bool(chance));
            rules.extend(targets.map(|&target| (symbol, children.clone(), target)));
        }
        let epsilons: Vec<Vec<State>> =
            tuples(&states, 2).into_iter().filter(|_| rng.random_bool(0.08)).collect();
        rules.iter().for_each(|(symbol, children, target)| nfta.add_rule(*symbol, children, *target));
        epsilons.iter().for_each(|pair| nfta.add_epsilon(pair[0], pair[1]));

        let (dfta, (forest, _)) = (nfta.determinise().unwrap(), small_trees(alphabet));
        let mut runs: Vec<BTreeSet<State>> = Vec::new();
        for (tree, state) in forest.trees().zip(dfta.run_all(&forest)) {
            let fits = |children: &[State]| {
                children
                    .iter()
                    .zip(forest.children(tree))
                    .all(|(state, child)| runs[child.index()].contains(state))
            };
            let fired = rules.iter().filter(|rule| rule.0 == forest.symbol(tree) && fits(&rule.1));
            let mut reached: BTreeSet<State> = fired.map(|rule| rule.2).collect();
            while let Some(pair) =
                epsilons.iter().find(|p| reached.contains(&p[0]) && !reached.contains(&p[1]))
            {
                reached.insert(pair[1]);
            }
            assert_eq!(dfta.is_accepting(state), reached.iter().any(|state| accepting[state.index()]));
            runs.push(reached);
        }
    });
}

/// The words whose letter number `distance` from the end is `a`.
fn from_the_end(distance: usize) -> Nfta {
    let mut nfta = Nfta::new(Alphabet::words(["a", "b"]));
    let states: Vec<State> = (0..=distance).map(|number| nfta.add_state(number == distance)).collect();
    nfta.add_rule(Alphabet::START, &[], states[0]);
    nfta.add_rule(Symbol(1), &[states[0]], states[1]);
    for letter in [Symbol(1), Symbol(2)] {
        nfta.add_rule(letter, &[states[0]], states[0]);
        states[1..].windows(2).for_each(|pair| nfta.add_rule(letter, &pair[..1], pair[1]));
    }
    nfta
}

#[test]
fn an_explosion_is_refused() {
    assert_eq!(from_the_end(10).determinise().unwrap().minimise().state_count(), 1024);
    assert!(from_the_end(40).determinise().unwrap_err().to_string().contains("500000 states"));
}

#[test]
fn many_subsets_are_no_obstacle_if_few_differ() {
    // The subset of a word tells which of its last 40 letters are `a`, but every word is accepted.
    let mut nfta = from_the_end(40);
    nfta.set_accepting(State(0), true);
    assert_eq!(nfta.determinise().unwrap().minimise().state_count(), 1);

    // Here only the last four letters matter.
    let mut nfta = from_the_end(40);
    nfta.set_accepting(State(4), true);
    (5..=40).for_each(|state| nfta.set_accepting(State(state), false));
    nfta.add_rule(Symbol(2), &[State(40)], State(0));
    assert_identical(
        &nfta.determinise().unwrap().minimise(),
        &from_the_end(4).determinise().unwrap().minimise(),
    );
}
