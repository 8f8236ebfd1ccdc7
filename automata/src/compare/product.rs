//! The product of a target and a hypothesis, as far as the search for a counterexample has needed it.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use hashbrown::HashMap;

use super::curried::Item;
use super::heap::Heap;
use super::pieces::{Joint, Piece, Pieces};
use crate::size::Size;
use crate::{Alphabet, index_type};

/// The positions of the two automata in a pair.
pub(super) const TARGET: usize = 0;
pub(super) const HYPOTHESIS: usize = 1;

index_type! {
    /// A pair of items, one of the target and one of the hypothesis, that some tree reaches.
    pub(super) Pair
}

/// A way to reach a pair from two others. It goes stale when they, or the hypothesis, change.
#[derive(Clone, Copy, Debug)]
pub(super) struct Offer {
    pub joint: Joint,
    pub inputs: [Pair; 2],
}

#[derive(Clone, Debug)]
pub(super) struct Node {
    pub items: [Item; 2],
    /// While the pair is settled: the smallest tree found for it, and the pairs that it was made from.
    pub witness: Option<(Piece, [Pair; 2])>,
    pub offers: Heap<Offer>,
    /// The pairs whose witnesses were made from this one's.
    dependents: Vec<Pair>,
    /// While it is settled, where it stands in the lists of partners.
    places: [u32; 2],
}

#[derive(Clone, Debug)]
pub(super) struct Product {
    pub nodes: Vec<Node>,
    numbers: HashMap<[Item; 2], Pair>,
    /// For each automaton and item, the settled pairs that hold it.
    partners: [Vec<Vec<Pair>>; 2],
    /// For each item of the hypothesis, all pairs that hold it.
    holders: Vec<Vec<Pair>>,
    pub pieces: Pieces,
    /// Unsettled pairs, by a lower bound on a counterexample through them, then by their own size.
    pub queue: BinaryHeap<Reverse<(Size, Size, Pair)>>,
}

impl Product {
    pub fn new(alphabet: &Alphabet) -> Self {
        Self {
            nodes: Vec::new(),
            numbers: HashMap::new(),
            partners: [Vec::new(), Vec::new()],
            holders: Vec::new(),
            pieces: Pieces::new(alphabet),
            queue: BinaryHeap::new(),
        }
    }

    #[inline]
    pub fn node(&self, pair: Pair) -> &Node {
        &self.nodes[pair.index()]
    }

    /// The witness of a settled pair.
    #[inline]
    pub fn tree(&self, pair: Pair) -> Option<Piece> {
        self.node(pair).witness.map(|(tree, _)| tree)
    }

    pub fn find(&self, items: [Item; 2]) -> Option<Pair> {
        self.numbers.get(&items).copied()
    }

    pub fn pair(&mut self, items: [Item; 2]) -> Pair {
        *self.numbers.entry(items).or_insert_with(|| {
            let (pair, offers, dependents) = (Pair::at(self.nodes.len()), Heap::new(), Vec::new());
            self.nodes.push(Node { items, witness: None, offers, dependents, places: [0; 2] });
            list(&mut self.holders, items[HYPOTHESIS]).push(pair);
            pair
        })
    }

    /// The settled pairs that hold an item of one automaton.
    #[inline]
    pub fn partners(&self, automaton: usize, item: Item) -> &[Pair] {
        self.partners[automaton].get(item.index()).map_or(&[], Vec::as_slice)
    }

    /// All pairs that hold an item of the hypothesis.
    pub fn holders(&self, item: Item) -> &[Pair] {
        self.holders.get(item.index()).map_or(&[], Vec::as_slice)
    }

    /// Settles a pair.
    pub fn settle(&mut self, pair: Pair, tree: Piece, inputs: [Pair; 2]) {
        let node = &mut self.nodes[pair.index()];
        node.witness = Some((tree, inputs));
        for automaton in [TARGET, HYPOTHESIS] {
            let partners = list(&mut self.partners[automaton], node.items[automaton]);
            node.places[automaton] = partners.len() as u32;
            partners.push(pair);
        }
        inputs.iter().for_each(|input| self.nodes[input.index()].dependents.push(pair));
    }

    /// Unsettles a pair and all whose witnesses rest on it, and lists them in `retracted`.
    pub fn retract(&mut self, pair: Pair, retracted: &mut Vec<Pair>) {
        let mut next = retracted.len();
        self.unsettle(pair, retracted);
        while let Some(&pair) = retracted.get(next) {
            while let Some(dependent) = self.nodes[pair.index()].dependents.pop() {
                if self.node(dependent).witness.is_some_and(|(_, inputs)| inputs.contains(&pair)) {
                    self.unsettle(dependent, retracted);
                }
            }
            next += 1;
        }
    }

    fn unsettle(&mut self, pair: Pair, retracted: &mut Vec<Pair>) {
        if self.nodes[pair.index()].witness.take().is_none() {
            return;
        }
        retracted.push(pair);
        let Node { items, places, .. } = *self.node(pair);
        for automaton in [TARGET, HYPOTHESIS] {
            let partners = &mut self.partners[automaton][items[automaton].index()];
            partners.swap_remove(places[automaton] as usize);
            if let Some(moved) = partners.get(places[automaton] as usize) {
                self.nodes[moved.index()].places[automaton] = places[automaton];
            }
        }
    }
}

fn list(lists: &mut Vec<Vec<Pair>>, item: Item) -> &mut Vec<Pair> {
    if lists.len() <= item.index() {
        lists.resize(item.index() + 1, Vec::new());
    }
    &mut lists[item.index()]
}
