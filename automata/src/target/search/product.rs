//! The product of a target and a hypothesis, as far as the search for a counterexample has needed it.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::curried::Item;
use super::partial_trees::{PartialTree, PartialTrees, TreeParts};
use crate::collections::Heap;
use crate::index_type;
use crate::tree::{Alphabet, Size};

/// The positions of the two automata in a pair.
pub(super) const TARGET: usize = 0;
pub(super) const HYPOTHESIS: usize = 1;

index_type! {
    /// A pair of items, one of the target and one of the hypothesis, that some tree reaches.
    pub(super) Pair
}

impl Pair {
    /// The pair that holds [`Item::NOTHING`] or a bare symbol twice. A search makes these first, in order.
    pub fn axiom(item: Item) -> Self {
        Self(item.0 - Item::NOTHING.0)
    }
}

/// A way to reach a pair from two others. It goes stale when they, or the hypothesis, change.
#[derive(Clone, Copy, Debug)]
pub(super) struct Offer {
    pub tree: TreeParts,
    pub inputs: [Pair; 2],
}

/// The order of offers in a [`Heap`]: that of their trees.
#[inline]
pub(super) fn by_tree(trees: &PartialTrees) -> impl Fn(&Offer, &Offer) -> bool {
    |one, other| trees.order(&one.tree, &other.tree).is_lt()
}

/// The smallest tree found for a pair, and the pairs that it was made from.
#[derive(Clone, Copy, Debug)]
pub(super) struct Witness {
    pub tree: PartialTree,
    pub inputs: [Pair; 2],
}

/// When the search comes to a pair.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Turn {
    /// No counterexample through the pair is smaller than this.
    pub bound: Size,
    /// The size of the pair's own tree. Zero marks a settled pair that is to be combined further, up to `bound`.
    pub size: Size,
}

/// What the search knows of a pair.
#[derive(Clone, Debug)]
pub(super) struct Node {
    pub items: [Item; 2],
    /// Present while the pair is settled.
    pub witness: Option<Witness>,
    pub offers: Heap<Offer>,
    /// The pairs whose witnesses were made from this one's.
    dependents: SmallVec<[Pair; 4]>,
    /// While it is settled, its entry in the lists of partners.
    pub partner: Partner,
    /// While it is settled, the size up to which it has been combined with the pairs settled before it.
    pub combined: u32,
    /// How often it has been unsettled.
    pub retractions: u32,
}

/// A settled pair. Lists of them ascend, so that a search can stop at a size.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Partner {
    /// The size of its witness, clamped.
    pub size: u32,
    /// How many settlings came before its own.
    pub age: u32,
    pub pair: Pair,
}

#[derive(Clone, Debug)]
pub(super) struct Product {
    pub nodes: Vec<Node>,
    numbers: HashMap<[Item; 2], Pair>,
    /// For each automaton and live item, the settled pairs that hold it.
    partners: [Vec<SmallVec<[Partner; 1]>>; 2],
    settlings: u32,
    /// For each item of the hypothesis, all pairs that hold it.
    holders: Vec<SmallVec<[Pair; 4]>>,
    pub trees: PartialTrees,
    pub queue: BinaryHeap<Reverse<(Turn, Pair)>>,
}

impl Product {
    pub fn new(alphabet: &Alphabet) -> Self {
        let (nodes, numbers, partners, holders, queue) = Default::default();
        Self { nodes, numbers, partners, settlings: 0, holders, trees: PartialTrees::new(alphabet), queue }
    }

    #[inline]
    pub fn node(&self, pair: Pair) -> &Node {
        &self.nodes[pair.index()]
    }

    /// The witness of a settled pair.
    #[inline]
    pub fn tree(&self, pair: Pair) -> Option<PartialTree> {
        self.node(pair).witness.map(|witness| witness.tree)
    }

    /// Whether an offer's tree is made from the witnesses that its inputs have now.
    pub fn is_current(&self, offer: &Offer) -> bool {
        offer.inputs.map(|input| self.tree(input)) == offer.tree.parts.map(Some)
    }

    pub fn find(&self, items: [Item; 2]) -> Option<Pair> {
        self.numbers.get(&items).copied()
    }

    pub fn pair(&mut self, items: [Item; 2]) -> Pair {
        *self.numbers.entry(items).or_insert_with(|| {
            let (pair, offers, dependents) = (Pair::at(self.nodes.len()), Heap::new(), SmallVec::new());
            let partner = Partner { size: 0, age: 0, pair };
            self.nodes.push(Node {
                items,
                witness: None,
                offers,
                dependents,
                partner,
                combined: 0,
                retractions: 0,
            });
            list(&mut self.holders, items[HYPOTHESIS]).push(pair);
            pair
        })
    }

    /// The settled pairs that hold an item of one automaton.
    #[inline]
    pub fn partners(&self, automaton: usize, item: Item) -> &[Partner] {
        self.partners[automaton].get(item.index()).map_or(&[], SmallVec::as_slice)
    }

    /// All pairs that hold an item of the hypothesis.
    pub fn holders(&self, item: Item) -> &[Pair] {
        self.holders.get(item.index()).map_or(&[], SmallVec::as_slice)
    }

    /// Makes `tree` the witness of a pair, which thereby becomes a partner for others.
    pub fn settle(&mut self, pair: Pair, tree: PartialTree, inputs: [Pair; 2]) {
        let node = &mut self.nodes[pair.index()];
        node.witness = Some(Witness { tree, inputs });
        node.partner = Partner { size: self.trees.get(tree).size.clamped(), age: self.settlings, pair };
        node.combined = 0;
        self.settlings += 1;
        for (lists, item) in self.partners.iter_mut().zip(node.items).filter(|&(_, item)| item != Item::DEAD)
        {
            let partners = list(lists, item);
            partners.insert(partners.partition_point(|&other| other < node.partner), node.partner);
        }
        inputs.iter().for_each(|input| self.nodes[input.index()].dependents.push(pair));
    }

    /// Unsettles a pair and all whose witnesses rest on it, and lists them in `retracted`.
    pub fn retract(&mut self, pair: Pair, retracted: &mut Vec<Pair>) {
        let mut next = retracted.len();
        self.unsettle(pair, retracted);
        while let Some(&pair) = retracted.get(next) {
            while let Some(dependent) = self.nodes[pair.index()].dependents.pop() {
                if self.node(dependent).witness.is_some_and(|witness| witness.inputs.contains(&pair)) {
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
        self.nodes[pair.index()].retractions += 1;
        let Node { items, partner, .. } = *self.node(pair);
        for (lists, item) in self.partners.iter_mut().zip(items).filter(|&(_, item)| item != Item::DEAD) {
            let partners = &mut lists[item.index()];
            partners.remove(partners.partition_point(|&other| other < partner));
        }
    }
}

fn list<List: Clone + Default>(lists: &mut Vec<List>, item: Item) -> &mut List {
    if lists.len() <= item.index() {
        lists.resize(item.index() + 1, List::default());
    }
    &mut lists[item.index()]
}
