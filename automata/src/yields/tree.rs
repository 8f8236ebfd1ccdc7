//! The yields of one tree.

use std::fmt;

use crate::format::{self, FormatError, dot::draw};
use crate::tree::{Alphabet, Forest, Label, Structure, Symbol, Tree};

/// A tree, or one of its yields. Its text has the syntax of terms.
#[derive(Clone, Debug)]
pub struct Yield<'a> {
    alphabet: &'a Alphabet,
    pub(super) nodes: Structure<Symbol>,
    pub(super) dimension: u8,
}

/// Why a tree has no yield.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages explain the fields")]
#[non_exhaustive]
pub enum YieldError {
    #[error("a tree of dimension {own} has no yield of dimension {asked}")]
    Dimension { own: u8, asked: u8 },
    #[error(
        "the yield of dimension {} is undefined: something hangs below a subtree `{root}` that has no foot, \
         which is one leaf of each shape on the way down, marked ^{dimension}",
        dimension - 1
    )]
    NoFoot { root: String, dimension: u8 },
    #[error(transparent)]
    TooLarge(#[from] FormatError),
}

/// The yield of a tree in a dimension from 1 up to its own, which gives the tree itself.
pub fn of<'a>(
    alphabet: &'a Alphabet,
    forest: &Forest,
    tree: Tree,
    dimension: u8,
) -> Result<Yield<'a>, YieldError> {
    let own = alphabet.dimension();
    if !(1..=own).contains(&dimension) {
        return Err(YieldError::Dimension { own, asked: dimension });
    }
    let whole = Yield { alphabet, nodes: format::unfold(alphabet, forest, tree)?, dimension: own };
    let mut result = (dimension..own).try_fold(whole, |tree, _| tree.direct())?;
    if dimension == 1 {
        let letters = result.order().into_iter().filter(|&node| !result.label(node).is_empty_leaf());
        result.nodes = Structure::chain(letters.map(|node| *result.nodes.value(node)));
    }
    Ok(result)
}

impl<'a> Yield<'a> {
    /// The names of its nodes in level order: for a string, its letters from the first.
    pub fn names(&self) -> Vec<&'a str> {
        self.order().into_iter().map(|node| self.label(node).name.as_str()).collect()
    }

    /// A drawing for Graphviz. Lines join a node to its children in dimension 2, and a dashed, numbered arrow leads to
    /// a successor in a higher one.
    pub fn draw(&self) -> String {
        draw::structure(self.alphabet, &self.nodes, self.dimension)
    }

    /// An ordinary tree as linguists write it, such as `(S (NP John) (VP sleeps))`. Inner nodes lose their constraints.
    ///
    /// It is `None` unless the yield has dimension 2.
    pub fn brackets(&self) -> Option<String> {
        (self.dimension == 2).then(|| {
            format::write_brackets(self.nodes.root, |node| {
                let children =
                    Vec::from_iter(self.nodes.children(node, 2).into_iter().map(|(child, _)| child));
                let label = self.label(node);
                (
                    if children.is_empty() {
                        format::write_word(label.letter())
                    } else {
                        format::category(&label.name).to_owned()
                    },
                    children,
                )
            })
        })
    }

    pub(super) fn label(&self, node: usize) -> &'a Label {
        self.alphabet.label(*self.nodes.value(node))
    }

    fn order(&self) -> Vec<usize> {
        self.nodes.level_order(self.nodes.root, self.dimension).into_iter().map(|(node, _)| node).collect()
    }

    /// The yield one dimension lower.
    ///
    /// The inner nodes vanish, and with them the links of the top dimension. Every other link joined two subtrees, and
    /// now joins two of their leaves. It ends at the second subtree's *head*, the leaf that is the root of its yield.
    /// It starts at the first subtree's foot if its dimension is one below the top, and else at that subtree's head.
    fn direct(&self) -> Result<Self, YieldError> {
        let (nodes, top) = (&self.nodes, self.dimension);
        let order = self.order();
        let mut heads = vec![0; nodes.len()];
        let mut feet = vec![None; nodes.len()];
        for &node in order.iter().rev() {
            (heads[node], feet[node]) = match nodes.successor(node, top) {
                None => (node, Some(node)),
                Some(first) => (heads[first], self.foot_child(node).and_then(|child| feet[child])),
            };
        }
        let mut lower = Structure::new((0..nodes.len()).map(|node| *nodes.value(node)));
        lower.root = heads[nodes.root];
        for node in order {
            for (k, successor) in nodes.successors(node).filter(|&(k, _)| k < top) {
                let start = if k + 1 == top { feet[node] } else { Some(heads[node]) };
                let root = || self.label(node).name.clone();
                let start = start.ok_or_else(|| YieldError::NoFoot { root: root(), dimension: top })?;
                lower.attach(start, k, heads[successor]);
            }
        }
        Ok(Self { alphabet: self.alphabet, nodes: lower, dimension: top - 1 })
    }

    /// The child that holds an inner node's foot: the marked one or, without marks, the only leaf of the shape.
    fn foot_child(&self, node: usize) -> Option<usize> {
        let (nodes, top) = (&self.nodes, self.dimension);
        let is_marked = |&child: &usize| self.label(child).marks.contains(&top);
        let is_leaf = |&child: &usize| nodes.successor(child, top - 1).is_none();
        let mut children: Vec<usize> =
            nodes.children(node, top).into_iter().map(|(child, _)| child).collect();
        if children.iter().any(is_marked) {
            children.retain(is_marked);
        } else {
            children.retain(is_leaf);
        }
        children.first().copied().filter(|child| children.len() == 1 && is_leaf(child))
    }
}

impl fmt::Display for Yield<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&format::write_structure(self.alphabet, &self.nodes))
    }
}
