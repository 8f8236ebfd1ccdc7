//! The search for the smallest counterexample, which survives changes to the hypothesis.
//!
//! # How it works
//!
//! A counterexample is a tree that leads the target to an accepting state and the hypothesis to a rejecting one, or
//! the other way round. So the search looks for the smallest tree that reaches each *pair* of states, in order of size,
//! as Dijkstra's algorithm does for paths (Knuth, "A generalization of Dijkstra's algorithm", 1977). Three things are
//! added to that.
//!
//! 1. **Currying** ([`curried`]). A rule of rank k would have to be tried over all k-tuples of pairs. So each automaton
//!    reads a node's children one at a time, and a *step* has just two inputs. Its states are *items*: an item is
//!    a state, or a symbol with the states of its first children. The trees that reach items are [`partial_trees`].
//! 2. **An estimate**, as in A*. One automaton must accept a counterexample, so the context around a pair is at least as
//!    large as the smaller of the two items' smallest accepting contexts. Pairs take their turns by their own size
//!    plus that estimate.
//! 3. **Repair** ([`product`], [`offers`]). Each way found to reach a pair is an *offer*, and the pair keeps them all.
//!    When its turn comes it is *settled*: its best offer becomes its *witness*, and it is combined with the pairs that
//!    were settled before it. A change to the hypothesis unsettles only the pairs whose witnesses used the changed
//!    step. They take their next best offers, so the work follows the size of the change.
//!
//! # Invariants
//!
//! - A settled pair's witness leads the two automata to the pair's items, and is built from the witnesses of two
//!   settled pairs. Retracting a pair therefore retracts all that rest on it.
//! - Offers and disagreements may be stale. Each is checked when it is taken from its heap, and not before.
//! - Every unsettled pair with a valid offer is in the queue, under a bound that is not above the size of any
//!   counterexample through it. Estimates never overstate, even after a rule is removed.
//! - The search stops only when the least bound in the queue is above the size of the best disagreement. All trees of that
//!   size have then had their turn, so the answer is the first in the order of trees, however states are numbered.
//!
//! # Example
//!
//! The target is `a -> P; f(P,P) -> F`. The hypothesis is `a -> p; f(p,p) -> q; f(q,p) -> q`, where `q` accepts.
//! Below, `f·P` is the item "`f` has read a first child in state `P`", and `-` is the dead item.
//!
//! | Pair | Witness | Size | Estimate | |
//! |---|---|---|---|---|
//! | `P`, `p` | `a` | 1 | 2 | |
//! | `f·P`, `f·p` | `f(a,` | 2 | 1 | |
//! | `F`, `q` | `f(a,a)` | 3 | 0 | both accept |
//! | `-`, `f·q` | `f(f(a,a),` | 4 | 1 | only the hypothesis goes on |
//! | `-`, `q` | `f(f(a,a),a)` | 5 | 0 | they disagree: this is the answer |
//!
//! If the learner now removes `f(q,p) -> q`, only the last pair is unsettled. It has no other valid offer, so the
//! queue runs empty and the automata are equivalent.

mod curried;
mod offers;
mod partial_trees;
mod prepared;
mod product;

use std::cmp::Reverse;
use std::sync::Arc;

use self::curried::{Curried, Item};
use self::partial_trees::PartialTree;
pub use self::prepared::WorkLimit;
pub(super) use self::prepared::{BASE_WORK, PreparedTarget, step_count};
use self::product::{HYPOTHESIS, Offer, Pair, Product, TARGET, Turn};
use crate::automaton::{Changes, Dfta};
use crate::collections::Heap;
use crate::tree::{Counterexample, Size};

