//! The search for the smallest counterexample, which survives changes to the hypothesis.
//!
//! # How it works
//!
//! A counterexample is a tree that leads the target to an accepting state and the hypothesis to a rejecting one, or
//! the other way round. So the search looks for the smallest tree that reaches each *pair* of states, in order of size,
//! as Dijkstra's algorithm does for paths (Knuth, "A generalization of Dijkstra's algorithm", 1977). Four things are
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
//!    step. They take their next best offers, so the work follows the size of the change. [`fans`] keep that
//!    true where the alphabet is large.
//! 4. **Glances** ([`offers`]). Most trees within a bound are exactly as large as the bound, and matter only if they
//!    are counterexamples themselves. So they are just checked for that, and offered when the bound has passed them.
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
mod fans;
mod offers;
mod partial_trees;
mod prepared;
mod product;

use std::cmp::Reverse;
use std::sync::Arc;

use self::curried::{Curried, Item};
use self::fans::Fans;
use self::offers::Found;
use self::partial_trees::PartialTree;
pub use self::prepared::WorkLimit;
pub(super) use self::prepared::{BASE_WORK, PreparedTarget, step_count};
use self::product::{HYPOTHESIS, Node, Offer, Pair, Product, TARGET, Turn, Witness, by_tree};
use crate::automaton::{Changes, Dfta};
use crate::collections::Heap;
use crate::tree::{Counterexample, Size};

#[derive(Clone, Debug)]
pub(super) struct Search {
    target: Arc<PreparedTarget>,
    hypothesis: Curried,
    product: Product,
    fans: Fans,
    /// Trees on which the automata disagree, and some on which they did.
    disagreements: Heap<Offer>,
    /// Settled pairs to retract, since their witnesses used a changed step or a smaller tree was offered.
    doubted: Vec<Pair>,
    /// The steps of the product that were found and not yet offered.
    found: Vec<Found>,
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
            fans: Fans::default(),
            disagreements: Heap::new(),
            doubted: Vec::new(),
            found: Vec::new(),
            work: 0,
            saturated: false,
        };
        let axioms = std::iter::once(Item::NOTHING).chain(hypothesis.alphabet().symbols().map(Item::bare));
        for (item, pair) in Vec::from_iter(axioms.map(|item| (item, search.product.pair([item; 2])))) {
            search.product.settle(pair, PartialTree::axiom(item), [pair; 2]);
            search.combine(pair, Size::NEVER);
        }
        search
    }

    /// The smallest counterexample for the hypothesis as it stands, unless all work together passes `limit`.
    pub fn run(&mut self, limit: usize) -> Result<Option<Counterexample>, WorkLimit> {
        self.repair(limit)?;
        let (mut due, mut level) = (Vec::new(), Vec::new());
        loop {
            self.retract_doubted();
            self.check(limit)?;
            let best = self.smallest_disagreement();
            let size = best.map_or(Size::NEVER, |offer| offer.tree.size);
            let next = self.product.queue.peek().map(|&Reverse((turn, _))| turn);
            let Some(turn) = next.filter(|turn| turn.bound <= size && size != Size::HUGE) else {
                return Ok(best.map(|offer| self.counterexample(offer)));
            };
            self.saturated |= turn.bound == Size::HUGE;
            // All pairs with the same turn choose before any is settled, so that their numbers cannot matter.
            while let Some(&Reverse((next, pair))) = self.product.queue.peek()
                && next == turn
            {
                self.product.queue.pop();
                due.push(pair);
            }
            for pair in due.drain(..) {
                if turn.size == Size::ZERO {
                    self.combine(pair, turn.bound);
                    self.check(limit)?;
                } else {
                    level.extend(self.choose(pair, turn).map(|offer| (pair, offer)));
                }
            }
            for (pair, offer) in level.drain(..) {
                if self.product.tree(pair).is_none() {
                    let tree = self.product.trees.store(offer.tree);
                    self.product.settle(pair, tree, offer.inputs);
                    self.note_disagreement(self.product.node(pair).items, offer);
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
            self.allow_for_step(inputs, limit)?;
            self.redirect(inputs, before);
        }
        for item in effects.nearer {
            self.work += self.product.holders(item).len();
            self.product.holders(item).to_vec().into_iter().for_each(|pair| self.enqueue(pair));
        }
        for item in effects.flipped {
            let partners = self.product.partners(HYPOTHESIS, item).to_vec();
            self.work += partners.len();
            for pair in partners.into_iter().map(|partner| partner.pair) {
                let Node { items, witness, .. } = *self.product.node(pair);
                let Witness { tree, inputs } = witness.expect("a partner is settled");
                self.note_disagreement(items, Offer { tree: *self.product.trees.get(tree), inputs });
            }
            for step in self.hypothesis.info(item).producers.clone() {
                let inputs = self.hypothesis.steps[step as usize].inputs;
                self.allow_for_step(inputs, limit)?;
                self.glance_again(inputs);
            }
        }
        Ok(())
    }

    /// Counts the work of visiting all pairs that a step of the hypothesis reads, before that is done.
    fn allow_for_step(&mut self, inputs: [Item; 2], limit: usize) -> Result<(), WorkLimit> {
        let [lefts, rights] = inputs.map(|item| self.product.partners(HYPOTHESIS, item).len());
        self.work += 1 + lefts * rights / 8;
        self.check(limit)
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
            if self.product.is_current(&offer)
                && self.hypothesis.next(self.items(offer.inputs, HYPOTHESIS)) == node.items[HYPOTHESIS]
            {
                if self.turn(pair, offer.tree.size) <= now {
                    return Some(offer);
                }
                self.enqueue(pair);
                return None;
            }
            let Product { nodes, trees, .. } = &mut self.product;
            nodes[pair.index()].offers.pop(by_tree(trees));
        }
    }

    /// Keeps a tree that leads to these items, if the automata disagree on it.
    fn note_disagreement(&mut self, items: [Item; 2], offer: Offer) {
        if self.disagree(items) {
            self.disagreements.push(offer, by_tree(&self.product.trees));
        }
    }

    fn smallest_disagreement(&mut self) -> Option<Offer> {
        loop {
            let offer = *self.disagreements.least()?;
            if self.product.is_current(&offer) && self.disagree(self.results(offer.inputs)) {
                return Some(offer);
            }
            self.disagreements.pop(by_tree(&self.product.trees));
        }
    }

    fn disagree(&self, [target, hypothesis]: [Item; 2]) -> bool {
        self.target.curried.info(target).accepting != self.hypothesis.info(hypothesis).accepting
    }

    fn counterexample(&mut self, offer: Offer) -> Counterexample {
        let member = self.target.curried.info(self.results(offer.inputs)[TARGET]).accepting;
        let tree = self.product.trees.store(offer.tree);
        let (forest, tree) = self.product.trees.export(tree);
        Counterexample { forest, tree, member }
    }

    /// Where two pairs lead.
    fn results(&self, inputs: [Pair; 2]) -> [Item; 2] {
        [
            self.target.curried.next(self.items(inputs, TARGET)),
            self.hypothesis.next(self.items(inputs, HYPOTHESIS)),
        ]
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
