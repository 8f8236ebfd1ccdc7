//! The names under which states and categories are written.

use hashbrown::{HashMap, HashSet};

use crate::automaton::{Dfta, State};
use crate::tree::{Alphabet, Label};

/// An automaton, with the names that a file gave some of its states.
#[derive(Clone, Copy)]
pub(crate) struct Named<'a> {
    pub dfta: &'a Dfta,
    pub names: &'a [Option<String>],
}

impl<'a> Named<'a> {
    pub fn name(self, state: State) -> Option<&'a str> {
        self.names.get(state.index())?.as_deref()
    }

    /// A distinct name for each state: its own if the format can spell that, and else one like `q0`.
    pub fn distinct_names(self, can_spell: impl Fn(&str) -> bool) -> Vec<String> {
        let mut taken = TakenNames::default();
        let own = |state| self.name(state).filter(|name| can_spell(name)).map(|name| taken.claim(name, "_"));
        let own = Vec::from_iter(self.dfta.states().map(own));
        if own.iter().all(Option::is_none) {
            return self.dfta.states().map(|state| state.to_string()).collect();
        }
        self.dfta
            .states()
            .zip(own)
            .map(|(state, own)| own.unwrap_or_else(|| taken.claim(&state.to_string(), "_")))
            .collect()
    }
}

/// The names that are in use.
#[derive(Default)]
pub(super) struct TakenNames {
    taken: HashSet<String>,
    last_numbers: HashMap<String, usize>,
}

impl TakenNames {
    /// Takes `wish` if it is free, and else the first free name that adds `joint` and a number to it.
    pub fn claim(&mut self, wish: &str, joint: &str) -> String {
        let mut name = wish.to_owned();
        while !self.taken.insert(name.clone()) {
            let number = self.last_numbers.entry_ref(wish).or_insert(1);
            *number += 1;
            name = format!("{wish}{joint}{number}");
        }
        name
    }

    pub fn contains(&self, name: &str) -> bool {
        self.taken.contains(name)
    }
}

/// The name of a symbol, which for an empty leaf such as `ε@list` is that of its nonterminal.
pub(super) fn nonterminal(label: &Label) -> &str {
    label.name.strip_prefix(Label::EMPTY_PREFIX).unwrap_or(&label.name)
}

/// For each symbol, the number of the first one with its [`nonterminal`].
pub(super) fn first_namesakes(alphabet: &Alphabet) -> Vec<usize> {
    let mut firsts = HashMap::new();
    alphabet
        .labels()
        .iter()
        .enumerate()
        .map(|(number, label)| *firsts.entry(nonterminal(label)).or_insert(number))
        .collect()
}

/// The most productions that a written grammar may have for the sake of keeping its symbols apart.
pub(super) fn most_productions(dfta: &Dfta) -> usize {
    100_000 + 10 * dfta.rule_count()
}
