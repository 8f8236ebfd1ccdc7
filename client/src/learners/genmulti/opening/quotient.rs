//! The subtree automaton of the members so far, with some of its states merged.

use std::sync::Arc;

use arboracle_automata::{Alphabet, Dfta, Forest, RuleId, State, Symbol, Tree};
use hashbrown::HashMap;

use crate::oracle::testing::{Atlas, Part};

pub struct Quotient {
    pub automaton: Dfta,
    pub atlas: Atlas,
    /// By state: the state that it was merged into, or itself.
    heirs: Vec<State>,
    /// By state: how often it is a child or the destination of a rule.
    degrees: Vec<u32>,
    /// The sum of the degrees.
    total: u64,
    /// By symbol: its rules.
    counts: Vec<u32>,
    /// The states that have not been merged into another.
    classes: usize,
    /// The rules that have changed since the caller last emptied this.
    pub changed: Vec<RuleId>,
}

impl Quotient {
    pub fn new(alphabet: &Arc<Alphabet>) -> Self {
        let (automaton, atlas) = (Dfta::new(alphabet.clone()), Atlas::new(alphabet));
        let (heirs, degrees, changed) = Default::default();
        Self {
            automaton,
            atlas,
            heirs,
            degrees,
            total: 0,
            counts: vec![0; alphabet.len()],
            classes: 0,
            changed,
        }
    }

    /// Accepts a member, with a new state for each subtree that has none.
    pub fn add(&mut self, forest: &Forest, member: Tree) {
        let mut states = HashMap::new();
        for tree in forest.subtrees([member]) {
            let children: Vec<State> = forest.children(tree).iter().map(|child| states[child]).collect();
            let state = self.automaton.step(forest.symbol(tree), &children).unwrap_or_else(|| {
                let state = self.automaton.add_state(false);
                self.heirs.push(state);
                self.degrees.push(0);
                self.classes += 1;
                self.insert(forest.symbol(tree), &children, state);
                state
            });
            states.insert(tree, state);
        }
        self.automaton.set_accepting(states[&member], true);
    }

    /// Merges two states, and then the destinations of all rules whose left-hand sides have become the same. The state
    /// with fewer rules is the one that goes, so each rule is rewritten only a few times.
    pub fn merge(&mut self, pair: [State; 2]) {
        let mut pairs = vec![pair];
        while let Some(pair) = pairs.pop() {
            let mut pair = pair.map(|state| self.heir(state));
            pair.sort_by_key(|&state| self.degree(state));
            let [gone, heir] = pair;
            if gone == heir {
                continue;
            }
            self.heirs[gone.index()] = heir;
            self.classes -= 1;
            if self.automaton.is_accepting(gone) {
                self.automaton.set_accepting(heir, true);
            }
            let uses = self.atlas.uses(Part::Child(gone)).iter().map(|found| found.rule);
            for id in Vec::from_iter(uses.chain(self.atlas.producers(gone).iter().copied())) {
                let Some((symbol, children, destination)) = self.remove(id) else { continue };
                let children: Vec<State> = children.into_iter().map(|child| self.heir(child)).collect();
                match self.automaton.step(symbol, &children) {
                    Some(other) => pairs.push([destination, other]),
                    None => self.insert(symbol, &children, self.heir(destination)),
                }
            }
        }
    }

    /// The state that stands for a state by now.
    pub fn heir(&self, mut state: State) -> State {
        while self.heirs[state.index()] != state {
            state = self.heirs[state.index()];
        }
        state
    }

    pub fn degree(&self, state: State) -> u32 {
        self.degrees[state.index()]
    }

    /// The chance that a random child or destination is this state.
    pub fn share(&self, state: State) -> f64 {
        f64::from(self.degree(state)) / self.total as f64
    }

    /// The rules beyond the one that each state needs to be reached.
    pub fn surplus(&self) -> usize {
        self.automaton.rule_count() - self.classes
    }

    pub fn rule_count(&self, symbol: Symbol) -> u32 {
        self.counts[symbol.index()]
    }

    fn insert(&mut self, symbol: Symbol, children: &[State], destination: State) {
        let id = self.automaton.set(symbol, children, destination);
        children.iter().chain([&destination]).for_each(|state| self.degrees[state.index()] += 1);
        self.total += children.len() as u64 + 1;
        self.counts[symbol.index()] += 1;
        self.atlas.note(&self.automaton, id);
        self.changed.push(id);
    }

    fn remove(&mut self, id: RuleId) -> Option<(Symbol, Vec<State>, State)> {
        let rule = self.automaton.rule(id)?;
        let (symbol, children, destination) = (rule.symbol, rule.children.to_vec(), rule.destination);
        self.automaton.set(symbol, &children, None);
        children.iter().chain([&destination]).for_each(|state| self.degrees[state.index()] -= 1);
        self.total -= children.len() as u64 + 1;
        self.counts[symbol.index()] -= 1;
        Some((symbol, children, destination))
    }
}
