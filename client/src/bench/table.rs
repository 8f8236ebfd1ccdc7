//! Reading CSV as people and spreadsheets save it.

use csv::{ErrorKind, ReaderBuilder, StringRecord, Trim};
use serde::de::DeserializeOwned;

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

/// The rows under the header that has `column`, each with its line. Commas, semicolons or tabs separate cells.
pub(super) fn read<Row: DeserializeOwned>(
    text: &str,
    column: &'static str,
) -> Result<Vec<(u64, Row)>, TableError> {
    let name = |cell: &str| cell.to_lowercase().replace([' ', '-'], "_");
    let found = [b',', b';', b'\t'].into_iter().find_map(|delimiter| {
        let mut builder = ReaderBuilder::new();
        builder.delimiter(delimiter).has_headers(false).flexible(true).trim(Trim::All);
        // Text is valid UTF-8 and rows may have any length, so reading cannot fail.
        let mut records = builder.from_reader(text.as_bytes()).into_records().flatten();
        let header = records.find(|record| record.iter().any(|cell| name(cell) == column))?;
        Some((header.iter().map(name).collect::<StringRecord>(), records))
    });
    let (header, records) = found.ok_or(TableError::NoHeader(column))?;
    let row = |mut record: StringRecord| {
        let line = record.position().map_or(0, csv::Position::line);
        if record.iter().skip(header.len()).any(|cell| !cell.is_empty()) {
            return Err(TableError::Row { line, problem: "it has more cells than the header".into() });
        }
        (record.len()..header.len()).for_each(|_| record.push_field(""));
        let refusal = |error| TableError::Row { line, problem: explain(&error, &header, &record) };
        Ok((line, record.deserialize(Some(&header)).map_err(refusal)?))
    };
    records.filter(|record| record.iter().any(|cell| !cell.is_empty())).map(row).collect()
}

fn explain(error: &csv::Error, header: &StringRecord, record: &StringRecord) -> String {
    let ErrorKind::Deserialize { err, .. } = error.kind() else { return error.to_string() };
    match err.field().and_then(|field| header.get(field as usize).zip(record.get(field as usize))) {
        Some((column, cell)) => format!("`{column}` needs a plain number, not `{cell}`"),
        None => err.kind().to_string(),
    }
}
