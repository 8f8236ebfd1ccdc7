//! How the rows of one file spell their words. A file that could mean two things is refused.

use std::borrow::Cow;

use hashbrown::HashSet;

use crate::format::term::{EMPTY_WORD, has_only_characters, split_word, write_name};
use crate::format::text::{Result, Scanner, excerpt};
use crate::tree::{Alphabet, Label};

/// A piece of a row, with its offset.
pub(super) type Token<'a> = (Cow<'a, str>, usize);

#[derive(Clone, Copy, Default)]
pub(super) struct Spelling {
    /// Whether commas separate letters and quotes enclose them, as in `a,b,"c"`. If not, only blanks separate them.
    is_punctuated: bool,
    /// Whether a row of one token, such as `abb`, has a letter for each character.
    pub splits_runs: bool,
    /// Whether a `#` after a blank starts a comment. If not, it is a letter.
    has_comments: bool,
}

/// What the rows of a file look like in one spelling.
#[derive(Default)]
struct Survey<'a> {
    /// The rows of several tokens: how many, where the first is, and their tokens.
    lists: usize,
    first_list: usize,
    listed: HashSet<Cow<'a, str>>,
    /// The rows that are one token of several characters.
    runs: Vec<Token<'a>>,
}

/// Whether a comma or a quote touches a name, and so is not a letter itself.
pub(super) fn is_punctuated(token: &str) -> bool {
    token.len() > 1 && (token.contains(',') || token.starts_with('"'))
}

pub(super) fn is_long(token: &str) -> bool {
    token.chars().nth(1).is_some()
}

/// Splits a row before its first `#` that follows a blank and is not in quotes.
fn split_comment(row: Scanner<'_>) -> (Scanner<'_>, Scanner<'_>) {
    let is_comment = |&(at, _): &(usize, &str)| {
        let before = &row.rest()[..at];
        before.chars().next_back().is_none_or(char::is_whitespace)
            && before.matches('"').count().is_multiple_of(2)
    };
    let end = row
        .rest()
        .match_indices('#')
        .take(8)
        .find(is_comment)
        .map_or(row.text.len(), |(at, _)| row.offset + at);
    (Scanner { text: &row.text[..end], ..row }, Scanner { offset: end, ..row })
}

impl Spelling {
    /// `rows` gives what follows each sign, as a scanner that ends with the row.
    pub fn of<'a>(
        rows: impl Iterator<Item = Scanner<'a>> + Clone,
        known: &Alphabet,
        is_fixed: bool,
        may_comment: bool,
    ) -> Result<Self> {
        let Some(whole) = rows.clone().last() else { return Ok(Self::default()) };
        let with = |has_comments| {
            let mut tokens = rows.clone().flat_map(|row| {
                if has_comments { split_comment(row).0 } else { row }.rest().split_whitespace()
            });
            Self { is_punctuated: tokens.any(is_punctuated), splits_runs: false, has_comments }
        };
        let may_comment = may_comment
            && known.find(&Label::ranked("#", 1)).is_none()
            && rows.clone().any(|row| !split_comment(row).1.is_done());
        let mut spelling = with(may_comment);
        let mut survey = spelling.survey(rows.clone())?;
        // In StaMinA `#` is a letter, so it starts a comment only in a file of runs, or if the letters are known.
        if may_comment && !is_fixed && (survey.lists > 0 || survey.runs.is_empty()) {
            survey.check_comments(rows.clone())?;
            spelling = with(false);
            survey = spelling.survey(rows)?;
        }
        let has_long_letters = survey.listed.iter().any(|token| is_long(token));
        spelling.splits_runs = has_only_characters(known) && !has_long_letters;
        if known.len() == 1 && !is_fixed {
            survey.check_runs(whole, has_long_letters)?;
        }
        Ok(spelling)
    }

    /// Sets `tokens` to those of a row.
    pub fn split<'a>(self, row: Scanner<'a>, tokens: &mut Vec<Token<'a>>) -> Result<()> {
        let mut row = if self.has_comments { split_comment(row).0 } else { row };
        tokens.clear();
        if self.is_punctuated {
            return split_word(&mut row, false, |token, offset| {
                tokens.push((token, offset));
                Ok(())
            });
        }

        tokens.extend(
            row.rest()
                .split_whitespace()
                .filter(|&token| token != EMPTY_WORD)
                .map(|token| (token.into(), row.offset_of(token))),
        );
        Ok(())
    }

    fn survey<'a>(self, rows: impl Iterator<Item = Scanner<'a>>) -> Result<Survey<'a>> {
        let (mut survey, mut tokens) = (Survey::default(), Vec::new());
        for row in rows {
            self.split(row, &mut tokens)?;
            if tokens.len() > 1 {
                survey.first_list = if survey.lists == 0 { row.offset } else { survey.first_list };
                survey.lists += 1;
                survey.listed.extend(tokens.drain(..).map(|(token, _)| token));
            }
            survey.runs.extend(tokens.pop().filter(|(token, _)| is_long(token)));
        }
        Ok(survey)
    }
}

impl Survey<'_> {
    /// Refuses a `#` that stands after a word and before text that is no letter elsewhere.
    fn check_comments<'a>(&self, rows: impl Iterator<Item = Scanner<'a>>) -> Result<()> {
        for (word, comment) in rows.map(split_comment).filter(|(word, _)| !word.rest().trim().is_empty()) {
            let is_prose = |token: &str| {
                is_long(token) && token.contains(char::is_alphabetic) && !self.listed.contains(token)
            };
            if comment.rest().split_whitespace().any(is_prose) && !word.is_done() {
                let message = "this `#` may start a comment or be a letter: put a comment on a line of its own, or list the \
                               letters with --letters";
                return Err(comment.error(message));
            }
        }
        Ok(())
    }

    /// Refuses a file in which a run may be one letter or several.
    fn check_runs(&self, file: Scanner<'_>, has_long_letters: bool) -> Result<()> {
        let mut unlisted = self.runs.iter().filter(|(run, _)| !self.listed.contains(run));
        let is_unclear =
            if has_long_letters { unlisted.clone().count() > self.lists } else { self.lists > 0 };
        let advice = "spell all words alike, or list the letters with --letters";
        if let Some((run, offset)) = unlisted.next().filter(|_| is_unclear) {
            let (run, line) = (excerpt(run), file.error_at(*offset, "").place.map_or(0, |place| place.line));
            let message = format!(
                "this row separates its letters, so {run} on line {line} may be one letter or several: {advice}"
            );
            return Err(file.error_at(self.first_list, message));
        }
        let is_name = |(run, offset): &&Token<'_>| {
            file.text[*offset..].starts_with(['"', '[']) && write_name(run).len() > run.len()
        };
        match self.runs.iter().find(is_name).filter(|_| self.lists == 0) {
            Some((run, offset)) => Err(file
                .error_at(*offset, format_args!("{} may be one letter or several: {advice}", excerpt(run)))),
            None => Ok(()),
        }
    }
}
