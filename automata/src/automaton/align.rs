//! Putting two automata on one alphabet.

use std::sync::Arc;

use super::dfta::Dfta;
use crate::tree::Alphabet;

/// Two automata read trees of different dimensions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the automata differ in dimension: {0} and {1}")]
pub struct DimensionMismatch(pub u8, pub u8);

/// Both automata over the union of their alphabets, in which the first one's symbols keep their numbers.
pub fn on_one_alphabet(first: &Dfta, second: &Dfta) -> Result<(Dfta, Dfta), DimensionMismatch> {
    let (mut union, added) = (Alphabet::clone(first.alphabet()), second.alphabet());
    if union.dimension() != added.dimension() {
        return Err(DimensionMismatch(union.dimension(), added.dimension()));
    }
    for label in added.labels() {
        union.add_unchecked(label.clone());
    }
    let union = Arc::new(union);
    Ok((first.with_alphabet(union.clone()), second.with_alphabet(union)))
}
