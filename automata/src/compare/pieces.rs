//! Hash-consed trees that grow one child at a time, in the canonical order.

use std::cmp::Ordering;

use hashbrown::HashMap;

use super::curried::Item;
use crate::size::Size;
use crate::{Alphabet, Forest, Symbol, Tree, index_type};

index_type! {
    /// A tree, or a symbol over its first children.
    pub(super) Piece
}

impl Piece {
    /// The piece for [`Item::NOTHING`] or a bare symbol, which has the item's number.
    pub fn axiom(item: Item) -> Self {
        Self(item.0)
    }
}

/// A piece that need not be stored: a symbol over its first children, and one more child.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Joint {
    pub size: Size,
    pub symbol: Symbol,
    pub parts: [Piece; 2],
}

#[derive(Clone, Debug)]
pub(super) struct Pieces {
    joints: Vec<Joint>,
    numbers: HashMap<[Piece; 2], Piece>,
    axioms: usize,
}

impl Pieces {
    pub fn new(alphabet: &Alphabet) -> Self {
        let axiom = |size, symbol| Joint { size, symbol, parts: [Piece::axiom(Item::DEAD); 2] };
        let mut joints = vec![axiom(Size::ZERO, Symbol(0)); Item::bare(Symbol(0)).index()];
        joints.extend(alphabet.symbols().map(|symbol| axiom(Size::ONE, symbol)));
        Self { axioms: joints.len(), joints, numbers: HashMap::new() }
    }

    #[inline]
    pub fn get(&self, piece: Piece) -> &Joint {
        &self.joints[piece.index()]
    }

    #[inline]
    pub fn join(&self, parts: [Piece; 2]) -> Joint {
        let [left, right] = parts.map(|part| self.get(part));
        Joint { size: left.size + right.size, symbol: left.symbol, parts }
    }

    pub fn store(&mut self, joint: Joint) -> Piece {
        *self.numbers.entry(joint.parts).or_insert_with(|| {
            self.joints.push(joint);
            Piece::at(self.joints.len() - 1)
        })
    }

    /// Fewer nodes first, then by root symbol, then by children from the left.
    ///
    /// Both must be whole trees, or else have equally many children.
    #[inline]
    pub fn order<'a>(&'a self, mut a: &'a Joint, mut b: &'a Joint) -> Ordering {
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
    pub fn export(&self, root: Piece) -> (Forest, Tree) {
        let (mut forest, mut trees) = (Forest::new(), HashMap::new());
        let (mut stack, mut children) = (vec![root], Vec::new());
        while let Some(&piece) = stack.last() {
            let waiting = stack.len();
            children.clear();
            for child in self.children_from_the_right(piece) {
                match trees.get(&child) {
                    Some(&tree) => children.push(tree),
                    None => stack.push(child),
                }
            }
            if stack.len() == waiting {
                children.reverse();
                trees.insert(piece, forest.add(self.get(piece).symbol, &children));
                stack.pop();
            }
        }
        (forest, trees[&root])
    }

    fn children_from_the_right(&self, tree: Piece) -> impl Iterator<Item = Piece> {
        let spine = std::iter::successors(Some(tree), |&piece| Some(self.get(piece).parts[0]));
        let children =
            spine.take_while(|piece| piece.index() >= self.axioms).map(|piece| self.get(piece).parts[1]);
        children.filter(|&child| child != Piece::axiom(Item::NOTHING))
    }
}
