//! The least tree that reaches each state.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::dfta::{ChildSlot, Dfta, Rule};
use super::index::{RuleId, State};
use crate::tree::Size;

/// What trees are ordered by first. Ties go to the root symbol, then to the children from the left.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Measure {
    Nodes,
    Depth,
}

/// The least trees of an automaton's reachable states. Nothing in it depends on how states are numbered.
#[derive(Clone, Debug)]
pub(crate) struct LeastTrees {
    /// The reachable states, in the order of their least trees.
    pub order: Vec<State>,
    /// For each reachable state, its position in `order`.
    positions: Vec<Option<u32>>,
    /// For each state in `order`, the rule at the root of its least tree.
    pub roots: Vec<RuleId>,
    /// For each state, the measure of its least tree.
    pub sizes: Vec<Size>,
}

impl LeastTrees {
    /// Knuth's generalisation of Dijkstra's algorithm.
    pub fn new(dfta: &Dfta, measure: Measure) -> Self {
        let states = dfta.state_count();
        let (positions, sizes) = (vec![None; states], vec![Size::NEVER; states]);
        let mut least = Self { order: Vec::new(), positions, roots: Vec::new(), sizes };
        let uses = dfta.uses();
        let mut waiting: Vec<usize> =
            (0..dfta.lhs_count()).map(|id| dfta.lhs(RuleId::at(id)).1.len()).collect();
        let mut ready: Vec<Rule> = dfta.rules().filter(|rule| rule.children.is_empty()).collect();
        let mut queue = BinaryHeap::new();
        loop {
            for Rule { id, symbol, children, destination } in ready.drain(..) {
                let size = least.size_over(children, measure);
                if size <= least.sizes[destination.index()] && least.position(destination).is_none() {
                    least.sizes[destination.index()] = size;
                    let children: Vec<_> = children.iter().map(|&child| least.position(child)).collect();
                    queue.push(Reverse((size, symbol, children, id, destination)));
                }
            }
            let Some(Reverse((_, _, _, root, state))) = queue.pop() else { return least };
            if least.position(state).is_none() {
                least.positions[state.index()] = Some(least.order.len() as u32);
                least.roots.push(root);
                least.order.push(state);
                for &ChildSlot { rule: id, .. } in &uses[state.index()] {
                    waiting[id.index()] -= 1;
                    ready.extend(dfta.rule(id).filter(|_| waiting[id.index()] == 0));
                }
            }
        }
    }

    /// Where a reachable state stands in [`order`](Self::order).
    pub fn position(&self, state: State) -> Option<u32> {
        self.positions[state.index()]
    }

    /// The measure of a node over the least trees of these states.
    pub fn size_over(&self, children: &[State], measure: Measure) -> Size {
        let sizes = children.iter().map(|child| self.sizes[child.index()]);
        match measure {
            Measure::Nodes => sizes.fold(Size::ONE, |sum, size| sum + size),
            Measure::Depth => Size::ONE + sizes.fold(Size::ZERO, Size::max),
        }
    }
}
