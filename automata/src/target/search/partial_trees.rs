//! Hash-consed trees that grow one child at a time, in the canonical order.

use std::cmp::Ordering;

use hashbrown::HashMap;

use super::curried::Item;
use crate::index_type;
use crate::tree::{Alphabet, Forest, Size, Symbol, Tree};

index_type! {
    /// A tree, or a symbol over its first children.
    pub(super) PartialTree
}

impl PartialTree {
    /// The partial tree for [`Item::NOTHING`] or a bare symbol, which has the item's number.
    pub fn axiom(item: Item) -> Self {
        Self(item.0)
    }
}

/// What a partial tree consists of: a symbol over its first children, and one more child. It can be compared with
/// others before it is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct TreeParts {
    pub size: Size,
    pub symbol: Symbol,
    pub parts: [PartialTree; 2],
}

#[derive(Clone, Debug)]
pub(super) struct PartialTrees {
    entries: Vec<TreeParts>,
    numbers: HashMap<[PartialTree; 2], PartialTree>,
    axioms: usize,
}

impl PartialTrees {
    pub fn new(alphabet: &Alphabet) -> Self {
        let axiom = |size, symbol| TreeParts { size, symbol, parts: [PartialTree::axiom(Item::DEAD); 2] };
        let mut entries = vec![axiom(Size::ZERO, Symbol(0)); Item::bare(Symbol(0)).index()];
        entries.extend(alphabet.symbols().map(|symbol| axiom(Size::ONE, symbol)));
        Self { axioms: entries.len(), entries, numbers: HashMap::new() }
    }

    #[inline]
    pub fn get(&self, part: PartialTree) -> &TreeParts {
        &self.entries[part.index()]
    }

    #[inline]
    pub fn join(&self, parts: [PartialTree; 2]) -> TreeParts {
        let [left, right] = parts.map(|part| self.get(part));
        TreeParts { size: left.size + right.size, symbol: left.symbol, parts }
    }

    pub fn store(&mut self, tree: TreeParts) -> PartialTree {
        *self.numbers.entry(tree.parts).or_insert_with(|| {
            self.entries.push(tree);
            PartialTree::at(self.entries.len() - 1)
        })
    }

    /// Fewer nodes first, then by root symbol, then by children from the left.
    ///
    /// Both must be whole trees, or else have equally many children.
    #[inline]
    pub fn order<'a>(&'a self, mut a: &'a TreeParts, mut b: &'a TreeParts) -> Ordering {
        loop {
            let order = (a.size, a.symbol).cmp(&(b.size, b.symbol));
            if order.is_ne() || a.parts == b.parts {
                return order;
            }
            while a.parts[0] != b.parts[0] {
                (a, b) = (self.get(a.parts[0]), self.get(b.parts[0]));
            }
            (a, b) = (self.get(a.parts[1]), self.get(b.parts[1]));
        }
    }

    /// A whole tree in a forest of its own, where it is the last.
    pub fn export(&self, root: PartialTree) -> (Forest, Tree) {
        let (mut forest, mut trees) = (Forest::new(), HashMap::new());
        let (mut stack, mut children) = (vec![root], Vec::new());
        while let Some(&part) = stack.last() {
            let waiting = stack.len();
            children.clear();
            for child in self.children_from_the_right(part) {
                match trees.get(&child) {
                    Some(&tree) => children.push(tree),
                    None => stack.push(child),
                }
            }
            if stack.len() == waiting {
                children.reverse();
                trees.insert(part, forest.add(self.get(part).symbol, &children));
                stack.pop();
            }
        }
        (forest, trees[&root])
    }

    fn children_from_the_right(&self, tree: PartialTree) -> impl Iterator<Item = PartialTree> {
        let spine = std::iter::successors(Some(tree), |&part| Some(self.get(part).parts[0]));
        let children =
            spine.take_while(|part| part.index() >= self.axioms).map(|part| self.get(part).parts[1]);
        children.filter(|&child| child != PartialTree::axiom(Item::NOTHING))
    }
}
