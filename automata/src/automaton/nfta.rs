//! Non-deterministic tree automata, as files hold them.

use std::sync::Arc;

use super::dfta::Dfta;
use super::index::State;
use crate::collections::{Groups, Interner};
use crate::tree::{Alphabet, Symbol};

/// A bottom-up automaton that may offer several destinations for one left-hand side, and move without reading.
///
/// ```
/// use arboracle_automata::{Alphabet, Nfta, Symbol};
///
/// // The words of at least one letter.
/// let mut nfta = Nfta::new(Alphabet::words(["a"]));
/// let (start, end) = (nfta.add_state(false), nfta.add_state(true));
/// nfta.add_rule(Alphabet::START, &[], start);
/// nfta.add_rule(Symbol(1), &[start], start);
/// nfta.add_rule(Symbol(1), &[start], end);
/// assert_eq!(nfta.determinise()?.minimise().state_count(), 2);
/// # Ok::<(), arboracle_automata::LimitError>(())
/// ```
///
/// # Panics
/// A method may panic if the automaton was given a [`State`] that it does not have.
#[derive(Clone, Debug)]
pub struct Nfta {
    pub(crate) alphabet: Arc<Alphabet>,
    pub(crate) accepting: Vec<bool>,
    /// Each distinct rule, as its head over its children.
    pub(crate) rules: Interner<Head, State>,
    /// The moves that read nothing, from the first state to the second.
    pub(crate) epsilons: Vec<(State, State)>,
}

/// A rule without its children.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Head {
    pub symbol: Symbol,
    pub destination: State,
}

impl Nfta {
    /// The automaton without states.
    pub fn new(alphabet: impl Into<Arc<Alphabet>>) -> Self {
        let (accepting, rules, epsilons) = Default::default();
        Self { alphabet: alphabet.into(), accepting, rules, epsilons }
    }

    /// Adds a state without transitions.
    pub fn add_state(&mut self, accepting: bool) -> State {
        self.accepting.push(accepting);
        State::at(self.accepting.len() - 1)
    }

    /// Makes a state accept or reject.
    pub fn set_accepting(&mut self, state: State, accepting: bool) {
        self.accepting[state.index()] = accepting;
    }

    /// Adds a transition; repeating one changes nothing.
    ///
    /// # Panics
    /// If the alphabet lacks the symbol, or the number of children is not its rank.
    pub fn add_rule(&mut self, symbol: Symbol, children: &[State], destination: State) {
        assert_eq!(self.alphabet.rank(symbol), children.len(), "a symbol has as many children as its rank");
        self.rules.intern(Head { symbol, destination }, children);
    }

    /// Lets every tree that reaches `from` reach `to` as well.
    pub fn add_epsilon(&mut self, from: State, to: State) {
        if from != to {
            self.epsilons.push((from, to));
        }
    }

    /// The same states and rules, without the epsilon moves. It fails with the numbers of the first two rules that
    /// share a left-hand side.
    pub(crate) fn rules_as_dfta(&self) -> Result<Dfta, [usize; 2]> {
        let mut dfta = Dfta::with_states(self.alphabet.clone(), self.accepting.clone());
        for (number, (head, children)) in self.rules.iter().enumerate() {
            let first = dfta.set(head.symbol, children, head.destination).index();
            if first != number {
                return Err([first, number]);
            }
        }
        Ok(dfta)
    }

    /// For each state, whether rules lead some tree to it. Epsilon moves are not followed.
    pub(crate) fn inhabited(&self) -> Vec<bool> {
        let reads = self
            .rules
            .iter()
            .zip(0..)
            .flat_map(|((_, below), rule)| below.iter().map(move |c| (c.index(), rule)));
        let (uses, mut inhabited) =
            (Groups::new(self.accepting.len(), reads), vec![false; self.accepting.len()]);
        let mut waiting = Vec::from_iter(self.rules.iter().map(|(_, children)| children.len()));
        let mut ready = Vec::from_iter((0..waiting.len()).filter(|&rule| waiting[rule] == 0));
        while let Some(rule) = ready.pop() {
            let state = self.rules.get(rule).0.destination.index();
            if !std::mem::replace(&mut inhabited[state], true) {
                for &rule in &uses[state] {
                    waiting[rule] -= 1;
                    ready.extend((waiting[rule] == 0).then_some(rule));
                }
            }
        }
        inhabited
    }

    /// For each state, whether rules and epsilon moves lead from it to an accepting one.
    pub(crate) fn useful(&self) -> Vec<bool> {
        let edges =
            self.rules.iter().flat_map(|(head, below)| below.iter().map(move |&c| (c, head.destination)));
        mark_sources(self.accepting.clone(), edges.chain(self.epsilons.iter().copied()))
    }
}

/// Extends the marks to every state from which `edges` lead to a marked one.
pub(crate) fn mark_sources(mut marks: Vec<bool>, edges: impl Iterator<Item = (State, State)>) -> Vec<bool> {
    let below = Groups::new(marks.len(), edges.map(|(from, to)| (to.index(), from)));
    let mut stack: Vec<usize> = (0..marks.len()).filter(|&state| marks[state]).collect();
    while let Some(state) = stack.pop() {
        let unmarked = |child: &usize| !std::mem::replace(&mut marks[*child], true);
        stack.extend(below[state].iter().map(|child| child.index()).filter(unmarked));
    }
    marks
}
