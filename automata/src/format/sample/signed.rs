//! Rows that start with `+`, `-` or `?`: labelled terms, and the StaMinA format.

use super::reader::Reader;
use super::spelling::{Spelling, is_long, is_punctuated};
use crate::format::term::{ParsedTerm, Symbols, build, read_dimension, skip_space};
use crate::format::text::{FormatError, Result, Scanner};
use crate::tree::Label;

pub(super) fn read_declaration(scanner: &mut Scanner<'_>) -> Result<Option<u8>> {
    if !scanner.eat("dimension") {
        return Ok(None);
    }
    scanner.skip_blanks().expect(":")?;
    read_dimension(scanner.skip_blanks()).map(Some)
}

pub(super) fn sees_sign(mut scanner: Scanner<'_>) -> bool {
    ["+", "-", "?"].contains(&scanner.take_while(|c| !c.is_whitespace()))
}

/// Takes the rest of the line, as a scanner that ends with it.
fn take_row<'a>(scanner: &mut Scanner<'a>) -> Scanner<'a> {
    let offset = scanner.offset;
    scanner.take_line();
    Scanner { text: &scanner.text[..scanner.offset], offset }
}

/// What follows the sign in each row.
fn rows(mut scanner: Scanner<'_>) -> impl Iterator<Item = Scanner<'_>> + Clone {
    let lines = std::iter::from_fn(move || {
        (!skip_space(&mut scanner).ok()?.is_done()).then(|| take_row(&mut scanner))
    });
    lines.filter(|&line| sees_sign(line)).map(|line| Scanner { offset: line.offset + 1, ..line })
}

/// The rows are words, unless some name has a bracket attached. Then the first term with children decides.
pub(super) fn infer_dimension(mut scanner: Scanner<'_>) -> Result<u8> {
    let has_bracket = |token: &str| {
        token.trim_start_matches('[').contains(['(', '[']) && token.contains(char::is_alphanumeric)
    };
    let has_children = |row: &str| {
        row.split_whitespace().any(has_bracket)
            || row.contains(" (") && row.split_whitespace().any(is_punctuated)
    };
    if !rows(scanner).any(|row| has_children(row.rest().split(" #").next().unwrap_or_default())) {
        return Ok(1);
    }
    while !skip_space(&mut scanner)?.is_done() {
        read_sign(&mut scanner)?;
        if let Some(dimension) = read_term(&mut scanner, None).map_err(hint_words)?.dimension {
            return Ok(dimension);
        }
    }
    Ok(2)
}

fn hint_words(error: FormatError) -> FormatError {
    let message = error.message + " (if the rows are words, start the file with `dimension: 1`)";
    FormatError { message, ..error }
}

fn read_sign(scanner: &mut Scanner<'_>) -> Result<Option<bool>> {
    let start = *scanner;
    let label = match scanner.take_while(|c| !c.is_whitespace()) {
        "+" => Some(true),
        "-" => Some(false),
        "?" => None,
        _ => return Err(start.expected("`+`, `-` or `?` and a blank, or at the top an Abbadingo header or a table of examples and labels")),
    };
    scanner.skip_blanks();
    Ok(label)
}

/// Reads the term of a row. It may go on over several lines, but not into the next row.
fn read_term<'a>(scanner: &mut Scanner<'a>, dimension: Option<u8>) -> Result<ParsedTerm<'a>> {
    let mut ahead = *scanner;
    let mut row = take_row(&mut ahead);
    while !skip_space(&mut ahead)?.is_done() && !sees_sign(ahead) {
        row.text = take_row(&mut ahead).text;
    }
    let term = ParsedTerm::read(&mut row, dimension)?;
    scanner.offset = row.offset;
    if row.at_line_end() || row.sees("#") { Ok(term) } else { Err(row.expected("the end of the line")) }
}

impl<'a> Reader<'a> {
    pub(super) fn signed(&mut self, mut scanner: Scanner<'a>, may_comment: bool) -> Result<()> {
        if skip_space(&mut scanner)?.is_done() {
            return Err(scanner.error("there is no row"));
        }
        let is_words = self.file.alphabet.dimension() == 1;
        let spelling = is_words
            .then(|| Spelling::of(rows(scanner), &self.file.alphabet, self.is_fixed, may_comment))
            .transpose()?;
        let mut tokens = Vec::new();
        while !skip_space(&mut scanner)?.is_done() {
            let (start, label) = (scanner, read_sign(&mut scanner)?);
            let tree = if let Some(spelling) = spelling {
                spelling.split(take_row(&mut scanner), &mut tokens)?;
                if let [(run, offset)] = &tokens[..]
                    && spelling.splits_runs
                    && is_long(run)
                {
                    let offset = *offset;
                    let is_known = |name: &str| self.file.alphabet.find(&Label::ranked(name, 1)).is_some();
                    let letters =
                        run.matches(|_| true).filter(|&c| !(c == "," || c.trim().is_empty()) || is_known(c));
                    tokens = letters.map(|c| (c.to_owned().into(), offset)).collect();
                }
                let letters = tokens.drain(..).map(|(name, offset)| self.letter(name, start.text, offset));
                let letters = letters.collect::<Result<Vec<_>>>()?;
                self.file.sample.forest.word(letters)
            } else {
                let mut symbols = Symbols::new(&mut self.file.alphabet, self.is_fixed);
                let term = read_term(&mut scanner, Some(symbols.alphabet().dimension()))?;
                build(scanner.text, &term, &mut symbols, &mut self.file.sample.forest)?
            };
            self.add(start, tree, label)?;
        }
        Ok(())
    }
}
