//! What a smallest counterexample says about other trees: its hypothesis was right about every smaller one.

use std::cmp::Ordering;
use std::sync::{Mutex, PoisonError};

use arboracle_automata::{Dfta, Forest, Query, State, Tree};
use hashbrown::HashMap;

use crate::learners::genmulti::table::Evaluator;
use crate::learners::genmulti::table::Table;

/// The trees up to the largest counterexample so far from a teacher that gives smallest ones. The hypothesis which that
/// counterexample refuted is right about all trees before it.
pub struct VerifiedRegion {
    bound: Tree,
    member: bool,
    hypothesis: Dfta,
    /// The promotions that the hypothesis had seen.
    promotions: usize,
    /// The states that it gives the trees which have been looked up.
    states: Mutex<HashMap<Tree, Option<State>>>,
}

impl VerifiedRegion {
    /// Takes in that `tree` is the smallest counterexample to the table's hypothesis.
    pub fn advance(region: &mut Option<Self>, table: &Table, tree: Tree, member: bool) {
        // Trees whose sizes have saturated are not ordered among themselves.
        if region.as_ref().is_some_and(|known| known.size(&table.forest) == u64::MAX) {
            return;
        }
        match region {
            None => {
                *region = Some(Self {
                    bound: tree,
                    member,
                    hypothesis: table.hypothesis().clone(),
                    promotions: table.promotions(),
                    states: Mutex::default(),
                })
            }
            Some(known) if table.forest.compare(tree, known.bound).is_gt() => {
                let changes = table.hypothesis().changes_since(&known.hypothesis);
                known.hypothesis.apply(&changes.expect("retired states keep their numbers"));
                known.states = Mutex::default();
                (known.bound, known.member, known.promotions) = (tree, member, table.promotions());
            }
            Some(_) => {}
        }
    }

    /// Every tree with fewer nodes than this lies within the region.
    pub fn size(&self, forest: &Forest) -> u64 {
        forest.size(self.bound)
    }

    /// The answer to a query, if it lies within the region.
    pub fn answer(&self, table: &Table, query: Query) -> Option<bool> {
        match self.locate(&table.forest, query) {
            Ordering::Less => {
                let mut states = self.states.lock().unwrap_or_else(PoisonError::into_inner);
                let mut evaluator = Evaluator::new(table, &self.hypothesis, self.promotions);
                std::mem::swap(&mut evaluator.states, &mut states);
                let accepts = evaluator.accepts(query);
                *states = evaluator.states;
                Some(accepts)
            }
            Ordering::Equal => Some(self.member),
            Ordering::Greater => None,
        }
    }

    /// Compares a query's tree with the bound in the canonical order, without building it.
    fn locate(&self, forest: &Forest, query: Query) -> Ordering {
        let mut size = forest.context_size(query.context).saturating_add(forest.size(query.tree));
        if size == u64::MAX {
            return Ordering::Greater;
        } else if size != forest.size(self.bound) {
            return size.cmp(&forest.size(self.bound));
        }
        let first_difference = |ours: &[Tree], theirs: &[Tree]| {
            ours.iter()
                .zip(theirs)
                .find(|(a, b)| a != b)
                .map_or(Ordering::Equal, |(&a, &b)| forest.compare(a, b))
        };
        let (mut bound, mut right_of_hole) = (self.bound, Ordering::Equal);
        for frame in forest.frames(query.context).collect::<Vec<_>>().into_iter().rev() {
            let (left, right) = frame.siblings.split_at(frame.hole);
            let children = forest.children(bound);
            let order = (size, frame.symbol).cmp(&(forest.size(bound), forest.symbol(bound)));
            let order = order.then_with(|| first_difference(left, children));
            if order.is_ne() {
                return order;
            }
            right_of_hole = first_difference(right, &children[frame.hole + 1..]).then(right_of_hole);
            size -= frame_size(forest, frame.siblings);
            bound = children[frame.hole];
        }
        forest.compare(query.tree, bound).then(right_of_hole)
    }
}

fn frame_size(forest: &Forest, siblings: &[Tree]) -> u64 {
    siblings.iter().map(|&sibling| forest.size(sibling)).fold(1, u64::saturating_add)
}

#[cfg(test)]
mod tests {
    use arboracle_automata::{Alphabet, Symbol};

    use super::*;
    use crate::learners::genmulti::counterexamples::splits;

    #[test]
    fn every_split_of_a_tree_is_placed_as_the_whole_tree_is() {
        let mut forest = Forest::new();
        forest.add(Symbol(0), &[]);
        forest.add(Symbol(1), &[]);
        for _ in 0..2 {
            let lower: Vec<Tree> = forest.trees().collect();
            for &left in &lower {
                forest.add(Symbol(2), &[left]);
                lower.iter().for_each(|&right| _ = forest.add(Symbol(3), &[left, right]));
            }
        }
        let hypothesis = Dfta::new(Alphabet::terms([("a", 0), ("b", 0), ("g", 1), ("f", 2)]));
        for bound in forest.trees() {
            let verified = VerifiedRegion {
                bound,
                member: true,
                hypothesis: hypothesis.clone(),
                promotions: 0,
                states: Mutex::default(),
            };
            for tree in forest.trees() {
                for split in splits(&mut forest, tree).unwrap() {
                    let order = verified.locate(&forest, split);
                    assert_eq!(order, forest.compare(tree, bound));
                }
            }
        }
    }
}
