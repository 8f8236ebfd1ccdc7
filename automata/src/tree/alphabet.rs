//! Symbols and their numbers.

use hashbrown::HashMap;

use super::shape::Shape;
use crate::index_type;

index_type! {
    /// A symbol of an [`Alphabet`]. Symbols are ordered by their numbers.
    pub Symbol
}

/// What makes a symbol: a name, foot marks and the shape of its children.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Label {
    /// Any text.
    pub name: String,
    /// The dimensions for whose yield this symbol is a foot, in ascending order.
    pub marks: Vec<u8>,
    /// The structure of the children.
    pub shape: Shape,
}

impl Label {
    /// The nameless leaf, written `ε`. Its yield is empty, and in dimension 1 every word starts with it.
    pub fn empty_leaf() -> Self {
        Self::ranked("", 0)
    }

    /// What the name of a leaf starts with if its yield is empty too. So each nonterminal can have its own empty leaf.
    pub(crate) const EMPTY_PREFIX: &str = "ε@";

    /// Whether this is a leaf whose yield is empty: one without a name, or one named like `ε@list`.
    pub fn is_empty_leaf(&self) -> bool {
        self.shape.rank() == 0 && (self.name.is_empty() || self.name.starts_with(Self::EMPTY_PREFIX))
    }

    /// The text that it gives as a leaf of a yield.
    pub(crate) fn letter(&self) -> &str {
        if self.is_empty_leaf() { "" } else { &self.name }
    }

    /// An unmarked symbol whose children stand side by side.
    pub fn ranked(name: impl Into<String>, rank: u32) -> Self {
        Self { name: name.into(), marks: Vec::new(), shape: Shape::row(rank) }
    }
}

/// Why labels make no alphabet.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages explain the fields")]
#[non_exhaustive]
pub enum AlphabetError {
    #[error("the dimension is {0}, but must be from 1 to {max}", max = Alphabet::MAX_DIMENSION)]
    Dimension(u64),
    #[error("symbol `{name}` has {rank} children, and the limit is {}", Alphabet::MAX_RANK)]
    Rank { name: String, rank: usize },
    #[error("the ranks of all symbols add up to more than the limit of {}", Alphabet::MAX_RANK_SUM)]
    RankSum,
    #[error(
        "the children of symbol `{name}` have the shape `{shape}`, which does not fit dimension {dimension}"
    )]
    Shape { name: String, shape: Shape, dimension: u8 },
    #[error("the foot marks of symbol `{name}` must rise, and lie between 2 and the dimension, {dimension}")]
    Marks { name: String, dimension: u8 },
    #[error("in dimension 1, symbol 0 is the nameless start leaf, and every other has a name and rank 1")]
    Letter,
    #[error("symbol `{name}` is listed twice")]
    Repeated { name: String },
}

/// The numbered symbols of one dimension.
///
/// ```
/// use arboracle_automata::{Alphabet, Label, Symbol};
///
/// let alphabet = Alphabet::terms([("a", 0), ("f", 2)]);
/// assert_eq!(alphabet.find(&Label::ranked("f", 2)), Some(Symbol(1)));
/// assert_eq!(alphabet.rank(Symbol(1)), 2);
/// ```
///
/// # Panics
/// A method that takes a [`Symbol`] panics if the alphabet does not have it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Alphabet {
    dimension: u8,
    labels: Vec<Label>,
    ranks: Vec<u32>,
    rank_sum: usize,
    numbers: HashMap<Label, Symbol>,
}

impl Alphabet {
    /// In dimension 1, the nameless leaf over which every word is a chain.
    pub const START: Symbol = Symbol(0);
    /// The highest dimension.
    pub const MAX_DIMENSION: u8 = 32;
    /// The most children that a symbol may have.
    pub const MAX_RANK: usize = 1_000;
    /// The most children that all symbols together may have.
    pub const MAX_RANK_SUM: usize = 10_000_000;

    /// An alphabet without symbols, but for [`START`](Self::START) in dimension 1.
    ///
    /// # Panics
    /// If the dimension is 0 or above [`MAX_DIMENSION`](Self::MAX_DIMENSION).
    pub fn new(dimension: u8) -> Self {
        assert!((1..=Self::MAX_DIMENSION).contains(&dimension), "there is no dimension {dimension}");
        let mut alphabet =
            Self { dimension, labels: Vec::new(), ranks: Vec::new(), rank_sum: 0, numbers: HashMap::new() };
        if dimension == 1 {
            alphabet.add_unchecked(Label::empty_leaf());
        }
        alphabet
    }

