//! The least tree that reaches each state.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::groups::Groups;
use crate::size::Size;
use crate::{Dfta, Rule, RuleId, State};

/// What trees are ordered by first. Ties go to the root symbol, then to the children from the left.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Measure {
    Nodes,
    Depth,
}

/// The least trees of an automaton's reachable states. Nothing in it depends on how states are numbered.
#[derive(Clone, Debug)]
pub(crate) struct Access {
    /// The reachable states, in the order of their least trees.
    pub order: Vec<State>,
    /// For each reachable state, its position in `order` and the rule at the root of its least tree.
    pub roots: Vec<Option<(u32, RuleId)>>,
    /// For each state, the measure of its least tree.
    pub sizes: Vec<Size>,
}

impl Access {
    /// Knuth's generalisation of Dijkstra's algorithm.
    pub fn new(dfta: &Dfta, measure: Measure) -> Self {
        let states = dfta.state_count();
        let mut access =
            Self { order: Vec::new(), roots: vec![None; states], sizes: vec![Size::NEVER; states] };
        let uses = dfta.uses();
        let mut waiting: Vec<usize> =
            (0..dfta.lhs_count()).map(|id| dfta.lhs(RuleId::at(id)).1.len()).collect();
        let mut ready: Vec<Rule> = dfta.rules().filter(|rule| rule.children.is_empty()).collect();
        let mut queue = BinaryHeap::new();
        loop {
            for rule in ready.drain(..) {
                let size = access.size_over(rule.children, measure);
                if size <= access.sizes[rule.destination.index()]
                    && access.position(rule.destination).is_none()
                {
                    access.sizes[rule.destination.index()] = size;
                    let children: Vec<_> =
                        rule.children.iter().map(|&child| access.position(child)).collect();
                    queue.push(Reverse((size, rule.symbol, children, rule.id, rule.destination)));
                }
            }
            let Some(Reverse((_, _, _, root, state))) = queue.pop() else { return access };
            if access.position(state).is_none() {
                access.roots[state.index()] = Some((access.order.len() as u32, root));
                access.order.push(state);
                for &(id, _) in &uses[state.index()] {
                    waiting[id.index()] -= 1;
                    ready.extend(dfta.rule(id).filter(|_| waiting[id.index()] == 0));
                }
            }
        }
    }

    /// Where a reachable state stands in [`order`](Self::order).
    pub fn position(&self, state: State) -> Option<u32> {
        self.roots[state.index()].map(|(position, _)| position)
    }

    /// The measure of a node over the least trees of these states.
    pub fn size_over(&self, children: &[State], measure: Measure) -> Size {
        let sizes = children.iter().map(|child| self.sizes[child.index()]);
        Size::ONE
            + match measure {
                Measure::Nodes => sizes.fold(Size::ZERO, |sum, size| sum + size),
                Measure::Depth => sizes.fold(Size::ZERO, Size::max),
            }
    }
}

impl Dfta {
    /// For each state, the rules that read it, each with the position.
    pub(crate) fn uses(&self) -> Groups<(RuleId, u32)> {
        let reads = self.rules().flat_map(|rule| {
            (0..).zip(rule.children).map(move |(position, child)| (child.index(), (rule.id, position)))
        });
        Groups::new(self.state_count(), reads)
    }
}
