//! Names of symbols and states, bare or quoted.

use std::borrow::Cow;

use crate::format::text::{Result, Scanner};

/// How the empty word is written.
pub(crate) const EMPTY_WORD: &str = "ε";
/// How the hole of a context is written.
pub(crate) const HOLE: &str = "□";

/// The length of the bare name that `text` starts with: one like `[0,1]`, or all up to a delimiter or an arrow.
pub(crate) fn bare_length(text: &str) -> usize {
    if let Some(inside) = text.strip_prefix('[') {
        let end = inside.find(|c: char| matches!(c, '[' | ']' | '"') || c.is_control());
        return end.filter(|&end| inside[end..].starts_with(']')).map_or(0, |end| end + 2);
    }
    let ends = |&(offset, c): &(usize, char)| match c {
        '(' | ')' | '[' | ']' | ',' | ';' | ':' | '^' | '"' | '→' => true,
        '-' => text[offset..].starts_with("->"),
        _ => c.is_whitespace() || c.is_control(),
    };
    text.char_indices().find(ends).map_or(text.len(), |(offset, _)| offset)
}

impl<'a> Scanner<'a> {
    /// A bare or quoted name. `what` says what it should name.
    pub fn name(&mut self, what: &str) -> Result<Cow<'a, str>> {
        match bare_length(self.rest()) {
            0 if self.sees("\"") => self.quoted(),
            0 => Err(self.expected(what)),
            length => Ok(self.take(length).into()),
        }
    }
}

/// A name as terms and rules hold it: bare if it reads back as itself, else as a JSON string.
pub(crate) fn write_name(name: &str) -> Cow<'_, str> {
    let reserved = ["", ".", EMPTY_WORD, HOLE].contains(&name) || name.starts_with(['#', '\u{feff}']);
    if reserved || bare_length(name) < name.len() { quote(name).into() } else { name.into() }
}

/// A text as a JSON string, which shows its blanks and line ends and fits on one line.
pub fn quote(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}
