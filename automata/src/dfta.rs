//! Partial deterministic tree automata.

use std::sync::Arc;

use crate::journal::Journal;
use crate::{Alphabet, Forest, Interner, RuleId, State, Symbol, Tree};

/// A deterministic bottom-up automaton. A missing transition leads to the dead state, written `None`.
#[derive(Clone, Debug)]
pub struct Dfta {
    alphabet: Arc<Alphabet>,
    accepting: Vec<bool>,
    sides: Interner<Symbol, State>,
    targets: Vec<Option<State>>,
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

/// What turns one automaton into another over the same alphabet. States are only ever added.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Changes {
    /// The number of states afterwards.
    pub states: usize,
    /// The states that accept afterwards and did not before, or the other way round.
    pub accepting: Vec<(State, bool)>,
    /// Left-hand sides, each with its new target.
    pub rules: Vec<(Symbol, Vec<State>, Option<State>)>,
}

impl Dfta {
    /// The automaton without states, which accepts nothing.
    pub fn new(alphabet: impl Into<Arc<Alphabet>>) -> Self {
        let (accepting, targets, journal) = (Vec::new(), Vec::new(), Journal::default());
        Self {
            alphabet: alphabet.into(),
            accepting,
            sides: Interner::default(),
            targets,
            transitions: 0,
            journal,
        }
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

    /// Sets or, with `None`, removes a transition. `children` must match the symbol's rank.
    pub fn set(&mut self, symbol: Symbol, children: &[State], target: impl Into<Option<State>>) -> RuleId {
        debug_assert_eq!(self.alphabet.rank(symbol), children.len());
        let number = self.sides.intern(symbol, children);
        self.targets.resize(self.sides.len(), None);
        let target = target.into();
        let old = std::mem::replace(&mut self.targets[number], target);
        self.transitions = self.transitions + usize::from(target.is_some()) - usize::from(old.is_some());
        if old != target {
            self.journal.note(RuleId::at(number), (symbol, children), [old, target]);
        }
        RuleId::at(number)
    }

    /// The state that `symbol` leads to over `children`.
    #[inline]
    pub fn step(&self, symbol: Symbol, children: &[State]) -> Option<State> {
        self.targets[self.sides.find(symbol, children)?]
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
        self.sides.find(symbol, children).map(RuleId::at)
    }

    /// The left-hand side with this number.
    #[inline]
    pub fn lhs(&self, id: RuleId) -> (Symbol, &[State]) {
        self.sides.get(id.index())
    }

    /// The number of left-hand sides met, which bounds every [`RuleId`].
    pub fn lhs_count(&self) -> usize {
        self.sides.len()
    }

    /// The transition with this number, unless it leads to the dead state.
    #[inline]
    pub fn rule(&self, id: RuleId) -> Option<Rule<'_>> {
        let (symbol, children) = self.lhs(id);
        Some(Rule { id, symbol, children, destination: self.targets[id.index()]? })
    }

    /// All transitions, in the order in which they were first set.
    pub fn rules(&self) -> impl Iterator<Item = Rule<'_>> + Clone {
        (0..self.sides.len()).filter_map(|number| self.rule(RuleId::at(number)))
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
        self.state_count() + 48 * self.sides.len() + 6 * self.sides.child_count()
    }

    /// The state of every tree of a forest, by number.
    pub fn run_all(&self, forest: &Forest) -> Vec<Option<State>> {
        let mut states = Vec::with_capacity(forest.len());
        self.run_on(forest, &mut states);
        states
    }

    /// Extends the states of a forest's first trees to those that were added since.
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
    /// If this automaton lately had the rules of `earlier`, it looks only at the rules that were set since.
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

        let sides: Vec<_> = match self.journal.since(&earlier.journal) {
            Some(changed) => changed.into_iter().map(|id| self.lhs(id)).collect(),
            None => {
                let gone = earlier.rules().filter(|rule| self.step(rule.symbol, rule.children).is_none());
                self.rules().chain(gone).map(|rule| (rule.symbol, rule.children)).collect()
            }
        };
        let rules = sides.into_iter().filter_map(|(symbol, children)| {
            let target = self.step(symbol, children);
            (target != earlier.step(symbol, children)).then(|| (symbol, children.to_vec(), target))
        });
        Some(Changes { states: self.state_count(), accepting: accepting.collect(), rules: rules.collect() })
    }

    /// Applies changes whose symbols, ranks and states fit this automaton.
    pub fn apply(&mut self, changes: &Changes) {
        self.accepting.resize(changes.states.max(self.state_count()), false);
        for &(state, accepting) in &changes.accepting {
            self.set_accepting(state, accepting);
        }
        for (symbol, children, target) in &changes.rules {
            self.set(*symbol, children, *target);
        }
    }
}
