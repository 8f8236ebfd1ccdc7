//! An automaton while it is read: named states, and rules whose alphabet may still grow.

use std::borrow::Cow;
use std::sync::Arc;

use hashbrown::HashMap;

use super::text::{ErrorKind, FormatError, Place, Result};
use crate::automaton::{Dfta, Nfta, State};
use crate::tree::{Alphabet, Label, Symbol};

pub(super) struct Draft<'a> {
    pub nfta: Nfta,
    states: HashMap<Cow<'a, str>, State>,
    /// Where each distinct rule first stands in the text.
    offsets: Vec<usize>,
}

impl<'a> Draft<'a> {
    pub fn new(alphabet: impl Into<Arc<Alphabet>>) -> Self {
        Self { nfta: Nfta::new(alphabet), states: HashMap::new(), offsets: Vec::new() }
    }

    pub fn alphabet(&self) -> &Alphabet {
        &self.nfta.alphabet
    }

    /// The symbol with this label, added if it is new.
    pub fn symbol(&mut self, label: Label) -> Result<Symbol> {
        Ok(Arc::make_mut(&mut self.nfta.alphabet).try_add(label)?)
    }

    /// The state with this name, added if it is new.
    pub fn state(&mut self, name: Cow<'a, str>) -> State {
        *self.states.entry(name).or_insert_with(|| self.nfta.add_state(false))
    }

    pub fn find_state(&self, name: &str) -> Option<State> {
        self.states.get(name).copied()
    }

    pub fn accept(&mut self, state: State) {
        self.nfta.set_accepting(state, true);
    }

    pub fn has_rules(&self) -> bool {
        !self.offsets.is_empty()
    }

    /// Adds the rule that stands at `offset` in the text.
    pub fn add_rule(&mut self, symbol: Symbol, children: &[State], destination: State, offset: usize) {
        self.nfta.add_rule(symbol, children, destination);
        self.offsets.resize(self.nfta.rules.len(), offset);
    }

    /// The minimal automaton of the language.
    pub fn minimise(self) -> Result<Dfta> {
        let explodes =
            |limit| FormatError::new(ErrorKind::Limit, format!("determinising explodes: it passes {limit}"));
        Ok(self.nfta.determinise().map_err(explodes)?.minimise())
    }

    /// The automaton as `text` gives it, if no left-hand side has two destinations.
    pub fn deterministic(self, text: &str) -> Result<Dfta> {
        self.nfta.rules_as_dfta().map_err(|[first, second]| {
            let Place { line, column } = Place::of(text, self.offsets[first]);
            let message = format!(
                "not deterministic: the rule at line {line}, column {column} has the same left-hand side \
                 and another target"
            );
            FormatError::new(ErrorKind::Nondeterministic, message).at(text, self.offsets[second])
        })
    }
}
