//! Timbuk's keywords, names and comments.

use std::iter::repeat;

use hashbrown::HashSet;

use crate::format::text::{Scanner, is_line_end};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Section {
    Ops,
    Automaton,
    States,
    FinalStates,
    Transitions,
    /// Holds no part of the automaton.
    Other,
}

const KEYWORDS: &str =
    "Ops Automaton States Final Transitions Vars TRS Set Patterns Equations Approximation Description";
/// The sections of the first keywords. Those of the rest are skipped.
const SECTIONS: [Section; 5] =
    [Section::Ops, Section::Automaton, Section::States, Section::FinalStates, Section::Transitions];

/// A bracket that is not closed is part of a name only on a short line, so that reading takes linear time.
const MAX_SEARCH: usize = 1_000;

/// Whether what was just read is followed by what follows a symbol.
pub(super) fn is_symbol(mut after: Scanner<'_>) -> bool {
    let is_comment = after.skip_blanks().sees("(*");
    !is_comment && ["(", "->", ":"].iter().any(|token| after.sees(token))
}

/// Skips the comma, semicolon or full stop that some tools put after an entry.
pub(super) fn eat_separator(scanner: &mut Scanner<'_>) -> bool {
    let mut ahead = *scanner;
    let is_one =
        ahead.eat(",") || ahead.eat(";") || ahead.eat(".") && ahead.peek().is_none_or(char::is_whitespace);
    (is_one && !is_symbol(ahead)).then(|| *scanner = ahead).is_some()
}

pub(super) fn is_keyword(word: &str) -> bool {
    KEYWORDS.split(' ').any(|keyword| keyword.eq_ignore_ascii_case(word))
}

/// Reads a section's keyword. So that states may have such names, most count only at the start of a line.
pub(super) fn section(scanner: &mut Scanner<'_>, current: Option<Section>) -> Option<Section> {
    let mut ahead = *scanner;
    let word = ahead.take_while(char::is_alphabetic);
    let mut keywords = KEYWORDS.split(' ').zip(SECTIONS.into_iter().chain(repeat(Section::Other)));
    let (keyword, section) = keywords.find(|(keyword, _)| keyword.eq_ignore_ascii_case(word))?;
    let lists_states = matches!(current, Some(Section::States | Section::FinalStates));
    if section == Section::Other && lists_states && word != "Description" {
        return None;
    } else if section == Section::FinalStates {
        ahead.take_while(char::is_whitespace);
        ahead.take_while(char::is_alphabetic).eq_ignore_ascii_case("States").then_some(())?;
    }
    ahead.eat(".");
    let is_placed = scanner.at_line_start() || word == keyword && section != Section::Other;
    let is_keyword = is_placed && ahead.peek().is_none_or(char::is_whitespace) && !is_symbol(ahead);
    is_keyword.then(|| *scanner = ahead).map(|()| section)
}

/// Whether some name holds a `%`. Timbuk starts a comment there, but libvata has none.
pub(super) fn has_percent_names(text: &str) -> bool {
    let is_declaration = |word: &str| {
        word.rsplit_once(':').is_some_and(|(name, rank)| name.contains('%') && rank.parse::<u32>().is_ok())
    };
    let lines = || text.split(is_line_end).filter(|line| line.contains('%'));
    // A destination such as `q%1` is a state if it also stands before an arrow or in a list, and else `q` and a comment.
    let lists =
        lines().filter(|line| !line.trim_start().starts_with('%')).filter_map(|line| line.split("->").next());
    let words: HashSet<&str> =
        lists.flat_map(|list| list.split(|c: char| c.is_whitespace() || "(),".contains(c))).collect();
    let shows_one = |line: &str| {
        let destination = line.rsplit_once("->").map(|(_, destination)| destination.trim());
        let is_single = destination.is_some_and(|destination| !destination.contains(char::is_whitespace));
        match line.trim_start().strip_prefix('%') {
            Some(rest) if is_single => rest.starts_with('(') || rest.trim_start().starts_with("->"),
            Some(_) => line.split_whitespace().next().is_some_and(is_declaration),
            None if destination.is_some_and(|state| state.contains('%') && words.contains(state)) => true,
            None => line.split_whitespace().take_while(|&word| word != "%").any(is_declaration),
        }
    };
    lines().any(shows_one)
}

/// The length of the bare name that `text` starts with. It ends at a blank, a bracket, a rank or one of `delimiters`.
/// Almost anything may stand in square brackets or braces that are closed on their line.
pub(super) fn bare_length(text: &str, delimiters: &str) -> usize {
    let (mut offset, mut may_nest) = (0, true);
    while let Some(c) = text[offset..].chars().next() {
        let rest = &text[offset..];
        let is_rank = c == ':' && !rest[1..].starts_with(char::is_alphabetic);
        if c.is_whitespace()
            || "()".contains(c)
            || delimiters.contains(c)
            || is_rank
            || rest.starts_with("->")
        {
            break;
        }
        offset += match (may_nest && "[{".contains(c)).then(|| group_length(rest)) {
            Some(Ok(length)) => length,
            Some(Err(searched)) if searched > MAX_SEARCH => return 0,
            group => {
                may_nest &= group.is_none();
                c.len_utf8()
            }
        };
    }
    offset
}

/// The length of the brackets that `text` starts with, or else how far it is to the end of the line or to another
/// declaration.
fn group_length(text: &str) -> Result<usize, usize> {
    let mut depth = 0;
    for (offset, c) in text.char_indices() {
        depth += i64::from("[{".contains(c)) - i64::from("]}".contains(c));
        let after_rank = || {
            text[offset + 1..]
                .strip_prefix(|c: char| c.is_ascii_digit())
                .map(|rest| rest.trim_start_matches(|c: char| c.is_ascii_digit()))
        };
        if depth == 0 {
            return Ok(offset + 1);
        } else if is_line_end(c) || c == ':' && after_rank().is_some_and(|rest| rest.starts_with([' ', '\t']))
        {
            return Err(offset);
        }
    }
    Err(text.len())
}
