//! Files of labelled trees.

mod abbadingo;
mod signed;

use std::path::Path;
use std::sync::Arc;

use hashbrown::HashMap;

use self::signed::{infer_dimension, read_declaration};
use super::error::{ErrorKind, FormatError, Place, Result};
use super::item::skip_space;
use super::name::EMPTY_WORD;
use super::scanner::Scanner;
use super::symbols::Symbols;
use super::{file_name, read_text};
use crate::{Alphabet, Label, Sample, Symbol, Tree};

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

/// The rows of a sample file, repeats included.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SampleFile {
    /// The symbols of the trees.
    pub alphabet: Arc<Alphabet>,
    /// The labelled rows.
    pub sample: Sample,
    /// The rows without a label, in the sample's forest.
    pub unlabelled: Vec<Tree>,
}

struct Reader<'a> {
    file: SampleFile,
    is_fixed: bool,
    letters: HashMap<&'a str, Symbol>,
    /// The first label of each tree, and where its row starts.
    labels: HashMap<Tree, (bool, usize)>,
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
        SampleAlphabet::Own => {
            Arc::new(Alphabet::new(declared.map_or_else(|| infer_dimension(scanner), Ok)?))
        }
        SampleAlphabet::Fixed(known) | SampleAlphabet::Extended(known) => known.clone(),
    };
    if let Some(declared) = declared.filter(|&declared| declared != alphabet.dimension()) {
        let known = alphabet.dimension();
        return Err(
            start.error(format_args!("the sample has dimension {declared}, and the language {known}"))
        );
    }
    let file = SampleFile { alphabet, sample: Sample::default(), unlabelled: Vec::new() };
    let mut reader = Reader { file, is_fixed, letters: HashMap::new(), labels: HashMap::new() };
    if is_abbadingo { reader.abbadingo(scanner) } else { reader.signed(scanner) }?;
    Ok(reader.file)
}

impl<'a> Reader<'a> {
    /// Reads letters with blanks between them, up to the end of the line.
    fn read_tokens(
        &mut self,
        scanner: &mut Scanner<'a>,
        letters: &mut Vec<Symbol>,
        banned: &[char],
    ) -> Result<()> {
        let line = scanner.take_line();
        for token in line.split_whitespace().filter(|&token| token != EMPTY_WORD) {
            if let Some(&letter) = self.letters.get(token) {
                letters.push(letter);
                continue;
            }
            let offset = token.as_ptr().addr() - scanner.text.as_ptr().addr();
            if token.contains(banned) {
                return Err(
                    scanner.error_at(offset, "letters with data, as FlexFringe has them, are not read")
                );
            }
            let letter = Symbols::new(&mut self.file.alphabet, self.is_fixed).find(Label::ranked(token, 1));
            let letter = letter.map_err(|error| error.at(scanner.text, offset))?;
            self.letters.insert(token, letter);
            letters.push(letter);
        }
        Ok(())
    }

    fn add(&mut self, row: Scanner<'_>, tree: Tree, label: Option<bool>) -> Result<()> {
        let Some(member) = label else {
            self.file.unlabelled.push(tree);
            return Ok(());
        };
        let (first, offset) = *self.labels.entry(tree).or_insert((member, row.offset));
        if first != member {
            let [earlier, line] = [offset, row.offset].map(|offset| Place::of(row.text, offset).line);
            let [was, is] = [first, member].map(|member| if member { "a member" } else { "a non-member" });
            let message = format!("the same example is {was} on line {earlier} and {is} on line {line}");
            return Err(FormatError::new(ErrorKind::Contradiction, message).at(row.text, row.offset));
        }
        self.file.sample.examples.push((tree, member));
        Ok(())
    }
}
