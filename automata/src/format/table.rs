//! The one table of file formats for automata. To add a format, give it a variant and a row.

use std::path::Path;

use self::Format::{Dot, Fta, Json, Timbuk};
use super::draft::Draft;
use super::text::{Result, Scanner};
use super::{dot, fta, json, timbuk};
use crate::automaton::Dfta;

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

pub(super) struct Row {
    format: Format,
    /// The format's names, which are also its extensions.
    names: &'static [&'static str],
    /// Whether a text with an unknown extension is in this format.
    recognises: fn(Scanner<'_>) -> bool,
    pub read: fn(Scanner<'_>) -> Result<Draft<'_>>,
    pub write: fn(&Dfta) -> Result<String>,
}

/// The rows are in the order of the variants. A text that none recognises is taken for `.fta`.
#[rustfmt::skip]
static TABLE: [Row; 4] = [
    Row { format: Fta,    names: &["fta"],           recognises: |_| false,         read: fta::read,    write: fta::write },
    Row { format: Timbuk, names: &["timbuk", "tmb"], recognises: timbuk::is_timbuk, read: timbuk::read, write: timbuk::write },
    Row { format: Dot,    names: &["dot", "gv"],     recognises: dot::is_dot,       read: dot::read,    write: dot::write },
    Row { format: Json,   names: &["json"],          recognises: json::is_json,     read: json::read,   write: json::write },
];

impl Format {
    /// The format with this name, which is also its extension, in any letter case.
    pub fn from_name(name: &str) -> Option<Self> {
        let name = name.to_ascii_lowercase();
        TABLE.iter().find(|row| row.names.contains(&name.as_str())).map(|row| row.format)
    }

    /// The format that a path's extension names.
    pub fn from_path(path: impl AsRef<Path>) -> Option<Self> {
        Self::from_name(path.as_ref().extension()?.to_str()?)
    }

    /// The main name of each format.
    pub fn names() -> impl Iterator<Item = &'static str> {
        TABLE.iter().map(|row| row.names[0])
    }

    pub(super) fn from_content(text: Scanner<'_>) -> Self {
        TABLE.iter().find(|row| (row.recognises)(text)).map_or(Self::Fta, |row| row.format)
    }

    pub(super) fn row(self) -> &'static Row {
        &TABLE[self as usize]
    }
}
