//! Rows that start with `+`, `-` or `?`: labelled terms, and the StaMinA format.

use super::reader::Reader;
use crate::format::term::{
    ParsedTerm, Symbols, build, has_only_characters, read_dimension, read_word, skip_space,
};
use crate::format::text::{FormatError, Result, Scanner, is_line_end};
use crate::tree::Alphabet;

pub(super) fn read_declaration(scanner: &mut Scanner<'_>) -> Result<Option<u8>> {
    if !scanner.eat("dimension") {
        return Ok(None);
    }
    scanner.skip_blanks().expect(":")?;
    read_dimension(scanner.skip_blanks()).map(Some)
}

/// What follows the sign in each row.
fn row_texts<'a>(scanner: Scanner<'a>) -> impl Iterator<Item = &'a str> {
    scanner.rest().split(is_line_end).filter_map(|line| line.trim().strip_prefix(['+', '-', '?']))
}

/// Whether a comma or a quote touches a name, and so is not a letter itself.
fn is_punctuated(token: &str) -> bool {
    token.len() > 1 && (token.contains(',') || token.starts_with('"'))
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
    if !row_texts(scanner).any(has_children) {
        return Ok(1);
    }
    while !skip_space(&mut scanner)?.is_done() {
        read_sign(&mut scanner)?;
        if let Some(dimension) = ParsedTerm::read(&mut scanner, None).map_err(hint_words)?.dimension {
            return Ok(dimension);
        }
        end_term(&mut scanner).map_err(hint_words)?;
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
        _ => return Err(start.expected("`+`, `-` or `?` and a blank, or at the top an Abbadingo header")),
    };
    scanner.skip_blanks();
    Ok(label)
}

fn end_term(scanner: &mut Scanner<'_>) -> Result<()> {
    let is_end = scanner.at_line_end() || scanner.sees("#");
    if is_end { Ok(()) } else { Err(scanner.expected("the end of the line")) }
}

impl<'a> Reader<'a> {
    pub(super) fn signed(&mut self, mut scanner: Scanner<'a>) -> Result<()> {
        let spelling =
            (self.file.alphabet.dimension() == 1).then(|| Spelling::of(scanner, &self.file.alphabet));

        if skip_space(&mut scanner)?.is_done() {
            return Err(scanner.error("there is no row"));
        }
        while !skip_space(&mut scanner)?.is_done() {
            let start = scanner;
            let label = read_sign(&mut scanner)?;
            let mut symbols = Symbols::new(&mut self.file.alphabet, self.is_fixed);
            let tree = match spelling {
                Some(Spelling::Tokens) => {
                    let letters = self.read_tokens(&mut scanner, &[])?;
                    self.file.sample.forest.word(letters)
                }
                Some(spelling) => {
                    let offset = scanner.offset;
                    scanner.take_line();
                    let mut line = Scanner { text: &scanner.text[..scanner.offset], offset };
                    let letters = read_word(&mut line, &mut symbols, spelling == Spelling::Characters)?;
                    self.file.sample.forest.word(letters)
                }
                None => {
                    let term = ParsedTerm::read(&mut scanner, Some(symbols.alphabet().dimension()))?;
                    end_term(&mut scanner)?;
                    build(scanner.text, &term, &mut symbols, &mut self.file.sample.forest)?
                }
            };
            self.add(start, tree, label)?;
        }
        Ok(())
    }
}

/// How the rows of one file spell their words.
#[derive(Clone, Copy, PartialEq)]
enum Spelling {
    /// `a b b`, where anything between blanks is a letter.
    Tokens,
    /// `a,b,"b"`.
    Punctuated,
    /// `abb`.
    Characters,
}

impl Spelling {
    fn of(scanner: Scanner<'_>, known: &Alphabet) -> Self {
        let is_run = |row: &str| !row.trim().contains([' ', '\t', ',', '"']);
        if has_only_characters(known) && row_texts(scanner).all(is_run) {
            Self::Characters
        } else if row_texts(scanner).flat_map(str::split_whitespace).any(is_punctuated) {
            Self::Punctuated
        } else {
            Self::Tokens
        }
    }
}
