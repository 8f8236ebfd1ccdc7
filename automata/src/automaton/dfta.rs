//! Partial deterministic tree automata.

use std::sync::Arc;

use super::index::{RuleId, State};
use super::journal::Journal;
use crate::collections::{Groups, Interner};
use crate::tree::{Alphabet, Forest, Symbol, Tree};

/// A deterministic bottom-up automaton. A missing transition leads to the dead state, written `None`.
///
/// ```
/// use arboracle_automata::{Alphabet, Dfta, Forest, Symbol};
///
/// // The words with an even number of letters.
/// let (mut dfta, a) = (Dfta::new(Alphabet::words(["a"])), Symbol(1));
/// let (even, odd) = (dfta.add_state(true), dfta.add_state(false));
/// dfta.set(Alphabet::START, &[], even);
/// dfta.set(a, &[even], odd);
/// dfta.set(a, &[odd], even);
///
/// let mut forest = Forest::new();
/// let word = forest.word([a, a]);
/// assert!(dfta.accepts(&forest, word));
/// ```
///
/// # Panics
/// A method may panic if it is given a [`State`] or a [`RuleId`] that the automaton does not have, or if a
/// transition was set with such a state.
#[derive(Clone, Debug)]
pub struct Dfta {
    alphabet: Arc<Alphabet>,
    accepting: Vec<bool>,
    lhs_table: Interner<Symbol, State>,
    destinations: Vec<Option<State>>,
    transitions: usize,
    journal: Journal,
}

/// A transition: `symbol` over `children` leads to `destination`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rule<'a> {
    /// The number of the left-hand side.
    pub id: RuleId,
    /// The symbol read.
    pub symbol: Symbol,
    /// The states of its children.
    pub children: &'a [State],
    /// The state reached.
    pub destination: State,
}

/// One child of one rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct ChildSlot {
    pub rule: RuleId,
    pub position: u32,
}

/// What turns one automaton into another over the same alphabet. States are only ever added.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Changes {
    /// The number of states afterwards.
    pub states: usize,
    /// The states that accept afterwards and did not before, or the other way round.
    pub accepting: Vec<(State, bool)>,
    /// Left-hand sides, each with its new destination.
    pub rules: Vec<(Symbol, Vec<State>, Option<State>)>,
}

impl Dfta {
    /// The automaton without states, which accepts nothing.
    pub fn new(alphabet: impl Into<Arc<Alphabet>>) -> Self {
        Self::with_states(alphabet.into(), Vec::new())
    }

    /// An automaton without transitions, with a state for each verdict.
    pub(crate) fn with_states(alphabet: Arc<Alphabet>, accepting: Vec<bool>) -> Self {
        let (lhs_table, destinations, journal) = Default::default();
        Self { alphabet, accepting, lhs_table, destinations, transitions: 0, journal }
    }

    /// The same automaton over another alphabet, which may number the symbols differently.
    ///
    /// Transitions whose labels that alphabet lacks are left out.
    pub fn with_alphabet(&self, alphabet: impl Into<Arc<Alphabet>>) -> Self {
        let mut copy = Self::with_states(alphabet.into(), self.accepting.clone());
        let numbers: Vec<_> = self.alphabet.labels().iter().map(|label| copy.alphabet.find(label)).collect();
        for rule in self.rules() {
            if let Some(symbol) = numbers[rule.symbol.index()] {
                copy.set(symbol, rule.children, rule.destination);
            }
        }
        copy
    }

    /// The symbols that it reads.
    pub fn alphabet(&self) -> &Arc<Alphabet> {
        &self.alphabet
    }

    /// Adds a state without transitions.
    pub fn add_state(&mut self, accepting: bool) -> State {
        self.accepting.push(accepting);
        State::at(self.accepting.len() - 1)
    }

    /// The number of states, without the implicit dead one.
    pub fn state_count(&self) -> usize {
        self.accepting.len()
    }

    /// All states, in order.
    pub fn states(&self) -> impl DoubleEndedIterator<Item = State> + ExactSizeIterator + Clone + use<> {
        (0..self.state_count()).map(State::at)
    }

    /// Whether a state accepts. The dead state does not.
    #[inline]
    pub fn is_accepting(&self, state: impl Into<Option<State>>) -> bool {
        state.into().is_some_and(|state| self.accepting[state.index()])
    }

    /// Makes a state accept or reject.
    pub fn set_accepting(&mut self, state: State, accepting: bool) {
        self.accepting[state.index()] = accepting;
    }

    /// Sets or, with `None`, removes a transition.
    ///
    /// # Panics
    /// If the alphabet lacks the symbol, or the number of children is not its rank.
    pub fn set(
        &mut self,
        symbol: Symbol,
        children: &[State],
        destination: impl Into<Option<State>>,
    ) -> RuleId {
        assert_eq!(self.alphabet.rank(symbol), children.len(), "a symbol has as many children as its rank");
        let number = self.lhs_table.intern(symbol, children);
        self.destinations.resize(self.lhs_table.len(), None);
        let destination = destination.into();
        let old = std::mem::replace(&mut self.destinations[number], destination);
        self.transitions = self.transitions + usize::from(destination.is_some()) - usize::from(old.is_some());
        if old != destination {
            self.journal.note(RuleId::at(number), (symbol, children), [old, destination]);
        }
        RuleId::at(number)
    }

    /// The state that `symbol` leads to over `children`.
    #[inline]
    pub fn step(&self, symbol: Symbol, children: &[State]) -> Option<State> {
        self.destinations[self.lhs_table.find(symbol, children)?]
    }

