//! A cursor over text, shared by all readers.

use std::borrow::Cow;
use std::fmt::Display;

use super::error::{ErrorKind, FormatError, Result, excerpt};

#[derive(Clone, Copy)]
pub(crate) struct Scanner<'a> {
    pub text: &'a str,
    pub offset: usize,
}

pub(crate) fn is_line_end(c: char) -> bool {
    c == '\n' || c == '\r'
}

impl<'a> Scanner<'a> {
    /// Starts after the byte-order mark, if there is one.
    pub fn new(text: &'a str) -> Self {
        Self { text: text.strip_prefix('\u{feff}').unwrap_or(text), offset: 0 }
    }

    pub fn rest(&self) -> &'a str {
        &self.text[self.offset..]
    }

    /// Where a slice of the text starts.
    pub fn offset_of(&self, slice: &str) -> usize {
        slice.as_ptr().addr() - self.text.as_ptr().addr()
    }

    pub fn peek(&self) -> Option<char> {
        self.rest().chars().next()
    }

    pub fn is_done(&self) -> bool {
        self.offset == self.text.len()
    }

    pub fn at_line_end(&self) -> bool {
        self.peek().is_none_or(is_line_end)
    }

    pub fn at_line_start(&self) -> bool {
        let mut before = self.text[..self.offset].chars().rev();
        before.find(|&c| is_line_end(c) || !c.is_whitespace()).is_none_or(is_line_end)
    }

    pub fn sees(&self, token: &str) -> bool {
        self.rest().starts_with(token)
    }

    pub fn eat(&mut self, token: &str) -> bool {
        let seen = self.sees(token);
        self.offset += if seen { token.len() } else { 0 };
        seen
    }

    pub fn expect(&mut self, token: &str) -> Result<()> {
        if self.eat(token) { Ok(()) } else { Err(self.expected(format_args!("`{token}`"))) }
    }

    pub fn take(&mut self, bytes: usize) -> &'a str {
        self.offset += bytes;
        &self.text[self.offset - bytes..self.offset]
    }

    pub fn take_while(&mut self, keep: impl Fn(char) -> bool) -> &'a str {
        self.take(self.rest().find(|c| !keep(c)).unwrap_or(self.rest().len()))
    }

    /// Takes what is left of the line, without its end.
    pub fn take_line(&mut self) -> &'a str {
        self.take_while(|c| !is_line_end(c))
    }

    /// Skips white space within the line.
    pub fn skip_blanks(&mut self) -> &mut Self {
        self.take_while(|c| c.is_whitespace() && !is_line_end(c));
        self
    }

    /// Skips white space, comments that run to the end of the line, and comments between two tokens.
    pub fn skip_space(&mut self, line_comments: &[&str], block: Option<(&str, &str)>) -> Result<&mut Self> {
        loop {
            self.take_while(char::is_whitespace);
            if line_comments.iter().any(|opening| self.sees(opening)) {
                self.take_line();
            } else if let Some((opening, closing)) = block.filter(|(opening, _)| self.sees(opening)) {
                let unclosed = || self.error(format_args!("this comment has no `{closing}`"));
                let length = self.rest()[opening.len()..].find(closing).ok_or_else(unclosed)?;
                self.take(opening.len() + length + closing.len());
            } else {
                return Ok(self);
            }
        }
    }

    /// A decimal number. One too large for 64 bits saturates, and so fails whatever limit applies to it.
    pub fn number(&mut self, what: &str) -> Result<u64> {
        match self.take_while(|c| c.is_ascii_digit()) {
            "" => Err(self.expected(what)),
            digits => Ok(digits.parse().unwrap_or(u64::MAX)),
        }
    }

    /// A JSON string, which is how names are quoted.
    pub fn quoted(&mut self) -> Result<Cow<'a, str>> {
        let mut strings = serde_json::Deserializer::from_str(self.rest()).into_iter::<String>();
        let Some(Ok(name)) = strings.next() else {
            return Err(self.error("this quoted name is not closed on its line, or has a bad escape"));
        };
        self.take(strings.byte_offset());
        Ok(name.into())
    }

    pub fn error(&self, message: impl Display) -> FormatError {
        self.error_at(self.offset, message)
    }

    pub fn error_at(&self, offset: usize, message: impl Display) -> FormatError {
        FormatError::new(ErrorKind::Syntax, message).at(self.text, offset)
    }

    pub fn expected(&self, what: impl Display) -> FormatError {
        let found = match self.peek() {
            None => "the end of the text".to_owned(),
            Some('\n' | '\r') => "the end of the line".to_owned(),
            Some(_) => excerpt(self.rest().split_whitespace().next().unwrap_or_default()),
        };
        self.error(format_args!("expected {what}, found {found}"))
    }
}
