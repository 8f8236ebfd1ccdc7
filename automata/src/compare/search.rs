//! The search for the smallest counterexample, which survives changes to the hypothesis.
//!
//! It is Knuth's best-first search on the product, guided as in A* by each automaton's smallest accepting
//! contexts. Each pair keeps the offers made to it. A change unsettles only the pairs whose witnesses used it,
//! and they take their next best offers, so the work follows the size of the change.

use std::cmp::Reverse;
use std::sync::Arc;

use super::WorkLimit;
use super::curried::{Curried, Item};
use super::heap::Heap;
use super::pieces::Piece;
use super::product::{HYPOTHESIS, Offer, Pair, Product, TARGET};
use crate::groups::Groups;
use crate::size::Size;
use crate::{Counterexample, Dfta};

/// The work that an offer and a pair count as, roughly by their memory. A look at a step counts as 1.
const OFFER_WORK: usize = 3;
const PAIR_WORK: usize = 8;

/// A target, prepared for any number of searches.
#[derive(Debug)]
pub(crate) struct Prepared {
    curried: Curried,
    /// For each item, the steps that start its smallest accepting contexts.
    tight: Groups<u32>,
}

impl Prepared {
    pub fn new(target: &Dfta) -> Self {
        let curried = Curried::new(target);
        let sides = curried.steps.iter().zip(0..).flat_map(|step| [(step, 0), (step, 1)]);
        let tight = sides.filter(|&((step, _), side)| curried.is_tight(step.inputs, step.result, side));
        let tight = Groups::new(curried.items.len(), tight.map(|((s, n), side)| (s.inputs[side].index(), n)));
        Self { curried, tight }
    }

    /// A measure of the target's size.
    pub(super) fn steps(&self) -> usize {
        self.curried.steps.len() + self.curried.items.len()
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
            search.settle(pair, Piece::axiom(item), [pair; 2]);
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
                level.extend(self.choose(pair, key).map(|offer| (pair, offer)));
            }
            for (pair, Offer { joint, inputs }) in level.drain(..) {
                if self.product.tree(pair).is_none() {
                    let tree = self.product.pieces.store(joint);
                    self.settle(pair, tree, inputs);
                    self.check(limit)?;
                }
            }
        }
    }

    /// Roughly the bytes that it takes, but for the target's.
    pub fn footprint(&self) -> usize {
        32 * self.work + 200 * (self.hypothesis.items.len() + self.hypothesis.steps.len())
    }

    /// Carries the hypothesis's changes into the product.
    fn repair(&mut self, limit: usize) -> Result<(), WorkLimit> {
        let effects = self.hypothesis.settle();
        for (inputs, before) in effects.steps {
            let [lefts, rights] = inputs.map(|item| self.product.partners(HYPOTHESIS, item));
            self.work += 2 + lefts.len() * rights.len();
            self.check(limit)?;
            let after = self.hypothesis.next(inputs);
            for inputs in lefts.iter().flat_map(|&left| rights.iter().map(move |&right| [left, right])) {
                let result = self.target.curried.next(self.items(inputs, TARGET));
                let rests_on_it =
                    |&pair: &Pair| self.product.node(pair).witness.is_some_and(|w| w.1 == inputs);
                self.doubted.extend(self.product.find([result, before]).filter(rests_on_it));
                self.found.push((inputs, [result, after]));
            }
            self.make_offers();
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
                self.note_disagreement(self.product.partners(HYPOTHESIS, item)[partner]);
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

    /// Settles a pair, and combines it with every settled pair that either automaton reads beside it.
    fn settle(&mut self, pair: Pair, tree: Piece, inputs: [Pair; 2]) {
        self.product.settle(pair, tree, inputs);
        self.note_disagreement(pair);
        let items = self.product.node(pair).items;
        let automata = [&self.target.curried, &self.hypothesis];
        for automaton in [TARGET, HYPOTHESIS] {
            let uses = match items {
                [item, Item::DEAD] if automaton == TARGET => &self.target.tight[item.index()],
                _ => &automata[automaton].facts(items[automaton]).uses[..],
            };
            self.work += uses.len();
            let steps = uses.iter().map(|&step| automata[automaton].steps[step as usize]);
            for step in steps.filter(|step| step.result != Item::DEAD) {
                let beside = usize::from(step.inputs[0] == items[automaton]);
                for &partner in self.product.partners(automaton, step.inputs[beside]) {
                    let (mut inputs, mut results) = ([pair; 2], [step.result; 2]);
                    inputs[beside] = partner;
                    results[1 - automaton] = automata[1 - automaton].next(self.items(inputs, 1 - automaton));
                    // What both automata can read was found through the target.
                    if automaton == TARGET || results[TARGET] == Item::DEAD {
                        self.found.push((inputs, results));
                    }
                }
            }
        }
        self.make_offers();
    }

    fn make_offers(&mut self) {
        while let Some((inputs, results)) = self.found.pop() {
            self.work += OFFER_WORK;
            // Above a tree that the hypothesis cannot complete, only the target's smallest contexts matter.
            let (hypothesis, target) = (self.items(inputs, HYPOTHESIS), self.items(inputs, TARGET));
            let matters = |side: usize| {
                hypothesis[side] != Item::DEAD || self.target.curried.is_tight(target, results[TARGET], side)
            };
            if let [Some(left), Some(right)] = inputs.map(|input| self.product.tree(input))
                && results != [Item::DEAD; 2]
                && (0..2).all(matters)
            {
                self.offer(results, Offer { joint: self.product.pieces.join([left, right]), inputs });
            }
        }
    }

    fn offer(&mut self, items: [Item; 2], offer: Offer) {
        let known = self.product.nodes.len();
        let pair = self.product.pair(items);
        self.work += PAIR_WORK * (self.product.nodes.len() - known);
        let Product { nodes, pieces, .. } = &mut self.product;
        let node = &mut nodes[pair.index()];
        if node.offers.push(offer, |a, b| pieces.order(&a.joint, &b.joint).is_lt()) {
            match node.witness {
                None => self.enqueue(pair),
                Some(_) if offer.joint.size != Size::HUGE => self.doubted.push(pair),
                Some(_) => {}
            }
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
