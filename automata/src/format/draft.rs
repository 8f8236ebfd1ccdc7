//! An automaton while it is read: named states, and rules whose alphabet may still grow.

use std::borrow::Cow;
use std::sync::Arc;

use hashbrown::HashMap;

use super::error::{ErrorKind, FormatError, Place, Result};
use crate::{Alphabet, Dfta, Nfta, State, Symbol};

pub(super) struct Draft<'a> {
    pub alphabet: Arc<Alphabet>,
    pub accepting: Vec<State>,
    pub epsilons: Vec<(State, State)>,
    states: HashMap<Cow<'a, str>, State>,
    rules: Vec<DraftRule>,
    children: Vec<State>,
}

struct DraftRule {
    symbol: Symbol,
    target: State,
    offset: usize,
}

impl<'a> Draft<'a> {
    pub fn new(alphabet: impl Into<Arc<Alphabet>>) -> Self {
        Self {
            alphabet: alphabet.into(),
            accepting: Vec::new(),
            epsilons: Vec::new(),
            states: HashMap::new(),
            rules: Vec::new(),
            children: Vec::new(),
        }
    }

    /// The state with this name, added if it is new.
    pub fn state(&mut self, name: Cow<'a, str>) -> State {
        let next = State::at(self.states.len());
        *self.states.entry(name).or_insert(next)
    }

    pub fn find_state(&self, name: &str) -> Option<State> {
        self.states.get(name).copied()
    }

    pub fn has_rules(&self) -> bool {
        !self.rules.is_empty()
    }

    /// Adds the rule that stands at `offset` in the text.
    pub fn add_rule(&mut self, symbol: Symbol, children: &[State], target: State, offset: usize) {
        self.children.extend_from_slice(children);
        self.rules.push(DraftRule { symbol, target, offset });
    }

    fn rules(&self) -> impl Iterator<Item = (&DraftRule, &[State])> {
        let mut rest = self.children.as_slice();
        self.rules
            .iter()
            .map_while(move |rule| Some((rule, rest.split_off(..self.alphabet.rank(rule.symbol))?)))
    }

    /// The minimal automaton of the language.
    pub fn minimise(self) -> Result<Dfta> {
        let mut nfta = Nfta::new(self.alphabet.clone());
        for _ in 0..self.states.len() {
            nfta.add_state(false);
        }
        self.accepting.iter().for_each(|&state| nfta.set_accepting(state, true));
        self.rules().for_each(|(rule, children)| nfta.add_rule(rule.symbol, children, rule.target));
        self.epsilons.iter().for_each(|&(from, to)| nfta.add_epsilon(from, to));
        drop(self);
        Ok(nfta.determinise().map_err(|error| FormatError::new(ErrorKind::Limit, error))?.minimise())
    }

    /// The automaton as `text` gives it, if no left-hand side has two targets.
    pub fn deterministic(self, text: &str) -> Result<Dfta> {
        let mut dfta = Dfta::new(self.alphabet.clone());
        for _ in 0..self.states.len() {
            dfta.add_state(false);
        }
        self.accepting.iter().for_each(|&state| dfta.set_accepting(state, true));
        let mut offsets = Vec::new();
        for (rule, children) in self.rules() {
            let earlier = dfta.step(rule.symbol, children);
            let side = dfta.set(rule.symbol, children, rule.target);
            if earlier.is_none() {
                offsets.push(rule.offset);
            } else if earlier != Some(rule.target) {
                let Place { line, column } = Place::of(text, offsets[side.index()]);
                let message = format!(
                    "not deterministic: the rule at line {line}, column {column} has the same left-hand side \
                     and another target"
                );
                return Err(FormatError::new(ErrorKind::Nondeterministic, message).at(text, rule.offset));
            }
        }
        Ok(dfta)
    }
}
