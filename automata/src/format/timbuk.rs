//! The Timbuk format for ordinary trees, as Timbuk, libvata and the tools around them write it.

use std::borrow::Cow;
use std::iter::repeat;

use hashbrown::HashSet;

use super::draft::Draft;
use super::term::quote;
use super::text::{ErrorKind, FormatError, Result, Scanner, is_line_end};
use crate::automaton::{Dfta, State};
use crate::tree::{Alphabet, AlphabetError, Label, Symbol};

#[derive(Clone, Copy, PartialEq)]
enum Section {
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

/// A rule whose symbol is not numbered yet: without parentheses, `x -> q` may as well start from a state.
struct Transition<'a> {
    name: Cow<'a, str>,
    children: Option<Vec<State>>,
    destination: State,
    offset: usize,
}

/// Whether a text starts with a Timbuk section.
pub(super) fn is_timbuk(mut scanner: Scanner<'_>) -> bool {
    skip_space(&mut scanner).is_ok_and(|scanner| section(scanner, None).is_some())
}

pub(super) fn read(mut scanner: Scanner<'_>) -> Result<Draft<'_>> {
    let (mut draft, mut rules) = (Draft::new(Alphabet::new(2)), Vec::new());
    let (mut current, mut has_final, mut has_transitions) = (None, false, false);
    while !skip_space(&mut scanner)?.is_done() {
        let offset = scanner.offset;
        match (section(&mut scanner, current), current) {
            (Some(Section::Automaton), _) if has_transitions => {
                return Err(scanner.error_at(offset, "a second automaton starts here, but a file holds one"));
            }
            // An approximation lists states of its own.
            (Some(Section::States), Some(Section::Other)) if has_transitions => {}
            (Some(section), _) => {
                current = Some(section);
                has_final |= section == Section::FinalStates;
                has_transitions |= section == Section::Transitions;
            }
            (None, None) => return Err(scanner.expected("a Timbuk section, such as `Ops` or `Final States`")),
            (None, Some(Section::Other)) => drop(scanner.take_while(|c| !c.is_whitespace())),
            (None, _) if eat_separator(&mut scanner) => {}
            (None, Some(Section::Ops)) => read_symbol(&mut scanner, &mut draft)?,
            (None, Some(Section::Automaton)) => drop(name(&mut scanner, "the automaton's name")?),
            (None, Some(Section::States)) => drop(read_state(&mut scanner, &mut draft)?),
            (None, Some(Section::FinalStates)) => {
                read_state(&mut scanner, &mut draft).map(|q| draft.accept(q))?
            }
            (None, Some(Section::Transitions)) => rules.push(read_transition(&mut scanner, &mut draft)?),
        }
    }
    if !has_final || !has_transitions {
        return Err(scanner.expected(if has_final { "`Transitions`" } else { "`Final States`" }));
    }
    add_transitions(scanner.text, &rules, &mut draft)?;
    Ok(draft)
}

fn skip_space<'s, 'a>(scanner: &'s mut Scanner<'a>) -> Result<&'s mut Scanner<'a>> {
    scanner.skip_space(&["%"], Some(("(*", "*)")))
}

/// Whether what was just read is followed by what follows a symbol.
fn is_symbol(mut after: Scanner<'_>) -> bool {
    let is_comment = after.skip_blanks().sees("(*");
    !is_comment && ["(", "->", ":"].iter().any(|token| after.sees(token))
}

/// Skips the comma, semicolon or full stop that some tools put after an entry.
fn eat_separator(scanner: &mut Scanner<'_>) -> bool {
    let mut ahead = *scanner;
    let is_stop = ahead.eat(".") && ahead.peek().is_none_or(char::is_whitespace) && !is_symbol(ahead);
    scanner.eat(",") || scanner.eat(";") || is_stop && scanner.eat(".")
}

/// Reads a section's keyword. So that states may have such names, most count only at the start of a line.
fn section(scanner: &mut Scanner<'_>, current: Option<Section>) -> Option<Section> {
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

/// The length of the bare name that `text` starts with. Anything may stand in square brackets or braces.
fn bare_length(text: &str) -> usize {
    let mut depth = 0_usize;
    for (offset, c) in text.char_indices() {
        depth = (depth + usize::from(matches!(c, '[' | '{'))).saturating_sub(matches!(c, ']' | '}').into());
        let ends = match c {
            _ if depth > 0 => is_line_end(c),
            '(' | ')' | ',' | ';' | '%' | '"' => true,
            '-' => text[offset..].starts_with("->"),
            ':' => !text[offset + 1..].starts_with(char::is_alphabetic),
            _ => c.is_whitespace(),
        };
        if ends {
            return if depth == 0 { offset } else { 0 };
        }
    }
    if depth == 0 { text.len() } else { 0 }
}

fn name<'a>(scanner: &mut Scanner<'a>, what: &str) -> Result<Cow<'a, str>> {
    match bare_length(skip_space(scanner)?.rest()) {
        0 if scanner.sees("\"") => scanner.quoted(),
        0 => Err(scanner.expected(what)),
        length => Ok(scanner.take(length).into()),
    }
}