#[derive(Clone, Debug)]
pub(super) struct Search {
    target: Arc<PreparedTarget>,
    hypothesis: Curried,
    product: Product,
    /// The settled pairs on which the automata disagree, and some on which they did.
    disagreements: Heap<(PartialTree, Pair)>,
    /// Settled pairs to retract, since their witnesses used a changed step or a smaller tree was offered.
    doubted: Vec<Pair>,
    /// The steps of the product that were found and not yet offered: their inputs and results.
    found: Vec<([Pair; 2], [Item; 2])>,
    /// All work since the search began.
    pub work: usize,
    /// Whether it met sizes too large to count. Its answer then depends on its history.
    pub saturated: bool,
}

impl Search {
    pub fn new(target: Arc<PreparedTarget>, hypothesis: &Dfta) -> Self {
        let mut search = Self {
            target,
            hypothesis: Curried::new(hypothesis),
            product: Product::new(hypothesis.alphabet()),
            disagreements: Heap::new(),
            doubted: Vec::new(),
            found: Vec::new(),
            work: 0,
            saturated: false,
        };
        for item in std::iter::once(Item::NOTHING).chain(hypothesis.alphabet().symbols().map(Item::bare)) {
            let pair = search.product.pair([item; 2]);
            search.product.settle(pair, PartialTree::axiom(item), [pair; 2]);
            search.combine(pair, Size::NEVER);
        }
        search
    }

    /// The smallest counterexample for the hypothesis as it stands, unless all work together passes `limit`.
    pub fn run(&mut self, limit: usize) -> Result<Option<Counterexample>, WorkLimit> {
        self.repair(limit)?;
        let mut level = Vec::new();
        loop {
            self.retract_doubted();
            self.check(limit)?;
            let best = self.smallest_disagreement();
            let size = best.map_or(Size::NEVER, |(tree, _)| self.product.trees.get(tree).size);
            let next = self.product.queue.peek().map(|&Reverse((turn, _))| turn);
            let Some(turn) = next.filter(|turn| turn.bound <= size && size != Size::HUGE) else {
                return Ok(best.map(|(tree, pair)| self.counterexample(tree, pair)));
            };
            self.saturated |= turn.bound == Size::HUGE;
            // All pairs with the same turn choose before any is settled, so that their numbers cannot matter.
            while let Some(&Reverse((next, pair))) = self.product.queue.peek()
                && next == turn
            {
                self.product.queue.pop();
                if turn.size == Size::ZERO {
                    self.combine(pair, turn.bound);
                    self.check(limit)?;
                } else {
                    level.extend(self.choose(pair, turn).map(|offer| (pair, offer)));
                }
            }
            for (pair, Offer { tree, inputs }) in level.drain(..) {
                if self.product.tree(pair).is_none() {
                    let tree = self.product.trees.store(tree);
                    self.product.settle(pair, tree, inputs);
                    self.note_disagreement(pair);
                    self.combine(pair, turn.bound);
                    self.check(limit)?;
                }
            }
        }
    }

    /// Notes changes to the hypothesis. The next run carries them into the product.
    pub fn apply(&mut self, changes: &Changes) {
        for &(state, accepting) in &changes.accepting {
            self.hypothesis.set_accepting(state, accepting);
        }
        for (symbol, children, destination) in &changes.rules {
            self.hypothesis.set(*symbol, children, *destination);
        }
    }

    /// Roughly the bytes that it takes, but for the target's.
    pub fn footprint(&self) -> usize {
        24 * self.work + 200 * (self.hypothesis.items.len() + self.hypothesis.steps.len())
    }

    /// Carries the hypothesis's changes into the product.
    fn repair(&mut self, limit: usize) -> Result<(), WorkLimit> {
        let effects = self.hypothesis.settle();
        // Counts what a new search would spend on the new steps, so that this one never counts less.
        let partners = |&item: &Item| self.product.partners(HYPOTHESIS, item).len();
        self.work += effects.added.iter().map(partners).sum::<usize>();
        for (inputs, before) in effects.steps {
            let [lefts, rights] = inputs.map(|item| self.product.partners(HYPOTHESIS, item).len());
            self.work += 1 + lefts * rights / 8;
            self.check(limit)?;
            self.redirect(inputs, before);
        }
        for item in effects.nearer {
            self.work += self.product.holders(item).len();
            self.product.holders(item).to_vec().into_iter().for_each(|pair| self.enqueue(pair));
        }
        for item in effects.flipped {
            let partners = self.product.partners(HYPOTHESIS, item).to_vec();
            self.work += partners.len();
            partners.into_iter().for_each(|partner| self.note_disagreement(partner.pair));
        }
        Ok(())
    }

