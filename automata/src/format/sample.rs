//! Files of labelled trees: Abbadingo, and rows that start with `+`, `-` or `?`, which covers StaMinA.

use std::path::Path;
use std::sync::Arc;

use hashbrown::HashMap;

use super::error::{ErrorKind, FormatError, Place, Result};
use super::item::{Item, read_dimension, skip_space};
use super::name::EMPTY_WORD;
use super::scanner::{Scanner, is_line_end};
use super::symbols::Symbols;
use super::term::{build, has_only_characters, read_word};
use super::{file_name, read_text};
use crate::{Alphabet, Label, Sample, Symbol, Tree};

/// The largest alphabet that an Abbadingo header declares in full.
const MAX_DECLARED_LETTERS: u64 = 1 << 16;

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

fn read_declaration(scanner: &mut Scanner<'_>) -> Result<Option<u8>> {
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

/// The rows are words, unless some name has a bracket attached. Then the first term with children decides.
fn infer_dimension(mut scanner: Scanner<'_>) -> Result<u8> {
    let has_bracket = |token: &str| {
        token.trim_start_matches('[').contains(['(', '[']) && token.contains(char::is_alphanumeric)
    };
    let has_children =
        |row: &str| row.split_whitespace().any(has_bracket) || row.contains(" (") && row.contains(',');
    if !row_texts(scanner).any(has_children) {
        return Ok(1);
    }
    while !skip_space(&mut scanner)?.is_done() {
        read_sign(&mut scanner)?;
        if let Some(dimension) = Item::read(&mut scanner, None).map_err(hint_words)?.dimension {
            return Ok(dimension);
        }
        end_term(&mut scanner).map_err(hint_words)?;
    }
    Ok(2)
}

fn hint_words(error: FormatError) -> FormatError {
    FormatError {
        message: error.message + " (if the rows are words, start the file with `dimension: 1`)",
        ..error
    }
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
    if scanner.at_line_end() || scanner.sees("#") {
        Ok(())
    } else {
        Err(scanner.expected("the end of the line"))
    }
}

impl<'a> Reader<'a> {
    fn abbadingo(&mut self, mut scanner: Scanner<'a>) -> Result<()> {
        let header = scanner;
        let promised = scanner.number("the number of rows")?;
        let size = scanner.skip_blanks().number("the size of the alphabet")?;
        scanner.eat(":0");
        if !scanner.skip_blanks().at_line_end() {
            return Err(
                header.error("an Abbadingo header has just the number of rows and the size of the alphabet")
            );
        }
        let mut rows = 0;
        let mut letters = Vec::new();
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
            self.read_tokens(&mut scanner, &mut letters, &['/', ':'])?;
            if letters.len() as u64 != length {
                return Err(
                    start.error(format_args!("the row states {length} letters and has {}", letters.len()))
                );
            }
            let word = self.file.sample.forest.word(letters.drain(..));
            self.add(start, word, label)?;
            rows += 1;
        }
        if rows != promised {
            return Err(
                header.error(format_args!("the header states {promised} rows, and the file has {rows}"))
            );
        }
        Ok(())
    }

    /// Makes the alphabet 0, 1, 2 and so on, whatever the order of the rows.
    fn declare_numbers(&mut self, size: u64) {
        if self.file.alphabet.len() == 1 && !self.is_fixed && size <= MAX_DECLARED_LETTERS {
            self.file.alphabet = Arc::new(Alphabet::words((0..size).map(|letter| letter.to_string())));
        }
    }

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

    fn signed(&mut self, mut scanner: Scanner<'a>) -> Result<()> {
        let spelling =
            (self.file.alphabet.dimension() == 1).then(|| Spelling::of(scanner, &self.file.alphabet));
        let mut letters = Vec::new();
        if skip_space(&mut scanner)?.is_done() {
            return Err(scanner.error("there is no row"));
        }
        while !skip_space(&mut scanner)?.is_done() {
            let start = scanner;
            let label = read_sign(&mut scanner)?;
            let mut symbols = Symbols::new(&mut self.file.alphabet, self.is_fixed);
            let tree = match spelling {
                Some(Spelling::Tokens) => {
                    self.read_tokens(&mut scanner, &mut letters, &[])?;
                    self.file.sample.forest.word(letters.drain(..))
                }
                Some(spelling) => {
                    let offset = scanner.offset;
                    scanner.take_line();
                    let mut line = Scanner { text: &scanner.text[..scanner.offset], offset };
                    self.file.sample.forest.word(read_word(
                        &mut line,
                        &mut symbols,
                        spelling == Spelling::Characters,
                    )?)
                }
                None => {
                    let item = Item::read(&mut scanner, Some(symbols.alphabet().dimension()))?;
                    end_term(&mut scanner)?;
                    build(scanner.text, &item, &mut symbols, &mut self.file.sample.forest)?
                }
            };
            self.add(start, tree, label)?;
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
        let is_punctuated = |token: &str| token.len() > 1 && (token.contains(',') || token.starts_with('"'));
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
