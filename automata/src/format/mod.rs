//! Terms, automata and samples as text. `docs/formats.md` describes each format.
//!
//! ```
//! use arboracle_automata::{Forest, format};
//!
//! let odd = format::parse_automaton("odd", "a -> E; g(E) -> F; g(F) -> E", None)?;
//! let mut forest = Forest::new();
//! let tree = format::parse_term("g(g(g(a)))", odd.alphabet(), &mut forest)?;
//! assert!(odd.accepts(&forest, tree));
//! # Ok::<(), format::FormatError>(())
//! ```

mod dot;
mod draft;
mod error;
mod fta;
mod item;
mod json;
mod name;
mod sample;
mod scanner;
mod symbols;
mod term;
mod timbuk;

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use error::Result;
pub use error::{ErrorKind, FormatError, Place};
pub use name::{EMPTY_WORD, write_name};
pub use sample::{SampleAlphabet, SampleFile, parse_sample, read_sample};
use scanner::Scanner;
pub use symbols::{write_node, write_symbol};
pub use term::{MAX_TERM_NODES, parse_lone_term, parse_term, write_context, write_shared, write_term};
pub(crate) use {symbols::push_atom, term::unfold, term::write_structure};

use crate::{Alphabet, Dfta, draw};

/// The most bytes that a file may have.
pub const MAX_FILE_BYTES: u64 = 256 << 20;

/// A file format for automata.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Rules in the syntax of terms, for any dimension.
    Fta,
    /// Ordinary trees, as verification tools exchange them.
    Timbuk,
    /// Graphviz. Word automata are read and written, the others only drawn.
    Dot,
    /// Numbered as in the protocol, for any dimension.
    Json,
}

impl Format {
    /// The format with this name, which is also its extension, in any letter case.
    pub fn from_name(name: &str) -> Option<Self> {
        match name.to_ascii_lowercase().as_str() {
            "fta" => Some(Self::Fta),
            "timbuk" | "tmb" => Some(Self::Timbuk),
            "dot" | "gv" => Some(Self::Dot),
            "json" => Some(Self::Json),
            _ => None,
        }
    }

    /// The format that a path's extension names.
    pub fn from_path(path: impl AsRef<Path>) -> Option<Self> {
        Self::from_name(path.as_ref().extension()?.to_str()?)
    }

    fn from_content(scanner: Scanner<'_>) -> Self {
        if timbuk::is_timbuk(scanner) {
            Self::Timbuk
        } else if dot::is_dot(scanner) {
            Self::Dot
        } else if scanner.rest().trim_start().starts_with('{') {
            Self::Json
        } else {
            Self::Fta
        }
    }
}

/// What messages call the file at `path`.
pub fn file_name(path: &Path) -> String {
    if path == "-" { "standard input".to_owned() } else { path.display().to_string() }
}

/// The text of a file, or of standard input for `-`: UTF-8, or UTF-16 with a byte-order mark.
pub fn read_text(path: impl AsRef<Path>) -> Result<String> {
    let path = path.as_ref();
    let fail = |kind, message: String| FormatError::new(kind, message).in_file(&file_name(path));
    let mut bytes = Vec::new();
    let mut read = |source: &mut dyn Read| source.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes);
    let length =
        if path == "-" { read(&mut io::stdin()) } else { File::open(path).and_then(|mut f| read(&mut f)) };
    if length.map_err(|error| fail(ErrorKind::Io, error.to_string()))? as u64 > MAX_FILE_BYTES {
        return Err(fail(ErrorKind::Limit, format!("larger than the limit of {} MiB", MAX_FILE_BYTES >> 20)));
    }
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    match text.find(|c| c == '\0' || is_malformed && c == char::REPLACEMENT_CHARACTER) {
        Some(offset) => {
            Err(fail(ErrorKind::Syntax, "not UTF-8 text: save it as such".into()).at(&text, offset))
        }
        None => Ok(text.into_owned()),
    }
}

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
    let draft = match format.or(Format::from_path(name)).unwrap_or_else(|| Format::from_content(scanner)) {
        Format::Fta => fta::read(scanner, None),
        Format::Timbuk => timbuk::read(scanner),
        Format::Dot => dot::read(scanner),
        Format::Json => json::read(scanner.text),
    };
    let explain = |error| match parse_sample(text, SampleAlphabet::Own) {
        Ok(_) => FormatError::new(ErrorKind::Unsupported, "this is a sample of examples, not an automaton"),
        Err(_) => error,
    };
    draft.map_err(explain).and_then(draft::Draft::minimise).map_err(|error| error.in_file(name))
}

/// A deterministic automaton over a known alphabet, from `.fta` text. It is not minimised.
pub fn parse_hypothesis(text: &str, alphabet: &Arc<Alphabet>) -> Result<Dfta> {
    let scanner = Scanner::new(text);
    fta::read(scanner, Some(alphabet))?.deterministic(scanner.text)
}

/// An automaton as text. Whether a format can hold it depends on its alphabet alone.
pub fn write_automaton(dfta: &Dfta, format: Format) -> Result<String> {
    match format {
        Format::Fta => Ok(fta::write(dfta)),
        Format::Timbuk => timbuk::write(dfta),
        Format::Dot => Ok(draw::automaton(dfta)),
        Format::Json => Ok(json::write(dfta)),
    }
}

/// The comment on the first line of a file, which describes its language.
pub fn description(text: &str) -> Option<&str> {
    let line = Scanner::new(text).rest().trim_start().split(scanner::is_line_end).next()?;
    let comment = ["#", "%", "//"].iter().find_map(|opening| line.strip_prefix(opening))?;
    Some(comment.trim()).filter(|comment| !comment.is_empty())
}
