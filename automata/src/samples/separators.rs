//! A few short contexts that tell all states of a minimal automaton apart.

use std::collections::VecDeque;

use super::{MAX_TREES, SampleError, check};
use crate::edges::{Edge, edges};
use crate::groups::Groups;
use crate::grower::Grower;
use crate::{Context, Dfta, State};

/// Bounds the time: each look at a transition is a step.
const MAX_STEPS: usize = 100_000_000;

/// A discrimination tree. Any two states share a context on their paths that accepts just one of them.
pub(super) struct Separators {
    /// For each state, and last for the dead one: the contexts on its path, and whether each accepts it.
    paths: Vec<Vec<(Context, bool)>>,
    /// The leaves so far, and the leaf of each state.
    blocks: Vec<Vec<usize>>,
    block_of: Vec<usize>,
    entries: usize,
}

impl Separators {
    /// Each context that splits a leaf is extended by one node in every way, breadth first.
    pub fn new(dfta: &Dfta, grower: &mut Grower) -> Result<Self, SampleError> {
        let count = dfta.state_count() + 1;
        let (paths, blocks) = (vec![Vec::new(); count], vec![(0..count).collect()]);
        let mut tree = Self { paths, blocks, block_of: vec![0; count], entries: 0 };
        let (edges, _) = edges(dfta.rules());
        let incoming = Groups::new(count, edges.iter().map(|edge| (edge.target.index(), edge)));

        let accepting: Vec<usize> =
            dfta.states().filter(|&s| dfta.is_accepting(s)).map(State::index).collect();
        tree.split(&accepting, || Context::HOLE);
        let (mut queue, mut steps) = (VecDeque::from([(Context::HOLE, accepting)]), 0);
        while let Some((outer, accepted)) = queue.pop_front().filter(|_| tree.blocks.len() < count) {
            let mut inward: Vec<&Edge> =
                accepted.iter().flat_map(|&state| &incoming[state]).copied().collect();
            inward.sort_unstable_by_key(|edge| (edge.letter, edge.source));
            // A context that accepts more states tends to split more evenly.
            let mut letters: Vec<_> = inward.chunk_by(|a, b| a.letter == b.letter).collect();
            letters.sort_by_key(|edges| std::cmp::Reverse(edges.len()));
            for edges in letters {
                let accepted: Vec<usize> = edges.iter().map(|edge| edge.source.index()).collect();
                let inner = tree.split(&accepted, || grower.descend(outer, edges[0].rule, edges[0].position));
                queue.extend(inner.map(|inner| (inner, accepted)));
                check(tree.entries, 2 * MAX_TREES, "pairs of a state and a context")?;
            }
            steps += inward.len();
            check(steps, MAX_STEPS, "steps")?;
        }
        Ok(tree)
    }

    /// The contexts on a state's path, and whether each accepts it.
    pub fn of(&self, state: Option<State>) -> &[(Context, bool)] {
        &self.paths[state.map_or(self.paths.len() - 1, State::index)]
    }

    /// Splits the leaves by a context that accepts exactly `accepted`, which ascends. It makes the context only
    /// if some leaf splits.
    fn split(&mut self, accepted: &[usize], context: impl FnOnce() -> Context) -> Option<Context> {
        let mut parts: Vec<(usize, usize)> =
            accepted.iter().map(|&state| (self.block_of[state], state)).collect();
        parts.sort_unstable();
        let splits =
            parts.chunk_by(|a, b| a.0 == b.0).filter(|part| part.len() < self.blocks[part[0].0].len());
        let splits: Vec<usize> = splits.map(|part| part[0].0).collect();
        let context = (!splits.is_empty()).then(context)?;
        for block in splits {
            let accepts = |state: &usize| accepted.binary_search(state).is_ok();
            self.entries += self.blocks[block].len();
            self.blocks[block].iter().for_each(|&state| self.paths[state].push((context, accepts(&state))));
            let moved: Vec<usize> = self.blocks[block].extract_if(.., |state| accepts(state)).collect();
            moved.iter().for_each(|&state| self.block_of[state] = self.blocks.len());
            self.blocks.push(moved);
        }
        Some(context)
    }
}
