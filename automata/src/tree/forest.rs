//! Hash-consed trees and contexts.

use std::cmp::Ordering;

use hashbrown::HashSet;

use super::alphabet::{Alphabet, Symbol};
use crate::collections::Interner;
use crate::index_type;

index_type! {
    /// A tree in a [`Forest`].
    pub Tree
}

index_type! {
    /// A tree with one hole, in a [`Forest`].
    pub Context
}

/// Trees and contexts that share their parts. Equal trees have equal numbers, and children precede parents.
///
/// A forest knows no alphabet: callers give each symbol as many children as its rank.
///
/// ```
/// use arboracle_automata::{Context, Forest, Symbol};
///
/// let ([a, b, f], mut forest) = ([0, 1, 2].map(Symbol), Forest::new());
/// let leaves = [a, b].map(|leaf| forest.add(leaf, &[]));
/// let tree = forest.add(f, &leaves); // f(a,b)
/// let context = forest.descend(Context::HOLE, tree, 0); // f(□,b)
/// assert_eq!(forest.plug(context, leaves[0]), tree);
/// ```
///
/// # Panics
/// A method may panic if it is given a [`Tree`] or a [`Context`] of another forest.
#[derive(Clone, Debug, Default)]
pub struct Forest {
    nodes: Interner<Symbol, Tree>,
    sizes: Vec<u64>,
    context_sizes: Vec<u64>,
    frames: Interner<(Context, Symbol, u32), Tree>,
}

/// The node just above a context's hole.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Frame<'a> {
    /// The node's symbol.
    pub symbol: Symbol,
    /// Which child is the hole, from 0.
    pub hole: usize,
    /// The other children, from the left.
    pub siblings: &'a [Tree],
}

impl<'a> Frame<'a> {
    /// The node's children: `inner` in the hole, and each sibling as `value` gives it.
    #[inline]
    pub fn around<T, F: Fn(Tree) -> T + Copy>(
        self,
        inner: T,
        value: F,
    ) -> impl Iterator<Item = T> + use<'a, T, F> {
        let (left, right) = self.siblings.split_at(self.hole);
        let values = move |trees: &'a [Tree]| trees.iter().copied().map(value);
        values(left).chain([inner]).chain(values(right))
    }
}

impl Context {
    /// The context that is only a hole.
    pub const HOLE: Self = Self(0);
}

impl Forest {
    /// An empty forest.
    pub fn new() -> Self {
        Self::default()
    }

    /// The number of distinct trees.
    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    /// Whether there is no tree.
    pub fn is_empty(&self) -> bool {
        self.nodes.is_empty()
    }

    /// All trees, children before parents.
    pub fn trees(&self) -> impl DoubleEndedIterator<Item = Tree> + ExactSizeIterator + use<> {
        (0..self.len()).map(Tree::at)
    }

    /// The tree with this root and these children.
    pub fn add(&mut self, symbol: Symbol, children: &[Tree]) -> Tree {
        let number = self.nodes.intern(symbol, children);
        if number == self.sizes.len() {
            self.sizes.push(children.iter().fold(1, |size, &child| self.size(child).saturating_add(size)));
        }
        Tree::at(number)
    }

    /// The tree with this root and these children, if the forest holds it.
    pub fn find(&self, symbol: Symbol, children: &[Tree]) -> Option<Tree> {
        self.nodes.find(symbol, children).map(Tree::at)
    }

    /// The tree that is `tree` with `child` in place of its child number `position`.
    ///
    /// # Panics
    /// If `tree` has no child at that position.
    pub fn with_child(&mut self, tree: Tree, position: usize, child: Tree) -> Tree {
        let mut children = self.children(tree).to_vec();
        children[position] = child;
        self.add(self.symbol(tree), &children)
    }

    /// The chain of these letters over the start leaf; the last letter is its root.
    pub fn word(&mut self, letters: impl IntoIterator<Item = Symbol>) -> Tree {
        let empty = self.add(Alphabet::START, &[]);
        letters.into_iter().fold(empty, |prefix, letter| self.add(letter, &[prefix]))
    }

    /// The letters of a word, from the first.
    pub fn letters(&self, word: Tree) -> Vec<Symbol> {
        let prefixes = std::iter::successors(Some(word), |&prefix| self.children(prefix).first().copied());
        let mut letters: Vec<Symbol> = prefixes.map(|prefix| self.symbol(prefix)).collect();
        letters.pop();
        letters.reverse();
        letters
    }

    /// The symbol at a tree's root.
    #[inline]
    pub fn symbol(&self, tree: Tree) -> Symbol {
        self.nodes.get(tree.index()).0
    }

    /// A tree's direct subtrees.
    #[inline]
    pub fn children(&self, tree: Tree) -> &[Tree] {
        self.nodes.get(tree.index()).1
    }

    /// The number of nodes that the tree would have if unfolded. It saturates.
    #[inline]
    pub fn size(&self, tree: Tree) -> u64 {
        self.sizes[tree.index()]
    }

