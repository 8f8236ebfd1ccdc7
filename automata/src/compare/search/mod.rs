//! The search for the smallest counterexample, which survives changes to the hypothesis.
//!
//! It is Knuth's best-first search on the product, guided as in A* by each automaton's smallest accepting
//! contexts. Each pair keeps the offers made to it. A change unsettles only the pairs whose witnesses used it,
//! and they take their next best offers, so the work follows the size of the change.

mod offers;

use std::cmp::Reverse;
use std::sync::Arc;

use crate::compare::curried::{Curried, Item};
use crate::compare::heap::Heap;
use crate::compare::pieces::Piece;
use crate::compare::product::{HYPOTHESIS, Offer, Pair, Product, TARGET};
use crate::compare::{BASE_WORK, WORK_PER_STEP, WORK_PER_TARGET_RULE, WorkLimit};
use crate::groups::Groups;
use crate::size::Size;
use crate::{Counterexample, Dfta};

/// A target, prepared for any number of searches.
#[derive(Debug)]
pub(crate) struct Prepared {
    curried: Curried,
    /// For each item, the steps that start its smallest accepting contexts.
    tight: Groups<u32>,
    rules: usize,
}

impl Prepared {
    pub fn new(target: &Dfta) -> Self {
        let curried = Curried::new(target);
        let sides = curried.steps.iter().zip(0..).flat_map(|step| [(step, 0), (step, 1)]);
        let tight = sides.filter(|&((step, _), side)| curried.is_tight(step.inputs, step.result, side));
        let tight = Groups::new(curried.items.len(), tight.map(|((s, n), side)| (s.inputs[side].index(), n)));
        Self { curried, tight, rules: target.rule_count() }
    }

    /// The most work that any hypothesis may take, before what its own size earns.
    pub(super) fn least_limit(&self) -> usize {
        BASE_WORK + WORK_PER_TARGET_RULE * self.rules + WORK_PER_STEP * self.curried.items.len()
    }
}

#[derive(Clone, Debug)]
pub(super) struct Search {
    target: Arc<Prepared>,
    pub hypothesis: Curried,
    product: Product,
    /// The settled pairs on which the automata disagree, and some on which they did.
    disagreements: Heap<(Piece, Pair)>,
    /// Settled pairs whose witnesses are wrong or beaten.
    doubted: Vec<Pair>,
    /// The steps of the product that were found and not yet offered: their inputs and results.
    found: Vec<([Pair; 2], [Item; 2])>,
    /// All work since the search began.
    pub work: usize,
    /// Whether it met sizes too large to count. Its answer then depends on its history.
    pub saturated: bool,
}

