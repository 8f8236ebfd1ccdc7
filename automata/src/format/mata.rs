//! The Mata library's format for word automata, in its explicit form.

use std::borrow::Cow;

use hashbrown::HashSet;

use super::draft::Draft;
use super::options::ReadOptions;
use super::text::{FormatError, Result, Scanner, excerpt};
use crate::automaton::State;
use crate::tree::{Alphabet, Label};

/// A word of a line.
struct Token<'a> {
    text: Cow<'a, str>,
    is_quoted: bool,
    offset: usize,
}

/// The states that a formula such as `q0 | q1` lists, or that one such as `!q0 & !q1` leaves out.
struct StateSet {
    listed: HashSet<State>,
    is_complement: bool,
}

pub(super) fn is_mata(mut scanner: Scanner<'_>) -> bool {
    let line = scanner.skip_space(&["#"], None).map_or("", Scanner::take_line);
    ["@NFA", "@DFA", "@AFA", "@NFT"].iter().any(|header| line.starts_with(header)) && !line.contains("->")
}

pub(super) fn read(mut scanner: Scanner<'_>, _: ReadOptions) -> Result<Draft<'_>> {
    let start = *scanner.skip_space(&["#"], None)?;
    if !["@NFA-explicit", "@DFA-explicit"].contains(&scanner.take_while(|c| !c.is_whitespace())) {
        return Err(start.expected("`@NFA-explicit`, the one kind of Mata automaton that is read"));
    }
    let mut draft = Draft::new(Alphabet::new(1));
    let (mut initial, mut accepting, mut epsilons, mut edges) =
        (Vec::new(), Vec::new(), HashSet::new(), Vec::new());
    while !scanner.skip_space(&["#"], None)?.is_done() {
        let (start, key) = (scanner, scanner.sees("%").then(|| scanner.take_while(|c| !c.is_whitespace())));
        let tokens = read_line(&mut scanner, matches!(key, Some("%Initial" | "%Final")))?;
        match key {
            Some("%Initial") => initial.push(state_set(&start, tokens, &mut draft)?),
            Some("%Final") => accepting.push(state_set(&start, tokens, &mut draft)?),
            Some("%Epsilon") => epsilons.extend(tokens.into_iter().map(|token| token.text)),
            Some("%Alphabet-enum") => edges.extend(tokens.into_iter().map(|letter| (letter, None))),
            Some(key) if key.starts_with("%Alphabet") || key.starts_with("%States") || key == "%Name" => {}
            Some(key) => return Err(start.error(format_args!("the key {} is not read", excerpt(key)))),
            None if start.sees("@") => {
                return Err(start.error("a second automaton starts here, but a file holds one"));
            }
            None => {
                let malformed = |_| start.error("a transition is a state, a letter and a state");
                let [from, letter, to] = <[Token; 3]>::try_from(tokens).map_err(malformed)?;
                edges.push((letter, Some([from, to].map(|state| draft.state(state.text)))));
            }
        }
    }
    for (Token { text, offset, .. }, ends) in edges {
        let placed = |error: FormatError| error.at(scanner.text, offset);
        match (ends, epsilons.contains(&text)) {
            (Some([from, to]), true) => draft.nfta.add_epsilon(from, to),
            (Some([from, to]), false) => draft.add_edge(from, &text, to, offset).map_err(placed)?,
            (None, true) => {}
            (None, false) => _ = draft.symbol(Label::ranked(text, 1)).map_err(placed)?,
        }
    }
    if initial.is_empty() || accepting.is_empty() {
        return Err(scanner.expected(if initial.is_empty() {
            "a line `%Initial`"
        } else {
            "a line `%Final`"
        }));
    }
    let count = draft.nfta.accepting.len();
    union(initial, count).for_each(|state| draft.add_rule(Alphabet::START, &[], state, 0));
    union(accepting, count).for_each(|state| draft.accept(state));
    Ok(draft)
}

/// The words up to the end of the line, which a backslash continues. In a formula, each operator is a word.
fn read_line<'a>(scanner: &mut Scanner<'a>, is_formula: bool) -> Result<Vec<Token<'a>>> {
    let is_operator = |c: char| is_formula && "!&|()".contains(c);
    let mut tokens = Vec::new();
    while !scanner.skip_blanks().at_line_end() {
        let (offset, is_quoted) = (scanner.offset, scanner.sees("\""));
        let text = match scanner.peek() {
            Some('"') => scanner.quoted()?,
            Some(c) if is_operator(c) => scanner.take(1).into(),
            _ => scanner.take_while(|c| !c.is_whitespace() && !is_operator(c)).into(),
        };
        if text == "\\" && !is_quoted {
            scanner.take_while(char::is_whitespace);
        } else {
            tokens.push(Token { text, is_quoted, offset });
        }
    }
    Ok(tokens)
}

fn state_set<'a>(line: &Scanner<'_>, tokens: Vec<Token<'a>>, draft: &mut Draft<'a>) -> Result<StateSet> {
    let is = |token: &Token<'_>, word: &str| !token.is_quoted && token.text == word;
    let is_complement = tokens.first().is_some_and(|first| is(first, "!") || is(first, "\\true"));
    let (joint, mut is_negated, mut listed) = (if is_complement { "&" } else { "|" }, false, HashSet::new());
    for token in tokens {
        if is(&token, "!") && !is_negated {
            is_negated = true;
        } else if is(&token, joint) || is(&token, if is_complement { "\\true" } else { "\\false" }) {
        } else if is_negated != is_complement
            || !token.is_quoted && token.text.starts_with(['!', '&', '|', '(', ')', '\\'])
        {
            return Err(line.error_at(token.offset, "only a list of states, `p | q` and `!p & !q` are read"));
        } else {
            listed.insert(draft.state(token.text));
            is_negated = false;
        }
    }
    Ok(StateSet { listed, is_complement })
}

/// The states, among the first `count`, that some set holds.
fn union(sets: Vec<StateSet>, count: usize) -> impl Iterator<Item = State> {
    let (complements, lists): (Vec<_>, Vec<_>) = sets.into_iter().partition(|set| set.is_complement);
    let listed: HashSet<State> = lists.into_iter().flat_map(|set| set.listed).collect();
    let is_held = move |state: &State| {
        listed.contains(state) || complements.iter().any(|set| !set.listed.contains(state))
    };
    (0..count).map(State::at).filter(is_held)
}
