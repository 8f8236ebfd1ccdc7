//! Non-deterministic tree automata, as files hold them.

use std::sync::Arc;

use crate::groups::Groups;
use crate::{Alphabet, Dfta, Interner, State, Symbol};

/// A bottom-up automaton that may offer several targets for one left-hand side, and move without reading.
#[derive(Clone, Debug)]
pub struct Nfta {
    pub(crate) alphabet: Arc<Alphabet>,
    pub(crate) accepting: Vec<bool>,
    /// Each distinct rule: its symbol and target, over its children.
    pub(crate) rules: Interner<(Symbol, State), State>,
    pub(crate) epsilons: Vec<(State, State)>,
}

/// Why an automaton is not deterministic.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages explain the fields")]
pub enum Clash {
    #[error(
        "not deterministic: `{name}` over the same children leads to both state {} and state {}",
        .targets[0].0, .targets[1].0
    )]
    Targets { symbol: Symbol, name: String, children: Vec<State>, targets: [State; 2] },
    #[error("not deterministic: state {} moves to state {} without reading a symbol", .from.0, .to.0)]
    Epsilon { from: State, to: State },
}

impl Nfta {
    /// The automaton without states.
    pub fn new(alphabet: impl Into<Arc<Alphabet>>) -> Self {
        let (accepting, epsilons) = (Vec::new(), Vec::new());
        Self { alphabet: alphabet.into(), accepting, rules: Interner::default(), epsilons }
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

    /// Adds a transition; repeating one changes nothing. `children` must match the symbol's rank.
    pub fn add_rule(&mut self, symbol: Symbol, children: &[State], target: State) {
        debug_assert_eq!(self.alphabet.rank(symbol), children.len());
        self.rules.intern((symbol, target), children);
    }

    /// Lets every tree that reaches `from` reach `to` as well.
    pub fn add_epsilon(&mut self, from: State, to: State) {
        if from != to {
            self.epsilons.push((from, to));
        }
    }

    /// The same states and transitions, if they are deterministic as they stand.
    pub fn deterministic(&self) -> Result<Dfta, Clash> {
        if let Some(&(from, to)) = self.epsilons.first() {
            return Err(Clash::Epsilon { from, to });
        }
        let mut dfta = Dfta::new(self.alphabet.clone());
        for &accepting in &self.accepting {
            dfta.add_state(accepting);
        }
        for ((symbol, target), children) in (0..self.rules.len()).map(|rule| self.rules.get(rule)) {
            if let Some(first) = dfta.step(symbol, children) {
                let name = self.alphabet.label(symbol).name.clone();
                let (children, targets) = (children.to_vec(), [first, target]);
                return Err(Clash::Targets { symbol, name, children, targets });
            }
            dfta.set(symbol, children, target);
        }
        Ok(dfta)
    }

    /// For each state, whether an accepting one lies above it.
    pub(crate) fn useful(&self) -> Vec<bool> {
        let rules = (0..self.rules.len()).map(|rule| self.rules.get(rule));
        let edges = rules.flat_map(|((_, target), children)| children.iter().map(move |&c| (c, target)));
        below_marked(self.accepting.clone(), edges.chain(self.epsilons.iter().copied()))
    }
}

/// Extends the marks to every state from which `edges` lead to a marked one.
pub(crate) fn below_marked(mut marks: Vec<bool>, edges: impl Iterator<Item = (State, State)>) -> Vec<bool> {
    let below = Groups::new(marks.len(), edges.map(|(from, to)| (to.index(), from)));
    let mut stack: Vec<usize> = (0..marks.len()).filter(|&state| marks[state]).collect();
    while let Some(state) = stack.pop() {
        let unmarked = |child: &usize| !std::mem::replace(&mut marks[*child], true);
        stack.extend(below[state].iter().map(|child| child.index()).filter(unmarked));
    }
    marks
}
