//! Files of labelled trees.

mod abbadingo;
mod reader;
mod signed;

use std::path::Path;
use std::sync::Arc;

use self::reader::Reader;
pub use self::reader::SampleFile;
use self::signed::{infer_dimension, read_declaration};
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
    if is_abbadingo { reader.abbadingo(scanner) } else { reader.signed(scanner) }?;
    Ok(reader.file)
}
