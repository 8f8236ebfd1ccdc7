//! Hypotheses on the wire, whole or as changes.

use std::collections::{HashMap, HashSet};

use arboracle_automata::{Alphabet, Changes, Dfta, State, Symbol};

use crate::{WireError, v1};

impl From<&Dfta> for v1::Hypothesis {
    fn from(automaton: &Dfta) -> Self {
        let accepting = automaton.states().filter(|&state| automaton.is_accepting(state));
        let mut hypothesis = Self {
            states: automaton.state_count() as u32,
            accepting: accepting.map(|state| state.0).collect(),
            ..Self::default()
        };
        for rule in automaton.rules() {
            hypothesis.push(rule.symbol, rule.children, Some(rule.destination));
        }
        hypothesis
    }
}

impl v1::Hypothesis {
    /// The hypothesis that these changes make of the one with the digest `base`.
    pub fn from_changes(base: Vec<u8>, changes: &Changes) -> Self {
        let mut hypothesis = Self { base, states: changes.states as u32, ..Self::default() };
        for &(state, accepts) in &changes.accepting {
            if accepts { &mut hypothesis.accepting } else { &mut hypothesis.rejecting }.push(state.0);
        }
        for (symbol, children, destination) in &changes.rules {
            hypothesis.push(*symbol, children, *destination);
        }
        hypothesis
    }

    /// The checked changes to the base or, if there is none, to the automaton without states.
    /// No state or left-hand side occurs twice in them. `text` is not read.
    pub fn to_changes(&self, alphabet: &Alphabet) -> Result<Changes, WireError> {
        let mut changes = Changes { states: self.states as usize, ..Changes::default() };
        let mut seen = HashSet::new();
        for &state in &self.accepting {
            if seen.insert(state) {
                changes.accepting.push((self.state("accepting", state)?, true));
            }
        }
        if let Some(&state) = self.rejecting.iter().find(|&state| seen.contains(state)) {
            return Err(WireError::AcceptsAndRejects(state));
        }
        for &state in self.rejecting.iter().filter(|&&state| seen.insert(state)) {
            changes.accepting.push((self.state("rejecting", state)?, false));
        }
        let mut destinations = HashMap::new();
        for (field, list, has_destination) in
            [("transitions", &self.transitions, true), ("removed", &self.removed, false)]
        {
            for entry in entries(field, list, has_destination, alphabet) {
                let (lhs, destination) = entry?;
                let destination = destination.map(|state| self.state(field, state)).transpose()?;
                match destinations.insert(lhs, destination) {
                    None => {
                        let children = lhs[1..].iter().map(|&state| self.state(field, state));
                        changes.rules.push((
                            Symbol(lhs[0]),
                            children.collect::<Result<_, _>>()?,
                            destination,
                        ));
                    }
                    Some(other) if other == destination => {}
                    Some(_) => {
                        return Err(WireError::NotDeterministic {
                            symbol: lhs[0],
                            children: lhs[1..].to_vec(),
                        });
                    }
                }
            }
        }
        Ok(changes)
    }

    fn push(&mut self, symbol: Symbol, children: &[State], destination: Option<State>) {
        let list = if destination.is_some() { &mut self.transitions } else { &mut self.removed };
        list.push(symbol.0);
        list.extend(children.iter().chain(&destination).map(|state| state.0));
    }

    fn state(&self, field: &'static str, state: u32) -> Result<State, WireError> {
        let unknown = WireError::UnknownState { field, state, states: self.states };
        (state < self.states).then_some(State(state)).ok_or(unknown)
    }
}

/// Splits a packed list into left-hand sides, each a symbol and its children, and their destinations.
fn entries<'a>(
    field: &'static str,
    mut list: &'a [u32],
    has_destination: bool,
    alphabet: &'a Alphabet,
) -> impl Iterator<Item = Result<(&'a [u32], Option<u32>), WireError>> {
    (0..).map_while(move |entry| {
        let &symbol = list.first()?;
        let Some(&rank) = alphabet.ranks().get(symbol as usize) else {
            return Some(Err(WireError::UnknownSymbol { field, entry, symbol, symbols: alphabet.len() }));
        };
        let lhs = 1 + rank as usize;
        let numbers = list.split_off(..lhs + usize::from(has_destination));
        let split = numbers.map(|numbers| (&numbers[..lhs], numbers.get(lhs).copied()));
        Some(split.ok_or(WireError::WrongRank { field, entry, symbol, rank }))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn alphabet() -> Alphabet {
        Alphabet::terms([("a", 0), ("f", 2)])
    }

    #[test]
    fn changes_survive_the_wire() {
        let (p, q) = (State(0), State(1));
        let changes = Changes {
            states: 2,
            accepting: vec![(q, true), (p, false)],
            rules: vec![(Symbol(1), vec![p, q], Some(q)), (Symbol(0), vec![], None)],
        };
        let wire = v1::Hypothesis::from_changes(vec![1], &changes);
        assert_eq!((&wire.transitions[..], &wire.removed[..]), (&[1, 0, 1, 1][..], &[0][..]));
        assert_eq!(wire.to_changes(&alphabet()), Ok(changes));
    }

    #[test]
    fn each_fault_is_named() {
        for (transitions, fault) in [
            (vec![0, 0, 0, 1], "not deterministic"),
            (vec![0, 0, 2, 0], "entry 1 of `transitions` has the unknown symbol 2"),
            (vec![1, 0, 0], "wrong rank"),
            (vec![1, 0, 2, 0], "names state 2"),
        ] {
            let wire = v1::Hypothesis { states: 2, transitions, ..Default::default() };
            let error = wire.to_changes(&alphabet()).unwrap_err().to_string();
            assert!(error.contains(fault), "{error}");
        }
    }
}
