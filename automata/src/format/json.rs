//! Automata as JSON, numbered as in the protocol.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::draft::Draft;
use super::error::{ErrorKind, FormatError, Place, Result};
use crate::{Alphabet, Dfta, Label, State, Symbol};

#[derive(Serialize, Deserialize)]
struct Automaton<'a> {
    dimension: u32,
    symbols: Vec<JsonSymbol<'a>>,
    states: usize,
    accepting: Vec<u32>,
    transitions: Vec<Transition>,
}

#[derive(Serialize, Deserialize)]
struct JsonSymbol<'a> {
    name: Cow<'a, str>,
    rank: usize,
    shape: String,
    marks: Cow<'a, [u8]>,
}

#[derive(Serialize, Deserialize)]
struct Transition {
    symbol: u32,
    children: Vec<u32>,
    target: u32,
}

pub(super) fn read(text: &str) -> Result<Draft<'_>> {
    let automaton: Automaton<'_> = serde_json::from_str(text).map_err(|error| {
        let place = Place { line: error.line(), column: error.column().max(1) };
        let message = error.to_string();
        let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
        FormatError { place: Some(place), ..FormatError::new(ErrorKind::Syntax, cause) }
    })?;
    let fail = |message: String| FormatError::new(ErrorKind::Syntax, message);
    let label = |(number, symbol): (usize, JsonSymbol<'_>)| {
        let shape = symbol.shape.parse().ok().filter(|shape: &crate::Shape| shape.rank() == symbol.rank);
        let shape = shape.ok_or_else(|| fail(format!("symbol {number} needs a shape of its rank")))?;
        Ok(Label { name: symbol.name.into(), marks: symbol.marks.into(), shape })
    };
    let labels = automaton.symbols.into_iter().enumerate().map(label).collect::<Result<Vec<_>>>()?;
    let mut draft = Draft::new(Alphabet::from_labels(automaton.dimension, labels)?);
    let state = |draft: &mut Draft<'_>, number: u32| -> Result<State> {
        if number as usize >= automaton.states {
            return Err(fail(format!("state {number} is used, but there are {} states", automaton.states)));
        }
        Ok(draft.state(number.to_string().into()))
    };
    for (number, Transition { symbol, children, target }) in automaton.transitions.into_iter().enumerate() {
        if draft.alphabet.ranks().get(symbol as usize).is_none_or(|&rank| rank as usize != children.len()) {
            return Err(fail(format!(
                "transition {number} needs a known symbol and as many children as its rank"
            )));
        }
        let children =
            children.into_iter().map(|child| state(&mut draft, child)).collect::<Result<Vec<_>>>()?;
        let target = state(&mut draft, target)?;
        draft.add_rule(Symbol(symbol), &children, target, 0);
    }
    draft.accepting =
        automaton.accepting.iter().map(|&number| state(&mut draft, number)).collect::<Result<_>>()?;
    Ok(draft)
}

pub(super) fn write(dfta: &Dfta) -> String {
    let alphabet = dfta.alphabet();
    let symbols = alphabet.symbols().map(|symbol| alphabet.label(symbol)).map(|label| JsonSymbol {
        name: (&label.name).into(),
        rank: label.shape.rank(),
        shape: label.shape.to_string(),
        marks: (&label.marks).into(),
    });
    let transitions = dfta.rules().map(|rule| Transition {
        symbol: rule.symbol.0,
        children: rule.children.iter().map(|child| child.0).collect(),
        target: rule.destination.0,
    });
    let automaton = Automaton {
        dimension: alphabet.dimension().into(),
        symbols: symbols.collect(),
        states: dfta.state_count(),
        accepting: dfta.states().filter(|&state| dfta.is_accepting(state)).map(|state| state.0).collect(),
        transitions: transitions.collect(),
    };
    serde_json::to_string(&automaton).expect("numbers, text and lists have a JSON form") + "\n"
}
