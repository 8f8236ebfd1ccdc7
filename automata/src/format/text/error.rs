//! What went wrong with a text, and where.

use std::fmt;

use crate::tree::AlphabetError;

/// Why a text cannot be read or written.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub struct FormatError {
    /// The class of the fault.
    pub kind: ErrorKind,
    /// The file, if the text is one.
    pub file: Option<String>,
    /// Where in the text, if the fault has a place.
    pub place: Option<Place>,
    /// The cause, for people.
    pub message: String,
}

/// The classes of faults.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The text does not follow its format.
    Syntax,
    /// The alphabet has no symbol of this name.
    UnknownSymbol,
    /// The alphabet has the name, but not with these children or marks.
    WrongRank,
    /// One left-hand side has two targets, where that is not allowed.
    Nondeterministic,
    /// A tree is labelled both ways.
    Contradiction,
    /// A stated limit is passed.
    Limit,
    /// The format cannot hold this.
    Unsupported,
    /// The file cannot be read.
    Io,
}

/// A position in a text. Both numbers start at 1, and columns count characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names say it all")]
pub struct Place {
    pub line: usize,
    pub column: usize,
}

pub(crate) type Result<T, E = FormatError> = std::result::Result<T, E>;

impl Place {
    /// The place of a byte. A line ends with LF, CRLF or CR.
    pub(crate) fn of(text: &str, offset: usize) -> Self {
        let before = &text[..offset];
        let ends = before.matches(['\n', '\r']).count() - before.matches("\r\n").count();
        Self { line: ends + 1, column: before.chars().rev().take_while(|c| !"\n\r".contains(*c)).count() + 1 }
    }
}

impl FormatError {
    pub(crate) fn new(kind: ErrorKind, message: impl fmt::Display) -> Self {
        Self { kind, file: None, place: None, message: message.to_string() }
    }

    pub(crate) fn at(self, text: &str, offset: usize) -> Self {
        Self { place: Some(Place::of(text, offset)), ..self }
    }

    pub(crate) fn in_file(self, name: &str) -> Self {
        Self { file: Some(name.to_owned()), ..self }
    }
}

impl From<AlphabetError> for FormatError {
    fn from(error: AlphabetError) -> Self {
        let limit = matches!(error, AlphabetError::Rank { .. } | AlphabetError::RankSum);
        Self::new(if limit { ErrorKind::Limit } else { ErrorKind::Syntax }, error)
    }
}

impl fmt::Display for FormatError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.file, self.place) {
            (Some(file), Some(Place { line, column })) => write!(formatter, "{file}:{line}:{column}: ")?,
            (Some(file), None) => write!(formatter, "{file}: ")?,
            (None, Some(Place { line, column })) => write!(formatter, "line {line}, column {column}: ")?,
            (None, None) => {}
        }
        formatter.write_str(&self.message)
    }
}

/// A piece of the user's text for a message: in backquotes, short, and on one line.
pub(crate) fn excerpt(text: &str) -> String {
    const LENGTH: usize = 60;
    let shown: String =
        text.chars().take(LENGTH).map(|c| if c.is_control() { '\u{fffd}' } else { c }).collect();
    format!("`{shown}{}`", if text.chars().nth(LENGTH).is_some() { "…" } else { "" })
}
