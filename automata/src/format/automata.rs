//! Reading and writing automata, in whichever format a name or the content shows.

use std::path::Path;
use std::sync::Arc;

use super::draft::AutomatonFile;
use super::names::Named;
use super::options::ReadOptions;
use super::sample::{SampleAlphabet, parse_sample};
use super::table::Format;
use super::text::{ErrorKind, FormatError, Result, Scanner, file_name, is_line_end, read_text};
use super::{fta, timbuk};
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
    Ok(parse_file(name, text, format, ReadOptions::default())?.automaton)
}

/// Like [`parse_automaton`], with options, and with the text's state names and warnings.
pub fn parse_file(
    name: &str,
    text: &str,
    format: Option<Format>,
    options: ReadOptions,
) -> Result<AutomatonFile> {
    let scanner = Scanner::new(text);
    let known = format.or(Format::from_path(name)).or_else(|| Format::from_content(scanner));
    let explain = |error: FormatError| {
        if parse_sample(text, SampleAlphabet::Own).is_ok() {
            FormatError::new(ErrorKind::Unsupported, "this is a sample of examples, not an automaton")
        } else if known.is_none() && fta::fails_at_once(scanner, &error) {
            let formats = Format::descriptions();
            let message = format!("unknown format: the formats are {formats} (as .fta: {})", error.message);
            FormatError { kind: ErrorKind::Unsupported, message, ..error }
        } else {
            error
        }
    };
    let draft = (known.unwrap_or(Format::Fta).row().read)(scanner, options).map_err(explain);
    let mut file = draft.and_then(|draft| draft.finish(scanner.text)).map_err(|error| error.in_file(name))?;
    file.warnings = file.warnings.into_iter().map(|warning| warning.in_file(name)).collect();
    Ok(file)
}

/// A deterministic automaton over a known alphabet, from `.fta` text. It is not minimised.
pub fn parse_hypothesis(text: &str, alphabet: &Arc<Alphabet>) -> Result<Dfta> {
    let scanner = Scanner::new(text);
    fta::read_over(scanner, alphabet.clone(), true)?.deterministic(scanner.text)
}

/// An automaton as text. Whether a format can hold it depends on its alphabet alone.
pub fn write_automaton(dfta: &Dfta, format: Format) -> Result<String> {
    write_with_names(dfta, &[], format)
}

/// Like [`write_automaton`], with names for the states by their numbers, which are kept as far as the format can.
pub fn write_with_names(dfta: &Dfta, names: &[Option<String>], format: Format) -> Result<String> {
    let unwritten = || FormatError::new(ErrorKind::Unsupported, "this format is read, but not written");
    format.row().write.ok_or_else(unwritten)?(Named { dfta, names })
}

/// What other tools will not understand in an automaton over this alphabet, if it is written in this format.
pub fn caveat(alphabet: &Alphabet, format: Format) -> Option<String> {
    (format == Format::Timbuk).then(|| timbuk::caveat(alphabet)).flatten()
}

/// The comment on the first line of a file, which describes its language.
pub fn description(text: &str) -> Option<&str> {
    let scanner = Scanner::new(text);
    let line = scanner.rest().trim_start().split(is_line_end).next()?.trim_end();
    let percent = (Format::from_content(scanner) != Some(Format::Yacc)).then_some("%");
    let comment = ["#", "//"].into_iter().chain(percent).find_map(|opening| line.strip_prefix(opening))?;
    Some(comment.trim()).filter(|comment| !comment.is_empty())
}
