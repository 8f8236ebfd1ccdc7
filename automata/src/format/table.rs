//! The one table of file formats for automata. To add a format, give it a variant and a row.

use std::path::Path;

use self::Format::{Dot, Fta, Jflap, Json, Mata, Tag, Timbuk, Yacc};
use super::draft::Draft;
use super::names::Named;
use super::options::ReadOptions;
use super::text::{Result, Scanner};
use super::{dot, fta, jflap, json, mata, tag, timbuk, yacc};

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
    /// A context-free grammar, as the rules of yacc and Bison.
    Yacc,
    /// A tree-adjoining grammar, for dimension 3.
    Tag,
    /// JFLAP's finite automata, which are only read.
    Jflap,
    /// Mata's explicit word automata, which are only read.
    Mata,
}

type Reader = fn(Scanner<'_>, ReadOptions) -> Result<Draft<'_>>;
type Writer = fn(Named<'_>) -> Result<String>;

pub(super) struct Row {
    format: Format,
    /// What messages call it.
    title: &'static str,
    /// The format's names, which are also its extensions.
    names: &'static [&'static str],
    /// Whether a text with an unknown extension is in this format.
    recognises: fn(Scanner<'_>) -> bool,
    pub read: Reader,
    pub write: Option<Writer>,
}

/// The rows are in the order of the variants. A text that none recognises is tried as `.fta`.
#[rustfmt::skip]
static TABLE: [Row; 8] = [
    Row { format: Fta,    title: "fta",    names: &["fta"],           recognises: |_| false,         read: fta::read,    write: Some(fta::write) },
    Row { format: Timbuk, title: "Timbuk", names: &["timbuk", "tmb"], recognises: timbuk::is_timbuk, read: timbuk::read, write: Some(timbuk::write) },
    Row { format: Dot,    title: "DOT",    names: &["dot", "gv"],     recognises: dot::is_dot,       read: dot::read,    write: Some(dot::write) },
    Row { format: Json,   title: "JSON",   names: &["json"],          recognises: json::is_json,     read: json::read,   write: Some(json::write) },
    Row { format: Yacc,   title: "yacc",   names: &["y", "yy"],       recognises: yacc::is_yacc,     read: yacc::read,   write: Some(yacc::write) },
    Row { format: Tag,    title: "TAG",    names: &["tag"],           recognises: tag::is_tag,       read: tag::read,    write: Some(tag::write) },
    Row { format: Jflap,  title: "JFLAP",  names: &["jff"],           recognises: jflap::is_jflap,   read: jflap::read,  write: None },
    Row { format: Mata,   title: "Mata",   names: &["mata"],          recognises: mata::is_mata,     read: mata::read,   write: None },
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

    /// Whether automata are written in this format, and not only read.
    pub fn is_written(self) -> bool {
        self.row().write.is_some()
    }

    /// The main name of each format that is written.
    pub fn names() -> impl Iterator<Item = &'static str> {
        TABLE.iter().filter(|row| row.write.is_some()).map(|row| row.names[0])
    }

    /// All formats with their extensions, for a message.
    pub(super) fn descriptions() -> String {
        Vec::from_iter(TABLE.iter().map(|row| format!("{} (.{})", row.title, row.names[0]))).join(", ")
    }

    pub(super) fn from_content(text: Scanner<'_>) -> Option<Self> {
        TABLE.iter().find(|row| (row.recognises)(text)).map(|row| row.format)
    }

    pub(super) fn row(self) -> &'static Row {
        &TABLE[self as usize]
    }
}
