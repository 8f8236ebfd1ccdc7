//! From labels in a text to the symbols of an alphabet, and back.

use std::borrow::Cow;
use std::sync::Arc;

use super::name::{EMPTY_WORD, write_name};
use super::syntax::ParsedTerm;
use crate::format::text::{ErrorKind, FormatError, Result, excerpt};
use crate::tree::{Alphabet, Label, Shape, Structure, Symbol};

/// The alphabet that a text is read against.
pub(crate) enum Symbols<'a> {
    /// A new label is an error.
    Fixed(&'a Alphabet),
    /// A new label gets the next number.
    Growing(&'a mut Alphabet),
}

impl<'a> Symbols<'a> {
    pub fn new(alphabet: &'a mut Arc<Alphabet>, is_fixed: bool) -> Self {
        if is_fixed { Self::Fixed(alphabet) } else { Self::Growing(Arc::make_mut(alphabet)) }
    }

    pub fn alphabet(&self) -> &Alphabet {
        match self {
            Self::Fixed(alphabet) => alphabet,
            Self::Growing(alphabet) => alphabet,
        }
    }

    pub fn find(&mut self, label: Label) -> Result<Symbol> {
        match self {
            Self::Fixed(alphabet) => alphabet
                .find(&label)
                .ok_or_else(|| unknown(alphabet, &label.name, &write_label(&label, alphabet.dimension()))),
            Self::Growing(alphabet) => Ok(alphabet.try_add(label)?),
        }
    }

    /// The symbol of a parsed node, and the node's children.
    pub fn resolve(
        &mut self,
        text: &str,
        term: &ParsedTerm<'_>,
        node: usize,
    ) -> Result<(Symbol, Vec<usize>)> {
        let atom = term.nodes.value(node);
        let (children, shape) = term.children(node);
        let name = if atom.is_epsilon && children.is_empty() { "" } else { &atom.name };
        let label = |shape| Label { name: name.to_owned(), marks: atom.marks.clone(), shape };
        let symbol = match shape {
            Some(shape) => self.find(label(shape)),
            None => find_by_rank(self.alphabet(), &label(Shape::row(0)), children.len()),
        };
        Ok((symbol.map_err(|error| error.at(text, atom.offset))?, children))
    }
}

/// The one symbol with the name and the marks of `leaf`, and with this rank.
fn find_by_rank(alphabet: &Alphabet, leaf: &Label, rank: usize) -> Result<Symbol> {
    let mut matches = alphabet.symbols().filter(|&symbol| {
        let label = alphabet.label(symbol);
        alphabet.rank(symbol) == rank && label.name == leaf.name && label.marks == leaf.marks
    });
    let wanted = || format!("{} with {rank} children", write_label(leaf, alphabet.dimension()));
    match (matches.next(), matches.next()) {
        (Some(symbol), None) => Ok(symbol),
        (None, _) => Err(unknown(alphabet, &leaf.name, &wanted())),
        (Some(one), Some(other)) => {
            let [one, other] = [one, other].map(|symbol| excerpt(&write_symbol(alphabet, symbol)));
            let message = format!("square brackets do not tell {one} from {other}: write the shape out");
            Err(FormatError::new(ErrorKind::Syntax, message))
        }
    }
}

/// The error for a label that the alphabet lacks. It shows what the alphabet has instead.
fn unknown(alphabet: &Alphabet, name: &str, wanted: &str) -> FormatError {
    const SHOWN: usize = 8;
    let visible = || alphabet.symbols().skip(alphabet.hidden_nodes());
    let namesakes: Vec<Symbol> = visible().filter(|&symbol| alphabet.label(symbol).name == name).collect();
    let (kind, near) = if namesakes.is_empty() {
        (ErrorKind::UnknownSymbol, visible().collect())
    } else {
        (ErrorKind::WrongRank, namesakes)
    };
    let mut shown: Vec<String> =
        near.iter().take(SHOWN).map(|&s| excerpt(&write_symbol(alphabet, s))).collect();
    shown.extend((near.len() > SHOWN).then(|| format!("and {} more", near.len() - SHOWN)));
    let known = if shown.is_empty() { "no symbol".to_owned() } else { shown.join(", ") };
    let fault = if kind == ErrorKind::WrongRank { "wrong rank, shape or marks in" } else { "unknown symbol" };
    FormatError::new(kind, format_args!("{fault} {}: the alphabet has {known}", excerpt(wanted)))
}

/// A label's name and marks.
pub(crate) fn write_atom(label: &Label) -> Cow<'_, str> {
    let name = if label.name.is_empty() && label.is_empty_leaf() {
        EMPTY_WORD.into()
    } else {
        write_name(&label.name)
    };
    label.marks.iter().fold(name, |text, mark| format!("{text}^{mark}").into())
}

/// A label over the given children. A letter follows its child, as in a word.
fn write_over<'a>(label: &'a Label, dimension: u8, children: impl Iterator<Item = &'a str>) -> String {
    let mut structure = Structure::new([None]);
    if dimension > 1 {
        structure.push_children(0, dimension, label.shape.links(), children.map(Some));
    } else if label.shape.rank() == 0 {
        return EMPTY_WORD.to_owned();
    } else {
        structure = Structure::chain(children.map(Some).chain([None]));
    }
    structure.write(|child| child.map_or_else(|| write_atom(label), Cow::from))
}

fn write_label(label: &Label, dimension: u8) -> String {
    let dots = if dimension == 1 { 0 } else { label.shape.rank() };
    write_over(label, dimension, std::iter::repeat_n(".", dots))
}

/// A symbol with its marks and its shape, such as `f(.,.)`. A letter is just its name.
pub fn write_symbol(alphabet: &Alphabet, symbol: Symbol) -> String {
    write_label(alphabet.label(symbol), alphabet.dimension())
}

/// A symbol over children that are given as text: a left-hand side, if they name states.
pub(crate) fn write_node(alphabet: &Alphabet, symbol: Symbol, children: &[impl AsRef<str>]) -> String {
    write_over(alphabet.label(symbol), alphabet.dimension(), children.iter().map(AsRef::as_ref))
}
