//! Reading the sections of a file.

use std::borrow::Cow;

use super::resolve::{Contents, Name, Transition};
use super::tokens::{Section, bare_length, eat_separator, has_percent_names, is_symbol, section};
use crate::format::draft::Draft;
use crate::format::options::ReadOptions;
use crate::format::text::{FormatError, Result, Scanner};
use crate::tree::{Alphabet, AlphabetError};

struct Reader<'a> {
    scanner: Scanner<'a>,
    /// Whether `%` starts a comment.
    has_comments: bool,
    contents: Contents<'a>,
}

/// Whether a text starts with a Timbuk section.
pub(in crate::format) fn is_timbuk(scanner: Scanner<'_>) -> bool {
    let mut reader = Reader { scanner, has_comments: true, contents: Contents::default() };
    reader.skip_space().is_ok_and(|scanner| section(scanner, None).is_some())
}

pub(in crate::format) fn read(scanner: Scanner<'_>, _: ReadOptions) -> Result<Draft<'_>> {
    let mut reader =
        Reader { scanner, has_comments: !has_percent_names(scanner.text), contents: Contents::default() };
    reader.sections()?;
    reader.contents.resolve(scanner)
}

impl<'a> Reader<'a> {
    fn sections(&mut self) -> Result<()> {
        let (mut current, mut has_final, mut has_transitions) = (None, false, false);
        while !self.skip_space()?.is_done() {
            let start = self.scanner;
            match (section(&mut self.scanner, current), current) {
                (Some(Section::Automaton), _) if has_transitions => {
                    return Err(start.error("a second automaton starts here, but a file holds one"));
                }
                // An approximation lists states of its own.
                (Some(Section::States), Some(Section::Other)) if has_transitions => {}
                (Some(section), _) => {
                    current = Some(section);
                    has_final |= section == Section::FinalStates;
                    has_transitions |= section == Section::Transitions;
                    self.contents.has_ops |= section == Section::Ops;
                }
                (None, None) => {
                    return Err(start.expected("a Timbuk section, such as `Ops` or `Final States`"));
                }
                (None, Some(Section::Other)) => drop(self.scanner.take_while(|c| !c.is_whitespace())),
                (None, _) if eat_separator(&mut self.scanner) => {}
                (None, Some(Section::Ops)) => self.declaration()?,
                (None, Some(Section::Automaton)) => drop(self.name("the automaton's name", ",;")?),
                (None, Some(Section::States)) => {
                    self.state().map(|state| self.contents.states.push(state))?
                }
                (None, Some(Section::FinalStates)) => {
                    self.state().map(|state| self.contents.finals.push(state))?
                }
                (None, Some(Section::Transitions)) => self.transition()?,
            }
        }
        if !has_final || !has_transitions {
            return Err(self.scanner.expected(if has_final { "`Transitions`" } else { "`Final States`" }));
        }
        Ok(())
    }

    fn skip_space(&mut self) -> Result<&mut Scanner<'a>> {
        while self.scanner.skip_space(&[], Some(("(*", "*)")))?.sees("%") && self.has_comments {
            let (start, comment) = (self.scanner, self.scanner.take_line());
            let is_rule = comment.split_once("->").is_some_and(|(lhs, destination)| {
                let symbol = lhs.split('(').next().unwrap_or_default();
                [symbol.trim_end(), destination.trim()].iter().all(|name| !name.contains(char::is_whitespace))
            });
            if is_rule && start.at_line_start() {
                self.contents.percent_rule.get_or_insert(start.offset);
            }
        }
        Ok(&mut self.scanner)
    }

    fn name(&mut self, what: &str, delimiters: &str) -> Result<Name<'a>> {
        let offset = self.skip_space()?.offset;
        let is_quoted = self.scanner.sees("\"");
        let bare = &self.scanner.rest()[..bare_length(self.scanner.rest(), delimiters)];
        let comment =
            bare.find(['%', '[', '{']).filter(|&at| self.has_comments && bare[at..].starts_with('%'));
        let text = match comment.unwrap_or(bare.len()) {
            _ if is_quoted => self.scanner.quoted()?,
            0 => return Err(self.scanner.expected(what)),
            length => Cow::from(self.scanner.take(length)),
        };
        Ok(Name { text, is_quoted, offset })
    }

    fn rank(&mut self) -> Result<Option<usize>> {
        let has_rank = self.scanner.skip_blanks().eat(":");
        has_rank.then(|| Ok(self.scanner.skip_blanks().number("a rank")? as usize)).transpose()
    }

    fn declaration(&mut self) -> Result<()> {
        let (name, rank) = (self.name("a symbol", "")?, self.rank()?);
        if let Some(rank) = rank.filter(|&rank| rank > Alphabet::MAX_RANK) {
            return Err(FormatError::from(AlphabetError::Rank { name: name.text.into(), rank })
                .at(self.scanner.text, name.offset));
        }
        self.contents.symbols.push((name, rank));
        Ok(())
    }

    /// Reads a state, without the `:0` that may follow it.
    fn state(&mut self) -> Result<Name<'a>> {
        let name = self.name("a state", ",;")?;
        self.rank().map(|_| name)
    }

    fn transition(&mut self) -> Result<()> {
        let symbol = self.name("a symbol", "")?;
        let mut children = self.skip_space()?.eat("(").then(Vec::new);
        if let Some(children) = &mut children {
            while !self.skip_space()?.eat(")") {
                if !children.is_empty() && !self.scanner.eat(",") {
                    return Err(self.scanner.expected("`,` or `)`"));
                }
                children.push(self.state()?);
            }
        }
        let mut end = self.scanner;
        self.skip_space()?.expect("->").map_err(|_| end.skip_blanks().expected("`->`"))?;
        let mut after_arrow = self.scanner;
        let destination = self.state()?;
        if after_arrow.skip_blanks().at_line_end() && is_symbol(self.scanner) {
            return Err(after_arrow.expected("a state"));
        }
        let has_stop = destination.without_stop().is_some() || self.scanner.sees(".");
        self.contents.transitions.push(Transition { symbol, children, destination, has_stop });
        Ok(())
    }
}
