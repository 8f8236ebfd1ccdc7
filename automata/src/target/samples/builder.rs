//! What all kinds of sample share: their limits, and a sample in the making.

use std::sync::Arc;

use crate::automaton::{Dfta, State};
use crate::limit::{LimitError, check_limit};
use crate::target::comparison::compare;
use crate::target::search::WorkLimit;
use crate::target::witnesses::{WitnessBuilder, WitnessIndex};
use crate::tree::{Alphabet, Context, Counterexample, Sample, Tree};

pub(super) const MAX_TREES: usize = 1_000_000;
const MAX_NODES: usize = 5_000_000;

/// Why there is no sample.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages explain the variants")]
#[non_exhaustive]
pub enum SampleError {
    #[error("the sample would pass {0}")]
    TooLarge(#[from] LimitError),
    #[error("the language has no tree with the label asked for")]
    NoSuchTree,
    #[error("the search for a non-member passed its work limit")]
    Work(#[from] WorkLimit),
}

/// The automaton that accepts every tree.
pub(super) fn everything(alphabet: &Arc<Alphabet>) -> Dfta {
    let mut dfta = Dfta::new(alphabet.clone());
    let state = dfta.add_state(true);
    for symbol in alphabet.symbols() {
        dfta.set(symbol, &vec![state; alphabet.rank(symbol)], state);
    }
    dfta
}

/// The smallest tree that reaches none of the chosen states.
pub(super) fn least_outside(
    dfta: &Dfta,
    chosen: impl Fn(State) -> bool,
) -> Result<Option<Counterexample>, WorkLimit> {
    let mut inside = dfta.clone();
    dfta.states().for_each(|state| inside.set_accepting(state, chosen(state)));
    compare(&inside, &everything(dfta.alphabet()))
}

/// A sample in the making.
pub(super) struct SampleBuilder<'a> {
    pub witnesses: WitnessBuilder<'a>,
    pub examples: Vec<(Tree, bool)>,
}

impl<'a> SampleBuilder<'a> {
    pub fn new(dfta: &'a Dfta, index: &'a WitnessIndex) -> Self {
        Self { witnesses: WitnessBuilder::new(dfta, index), examples: Vec::new() }
    }

    pub fn add(&mut self, context: Context, tree: Tree, member: bool) -> Result<Tree, SampleError> {
        let example = self.witnesses.forest.plug(context, tree);
        self.examples.push((example, member));
        check_limit(self.examples.len(), MAX_TREES, "trees")?;
        check_limit(self.witnesses.forest.len(), MAX_NODES, "distinct subtrees")?;
        Ok(example)
    }

    /// The distinct examples, the smallest first.
    pub fn finish(mut self) -> Sample {
        let forest = self.witnesses.forest;
        self.examples.sort_unstable_by_key(|&(tree, _)| (forest.size(tree), tree));
        self.examples.dedup();
        Sample { forest, examples: self.examples }
    }
}
