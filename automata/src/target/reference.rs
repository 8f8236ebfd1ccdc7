//! A target, prepared for answering questions about it.

use std::sync::{Arc, OnceLock};

use super::evaluator::{Answers, Evaluator};
use super::search::PreparedTarget;
use super::witnesses::WitnessIndex;
use crate::automaton::{Dfta, Measure};
use crate::tree::Batch;

/// A minimal automaton with the tables that queries need. Each is built when it is first used.
///
/// ```
/// use arboracle_automata::{Batch, Forest, Query, Reference, format};
///
/// let target = Reference::new(format::parse_automaton("target", "a -> P; g(P) -> F", None)?);
/// let mut forest = Forest::new();
/// let tree = format::parse_term("g(a)", target.dfta().alphabet(), &mut forest)?;
/// assert_eq!(target.answer(&Batch::pack(&forest, &[Query::from(tree)])).members, [true]);
/// # Ok::<(), format::FormatError>(())
/// ```
#[derive(Debug)]
pub struct Reference {
    dfta: Dfta,
    evaluator: OnceLock<Evaluator>,
    prepared: OnceLock<Arc<PreparedTarget>>,
    index: OnceLock<WitnessIndex>,
}

impl Reference {
    /// Takes an automaton that [`Dfta::minimise`] gave.
    ///
    /// # Panics
    /// With an automaton that is not minimal, taking a sample or a random counterexample may panic.
    pub fn new(dfta: Dfta) -> Self {
        Self { dfta, evaluator: OnceLock::new(), prepared: OnceLock::new(), index: OnceLock::new() }
    }

    /// The automaton.
    pub fn dfta(&self) -> &Dfta {
        &self.dfta
    }

    /// Answers a batch.
    ///
    /// # Panics
    /// It may panic if the batch fails [`Batch::check`].
    pub fn answer(&self, batch: &Batch) -> Answers {
        self.evaluator.get_or_init(|| Evaluator::new(&self.dfta)).answer(&self.dfta, batch, true)
    }

    /// Like [`answer`](Self::answer), but it takes every step of every query. So its time does not show how many
    /// states the trees reach, or where they die.
    pub fn answer_without_shortcuts(&self, batch: &Batch) -> Answers {
        self.evaluator.get_or_init(|| Evaluator::new(&self.dfta)).answer(&self.dfta, batch, false)
    }

    pub(super) fn prepared(&self) -> &Arc<PreparedTarget> {
        self.prepared.get_or_init(|| Arc::new(PreparedTarget::new(&self.dfta)))
    }

    pub(super) fn witness_index(&self) -> &WitnessIndex {
        self.index.get_or_init(|| WitnessIndex::new(&self.dfta, Measure::Nodes))
    }
}