fn read_symbol(scanner: &mut Scanner<'_>, draft: &mut Draft<'_>) -> Result<()> {
    let offset = scanner.offset;
    let name = name(scanner, "a symbol")?;
    scanner.skip_blanks().expect(":").map_err(|_| scanner.expected("`:` and a rank"))?;
    let rank = scanner.skip_blanks().number("a rank")?;
    add_symbol(draft, &name, rank as usize).map(drop).map_err(|error| error.at(scanner.text, offset))
}

fn add_symbol(draft: &mut Draft<'_>, name: &str, rank: usize) -> Result<Symbol> {
    if rank > Alphabet::MAX_RANK {
        return Err(AlphabetError::Rank { name: name.to_owned(), rank }.into());
    }
    draft.symbol(Label::ranked(name, rank as u32))
}

/// Reads a state, without the `:0` or the full stop that may follow it.
fn read_state<'a>(scanner: &mut Scanner<'a>, draft: &mut Draft<'a>) -> Result<State> {
    let name = match name(scanner, "a state")? {
        Cow::Borrowed(bare) => bare.strip_suffix('.').unwrap_or(bare).into(),
        quoted => quoted,
    };
    if scanner.skip_blanks().eat(":") {
        scanner.skip_blanks().number("a rank")?;
    }
    Ok(draft.state(name))
}

fn read_transition<'a>(scanner: &mut Scanner<'a>, draft: &mut Draft<'a>) -> Result<Transition<'a>> {
    let offset = scanner.offset;
    let name = name(scanner, "a symbol")?;
    let mut children = skip_space(scanner)?.eat("(").then(Vec::new);
    if let Some(children) = &mut children {
        while !skip_space(scanner)?.eat(")") {
            if !children.is_empty() && !scanner.eat(",") {
                return Err(scanner.expected("`,` or `)`"));
            }
            children.push(read_state(scanner, draft)?);
        }
    }
    let end = *scanner;
    skip_space(scanner)?.expect("->").map_err(|_| { end }.skip_blanks().expected("`->`"))?;
    let mut after_arrow = *scanner;
    let destination = read_state(scanner, draft)?;
    if after_arrow.skip_blanks().at_line_end() && is_symbol(*scanner) {
        return Err(after_arrow.expected("a state"));
    }
    Ok(Transition { name, children, destination, offset })
}

/// `x -> q` is an epsilon rule if `x` is a state, unless `x:0`, `x()` or `x -> x` shows it to be a constant.
fn add_transitions(text: &str, transitions: &[Transition<'_>], draft: &mut Draft<'_>) -> Result<()> {
    let shows_constant = |transition: &&Transition<'_>| match &transition.children {
        Some(children) => children.is_empty(),
        None => draft.find_state(&transition.name) == Some(transition.destination),
    };
    let constants: HashSet<&str> = transitions.iter().filter(shows_constant).map(|t| &*t.name).collect();
    for Transition { name, children, destination, offset } in transitions {
        if children.is_none()
            && let Some(source) = draft.find_state(name)
            && !constants.contains(&**name)
            && draft.alphabet().find(&Label::ranked(&**name, 0)).is_none()
        {
            draft.nfta.add_epsilon(source, *destination);
            continue;
        }
        let children = children.as_deref().unwrap_or_default();
        let symbol = add_symbol(draft, name, children.len()).map_err(|error| error.at(text, *offset))?;
        draft.add_rule(symbol, children, *destination, *offset);
    }
    Ok(())
}

/// Words become trees of unary symbols over a constant.
pub(super) fn write(dfta: &Dfta) -> Result<String> {
    let alphabet = dfta.alphabet();

    if alphabet.dimension() > 2 || alphabet.labels().iter().any(|label| !label.marks.is_empty()) {
        let message = "Timbuk holds neither foot marks nor trees of a dimension above 2: use .fta or .json";
        return Err(FormatError::new(ErrorKind::Unsupported, message));
    }
    let mut names: Vec<String> = alphabet.labels().iter().map(|label| write_name(&label.name)).collect();
    if alphabet.dimension() == 1 {
        let mut start = "start".to_owned();
        while alphabet.find(&Label::ranked(&start, 1)).is_some() {
            start.push('_');
        }
        names[Alphabet::START.index()] = start;
    }
    let ops: String =
        names.iter().zip(alphabet.ranks()).map(|(name, rank)| format!(" {name}:{rank}")).collect();
    let states: String = dfta.states().map(|state| format!(" {state}")).collect();
    let finals: String = dfta.states().filter(|&q| dfta.is_accepting(q)).map(|q| format!(" {q}")).collect();
    let mut text = format!("Ops{ops}\n\nAutomaton A\nStates{states}\nFinal States{finals}\nTransitions\n");
    for rule in dfta.rules() {
        let children: Vec<String> = rule.children.iter().map(State::to_string).collect();
        let children = if children.is_empty() { String::new() } else { format!("({})", children.join(",")) };
        text += &format!("{}{children} -> {}\n", names[rule.symbol.index()], rule.destination);
    }
    Ok(text)
}

fn write_name(name: &str) -> String {
    let is_bare = !name.is_empty()
        && bare_length(name) == name.len()
        && section(&mut Scanner::new(name), None).is_none();
    if is_bare { name.to_owned() } else { quote(name) }
}
