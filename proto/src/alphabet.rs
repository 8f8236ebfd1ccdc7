//! Alphabets on the wire.

use arboracle_automata::{Alphabet, Label, Shape};

use crate::{WireError, v1};

impl From<&Alphabet> for v1::Alphabet {
    fn from(alphabet: &Alphabet) -> Self {
        let symbols = alphabet.labels().iter().map(v1::Symbol::from);
        Self { dimension: alphabet.dimension().into(), symbols: symbols.collect() }
    }
}

impl From<&Label> for v1::Symbol {
    fn from(label: &Label) -> Self {
        Self {
            name: label.name.clone(),
            rank: label.shape.rank() as u32,
            shape: label.shape.to_string(),
            marks: label.marks.iter().copied().map(u32::from).collect(),
        }
    }
}

impl TryFrom<v1::Alphabet> for Alphabet {
    type Error = WireError;

    fn try_from(wire: v1::Alphabet) -> Result<Self, WireError> {
        let label = |(symbol, wire)| label(wire).map_err(|fault| WireError::Symbol { symbol, fault });
        let labels: Vec<Label> = wire.symbols.into_iter().enumerate().map(label).collect::<Result<_, _>>()?;
        Ok(Self::from_labels(wire.dimension, labels)?)
    }
}

fn label(symbol: v1::Symbol) -> Result<Label, String> {
    let shape = symbol.shape.parse::<Shape>().map_err(|error| format!("has a bad shape: {error}"))?;
    if shape.rank() != symbol.rank as usize {
        return Err(format!("has rank {} but a shape of {} children", symbol.rank, shape.rank()));
    }
    let marks =
        symbol.marks.iter().map(|&mark| u8::try_from(mark).map_err(|_| format!("has the mark {mark}")));
    Ok(Label { name: symbol.name, marks: marks.collect::<Result<_, _>>()?, shape })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn alphabets_survive_the_wire() {
        for alphabet in [Alphabet::words(["a", "\"\t"]), Alphabet::terms([("f", 0), ("f", 2)])] {
            assert_eq!(Alphabet::try_from(v1::Alphabet::from(&alphabet)), Ok(alphabet));
        }
    }

    #[test]
    fn a_repeated_symbol_is_refused() {
        let mut wire = v1::Alphabet::from(&Alphabet::words(["a"]));
        wire.symbols.push(wire.symbols[1].clone());
        assert_eq!(Alphabet::try_from(wire).unwrap_err().to_string(), "symbol `a` is listed twice");
    }
}
