//! Finding the steps of the product, and offering each to the pair that it reaches.

use std::cmp::Reverse;

use super::Search;
use super::curried::Item;
use super::product::{HYPOTHESIS, Offer, Pair, Product, TARGET, Turn, by_tree};
use crate::tree::Size;

/// The work that an offer and a pair count as, roughly by their memory. A look at a step counts as 1.
const OFFER_WORK: usize = 3;
const PAIR_WORK: usize = 8;
/// A step in a fan counts as what a new search would spend on it.
const FAN_WORK: usize = 1 + OFFER_WORK;

/// Up to this bound, pairs are combined only into trees that are not larger than the bound, since most combinations
/// would be larger than the counterexample. Above it, a pair is combined with all its partners at once.
const SMALL: u32 = 64;
/// A pair's *horizon* is the size up to which it is combined. This one sets no limit.
const NO_HORIZON: u32 = u32::MAX;

/// A pair gets a fan if more steps than this read it, once it has been retracted so often.
const FAN_STEPS: usize = 64;
const FAN_RETRACTIONS: u32 = 3;

/// A step of the product that is still to be dealt with.
#[derive(Clone, Copy, Debug)]
pub(super) struct Found {
    inputs: [Pair; 2],
    results: [Item; 2],
    stage: Stage,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Stage {
    /// Its tree is as large as the horizon, so for now it matters only if it is a counterexample itself.
    Glance,
    Offer,
    OfferAfterGlance,
}

impl Stage {
    /// What is due for a tree of this size when a horizon moves from `before` to `now`.
    fn of(size: u32, before: u32, now: u32) -> Option<Self> {
        match size {
            _ if size < before || size > now => None,
            _ if size == now && now != NO_HORIZON => Some(Self::Glance),
            _ if size == before => Some(Self::OfferAfterGlance),
            _ => Some(Self::Offer),
        }
    }
}

impl Search {
    /// Combines a settled pair with the older ones that either automaton reads beside it, as far as trees of at
    /// most `bound` nodes result. If more is left, it queues the pair for that.
    pub(super) fn combine(&mut self, pair: Pair, bound: Size) {
        let horizon = if bound.clamped() <= SMALL { bound.clamped() } else { NO_HORIZON };
        let node = self.product.node(pair);
        if node.witness.is_none() || node.combined >= horizon {
            return;
        }
        // A partner adds at least one node, so a tree as large as the horizon has no partner yet.
        let complete =
            (node.partner.size < horizon || horizon == NO_HORIZON) && self.find_steps(pair, horizon);
        self.product.nodes[pair.index()].combined = if complete { NO_HORIZON } else { horizon };
        if !complete {
            self.product
                .queue
                .push(Reverse((Turn { bound: Size::from(horizon + 1), size: Size::ZERO }, pair)));
        }
        self.make_offers();
    }

    /// Finds a pair's steps up to a horizon, and says whether that leaves nothing to do for it.
    fn find_steps(&mut self, pair: Pair, horizon: u32) -> bool {
        let (node, mut complete) = (self.product.node(pair), true);
        let (items, own, automata) = (node.items, node.partner, [&self.target.curried, &self.hypothesis]);
        let mut uses = [TARGET, HYPOTHESIS].map(|automaton| match items {
            [item, Item::DEAD] if automaton == TARGET => &self.target.tight[item.index()],
            _ => &automata[automaton].info(items[automaton]).uses[..],
        });
        if node.retractions >= FAN_RETRACTIONS && uses[TARGET].len() + uses[HYPOTHESIS].len() > FAN_STEPS {
            let fan = self.fans.get_or_add(pair, items[HYPOTHESIS]);
            self.work += FAN_WORK * fan.catch_up(items, automata, uses);
            if let Some(stage) = Stage::of(own.size.saturating_add(1), node.combined, horizon) {
                let found = |(symbol, results)| Found { inputs: [Pair::axiom(symbol), pair], results, stage };
                self.found.extend(fan.least().map(found));
                complete = stage != Stage::Glance;
            }
            uses = self.fans.of[&pair].others.each_ref().map(Vec::as_slice);
        }
        for (automaton, uses) in uses.into_iter().enumerate() {
            // Only a pair's first pass counts as work. How many more it needs depends on the order of the pairs, on
            // which the work limit must not depend.
            self.work += if node.combined <= own.size { uses.len() } else { 0 };
            let steps = uses.iter().map(|&step| automata[automaton].steps[step as usize]);
            for step in steps.filter(|step| step.result != Item::DEAD) {
                let beside = usize::from(step.inputs[0] == items[automaton]);
                for partner in self.product.partners(automaton, step.inputs[beside]) {
                    let size = own.size.saturating_add(partner.size);
                    complete &= size < horizon || horizon == NO_HORIZON;
                    let stage = match Stage::of(size, node.combined, horizon) {
                        Some(stage) if partner.age <= own.age => stage,
                        _ if size > horizon => break,
                        _ => continue,
                    };
                    let (mut inputs, mut results) = ([pair; 2], [step.result; 2]);
                    inputs[beside] = partner.pair;
                    results[1 - automaton] = automata[1 - automaton].next(self.items(inputs, 1 - automaton));
                    // What both automata can read was found through the target.
                    if automaton == TARGET || results[TARGET] == Item::DEAD {
                        self.found.push(Found { inputs, results, stage });
                    }
                }
            }
        }
        complete
    }