    fn retract_doubted(&mut self) {
        let mut retracted = Vec::new();
        while let Some(pair) = self.doubted.pop() {
            self.product.retract(pair, &mut retracted);
        }
        retracted.into_iter().for_each(|pair| self.enqueue(pair));
    }

    /// Queues an unsettled pair under its best offer.
    fn enqueue(&mut self, pair: Pair) {
        let node = self.product.node(pair);
        if let (None, Some(offer)) = (node.witness, node.offers.least()) {
            self.product.queue.push(Reverse((self.turn(pair, offer.tree.size), pair)));
        }
    }

    /// The turn of a pair with a tree of this size. One of the automata must accept a counterexample, so the
    /// smaller of their smallest accepting contexts bounds what is still to come.
    fn turn(&self, pair: Pair, size: Size) -> Turn {
        let [target, hypothesis] = self.product.node(pair).items;
        let estimate = self.target.curried.info(target).outside.min(self.hypothesis.info(hypothesis).outside);
        Turn { bound: size + estimate, size }
    }

    /// The best valid offer for an unsettled pair, if its turn is not after `now`.
    fn choose(&mut self, pair: Pair, now: Turn) -> Option<Offer> {
        loop {
            let node = self.product.node(pair);
            let offer = *node.offers.least().filter(|_| node.witness.is_none())?;
            if offer.inputs.map(|input| self.product.tree(input)) == offer.tree.parts.map(Some)
                && self.hypothesis.next(self.items(offer.inputs, HYPOTHESIS)) == node.items[HYPOTHESIS]
            {
                if self.turn(pair, offer.tree.size) <= now {
                    return Some(offer);
                }
                self.enqueue(pair);
                return None;
            }
            let Product { nodes, trees, .. } = &mut self.product;
            nodes[pair.index()].offers.pop(|a, b| trees.order(&a.tree, &b.tree).is_lt());
        }
    }

    fn note_disagreement(&mut self, pair: Pair) {
        if let Some(tree) = self.product.tree(pair).filter(|_| self.disagree(pair)) {
            self.disagreements.push((tree, pair), |a, b| self.product.trees.is_less(a.0, b.0));
        }
    }

    fn smallest_disagreement(&mut self) -> Option<(PartialTree, Pair)> {
        loop {
            let &(tree, pair) = self.disagreements.least()?;
            if self.product.tree(pair) == Some(tree) && self.disagree(pair) {
                return Some((tree, pair));
            }
            self.disagreements.pop(|a, b| self.product.trees.is_less(a.0, b.0));
        }
    }

    fn disagree(&self, pair: Pair) -> bool {
        self.member(pair) != self.hypothesis.info(self.product.node(pair).items[HYPOTHESIS]).accepting
    }

    fn member(&self, pair: Pair) -> bool {
        self.target.curried.info(self.product.node(pair).items[TARGET]).accepting
    }

    fn counterexample(&self, tree: PartialTree, pair: Pair) -> Counterexample {
        let (forest, tree) = self.product.trees.export(tree);
        Counterexample { forest, tree, member: self.member(pair) }
    }

    /// One automaton's items in two pairs.
    #[inline]
    fn items(&self, pairs: [Pair; 2], automaton: usize) -> [Item; 2] {
        pairs.map(|pair| self.product.node(pair).items[automaton])
    }

    fn check(&self, limit: usize) -> Result<(), WorkLimit> {
        if self.work <= limit { Ok(()) } else { Err(WorkLimit) }
    }
}