    /// Checks labels from a file or a message, and numbers them as listed. In dimension 1, the start leaf comes first.
    pub fn from_labels(
        dimension: u32,
        labels: impl IntoIterator<Item = Label>,
    ) -> Result<Self, AlphabetError> {
        let mut alphabet = Self::new(Self::check_dimension(dimension.into())?);
        for (number, label) in labels.into_iter().enumerate() {
            let symbol = alphabet.try_add(label)?;
            if symbol.index() < number {
                return Err(AlphabetError::Repeated { name: alphabet.label(symbol).name.clone() });
            } else if symbol.index() > number {
                return Err(AlphabetError::Letter);
            }
        }
        Ok(alphabet)
    }

    /// The dimension with this number, if there is one.
    pub(crate) fn check_dimension(number: u64) -> Result<u8, AlphabetError> {
        let dimension = u8::try_from(number).ok().filter(|d| (1..=Self::MAX_DIMENSION).contains(d));
        dimension.ok_or(AlphabetError::Dimension(number))
    }

    /// The alphabet of words over these letters, which get the numbers from 1.
    ///
    /// # Panics
    /// If a letter is empty.
    pub fn words(letters: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let mut alphabet = Self::new(1);
        for letter in letters {
            alphabet.add(Label::ranked(letter, 1));
        }
        alphabet
    }

    /// The alphabet of ordinary trees over these names and ranks.
    ///
    /// # Panics
    /// If the ranks pass their limits.
    pub fn terms(symbols: impl IntoIterator<Item = (impl Into<String>, u32)>) -> Self {
        let mut alphabet = Self::new(2);
        for (name, rank) in symbols {
            alphabet.add(Label::ranked(name, rank));
        }
        alphabet
    }

    /// The symbol with this label, which is added if it is new and fits the dimension and the limits.
    pub fn try_add(&mut self, label: Label) -> Result<Symbol, AlphabetError> {
        if let Some(symbol) = self.find(&label) {
            return Ok(symbol);
        }
        let (dimension, rank) = (self.dimension, label.shape.rank());
        let marks_fit = label.marks.is_sorted_by(|a, b| a < b)
            && label.marks.iter().all(|mark| (2..=dimension).contains(mark));
        if dimension == 1 && (rank != 1 || label.name.is_empty()) {
            Err(AlphabetError::Letter)
        } else if rank > Self::MAX_RANK {
            Err(AlphabetError::Rank { name: label.name, rank })
        } else if self.rank_sum + rank > Self::MAX_RANK_SUM {
            Err(AlphabetError::RankSum)
        } else if !label.shape.fits(dimension) {
            Err(AlphabetError::Shape { name: label.name, shape: label.shape, dimension })
        } else if !marks_fit {
            Err(AlphabetError::Marks { name: label.name, dimension })
        } else {
            Ok(self.add_unchecked(label))
        }
    }

    /// The symbol with this label, which is added if it is new.
    ///
    /// # Panics
    /// Where [`try_add`](Self::try_add) gives an error.
    pub fn add(&mut self, label: Label) -> Symbol {
        self.try_add(label).expect("the label fits the alphabet")
    }

    pub(crate) fn add_unchecked(&mut self, label: Label) -> Symbol {
        *self.numbers.entry(label).or_insert_with_key(|label| {
            self.ranks.push(label.shape.rank() as u32);
            self.rank_sum += label.shape.rank();
            self.labels.push(label.clone());
            Symbol::at(self.labels.len() - 1)
        })
    }

    /// The symbol with this label.
    pub fn find(&self, label: &Label) -> Option<Symbol> {
        self.numbers.get(label).copied()
    }

    /// 1 for words, 2 for ordinary trees, and so on.
    pub fn dimension(&self) -> u8 {
        self.dimension
    }

    /// The number of symbols, the start leaf included.
    pub fn len(&self) -> usize {
        self.labels.len()
    }

    /// Whether there is no symbol.
    pub fn is_empty(&self) -> bool {
        self.labels.is_empty()
    }

    /// All symbols, in order.
    pub fn symbols(&self) -> impl ExactSizeIterator<Item = Symbol> + Clone + use<> {
        (0..self.len()).map(Symbol::at)
    }

    /// The labels of all symbols, in order.
    pub fn labels(&self) -> &[Label] {
        &self.labels
    }

    /// The name, marks and shape of a symbol.
    pub fn label(&self, symbol: Symbol) -> &Label {
        &self.labels[symbol.index()]
    }

    /// The number of children of a symbol.
    #[inline]
    pub fn rank(&self, symbol: Symbol) -> usize {
        self.ranks[symbol.index()] as usize
    }

    /// The ranks of all symbols, by number.
    pub fn ranks(&self) -> &[u32] {
        &self.ranks
    }

    /// The nodes of a tree that users neither see nor pay for: 1 for a word's start leaf, else 0.
    pub fn hidden_nodes(&self) -> usize {
        usize::from(self.dimension == 1)
    }
}
