//! A few short contexts that tell all states of a minimal automaton apart.

use std::collections::VecDeque;

use super::builder::MAX_TREES;
use crate::automaton::{Dfta, State, edges};
use crate::collections::{Groups, Partition};
use crate::limit::{LimitError, check_limit};
use crate::target::witnesses::WitnessBuilder;
use crate::tree::Context;

/// Bounds the time: each look at a transition is a step.
const MAX_STEPS: usize = 100_000_000;

/// A discrimination tree. Any two states share a context on their paths that accepts just one of them.
pub(super) struct Separators {
    /// For each state, and last for the dead one: the contexts on its path, and whether each accepts it.
    paths: Vec<Vec<(Context, bool)>>,
    /// The leaves so far.
    blocks: Partition,
    entries: usize,
}

impl Separators {
    /// Each context that splits a leaf is extended by one node in every way, breadth first.
    pub fn new(dfta: &Dfta, witnesses: &mut WitnessBuilder) -> Result<Self, LimitError> {
        let count = dfta.state_count() + 1;
        let blocks = Partition::new(count, [Vec::from_iter(0..count as u32).as_slice()].into_iter());
        let mut tree = Self { paths: vec![Vec::new(); count], blocks, entries: 0 };
        let (edges, _) = edges(dfta.rules());
        let incoming = Groups::new(count, edges.iter().map(|edge| (edge.destination.index(), edge)));

        let accepting: Vec<State> = dfta.states().filter(|&state| dfta.is_accepting(state)).collect();
        tree.split(&accepting, || Context::HOLE);
        let (mut queue, mut steps) = (VecDeque::from([(Context::HOLE, accepting)]), 0);
        while let Some((outer, accepted)) = queue.pop_front().filter(|_| tree.blocks.len() < count) {
            let mut inward = Vec::from_iter(accepted.iter().flat_map(|state| &incoming[state.index()]));
            inward.sort_unstable_by_key(|edge| (edge.letter, edge.source));
            // A context that accepts more states tends to split more evenly.
            let mut letters: Vec<_> = inward.chunk_by(|a, b| a.letter == b.letter).collect();
            letters.sort_by_key(|edges| std::cmp::Reverse(edges.len()));
            for edges in letters {
                let accepted: Vec<State> = edges.iter().map(|edge| edge.source).collect();
                let inner = tree.split(&accepted, || witnesses.descend(outer, edges[0].slot));
                queue.extend(inner.map(|inner| (inner, accepted)));
                check_limit(tree.entries, 2 * MAX_TREES, "pairs of a state and a context")?;
            }
            steps += inward.len();
            check_limit(steps, MAX_STEPS, "steps")?;
        }
        Ok(tree)
    }

    /// The contexts on a state's path, and whether each accepts it.
    pub fn of(&self, state: Option<State>) -> &[(Context, bool)] {
        &self.paths[state.map_or(self.paths.len() - 1, State::index)]
    }

    /// Splits the leaves by a context that accepts exactly `accepted`, which ascends. It makes the context only
    /// if some leaf splits.
    fn split(&mut self, accepted: &[State], context: impl FnOnce() -> Context) -> Option<Context> {
        let mut touched = Vec::from_iter(accepted.iter().map(|state| self.blocks.block_of(state.0)));
        touched.sort_unstable();
        let parts = touched.chunk_by(usize::eq).filter(|part| part.len() < self.blocks.block(part[0]).len());
        let affected: Vec<u32> = parts.flat_map(|part| self.blocks.block(part[0])).copied().collect();
        let context = (!affected.is_empty()).then(context)?;
        self.entries += affected.len();
        for state in affected {
            self.paths[state as usize].push((context, accepted.binary_search(&State(state)).is_ok()));
        }
        self.blocks.split(accepted.iter().map(|state| state.0));
        Some(context)
    }
}
