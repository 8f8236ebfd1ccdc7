//! An automaton while it is read: named states, and rules whose alphabet may still grow.

use std::borrow::Cow;
use std::sync::Arc;

use hashbrown::HashMap;

use super::text::{ErrorKind, FormatError, Place, Result, Scanner};
use crate::automaton::{Dfta, Nfta, State};
use crate::tree::{Alphabet, Label, Symbol};

/// The most warnings that are kept for one file.
const MAX_WARNINGS: usize = 20;
/// The most states of a file whose names are joined to name a state of the deterministic automaton.
const MAX_JOINED_NAMES: usize = 3;

/// What a file of an automaton holds.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct AutomatonFile {
    /// The minimal automaton of its language.
    pub automaton: Dfta,
    /// For each state, a name from the file, if one fits.
    pub state_names: Vec<Option<String>>,
    /// What is most likely a mistake, but leaves no doubt about the language.
    pub warnings: Vec<FormatError>,
}

pub(super) struct Draft<'a> {
    pub nfta: Nfta,
    states: HashMap<Cow<'a, str>, State>,
    /// Where each distinct rule first stands in the text.
    offsets: Vec<usize>,
    names: Vec<Option<Cow<'a, str>>>,
    /// Each warning, with its offset.
    warnings: Vec<(usize, String)>,
    /// What to add to the message if determinising explodes.
    pub advice: &'static str,
}

impl<'a> Draft<'a> {
    pub fn new(alphabet: impl Into<Arc<Alphabet>>) -> Self {
        let (states, offsets, names, warnings, advice) = Default::default();
        Self { nfta: Nfta::new(alphabet), states, offsets, names, warnings, advice }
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
        *self.states.entry(name).or_insert_with_key(|name| {
            self.names.push(Some(name.clone()));
            self.nfta.add_state(false)
        })
    }

    /// A state that cannot be found by its name.
    pub fn new_state(&mut self, name: Option<Cow<'a, str>>) -> State {
        self.names.push(name);
        self.nfta.add_state(false)
    }

    /// Sets the name under which a state is written again.
    pub fn set_name(&mut self, state: State, name: Option<Cow<'a, str>>) {
        self.names[state.index()] = name;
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

    /// Adds a transition of a word automaton.
    pub fn add_edge(&mut self, from: State, letter: &str, to: State, offset: usize) -> Result<()> {
        self.symbol(Label::ranked(letter, 1)).map(|letter| self.add_rule(letter, &[from], to, offset))
    }

    pub fn warn(&mut self, offset: usize, message: impl FnOnce() -> String) {
        if self.warnings.len() < MAX_WARNINGS {
            self.warnings.push((offset, message()));
        }
    }

    /// Warns of each suspect that no tree reaches, given with its offset and a message. If that leaves the language
    /// empty, the first of them is an error.
    pub fn report_barren(
        &mut self,
        scanner: Scanner<'_>,
        suspects: impl Iterator<Item = (State, usize, impl FnOnce() -> String)>,
    ) -> Result<()> {
        let inhabited = self.nfta.inhabited();
        let is_empty =
            !inhabited.iter().zip(&self.nfta.accepting).any(|(&inhabited, &accepts)| inhabited && accepts);
        for (_, offset, message) in suspects.filter(|(state, ..)| !inhabited[state.index()]) {
            if is_empty {
                return Err(scanner.error_at(offset, message()));
            }
            self.warn(offset, message);
        }
        Ok(())
    }

    /// Determinises and minimises. A state is named after the first that was merged into it and has a name.
    pub fn finish(self, text: &str) -> Result<AutomatonFile> {
        let explodes = |limit| {
            FormatError::new(
                ErrorKind::Limit,
                format!("determinising explodes: it passes {limit}{}", self.advice),
            )
        };
        let determinised = self.nfta.determinise_with_origins().map_err(explodes)?;
        let (automaton, merged) = determinised.dfta.minimise_with_map();
        let mut state_names = vec![None; automaton.state_count()];
        let mut states = Vec::from_iter(determinised.dfta.states());
        states.sort_by_key(|state| determinised.origins(state).len());
        for state in &states {
            let origins = determinised.origins(state);
            if let Some(slot @ None) = merged[state.index()].map(|merged| &mut state_names[merged.index()])
                && origins.len() <= MAX_JOINED_NAMES
            {
                let names =
                    Vec::from_iter(origins.iter().filter_map(|origin| self.names[origin.index()].as_deref()));
                *slot = (!names.is_empty()).then(|| names.join("_"));
            }
        }
        let warning = |(offset, message)| FormatError::new(ErrorKind::Syntax, message).at(text, offset);
        Ok(AutomatonFile {
            automaton,
            state_names,
            warnings: self.warnings.into_iter().map(warning).collect(),
        })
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
