//! DOT's names and values.

use std::borrow::Cow;

use html_escape::decode_html_entities;

use crate::format::text::{Result, Scanner};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Spelling {
    Bare,
    Quoted,
    Html,
}

/// A name or a value.
#[derive(Clone)]
pub(super) struct Id<'a> {
    /// Without its quotes and escapes, but with its entities.
    pub text: Cow<'a, str>,
    pub spelling: Spelling,
}

impl Id<'_> {
    /// Whether it is this keyword.
    pub fn is(&self, keyword: &str) -> bool {
        self.spelling == Spelling::Bare && self.text.eq_ignore_ascii_case(keyword)
    }

    /// Whether it is HTML with elements, and so more than text.
    pub fn has_markup(&self) -> bool {
        self.spelling == Spelling::Html && self.text.contains('<')
    }

    /// What Graphviz shows for it as a label.
    pub fn shown(&self) -> Cow<'_, str> {
        decode_html_entities(&self.text)
    }
}

/// A string that Graphviz shows as `text`.
pub(super) fn quote(text: &str) -> String {
    let text = if has_entity(text) { text.replace('&', "&amp;").into() } else { Cow::from(text) };
    let escaped = text.replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n").replace('\r', r"\r");
    format!("\"{escaped}\"")
}

pub(super) fn has_entity(text: &str) -> bool {
    decode_html_entities(text) != text
}

pub(super) fn skip_space<'s, 'a>(scanner: &'s mut Scanner<'a>) -> Result<&'s mut Scanner<'a>> {
    scanner.skip_space(&["//", "#"], Some(("/*", "*/")))
}

/// Reads a name or a value, and the space after it.
pub(super) fn id<'a>(scanner: &mut Scanner<'a>) -> Result<Id<'a>> {
    let rest = skip_space(scanner)?.rest();
    let (text, spelling) = if scanner.sees("\"") {
        let mut text = quoted(scanner)?;
        while skip_space(scanner)?.eat("+") {
            text.to_mut().push_str(&quoted(skip_space(scanner)?)?);
        }
        (text, Spelling::Quoted)
    } else if scanner.sees("<") {
        let mut depth = 0;
        let closes = |c| {
            depth += i64::from(c == '<') - i64::from(c == '>');
            depth == 0
        };
        let end = rest.find(closes).ok_or_else(|| scanner.error("this `<` is never closed"))?;
        (scanner.take(end + 1)[1..end].into(), Spelling::Html)
    } else {
        let sign = usize::from(rest.starts_with('-') && rest[1..].starts_with(|c: char| c.is_ascii_digit()));
        let is_part =
            |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '.' || c > '\u{7f}' && !c.is_whitespace();
        match sign + rest[sign..].find(|c| !is_part(c)).unwrap_or(rest.len() - sign) {
            0 => return Err(scanner.expected("a name")),
            length => (scanner.take(length).into(), Spelling::Bare),
        }
    };
    skip_space(scanner)?;
    Ok(Id { text, spelling })
}

fn quoted<'a>(scanner: &mut Scanner<'a>) -> Result<Cow<'a, str>> {
    let (start, mut is_escaped) = (*scanner, false);
    scanner.expect("\"")?;
    let closes = |c| {
        let closes = c == '"' && !is_escaped;
        is_escaped = c == '\\' && !is_escaped;
        closes
    };
    let end = scanner.rest().find(closes).ok_or_else(|| start.error("this quote is never closed"))?;
    let inside = &scanner.take(end + 1)[..end];
    Ok(if inside.contains('\\') { unescape(inside).into() } else { inside.into() })
}

fn unescape(escaped: &str) -> String {
    let mut text = String::new();
    let mut chars = escaped.chars().peekable();
    while let Some(c) = chars.next() {
        match chars.next_if(|next| c == '\\' && "\"\\nr\n\r".contains(*next)) {
            None => text.push(c),
            Some('n') => text.push('\n'),
            Some('r') => text.push('\r'),
            // A backslash joins two lines.
            Some('\n' | '\r') => drop(chars.next_if_eq(&'\n')),
            Some(literal) => text.push(literal),
        }
    }
    text
}
