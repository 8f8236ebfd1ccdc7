//! Files of labelled trees.

mod abbadingo;
mod reader;
mod signed;
mod spelling;
mod table;

use std::path::Path;
use std::sync::Arc;

use self::reader::Reader;
pub use self::reader::SampleFile;
use self::signed::{infer_dimension, read_declaration, sees_sign};
use super::term::skip_space;
use super::text::{Result, Scanner, file_name, read_text};
use crate::tree::Alphabet;

/// Where the symbols of a sample come from.
#[derive(Clone, Copy, Debug)]
pub enum SampleAlphabet<'a> {
    /// The file alone.
    Own,
    /// This alphabet. Any other symbol is an error.
    Fixed(&'a Arc<Alphabet>),
    /// This alphabet, and after it whatever else the file uses.
    Extended(&'a Arc<Alphabet>),
}

/// The sample in a file, or on standard input for `-`.
pub fn read_sample(path: impl AsRef<Path>, alphabet: SampleAlphabet<'_>) -> Result<SampleFile> {
    let path = path.as_ref();
    parse_sample(&read_text(path)?, alphabet).map_err(|error| error.in_file(&file_name(path)))
}

/// The sample in a text. A tree that is labelled both ways is an error.
pub fn parse_sample(text: &str, alphabet: SampleAlphabet<'_>) -> Result<SampleFile> {
    let mut scanner = Scanner::new(text);
    skip_space(&mut scanner)?;
    // A sign after a tab may be the label of the empty word.
    let is_signed =
        sees_sign(scanner) && !scanner.text[..scanner.offset].ends_with('\t') || scanner.sees("dimension:");
    read_rows(scanner, alphabet, true).or_else(|error| {
        let table = (!is_signed).then(|| table::as_signed_rows(scanner.text)).flatten();
        read_rows(Scanner::new(&table.ok_or(error)??), alphabet, false)
    })
}

/// Reads signed rows or the Abbadingo format. `may_comment` says whether a word may have a comment after it.
fn read_rows(
    mut scanner: Scanner<'_>,
    alphabet: SampleAlphabet<'_>,
    may_comment: bool,
) -> Result<SampleFile> {
    let is_abbadingo = skip_space(&mut scanner)?.peek().is_some_and(|c| c.is_ascii_digit());
    let start = scanner;
    let declared = if is_abbadingo { Some(1) } else { read_declaration(&mut scanner)? };
    let is_fixed = matches!(alphabet, SampleAlphabet::Fixed(_));
    let alphabet = match alphabet {
        SampleAlphabet::Own => Alphabet::new(declared.map_or_else(|| infer_dimension(scanner), Ok)?).into(),
        SampleAlphabet::Fixed(known) | SampleAlphabet::Extended(known) => known.clone(),
    };
    if let Some(declared) = declared.filter(|&declared| declared != alphabet.dimension()) {
        let known = alphabet.dimension();
        return Err(start.error(format!("the sample has dimension {declared}, and the language {known}")));
    }
    let mut reader = Reader::new(alphabet, is_fixed);
    if is_abbadingo { reader.abbadingo(scanner) } else { reader.signed(scanner, may_comment) }?;
    Ok(reader.file)
}
