//! The Abbadingo format: a header, then a label, a length and the letters in each row.

use std::sync::Arc;

use super::reader::Reader;
use crate::format::term::{EMPTY_WORD, skip_space};
use crate::format::text::{Result, Scanner};
use crate::tree::Alphabet;

/// The largest alphabet that an Abbadingo header declares in full.
const MAX_DECLARED_LETTERS: u64 = 1 << 16;

impl<'a> Reader<'a> {
    pub(super) fn abbadingo(&mut self, mut scanner: Scanner<'a>) -> Result<()> {
        let header = scanner;
        let promised = scanner.number("the number of rows")?;
        let size = scanner.skip_blanks().number("the size of the alphabet")?;
        scanner.eat(":0");
        if !scanner.skip_blanks().at_line_end() {
            let message = "an Abbadingo header has just the number of rows and the size of the alphabet";
            return Err(header.error(message));
        }
        let mut rows = 0;
        while !skip_space(&mut scanner)?.is_done() {
            let start = scanner;
            let label = match scanner.take_while(|c| !c.is_whitespace()) {
                "1" => Some(true),
                "0" => Some(false),
                "-1" => None,
                _ => return Err(start.expected("the label `1`, `0` or `-1`")),
            };
            let length = scanner.skip_blanks().number("the length of the word")?;
            if self.letters.is_empty() && scanner.skip_blanks().peek().is_some_and(|c| c.is_ascii_digit()) {
                self.declare_numbers(size);
            }
            let mut letters = Vec::new();
            for token in scanner.take_line().split_whitespace().filter(|&token| token != EMPTY_WORD) {
                if let Some(&letter) = self.letters.get(token) {
                    letters.push(letter);
                    continue;
                }
                let at = Scanner { offset: scanner.offset_of(token), ..scanner };
                if token.contains(['/', ':']) {
                    return Err(at.error("letters with data, as FlexFringe has them, are not read"));
                }
                letters.push(self.letter(token.into(), at.text, at.offset)?);
                if self.letters.len() as u64 > size {
                    return Err(at.error(format_args!(
                        "the header states an alphabet of {size} letters, and this is one more"
                    )));
                }
            }
            if letters.len() as u64 != length {
                return Err(start.error(format!("the row states {length} letters and has {}", letters.len())));
            }
            let word = self.file.sample.forest.word(letters);
            self.add(start, word, label)?;
            rows += 1;
        }
        if rows != promised {
            return Err(header.error(format!("the header states {promised} rows, and the file has {rows}")));
        }
        Ok(())
    }

    /// Makes the alphabet 0, 1, 2 and so on, whatever the order of the rows.
    fn declare_numbers(&mut self, size: u64) {
        if self.file.alphabet.len() == 1 && !self.is_fixed && size <= MAX_DECLARED_LETTERS {
            self.file.alphabet = Arc::new(Alphabet::words((0..size).map(|letter| letter.to_string())));
        }
    }
}
