//! Reading and writing automata, in whichever format a name or the content shows.

use std::path::Path;
use std::sync::Arc;

use super::draft::Draft;
use super::fta;
use super::sample::{SampleAlphabet, parse_sample};
use super::table::Format;
use super::text::{ErrorKind, FormatError, Result, Scanner, file_name, read_text};
use crate::automaton::Dfta;
use crate::tree::Alphabet;

/// The minimal automaton of the language in a file, or on standard input for `-`.
pub fn read_automaton(path: impl AsRef<Path>) -> Result<Dfta> {
    let path = path.as_ref();
    parse_automaton(&file_name(path), &read_text(path)?, None)
}

/// The minimal automaton of the language in a text, which need not be deterministic.
///
/// `name` stands in errors. Without a `format`, the extension of `name` decides, and without that the content.
pub fn parse_automaton(name: &str, text: &str, format: Option<Format>) -> Result<Dfta> {
    let scanner = Scanner::new(text);
    let format = format.or(Format::from_path(name)).unwrap_or_else(|| Format::from_content(scanner));
    let draft = (format.row().read)(scanner);
    let explain = |error| match parse_sample(text, SampleAlphabet::Own) {
        Ok(_) => FormatError::new(ErrorKind::Unsupported, "this is a sample of examples, not an automaton"),
        Err(_) => error,
    };
    draft.map_err(explain).and_then(Draft::minimise).map_err(|error| error.in_file(name))
}

/// A deterministic automaton over a known alphabet, from `.fta` text. It is not minimised.
pub fn parse_hypothesis(text: &str, alphabet: &Arc<Alphabet>) -> Result<Dfta> {
    let scanner = Scanner::new(text);
    fta::read_over(scanner, alphabet.clone(), true)?.deterministic(scanner.text)
}

/// An automaton as text. Whether a format can hold it depends on its alphabet alone.
pub fn write_automaton(dfta: &Dfta, format: Format) -> Result<String> {
    (format.row().write)(dfta)
}
