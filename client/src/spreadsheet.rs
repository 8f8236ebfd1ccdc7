//! Reading CSV as people and spreadsheets save it.

use csv::{ErrorKind, ReaderBuilder, StringRecord, Trim};
use serde::de::DeserializeOwned;

/// No text holds this byte, so with it as the separator each line is one cell.
pub const NO_SEPARATOR: u8 = 0;
const SEPARATORS: [u8; 5] = [b'|', b'\t', b';', b',', NO_SEPARATOR];

/// The row that names a table's columns.
#[derive(Clone, Debug)]
pub struct Header {
    /// What separates the table's cells.
    pub separator: u8,
    /// Its position among the [`rows`].
    pub row: usize,
    /// The position of the column that was looked for.
    pub column: usize,
    /// The titles of all columns.
    pub cells: StringRecord,
}

/// Why a table cannot be read.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages explain the fields")]
#[non_exhaustive]
pub enum TableError {
    #[error("there is no header with the column `{0}`")]
    NoHeader(&'static str),
    #[error("line {line}: {problem}")]
    Row { line: u64, problem: String },
}

/// The first of the first `within` rows that has a wanted title, split by the separator that gives it the most cells.
pub fn find_header(text: &str, within: usize, is_wanted: impl Fn(&str) -> bool) -> Option<Header> {
    let under = |separator| {
        rows(text, separator).take(within).enumerate().find_map(|(row, cells)| {
            Some(Header { separator, row, column: cells.iter().position(&is_wanted)?, cells })
        })
    };
    SEPARATORS.into_iter().filter_map(under).max_by_key(|header| header.cells.len())
}

/// The rows that are neither blank nor the fence of a pasted code block.
pub fn rows(text: &str, separator: u8) -> impl Iterator<Item = StringRecord> {
    let mut builder = ReaderBuilder::new();
    let reader = builder.delimiter(separator).has_headers(false).flexible(true).trim(Trim::All);
    // With rows of any length, text in memory gives no errors.
    let rows = reader.from_reader(text.as_bytes()).into_records().flatten();
    rows.filter(|row| width(row) > 0 && !row[0].starts_with("```"))
}

/// A row's number of cells, without the blank ones at its end.
pub fn width(row: &StringRecord) -> usize {
    row.len() - row.iter().rev().take_while(|cell| cell.is_empty()).count()
}

/// The line on which a row starts.
pub fn line(row: &StringRecord) -> u64 {
    row.position().map_or(0, csv::Position::line)
}

/// The header that has `column`.
pub(crate) fn header_with(text: &str, column: &'static str) -> Result<Header, TableError> {
    find_header(text, usize::MAX, |cell| field_name(cell) == column).ok_or(TableError::NoHeader(column))
}

fn field_name(title: &str) -> String {
    title.to_lowercase().replace([' ', '-'], "_")
}

/// The rows under a header, each with its line.
pub(crate) fn read<Row: DeserializeOwned>(text: &str, found: &Header) -> Result<Vec<(u64, Row)>, TableError> {
    let header: StringRecord = found.cells.iter().map(field_name).collect();
    let row = |mut record: StringRecord| {
        let line = line(&record);
        if width(&record) > header.len() {
            return Err(TableError::Row { line, problem: "it has more cells than the header".into() });
        }
        (record.len()..header.len()).for_each(|_| record.push_field(""));
        let refusal = |error| TableError::Row { line, problem: explain(&error, &header, &record) };
        Ok((line, record.deserialize(Some(&header)).map_err(refusal)?))
    };
    rows(text, found.separator).skip(found.row + 1).map(row).collect()
}

fn explain(error: &csv::Error, header: &StringRecord, record: &StringRecord) -> String {
    let ErrorKind::Deserialize { err, .. } = error.kind() else { return error.to_string() };
    match err.field().and_then(|field| header.get(field as usize).zip(record.get(field as usize))) {
        Some((column, cell)) => format!("`{column}` needs a plain number, not `{cell}`"),
        None => err.kind().to_string(),
    }
}
