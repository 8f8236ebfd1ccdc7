//! What to generate.

use crate::tree::{Alphabet, Label, Link, Shape};

const MAX_DIMENSION: u8 = 8;
const MAX_SYMBOLS: usize = 100_000;
const MAX_RANK: u32 = 64;
const MAX_TRANSITIONS: usize = 1_000_000;
/// The children of all transitions together, if each had the highest rank.
const MAX_CHILDREN: usize = 12_000_000;

/// The size of a random minimal automaton.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Spec {
    /// 1 for words, 2 for ordinary trees, and so on.
    pub dimension: u8,
    /// The states, without the dead one.
    pub states: usize,
    /// The rank of each symbol. For words each is 1, and the start leaf is not listed.
    pub ranks: Vec<u32>,
    /// The transitions as users count them, or `None` for all that the states and symbols allow.
    pub transitions: Option<usize>,
}

/// Why no automaton was generated.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages explain the fields")]
#[non_exhaustive]
pub enum SpecError {
    #[error("the {what} must be from {least} to {most}, not {given}")]
    Range { what: &'static str, given: usize, least: usize, most: usize },
    #[error("every letter of a word has rank 1")]
    LetterRank,
    #[error("without a symbol of rank 0 there is no tree")]
    NoLeaf,
    #[error("without a symbol that has children, a minimal automaton has only 1 state")]
    OnlyLeaves,
    #[error("with every transition present there would be over {most}: state a number of transitions")]
    TooDense { most: usize },
    #[error("no minimal automaton of this size turned up: allow more transitions")]
    NotFound,
}

impl Spec {
    /// A total automaton over words.
    pub fn words(states: usize, letters: usize) -> Self {
        Self { dimension: 1, states, ranks: vec![1; letters], transitions: None }
    }

    /// The symbols of every automaton of this spec: `a` to `z`, then `a1` and so on.
    pub fn alphabet(&self) -> Result<Alphabet, SpecError> {
        self.rules()?;
        let mut alphabet = Alphabet::new(self.dimension);
        for (number, &rank) in self.ranks.iter().enumerate() {
            let (letter, round) = (char::from(b'a' + (number % 26) as u8), number / 26);
            let name = if round == 0 { letter.to_string() } else { format!("{letter}{round}") };
            alphabet.add(Label { name, marks: Vec::new(), shape: shape(self.dimension, rank) });
        }
        Ok(alphabet)
    }

    /// Checks the spec, and gives its number of rules, the start leaf's included.
    pub(super) fn rules(&self) -> Result<usize, SpecError> {
        let highest = self.ranks.iter().copied().max().unwrap_or(0);
        within("dimension", self.dimension.into(), 1, MAX_DIMENSION.into())?;
        within("number of symbols", self.ranks.len(), 1, MAX_SYMBOLS)?;
        within("highest rank", highest as usize, 0, MAX_RANK as usize)?;
        let limit = MAX_TRANSITIONS.min(MAX_CHILDREN / highest.max(1) as usize);
        within("number of states", self.states, 1, limit)?;
        let hidden = usize::from(self.dimension == 1);
        if self.dimension == 1 && self.ranks.iter().any(|&rank| rank != 1) {
            return Err(SpecError::LetterRank);
        } else if self.dimension > 1 && !self.ranks.contains(&0) {
            return Err(SpecError::NoLeaf);
        } else if highest == 0 && self.states > 1 {
            return Err(SpecError::OnlyLeaves);
        }
        let all =
            self.ranks.iter().map(|&rank| self.states.saturating_pow(rank)).fold(0, usize::saturating_add);
        let transitions = self.transitions.or((all <= limit).then_some(all));
        let transitions = transitions.ok_or(SpecError::TooDense { most: limit })?;
        within("number of transitions", transitions, self.states - hidden, all.min(limit))?;
        Ok(transitions + hidden)
    }
}

fn within(what: &'static str, given: usize, least: usize, most: usize) -> Result<(), SpecError> {
    (least..=most).contains(&given).then_some(()).ok_or(SpecError::Range { what, given, least, most })
}

/// A shape that uses as many dimensions as it can, such as `.(3: .(.,.))`.
fn shape(dimension: u8, rank: u32) -> Shape {
    let falling = |node| dimension.saturating_sub(node as u8).max(1);
    Shape::of((0..rank).map(|node| Some(Link { from: node.checked_sub(1)?, dimension: falling(node) })))
}