impl Search {
    pub fn new(target: Arc<Prepared>, hypothesis: &Dfta) -> Self {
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
            search.product.settle(pair, Piece::axiom(item), [pair; 2]);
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
            let size = best.map_or(Size::NEVER, |(tree, _)| self.product.pieces.get(tree).size);
            let next = self.product.queue.peek().map(|&Reverse((bound, size, _))| (bound, size));
            let Some(key) = next.filter(|&(bound, _)| bound <= size && size != Size::HUGE) else {
                return Ok(best.map(|(tree, pair)| self.counterexample(tree, pair)));
            };
            self.saturated |= key.0 == Size::HUGE;
            // All pairs of one key choose before any is settled, so that their numbers cannot matter.
            while let Some(&Reverse((_, _, pair))) =
                self.product.queue.peek().filter(|e| (e.0.0, e.0.1) == key)
            {
                self.product.queue.pop();
                if key.1 == Size::ZERO {
                    self.combine(pair, key.0);
                    self.check(limit)?;
                } else {
                    level.extend(self.choose(pair, key).map(|offer| (pair, offer)));
                }
            }
            for (pair, Offer { joint, inputs }) in level.drain(..) {
                if self.product.tree(pair).is_none() {
                    let tree = self.product.pieces.store(joint);
                    self.product.settle(pair, tree, inputs);
                    self.note_disagreement(pair);
                    self.combine(pair, key.0);
                    self.check(limit)?;
                }
            }
        }
    }

    /// Roughly the bytes that it takes, but for the target's.
    pub fn footprint(&self) -> usize {
        24 * self.work + 200 * (self.hypothesis.items.len() + self.hypothesis.steps.len())
    }

    /// Carries the hypothesis's changes into the product.
    fn repair(&mut self, limit: usize) -> Result<(), WorkLimit> {
        let effects = self.hypothesis.settle();
        // A new search would look at each new step from each of these pairs.
        self.work +=
            effects.added.iter().map(|&item| self.product.partners(HYPOTHESIS, item).len()).sum::<usize>();
        for (inputs, before) in effects.steps {
            let [lefts, rights] = inputs.map(|item| self.product.partners(HYPOTHESIS, item).len());
            self.work += 1 + lefts * rights / 8;
            self.check(limit)?;
            self.redirect(inputs, before);
        }
        for item in effects.nearer {
            self.work += self.product.holders(item).len();
            for holder in 0..self.product.holders(item).len() {
                self.enqueue(self.product.holders(item)[holder]);
            }
        }
        for item in effects.flipped {
            self.work += self.product.partners(HYPOTHESIS, item).len();
            for partner in 0..self.product.partners(HYPOTHESIS, item).len() {
                self.note_disagreement(self.product.partners(HYPOTHESIS, item)[partner].pair);
            }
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
            let size = offer.joint.size;
            self.product.queue.push(Reverse((size + self.estimate(pair), size, pair)));
        }
    }

    /// A lower bound on the size of a context in which the automata disagree on this pair: one must accept.
    fn estimate(&self, pair: Pair) -> Size {
        let [target, hypothesis] = self.product.node(pair).items;
        self.target.curried.facts(target).outside.min(self.hypothesis.facts(hypothesis).outside)
    }

    /// The best valid offer for an unsettled pair, if its turn has come at `key`.
    fn choose(&mut self, pair: Pair, key: (Size, Size)) -> Option<Offer> {
        loop {
            let node = self.product.node(pair);
            let offer = *node.offers.least().filter(|_| node.witness.is_none())?;
            if offer.inputs.map(|input| self.product.tree(input)) == offer.joint.parts.map(Some)
                && self.hypothesis.next(self.items(offer.inputs, HYPOTHESIS)) == node.items[HYPOTHESIS]
            {
                if (offer.joint.size + self.estimate(pair), offer.joint.size) <= key {
                    return Some(offer);
                }
                self.enqueue(pair);
                return None;
            }
            let Product { nodes, pieces, .. } = &mut self.product;
            nodes[pair.index()].offers.pop(|a, b| pieces.order(&a.joint, &b.joint).is_lt());
        }
    }

    fn note_disagreement(&mut self, pair: Pair) {
        if let Some(tree) = self.product.tree(pair).filter(|_| self.disagree(pair)) {
            let pieces = &self.product.pieces;
            self.disagreements
                .push((tree, pair), |a, b| pieces.order(pieces.get(a.0), pieces.get(b.0)).is_lt());
        }
    }

    fn smallest_disagreement(&mut self) -> Option<(Piece, Pair)> {
        loop {
            let &(tree, pair) = self.disagreements.least()?;
            if self.product.tree(pair) == Some(tree) && self.disagree(pair) {
                return Some((tree, pair));
            }
            let pieces = &self.product.pieces;
            self.disagreements.pop(|a, b| pieces.order(pieces.get(a.0), pieces.get(b.0)).is_lt());
        }
    }

    fn disagree(&self, pair: Pair) -> bool {
        self.member(pair) != self.hypothesis.facts(self.product.node(pair).items[HYPOTHESIS]).accepting
    }

    fn member(&self, pair: Pair) -> bool {
        self.target.curried.facts(self.product.node(pair).items[TARGET]).accepting
    }

    fn counterexample(&self, tree: Piece, pair: Pair) -> Counterexample {
        let (forest, tree) = self.product.pieces.export(tree);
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