    /// Like [`step`](Self::step), over children that may be dead. `buffer` saves an allocation.
    #[inline]
    pub fn step_over(
        &self,
        symbol: Symbol,
        children: impl IntoIterator<Item = Option<State>>,
        buffer: &mut Vec<State>,
    ) -> Option<State> {
        buffer.clear();
        for child in children {
            buffer.push(child?);
        }
        self.step(symbol, buffer)
    }

    /// The number of a left-hand side that [`set`](Self::set) has met, even if it leads nowhere now.
    #[inline]
    pub fn find_lhs(&self, symbol: Symbol, children: &[State]) -> Option<RuleId> {
        self.lhs_table.find(symbol, children).map(RuleId::at)
    }

    /// The left-hand side with this number.
    #[inline]
    pub fn lhs(&self, id: RuleId) -> (Symbol, &[State]) {
        self.lhs_table.get(id.index())
    }

    /// The number of left-hand sides met, which bounds every [`RuleId`].
    pub fn lhs_count(&self) -> usize {
        self.lhs_table.len()
    }

    /// The state that the left-hand side with this number leads to.
    #[inline]
    pub fn destination(&self, id: RuleId) -> Option<State> {
        self.destinations[id.index()]
    }

    /// The transition with this number, unless it leads to the dead state.
    #[inline]
    pub fn rule(&self, id: RuleId) -> Option<Rule<'_>> {
        let (symbol, children) = self.lhs(id);
        Some(Rule { id, symbol, children, destination: self.destinations[id.index()]? })
    }

    /// All transitions, in the order in which they were first set.
    pub fn rules(&self) -> impl Iterator<Item = Rule<'_>> + Clone {
        (0..self.lhs_table.len()).filter_map(|number| self.rule(RuleId::at(number)))
    }

    /// For each state, the places where rules read it.
    pub(crate) fn uses(&self) -> Groups<ChildSlot> {
        let slots = self.rules().flat_map(|Rule { id: rule, children, .. }| {
            (0..).zip(children).map(move |(position, child)| (child.index(), ChildSlot { rule, position }))
        });
        Groups::new(self.state_count(), slots)
    }

    /// The number of transitions, the start leaf's included.
    pub fn rule_count(&self) -> usize {
        self.transitions
    }

    /// The number of transitions as users count them: a word's start leaf has none.
    pub fn transition_count(&self) -> usize {
        let starts = self.alphabet.dimension() == 1 && self.step(Alphabet::START, &[]).is_some();
        self.transitions - usize::from(starts)
    }

    /// Roughly the bytes that it takes.
    pub(crate) fn footprint(&self) -> usize {
        self.state_count() + 48 * self.lhs_table.len() + 6 * self.lhs_table.child_count()
    }

    /// The state of every tree of a forest, by number.
    pub fn run_all(&self, forest: &Forest) -> Vec<Option<State>> {
        let mut states = Vec::with_capacity(forest.len());
        self.run_on(forest, &mut states);
        states
    }

    /// Like [`run_all`](Self::run_all) for a forest that grows: appends to `states` those of the new trees.
    pub fn run_on(&self, forest: &Forest, states: &mut Vec<Option<State>>) {
        let mut buffer = Vec::new();
        for tree in (states.len()..forest.len()).map(Tree::at) {
            let children = forest.children(tree).iter().map(|child| states[child.index()]);
            states.push(self.step_over(forest.symbol(tree), children, &mut buffer));
        }
    }

    /// The state that one tree leads to.
    pub fn run(&self, forest: &Forest, tree: Tree) -> Option<State> {
        let mut alone = Forest::new();
        let root = alone.import(forest, tree);
        self.run_all(&alone)[root.index()]
    }

    /// Whether the tree is in the language.
    pub fn accepts(&self, forest: &Forest, tree: Tree) -> bool {
        self.is_accepting(self.run(forest, tree))
    }

    /// What turns `earlier` into this automaton, unless states were dropped.
    ///
    /// If `earlier` is a recent copy of this automaton, the time depends only on the rules that were set since.
    pub fn changes_since(&self, earlier: &Self) -> Option<Changes> {
        /// Comparing this many states at once is as quick as comparing one.
        const BLOCK: usize = 256;
        let blocks =
            self.accepting.get(..earlier.state_count())?.chunks(BLOCK).zip(earlier.accepting.chunks(BLOCK));
        let suspects = blocks.enumerate().filter(|(_, (now, before))| now != before);
        let suspects = suspects.flat_map(|(block, (now, _))| block * BLOCK..block * BLOCK + now.len());
        let accepting = suspects
            .chain(earlier.state_count()..self.state_count())
            .filter(|&state| self.accepting[state] != (earlier.accepting.get(state) == Some(&true)))
            .map(|state| (State::at(state), self.accepting[state]));

        let suspects: Vec<_> = match self.journal.since(&earlier.journal) {
            Some(changed) => changed.into_iter().map(|id| self.lhs(id)).collect(),
            None => {
                let gone = earlier.rules().filter(|rule| self.step(rule.symbol, rule.children).is_none());
                self.rules().chain(gone).map(|rule| (rule.symbol, rule.children)).collect()
            }
        };
        let rules = suspects.into_iter().filter_map(|(symbol, children)| {
            let destination = self.step(symbol, children);
            (destination != earlier.step(symbol, children)).then(|| (symbol, children.to_vec(), destination))
        });
        Some(Changes { states: self.state_count(), accepting: accepting.collect(), rules: rules.collect() })
    }

    /// Applies changes.
    ///
    /// # Panics
    /// If their symbols, ranks or states do not fit this automaton.
    pub fn apply(&mut self, changes: &Changes) {
        self.accepting.resize(changes.states.max(self.state_count()), false);
        for &(state, accepting) in &changes.accepting {
            self.set_accepting(state, accepting);
        }
        for (symbol, children, destination) in &changes.rules {
            self.set(*symbol, children, *destination);
        }
    }
}
