//! Seeded random samples without an end.

use std::ops::Range;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::builder::{MAX_TREES, SampleBuilder, SampleError, everything, least_outside};
use crate::automaton::{Dfta, State};
use crate::limit::check_limit;
use crate::target::reference::Reference;
use crate::target::witnesses::WitnessBuilder;
use crate::tree::{Context, Sample, Symbol, Tree};

/// How often a random tree is tried for a non-member, before the smallest non-member is taken.
const ATTEMPTS: usize = 32;

/// Which trees a random sample holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Labels {
    /// Only members.
    Members,
    /// Only non-members.
    NonMembers,
    /// Members at the even positions and non-members at the odd ones, unless the language has only one kind.
    Both,
}

/// The trees at these positions of a random sample. Each depends only on the seed and its position.
///
/// Members pass through a random state. Non-members are near misses. Trees may repeat.
pub fn random(
    target: &Reference,
    seed: u64,
    positions: Range<u64>,
    labels: Labels,
) -> Result<Sample, SampleError> {
    check_limit(positions.size_hint().0, MAX_TREES, "trees")?;
    let dfta = target.dfta();
    if dfta.state_count() == 0 {
        // The non-members of the empty language are the members of the full one.
        let all = everything(dfta.alphabet()).minimise();
        if labels == Labels::Members || all.state_count() == 0 {
            return Err(SampleError::NoSuchTree);
        }
        let mut sample = random(&Reference::new(all), seed, positions, Labels::Members)?;
        sample.examples.iter_mut().for_each(|example| example.1 = false);
        return Ok(sample);
    }
    let mut builder = SampleBuilder::new(dfta, target.witness_index());
    let least = match labels {
        Labels::Members => None,
        _ => least_outside(dfta, |state| dfta.is_accepting(state))?,
    };
    let least = least.map(|least| builder.witnesses.forest.import(&least.forest, least.tree));
    if labels == Labels::NonMembers && least.is_none() {
        return Err(SampleError::NoSuchTree);
    }
    let mut states = Vec::new();
    for position in positions {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        rng.set_stream(position);
        let mut random = RandomTrees { dfta, witnesses: &mut builder.witnesses, rng };
        if let Some(least) = least.filter(|_| labels == Labels::NonMembers || position % 2 == 1) {
            let tree = (0..ATTEMPTS).find_map(|_| random.near_miss(&mut states)).unwrap_or(least);
            builder.add(Context::HOLE, tree, false)?;
        } else {
            let state = random.state();
            let (context, tree) = (random.context(state), random.tree(state));
            builder.add(context, tree, true)?;
        }
    }
    Ok(Sample { forest: builder.witnesses.forest, examples: builder.examples })
}

/// The random choices for one position of a sample.
struct RandomTrees<'a, 'b> {
    dfta: &'a Dfta,
    witnesses: &'a mut WitnessBuilder<'b>,
    rng: ChaCha8Rng,
}

impl RandomTrees<'_, '_> {
    /// A random symbol over random trees, in a context that accepts some state, unless that is a member.
    fn near_miss(&mut self, states: &mut Vec<Option<State>>) -> Option<Tree> {
        let symbol = Symbol::at(self.rng.random_range(0..self.dfta.alphabet().len()));
        let children: Vec<State> = (0..self.dfta.alphabet().rank(symbol)).map(|_| self.state()).collect();
        let children: Vec<Tree> = children.into_iter().map(|state| self.tree(state)).collect();
        let state = self.state();
        let (context, inner) = (self.context(state), self.witnesses.forest.add(symbol, &children));
        let tree = self.witnesses.forest.plug(context, inner);
        self.dfta.run_on(&self.witnesses.forest, states);
        (!self.dfta.is_accepting(states[tree.index()])).then_some(tree)
    }

    fn state(&mut self) -> State {
        State::at(self.rng.random_range(0..self.dfta.state_count()))
    }

    fn tree(&mut self, state: State) -> Tree {
        let budget = self.budget();
        self.witnesses.random_tree(state, budget, &mut self.rng)
    }

    fn context(&mut self, state: State) -> Context {
        let budget = self.budget();
        self.witnesses.random_context(state, budget, &mut self.rng)
    }

    fn budget(&mut self) -> usize {
        self.rng.random_range(0..=4 + self.dfta.state_count().ilog2() as usize)
    }
}
