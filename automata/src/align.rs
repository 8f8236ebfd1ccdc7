//! Putting two automata on one alphabet.

use std::sync::Arc;

use crate::{Alphabet, Dfta, Symbol};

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
    let numbers: Vec<Symbol> = added.symbols().map(|symbol| union.add(added.label(symbol).clone())).collect();
    let union = Arc::new(union);
    Ok((relabel(first, &union, |symbol| symbol), relabel(second, &union, |symbol| numbers[symbol.index()])))
}

fn relabel(dfta: &Dfta, alphabet: &Arc<Alphabet>, number: impl Fn(Symbol) -> Symbol) -> Dfta {
    let mut copy = Dfta::new(alphabet.clone());
    for state in dfta.states() {
        copy.add_state(dfta.is_accepting(state));
    }
    for rule in dfta.rules() {
        copy.set(number(rule.symbol), rule.children, rule.destination);
    }
    copy
}
