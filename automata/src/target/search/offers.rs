//! Finding the steps of the product, and offering each to the pair that it reaches.

use std::cmp::Reverse;

use super::Search;
use super::curried::Item;
use super::product::{HYPOTHESIS, Offer, Pair, Product, TARGET, Turn};
use crate::tree::Size;

/// The work that an offer and a pair count as, roughly by their memory. A look at a step counts as 1.
const OFFER_WORK: usize = 3;
const PAIR_WORK: usize = 8;

/// Up to this bound, pairs are combined only into trees that are not larger than the bound, since most combinations
/// would be larger than the counterexample. Above it, a pair is combined with all its partners at once.
const SMALL: u32 = 64;

impl Search {
    /// Combines a settled pair with the older ones that either automaton reads beside it, as far as trees of at
    /// most `bound` nodes result. If more is left, it queues the pair for that.
    pub(super) fn combine(&mut self, pair: Pair, bound: Size) {
        let horizon = if bound.clamped() <= SMALL { bound.clamped() } else { u32::MAX };
        let node = self.product.node(pair);
        if node.witness.is_none() || node.combined >= horizon {
            return;
        }
        // A partner adds at least one node, so a tree as large as the horizon has no partner yet.
        let complete = (node.partner.size < horizon || horizon == u32::MAX) && self.find_steps(pair, horizon);
        self.product.nodes[pair.index()].combined = if complete { u32::MAX } else { horizon };
        if !complete {
            self.product
                .queue
                .push(Reverse((Turn { bound: Size::from(horizon + 1), size: Size::ZERO }, pair)));
        }
        self.make_offers();
    }

    /// Finds a pair's steps up to a horizon, and says whether there are no more.
    fn find_steps(&mut self, pair: Pair, horizon: u32) -> bool {
        let (node, mut complete) = (self.product.node(pair), true);
        let (items, own, automata) = (node.items, node.partner, [&self.target.curried, &self.hypothesis]);
        for automaton in [TARGET, HYPOTHESIS] {
            let uses = match items {
                [item, Item::DEAD] if automaton == TARGET => &self.target.tight[item.index()],
                _ => &automata[automaton].info(items[automaton]).uses[..],
            };
            // Only a pair's first pass counts as work. How many more it needs depends on the order of the pairs, on
            // which the work limit must not depend.
            self.work += if node.combined <= own.size { uses.len() } else { 0 };
            let steps = uses.iter().map(|&step| automata[automaton].steps[step as usize]);
            for step in steps.filter(|step| step.result != Item::DEAD) {
                let beside = usize::from(step.inputs[0] == items[automaton]);
                for partner in self.product.partners(automaton, step.inputs[beside]) {
                    let size = own.size.saturating_add(partner.size);
                    if size > horizon {
                        complete = false;
                        break;
                    } else if size <= node.combined || partner.age > own.age {
                        continue;
                    }
                    let (mut inputs, mut results) = ([pair; 2], [step.result; 2]);
                    inputs[beside] = partner.pair;
                    results[1 - automaton] = automata[1 - automaton].next(self.items(inputs, 1 - automaton));
                    // What both automata can read was found through the target.
                    if automaton == TARGET || results[TARGET] == Item::DEAD {
                        self.found.push((inputs, results));
                    }
                }
            }
        }
        complete
    }

    /// Follows a step of the hypothesis that led to `before` and now leads elsewhere.
    pub(super) fn redirect(&mut self, items: [Item; 2], before: Item) {
        let [lefts, rights] = items.map(|item| self.product.partners(HYPOTHESIS, item));
        let after = self.hypothesis.next(items);
        for (left, right) in lefts.iter().flat_map(|left| rights.iter().map(move |right| (left, right))) {
            let younger = if left.age > right.age { left } else { right };
            if left.size.saturating_add(right.size) > self.product.node(younger.pair).combined {
                continue;
            }
            let inputs = [left.pair, right.pair];
            let result = self.target.curried.next(self.items(inputs, TARGET));
            let rests_on_it =
                |&pair: &Pair| self.product.node(pair).witness.is_some_and(|w| w.inputs == inputs);
            self.doubted.extend(self.product.find([result, before]).filter(rests_on_it));
            self.found.push((inputs, [result, after]));
        }
        self.make_offers();
    }

    fn make_offers(&mut self) {
        while let Some((inputs, results)) = self.found.pop() {
            // Above a tree that the hypothesis cannot complete, only the target's smallest contexts matter.
            let (hypothesis, target) = (self.items(inputs, HYPOTHESIS), self.items(inputs, TARGET));
            let matters = |side: usize| {
                hypothesis[side] != Item::DEAD || self.target.curried.is_tight(target, results[TARGET], side)
            };
            if let [Some(left), Some(right)] = inputs.map(|input| self.product.tree(input))
                && results != [Item::DEAD; 2]
                && (0..2).all(matters)
            {
                self.offer(results, Offer { tree: self.product.trees.join([left, right]), inputs });
            }
        }
    }

    fn offer(&mut self, items: [Item; 2], offer: Offer) {
        let known = self.product.nodes.len();
        let pair = self.product.pair(items);
        self.work += OFFER_WORK + PAIR_WORK * (self.product.nodes.len() - known);
        let Product { nodes, trees, .. } = &mut self.product;
        let node = &mut nodes[pair.index()];
        if node.offers.push(offer, |a, b| trees.order(&a.tree, &b.tree).is_lt()) {
            match node.witness {
                None => self.enqueue(pair),
                Some(_) if offer.tree.size != Size::HUGE => self.doubted.push(pair),
                Some(_) => {}
            }
        }
    }
}
