//! Samples from a spreadsheet: a column of words or terms, and a column of labels.

use std::collections::BTreeSet;

use csv::{ReaderBuilder, StringRecord, Trim};

use crate::format::text::{ErrorKind, FormatError, Place, Result, excerpt, is_line_end};

const MEMBER: [&str; 10] = ["1", "+", "+1", "1.0", "true", "yes", "accept", "accepted", "positive", "member"];
const NON_MEMBER: [&str; 10] =
    ["0", "-", "-1", "0.0", "false", "no", "reject", "rejected", "negative", "non-member"];
const EXAMPLE_HEADINGS: [&str; 8] =
    ["string", "word", "term", "tree", "input", "example", "sequence", "trace"];
const LABEL_HEADINGS: [&str; 9] =
    ["label", "class", "member", "accept", "accepted", "accepting", "output", "result", "target"];
/// How many rows are searched for the header or the first example.
const TITLE_ROWS: usize = 10;

/// Where the examples are.
#[derive(Clone, Copy)]
struct Layout {
    delimiter: u8,
    /// The rows above the first example that are not blank.
    skipped: usize,
    example: usize,
    label: usize,
    has_header: bool,
}

/// The table as signed rows, each on the line where it stands. It is `None` if the text is no such table.
pub(super) fn as_signed_rows(text: &str) -> Option<Result<String>> {
    // The `csv` crate counts only line feeds.
    let text = &text.replace("\r\n", "\n").replace('\r', "\n");
    let layout = b"\t,;|"
        .iter()
        .filter_map(|&delimiter| Layout::find(text, delimiter))
        .min_by_key(|layout| layout.skipped)?;
    Some(layout.rewrite(text))
}

fn is_among(cell: &str, words: &[&str]) -> bool {
    words.iter().any(|word| word.eq_ignore_ascii_case(cell))
}

fn sign(cell: &str) -> Option<char> {
    let signs = [(is_among(cell, &MEMBER), '+'), (is_among(cell, &NON_MEMBER), '-'), (cell == "?", '?')];
    signs.into_iter().find_map(|(is_it, sign)| is_it.then_some(sign))
}

/// The rows that are not blank, each with its line.
fn rows(text: &str, delimiter: u8) -> impl Iterator<Item = (usize, StringRecord)> {
    let mut builder = ReaderBuilder::new();
    let reader = builder.delimiter(delimiter).has_headers(false).flexible(true).trim(Trim::All);
    let line = |row: &StringRecord| {
        // A row's position is where the last one ended, before any empty lines.
        let position = row.position().expect("a row that was read has a position");
        position.line() as usize
            + text[position.byte() as usize..].bytes().take_while(|&byte| byte == b'\n').count()
    };
    let rows = reader.from_reader(text.as_bytes()).into_records().map_while(Result::ok);
    let is_comment = |row: &StringRecord| row[0].starts_with('#') && !has_label(row);
    rows.filter(move |row| filled_columns(row).next().is_some() && !is_comment(row))
        .map(move |row| (line(&row), row))
}

fn filled_columns(row: &StringRecord) -> impl Iterator<Item = usize> {
    (0..row.len()).filter(|&column| !row[column].is_empty())
}

fn has_label(row: &StringRecord) -> bool {
    row.len() > 1 && row.iter().any(|cell| sign(cell).is_some())
}

impl Layout {
    fn find(text: &str, delimiter: u8) -> Option<Self> {
        let top = Vec::from_iter(rows(text, delimiter).take(TITLE_ROWS).map(|(_, row)| row));
        let headed = top.iter().enumerate().find_map(|(number, row)| {
            let column = |headings| {
                row.iter().position(|cell| {
                    is_among(cell.trim_end_matches('s'), headings) || is_among(cell, headings)
                })
            };
            let (example, label) = (column(&EXAMPLE_HEADINGS)?, column(&LABEL_HEADINGS)?);
            Some(Self { delimiter, skipped: number + 1, example, label, has_header: true })
        });
        headed.or_else(|| Self::without_header(text, delimiter, &top))
    }

    /// The layout of a table with two columns, of which the one with more labels holds the labels.
    fn without_header(text: &str, delimiter: u8, top: &[StringRecord]) -> Option<Self> {
        let columns = BTreeSet::from_iter(top.iter().filter(|row| has_label(row)).flat_map(filled_columns));
        let [first, second] = <[usize; 2]>::try_from(Vec::from_iter(columns)).ok()?;
        let labelled = || rows(text, delimiter).map(|(_, row)| row).filter(has_label);
        let labels = |column| labelled().filter(|row| row.get(column).and_then(sign).is_some()).count();
        let (example, label) =
            if labels(second) >= labels(first) { (first, second) } else { (second, first) };
        // A title or a header in other words has some character that no example has. Any other row is an example.
        let mut characters = BTreeSet::new();
        labelled().for_each(|row| characters.extend(row.get(example).unwrap_or_default().chars()));
        let is_example = |row: &StringRecord| {
            has_label(row)
                || row
                    .get(example)
                    .is_some_and(|cell| !cell.is_empty() && cell.chars().all(|c| characters.contains(&c)))
        };
        Some(Self { delimiter, skipped: top.iter().position(is_example)?, example, label, has_header: false })
    }

    fn rewrite(self, text: &str) -> Result<String> {
        let fail = |line, message: String| FormatError {
            place: Some(Place { line, column: 1 }),
            ..FormatError::new(ErrorKind::Syntax, message)
        };
        let (mut signed, mut lines) = (String::new(), 1);
        let (mut are_all_labels, mut zero, mut minus_one) = (!self.has_header, None, None);
        for (line, row) in rows(text, self.delimiter).skip(self.skipped) {
            let [example, label] = [self.example, self.label].map(|column| row.get(column));
            let (Some(example), Some(label)) = (example, label) else {
                return Err(fail(line, "this row lacks its example or its label".to_owned()));
            };
            if example.contains(is_line_end)
                || !self.has_header
                    && filled_columns(&row).any(|column| column != self.example && column != self.label)
            {
                return Err(fail(
                    line,
                    "a row is one line with an example and a label: check its quotes".to_owned(),
                ));
            }
            let unknown = || fail(line, format!("expected a label such as 1 or 0, found {}", excerpt(label)));
            let sign_of_row = if label.is_empty() { '?' } else { sign(label).ok_or_else(unknown)? };
            are_all_labels &= sign(example).is_some();
            (zero, minus_one) =
                (zero.or((label == "0").then_some(line)), minus_one.or((label == "-1").then_some(line)));
            signed += &format!(
                "{}{sign_of_row} {example}",
                "\n".repeat(line - std::mem::replace(&mut lines, line))
            );
        }
        if let (Some(_), Some(line)) = (zero, minus_one) {
            Err(fail(
                line,
                "beside the label 0, -1 is unclear: write 0 for a non-member, or ? for no label".to_owned(),
            ))
        } else if are_all_labels {
            Err(fail(
                lines,
                "either column could hold the labels: add the header `word,label` or `label,word`".to_owned(),
            ))
        } else {
            Ok(signed)
        }
    }
}