    /// Follows a step of the hypothesis that led to `before` and now leads elsewhere.
    pub(super) fn redirect(&mut self, items: [Item; 2], before: Item) {
        self.find_again(items);
        for &Found { inputs, results, .. } in &self.found {
            let rests_on_it =
                |&pair: &Pair| self.product.node(pair).witness.is_some_and(|w| w.inputs == inputs);
            self.doubted.extend(self.product.find([results[TARGET], before]).filter(rests_on_it));
        }
        if self.hypothesis.is_bare(items[0]) {
            self.redirect_in_fans(items, before);
        }
        self.make_offers();
    }

    /// Repeats the glances at a step of the hypothesis whose result has turned from accepting to rejecting, or back.
    pub(super) fn glance_again(&mut self, items: [Item; 2]) {
        self.find_again(items);
        self.found.retain(|found| found.stage == Stage::Glance);
        self.make_offers();
    }

    /// Finds the steps of the product that use this step of the hypothesis and are within their horizons.
    fn find_again(&mut self, items: [Item; 2]) {
        let [lefts, rights] = items.map(|item| self.product.partners(HYPOTHESIS, item));
        let result = self.hypothesis.next(items);
        for (left, right) in lefts.iter().flat_map(|left| rights.iter().map(move |right| (left, right))) {
            let younger = if left.age > right.age { left } else { right };
            let horizon = self.product.node(younger.pair).combined;
            if let Some(stage) = Stage::of(left.size.saturating_add(right.size), 0, horizon) {
                let inputs = [left.pair, right.pair];
                let results = [self.target.curried.next(self.items(inputs, TARGET)), result];
                self.found.push(Found { inputs, results, stage });
            }
        }
    }

    /// Moves a symbol to its new result. If it stood for others at the old one, the next of them takes its place.
    fn redirect_in_fans(&mut self, [symbol, item]: [Item; 2], before: Item) {
        for pair in self.fans.holders(item) {
            let (node, fan) = (self.product.node(pair), self.fans.get_or_add(pair, item));
            let results = [self.target.curried.next([symbol, node.items[TARGET]]), before];
            if let Some(heir) = fan.remove(symbol, results)
                && let Some(stage) = Stage::of(node.partner.size.saturating_add(1), 0, node.combined)
            {
                self.found.push(Found { inputs: [Pair::axiom(heir), pair], results, stage });
            }
            fan.insert(symbol, [results[TARGET], self.hypothesis.next([symbol, item])]);
            self.work += FAN_WORK;
        }
    }

    fn make_offers(&mut self) {
        while let Some(Found { inputs, results, stage }) = self.found.pop() {
            // Above a tree that the hypothesis cannot complete, only the target's smallest contexts matter.
            let (hypothesis, target) = (self.items(inputs, HYPOTHESIS), self.items(inputs, TARGET));
            let matters = |side: usize| {
                hypothesis[side] != Item::DEAD || self.target.curried.is_tight(target, results[TARGET], side)
            };
            if let [Some(left), Some(right)] = inputs.map(|input| self.product.tree(input))
                && results != [Item::DEAD; 2]
                && (0..2).all(matters)
            {
                let offer = Offer { tree: self.product.trees.join([left, right]), inputs };
                self.work += if stage == Stage::OfferAfterGlance { 0 } else { OFFER_WORK };
                if stage == Stage::Glance {
                    self.note_disagreement(results, offer);
                } else {
                    self.offer(results, offer);
                }
            }
        }
    }

    fn offer(&mut self, items: [Item; 2], offer: Offer) {
        let known = self.product.nodes.len();
        let pair = self.product.pair(items);
        self.work += PAIR_WORK * (self.product.nodes.len() - known);
        let Product { nodes, trees, .. } = &mut self.product;
        let node = &mut nodes[pair.index()];
        if node.offers.push(offer, by_tree(trees)) {
            match node.witness {
                None => self.enqueue(pair),
                Some(_) if offer.tree.size != Size::HUGE => self.doubted.push(pair),
                Some(_) => {}
            }
        }
    }
}
