//! Template files: a TOML table from symbols to strings with holes.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use toml::de::DeTable;

use super::{Part, Templates};
use crate::format::{self, ErrorKind, FormatError};
use crate::{Alphabet, Label};

impl Templates {
    /// The templates in a file, or on standard input for `-`.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, FormatError> {
        let path = path.as_ref();
        Self::parse(&format::read_text(path)?).map_err(|error| error.in_file(&format::file_name(path)))
    }

    /// The templates in a TOML text. Symbols are numbered in the order of their lines.
    pub fn parse(text: &str) -> Result<Self, FormatError> {
        // A template of several lines must not depend on how an editor ends them.
        let text = &text.replace("\r\n", "\n").replace('\r', "\n");
        let syntax = |message: String, offset| FormatError::new(ErrorKind::Syntax, message).at(text, offset);
        let table = DeTable::parse(text).map_err(|error| {
            let message =
                format!("{}. Each line is TOML, such as add = \"({{0}} + {{1}})\"", error.message());
            syntax(message, error.span().map_or(0, |span| span.start))
        })?;
        let mut entries = Vec::from_iter(table.get_ref());
        entries.sort_by_key(|(name, _)| name.span().start);

        let (mut alphabet, mut templates) = (Alphabet::new(2), Vec::new());
        for (name, value) in entries {
            let offset = name.span().start;
            let fail = |cause: String| syntax(format!("the template `{name}` {cause}"), offset);
            let value = value.get_ref();
            let not_a_string =
                || fail(format!("must be a string in quotes, not a TOML {}", value.type_str()));
            let parts = split(value.as_str().ok_or_else(not_a_string)?).map_err(fail)?;
            let label = Label::ranked(name.get_ref().as_ref(), rank(&parts).map_err(fail)?);
            alphabet.try_add(label).map_err(|error| FormatError::from(error).at(text, offset))?;
            templates.push(parts);
        }
        if !alphabet.ranks().contains(&0) {
            let message = "at least one template must have no hole, such as x = \"x\"";
            return Err(FormatError::new(ErrorKind::Syntax, message));
        }
        Ok(Self { alphabet: Arc::new(alphabet), templates })
    }
}

/// Splits a template into literal text and holes.
fn split(template: &str) -> Result<Vec<Part>, String> {
    let (mut parts, mut literal) = (Vec::new(), String::new());
    for line in template.split_inclusive('\n') {
        let indentation = &line[..line.len() - line.trim_start_matches([' ', '\t']).len()];
        let mut rest = line;
        while let Some(brace) = rest.find(['{', '}']) {
            literal += &rest[..brace];
            rest = &rest[brace..];
            if rest.starts_with("{{") || rest.starts_with("}}") {
                literal += &rest[..1];
                rest = &rest[2..];
                continue;
            }
            let hole = rest.strip_prefix('{').and_then(|rest| rest.split_once('}'));
            let (child, after) = hole
                .and_then(|(number, after)| Some((number.parse().ok()?, after)))
                .ok_or("has a brace that is not part of a hole such as {0}: write {{ and }} for braces")?;
            parts.extend((!literal.is_empty()).then(|| Part::Literal(std::mem::take(&mut literal))));
            parts.push(Part::Hole { child, indentation: indentation.into() });
            rest = after;
        }
        literal += rest;
    }
    parts.extend((!literal.is_empty()).then_some(Part::Literal(literal)));
    Ok(parts)
}

/// The number of distinct holes, which must be numbered from 0 without a gap.
fn rank(parts: &[Part]) -> Result<u32, String> {
    let holes = parts.iter().filter_map(|part| match part {
        Part::Hole { child, .. } => Some(*child),
        Part::Literal(_) | Part::Separator(_) => None,
    });
    let holes: BTreeSet<usize> = holes.collect();
    match holes.iter().enumerate().find(|&(expected, &hole)| expected != hole) {
        Some((missing, hole)) => Err(format!(
            "has the hole {{{hole}}} but not {{{missing}}}: number holes from 0, and write {{{{ and }}}} for braces"
        )),
        None => Ok(holes.len() as u32),
    }
}