    /// The number of nodes that a context would have if unfolded, without its hole. It saturates.
    #[inline]
    pub fn context_size(&self, context: Context) -> u64 {
        context.index().checked_sub(1).map_or(0, |number| self.context_sizes[number])
    }

    /// The distinct subtrees of `roots`, themselves included, children before parents.
    pub fn subtrees(&self, roots: impl IntoIterator<Item = Tree>) -> Vec<Tree> {
        let mut seen = HashSet::with_capacity(32);
        let mut found: Vec<Tree> = roots.into_iter().filter(|&root| seen.insert(root)).collect();
        let mut next = 0;
        while let Some(&tree) = found.get(next) {
            if self.prefers_a_sweep(found.len()) {
                return self.sweep(&found);
            }
            found.extend(self.children(tree).iter().filter(|&&child| seen.insert(child)));
            next += 1;
        }
        found.sort_unstable();
        found
    }

    /// Whether a pass over the whole forest costs less than hashing so many trees.
    fn prefers_a_sweep(&self, trees: usize) -> bool {
        trees > self.len() / 32
    }

    /// The subtrees of `roots`, found by one pass over the whole forest.
    fn sweep(&self, roots: &[Tree]) -> Vec<Tree> {
        let mut marks = vec![false; self.len()];
        roots.iter().for_each(|root| marks[root.index()] = true);
        for tree in self.trees().rev() {
            if marks[tree.index()] {
                self.children(tree).iter().for_each(|child| marks[child.index()] = true);
            }
        }
        self.trees().filter(|tree| marks[tree.index()]).collect()
    }

    /// A function that gives the position of a tree in `trees`, which must be sorted.
    pub(crate) fn positions<'a>(&self, trees: &'a [Tree]) -> impl Fn(&Tree) -> u32 + use<'a> {
        let mut table = Vec::new();
        if self.prefers_a_sweep(trees.len()) {
            table.resize(self.len(), 0);
            (0..).zip(trees).for_each(|(position, tree)| table[tree.index()] = position);
        }
        move |tree| {
            table.get(tree.index()).copied().unwrap_or_else(|| trees.partition_point(|t| t < tree) as u32)
        }
    }

    /// Copies a tree from another forest.
    pub fn import(&mut self, source: &Self, tree: Tree) -> Tree {
        let originals = source.subtrees([tree]);
        let position = source.positions(&originals);
        let (mut copies, mut children) = (Vec::with_capacity(originals.len()), Vec::new());
        for &original in &originals {
            children.clear();
            children.extend(source.children(original).iter().map(|child| copies[position(child) as usize]));
            copies.push(self.add(source.symbol(original), &children));
        }
        copies[originals.len() - 1]
    }

    /// The canonical order: fewer nodes first, then by root symbol, then by children from the left.
    pub fn compare(&self, mut left: Tree, mut right: Tree) -> Ordering {
        loop {
            let key = |tree| (self.size(tree), self.symbol(tree));
            let order = key(left).cmp(&key(right));
            match self.children(left).iter().zip(self.children(right)).find(|(l, r)| l != r) {
                Some((&l, &r)) if order.is_eq() => (left, right) = (l, r),
                _ => return order,
            }
        }
    }

    /// The context that has `frame` in the hole of `outer`.
    pub fn extend(&mut self, outer: Context, frame: Frame<'_>) -> Context {
        let number = self.frames.intern((outer, frame.symbol, frame.hole as u32), frame.siblings);
        if number == self.context_sizes.len() {
            let siblings = frame.siblings.iter().map(|&sibling| self.size(sibling));
            self.context_sizes
                .push(siblings.fold(self.context_size(outer).saturating_add(1), u64::saturating_add));
        }
        Context::at(1 + number)
    }

    /// The context that has `tree`, with its child number `hole` cut out, in the hole of `outer`.
    ///
    /// # Panics
    /// If `tree` has no child at that position.
    pub fn descend(&mut self, outer: Context, tree: Tree, hole: usize) -> Context {
        let mut siblings = self.children(tree).to_vec();
        siblings.remove(hole);
        self.extend(outer, Frame { symbol: self.symbol(tree), hole, siblings: &siblings })
    }

    /// The node above a context's hole, and the context around that node.
    #[inline]
    pub fn innermost(&self, context: Context) -> Option<(Frame<'_>, Context)> {
        let ((outer, symbol, hole), siblings) = self.frames.get(context.index().checked_sub(1)?);
        Some((Frame { symbol, hole: hole as usize, siblings }, outer))
    }

    /// The nodes on the path from a context's hole to its root.
    pub fn frames(&self, context: Context) -> impl Iterator<Item = Frame<'_>> + Clone {
        std::iter::successors(self.innermost(context), |&(_, outer)| self.innermost(outer))
            .map(|(frame, _)| frame)
    }

    /// The tree that has `tree` in the hole of `context`.
    pub fn plug(&mut self, mut context: Context, mut tree: Tree) -> Tree {
        let mut children = Vec::new();
        while let Some((frame, outer)) = self.innermost(context) {
            children.clear();
            children.extend(frame.around(tree, |sibling| sibling));
            (tree, context) = (self.add(frame.symbol, &children), outer);
        }
        tree
    }
}
