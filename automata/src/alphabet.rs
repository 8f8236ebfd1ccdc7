//! Symbols and their numbers.

use hashbrown::HashMap;

use crate::{Shape, Symbol};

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
    /// An unmarked symbol whose children stand side by side.
    pub fn ranked(name: impl Into<String>, rank: u32) -> Self {
        Self { name: name.into(), marks: Vec::new(), shape: Shape::row(rank) }
    }
}

/// The numbered symbols of one dimension.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Alphabet {
    dimension: u8,
    labels: Vec<Label>,
    ranks: Vec<u32>,
    numbers: HashMap<Label, Symbol>,
}

impl Alphabet {
    /// In dimension 1, the nameless leaf over which every word is a chain.
    pub const START: Symbol = Symbol(0);

    /// An alphabet without symbols, but for [`START`](Self::START) in dimension 1.
    pub fn new(dimension: u8) -> Self {
        let mut alphabet = Self { dimension, labels: Vec::new(), ranks: Vec::new(), numbers: HashMap::new() };
        if dimension == 1 {
            alphabet.add(Label::ranked("", 0));
        }
        alphabet
    }

    /// The alphabet of words over these letters, which get the numbers from 1.
    pub fn words(letters: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let mut alphabet = Self::new(1);
        for letter in letters {
            alphabet.add(Label::ranked(letter, 1));
        }
        alphabet
    }

    /// The alphabet of ordinary trees over these names and ranks.
    pub fn terms(symbols: impl IntoIterator<Item = (impl Into<String>, u32)>) -> Self {
        let mut alphabet = Self::new(2);
        for (name, rank) in symbols {
            alphabet.add(Label::ranked(name, rank));
        }
        alphabet
    }

    /// The symbol with this label, added if it is new.
    pub fn add(&mut self, label: Label) -> Symbol {
        *self.numbers.entry(label).or_insert_with_key(|label| {
            self.ranks.push(label.shape.rank() as u32);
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
