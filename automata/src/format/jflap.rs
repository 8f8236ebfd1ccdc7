//! JFLAP's files of finite automata.

use std::borrow::Cow;

use html_escape::decode_html_entities;
use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

use super::draft::Draft;
use super::labels::{bracketed_range, is_epsilon};
use super::options::ReadOptions;
use super::text::{Result, Scanner, excerpt};
use crate::automaton::State;
use crate::tree::Alphabet;

#[derive(Default)]
struct Transition {
    from: String,
    to: String,
    read: String,
    offset: usize,
}

pub(super) fn is_jflap(scanner: Scanner<'_>) -> bool {
    scanner.rest().trim_start().starts_with('<') && scanner.rest().contains("<structure>")
}

pub(super) fn read(scanner: Scanner<'_>, options: ReadOptions) -> Result<Draft<'_>> {
    let (mut reader, mut draft) = (Reader::from_str(scanner.text), Draft::new(Alphabet::new(1)));
    reader.config_mut().expand_empty_elements = true;
    let (mut transitions, mut state, mut is_closed) = (Vec::<Transition>::new(), None, false);
    loop {
        let offset = reader.buffer_position() as usize;
        let malformed = |error: quick_xml::Error| scanner.error_at(offset, error);
        let element = match reader.read_event().map_err(malformed)? {
            Event::Start(element) => element,
            Event::End(element) => {
                is_closed = element.name().0 == "structure";
                continue;
            }
            Event::Eof => break,
            _ => continue,
        };
        let mut text = || {
            reader.read_text(element.name()).map(|raw| decode_html_entities(&raw.into_inner()).into_owned())
        };
        match (element.name().0, state, transitions.last_mut()) {
            ("type", _, _) => match text().map_err(malformed)?.trim() {
                "fa" => {}
                other => {
                    let message = format!(
                        "this JFLAP file has the type {}, and only finite automata are read",
                        excerpt(other)
                    );
                    return Err(scanner.error_at(offset, message));
                }
            },
            ("state", _, _) => {
                let id = attribute(&element, "id")
                    .ok_or_else(|| scanner.error_at(offset, "this state has no `id`"))?;
                let new = draft.state(id.into());
                draft.set_name(new, attribute(&element, "name").map(Cow::from));
                state = Some(new);
            }
            ("initial", Some(state), _) => draft.add_rule(Alphabet::START, &[], state, offset),
            ("final", Some(state), _) => draft.accept(state),
            ("transition", _, _) => transitions.push(Transition { offset, ..Transition::default() }),
            ("from", _, Some(transition)) => transition.from = text().map_err(malformed)?,
            ("to", _, Some(transition)) => transition.to = text().map_err(malformed)?,
            ("read", _, Some(transition)) => transition.read = text().map_err(malformed)?,
            _ => {}
        }
    }
    if !is_closed {
        return Err(
            scanner.error_at(scanner.text.len(), "expected `</structure>`, found the end of the text")
        );
    } else if !draft.has_rules() {
        return Err(scanner.error_at(0, "no state is initial"));
    }
    for transition in &transitions {
        add_transition(&mut draft, transition, options)
            .map_err(|message| scanner.error_at(transition.offset, message))?;
    }
    Ok(draft)
}

fn attribute(element: &BytesStart<'_>, name: &str) -> Option<String> {
    Some(decode_html_entities(element.try_get_attribute(name).ok()??.value.trim()).into_owned())
}

/// In JFLAP a label is a word: each character is a letter, and they are read one after the other.
fn add_transition(
    draft: &mut Draft<'_>,
    transition: &Transition,
    options: ReadOptions,
) -> Result<(), String> {
    let find =
        |id: &str| draft.find_state(id.trim()).ok_or_else(|| format!("there is no state {}", excerpt(id)));
    let (from, to, label) = (find(&transition.from)?, find(&transition.to)?, transition.read.as_str());
    let add = |draft: &mut Draft<'_>, from: State, letter: &str, to: State| {
        draft.add_edge(from, letter, to, transition.offset).map_err(|error| error.message)
    };
    if label.is_empty() || !options.whole_labels && label.chars().count() == 1 && is_epsilon(label) {
        draft.nfta.add_epsilon(from, to);
    } else if options.whole_labels || label.chars().count() == 1 {
        add(draft, from, label, to)?;
    } else if let Some(letters) = bracketed_range(label) {
        letters.iter().try_for_each(|letter| add(draft, from, letter, to))?;
    } else if label.contains([',', '[']) {
        let label = excerpt(label);
        return Err(format!(
            "the label {label} looks like a choice of letters, but JFLAP reads it as a word: give each letter its own \
             transition, or use --whole-labels to make it one letter"
        ));
    } else {
        let mut tail = from;
        for (start, letter) in label.char_indices() {
            let end = start + letter.len_utf8();
            let head = if end == label.len() { to } else { draft.new_state(None) };
            add(draft, std::mem::replace(&mut tail, head), &label[start..end], head)?;
        }
    }
    Ok(())
}
