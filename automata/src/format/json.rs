//! Automata as JSON, numbered as in the protocol.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::draft::Draft;
use super::names::Named;
use super::options::ReadOptions;
use super::text::{ErrorKind, FormatError, Place, Result, Scanner};
use crate::automaton::State;
use crate::tree::{Alphabet, Label, Shape, Symbol};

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
    #[serde(rename = "target")]
    destination: u32,
}

pub(super) fn is_json(scanner: Scanner<'_>) -> bool {
    scanner.rest().trim_start().starts_with('{')
}

pub(super) fn read(Scanner { text, .. }: Scanner<'_>, _: ReadOptions) -> Result<Draft<'_>> {
    let automaton: Automaton<'_> = serde_json::from_str(text).map_err(|error| {
        let place = Place { line: error.line(), column: error.column().max(1) };
        let message = error.to_string();
        let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
        FormatError { place: Some(place), ..FormatError::new(ErrorKind::Syntax, cause) }
    })?;
    let fail = |message: String| FormatError::new(ErrorKind::Syntax, message);
    let label = |(number, symbol): (usize, JsonSymbol<'_>)| {
        let shape = symbol.shape.parse().ok().filter(|shape: &Shape| shape.rank() == symbol.rank);
        let shape = shape.ok_or_else(|| fail(format!("symbol {number} needs a shape of its rank")))?;
        Ok(Label { name: symbol.name.into(), marks: symbol.marks.into(), shape })
    };
    let labels = automaton.symbols.into_iter().enumerate().map(label).collect::<Result<Vec<_>>>()?;
    let mut draft = Draft::new(Alphabet::from_labels(automaton.dimension, labels)?);
    let state = |draft: &mut Draft<'_>, number: u32| -> Result<State> {
        if number as usize >= automaton.states {
            return Err(fail(format!("state {number} is used, but there are {} states", automaton.states)));
        }
        let state = draft.state(number.to_string().into());
        draft.set_name(state, None);
        Ok(state)
    };
    for (number, Transition { symbol, children, destination }) in
        automaton.transitions.into_iter().enumerate()
    {
        if draft.alphabet().ranks().get(symbol as usize).is_none_or(|&rank| rank as usize != children.len()) {
            let needs = "needs a known symbol and as many children as its rank";
            return Err(fail(format!("transition {number} {needs}")));
        }
        let children =
            children.into_iter().map(|child| state(&mut draft, child)).collect::<Result<Vec<_>>>()?;
        let destination = state(&mut draft, destination)?;
        draft.add_rule(Symbol(symbol), &children, destination, 0);
    }
    for number in automaton.accepting {
        let state = state(&mut draft, number)?;
        draft.accept(state);
    }
    Ok(draft)
}

pub(super) fn write(Named { dfta, .. }: Named<'_>) -> Result<String> {
    let alphabet = dfta.alphabet();
    let symbols = alphabet.labels().iter().map(|label| JsonSymbol {
        name: (&label.name).into(),
        rank: label.shape.rank(),
        shape: label.shape.to_string(),
        marks: (&label.marks).into(),
    });
    let transitions = dfta.rules().map(|rule| Transition {
        symbol: rule.symbol.0,
        children: rule.children.iter().map(|child| child.0).collect(),
        destination: rule.destination.0,
    });
    let automaton = Automaton {
        dimension: alphabet.dimension().into(),
        symbols: symbols.collect(),
        states: dfta.state_count(),
        accepting: dfta.states().filter(|&state| dfta.is_accepting(state)).map(|state| state.0).collect(),
        transitions: transitions.collect(),
    };
    Ok(serde_json::to_string(&automaton).expect("numbers, text and lists have a JSON form") + "\n")
}
