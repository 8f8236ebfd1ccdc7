//! Exact equivalence, with a counterexample that depends on the two languages alone.

use std::sync::Arc;

use super::random_walk::random_walk;
use super::reference::Reference;
use super::search::{BASE_WORK, PreparedTarget, Search, WorkLimit, step_count};
use crate::automaton::{Changes, Dfta};
use crate::tree::Counterexample;

/// How a counterexample is chosen. Neither way depends on how a hypothesis numbers its states.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Policy {
    /// Fewest nodes, then the root's symbol, then the children from the left, each in this order.
    #[default]
    Smallest,
    /// Chosen by the seed and the two languages, and usually longer.
    Random {
        /// Chooses the counterexample.
        seed: u64,
    },
}

/// The smallest tree that exactly one of two automata over equal alphabets accepts, if there is one.
///
/// Sizes are exact up to 2¹²⁸. Beyond that the verdict is still exact, but the tree may not be the smallest.
///
/// # Panics
/// If the alphabets differ. [`on_one_alphabet`](crate::on_one_alphabet) makes them equal.
pub fn compare(target: &Dfta, hypothesis: &Dfta) -> Result<Option<Counterexample>, WorkLimit> {
    assert!(target.alphabet() == hypothesis.alphabet(), "both automata have the same alphabet");
    let target = Arc::new(PreparedTarget::new(target));
    Search::new(target.clone(), hypothesis).run(target.work_limit(hypothesis))
}

/// A hypothesis that changes, compared with one target again and again.
///
/// Each comparison takes up where the last one stopped, and gives what [`compare`] would give.
///
/// ```
/// use std::sync::Arc;
/// use arboracle_automata::{Comparison, Policy, Reference, format};
///
/// let target = format::parse_automaton("target", "a -> P; f(P,P) -> F", None)?;
/// let mut comparison = Comparison::new(Arc::new(Reference::new(target.clone())));
/// let missed = comparison.counterexample(Policy::Smallest)?.unwrap();
/// assert_eq!(format::write_term(target.alphabet(), &missed.forest, missed.tree)?, "f(a,a)");
///
/// comparison.apply(&target.changes_since(comparison.hypothesis()).unwrap());
/// assert!(comparison.counterexample(Policy::Smallest)?.is_none());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Comparison {
    reference: Arc<Reference>,
    hypothesis: Dfta,
    /// The last search, if it is worth resuming.
    kept: Option<Search>,
    /// A search gathers stale entries as it goes on, so `kept` is dropped once its work passes this.
    allowance: usize,
}

impl Comparison {
    /// Starts with the hypothesis that has no states.
    pub fn new(reference: Arc<Reference>) -> Self {
        Self {
            hypothesis: Dfta::new(reference.dfta().alphabet().clone()),
            reference,
            kept: None,
            allowance: 0,
        }
    }

    /// The hypothesis as it stands.
    pub fn hypothesis(&self) -> &Dfta {
        &self.hypothesis
    }

    /// Roughly the bytes that the hypothesis and the kept search take.
    pub fn footprint(&self) -> usize {
        self.hypothesis.footprint() + self.kept.as_ref().map_or(0, Search::footprint)
    }

    /// Changes the hypothesis.
    ///
    /// # Panics
    /// If the symbols, ranks or states of the changes do not fit it.
    pub fn apply(&mut self, changes: &Changes) {
        self.hypothesis.apply(changes);
        let Some(search) = &mut self.kept else { return };
        search.work += changes.accepting.len() + changes.rules.iter().map(|r| 1 + r.1.len()).sum::<usize>();
        if search.work > self.allowance {
            self.kept = None;
        } else {
            search.apply(changes);
        }
    }

    /// A tree that the hypothesis gets wrong, or `None` if it is right.
    pub fn counterexample(&mut self, policy: Policy) -> Result<Option<Counterexample>, WorkLimit> {
        Ok(self.smallest()?.map(|smallest| match policy {
            Policy::Smallest => smallest,
            Policy::Random { seed } => random_walk(&self.reference, &self.hypothesis, smallest, seed),
        }))
    }

    fn smallest(&mut self) -> Result<Option<Counterexample>, WorkLimit> {
        if let Some(mut search) = self.kept.take()
            && let Ok(answer) = search.run(self.allowance)
            && !search.saturated
        {
            self.kept = Some(search);
            return Ok(answer);
        }
        let target = self.reference.prepared();
        let mut search = Search::new(target.clone(), &self.hypothesis);
        let answer = search.run(target.work_limit(&self.hypothesis))?;
        // Giving up must not depend on earlier hypotheses. A resumed search has counted at least the work of a new
        // one, and its allowance is at most any new search's limit, so it never answers where a new one gives up.
        self.allowance =
            (BASE_WORK / 32 + 4 * (search.work + step_count(&self.hypothesis))).min(target.least_limit());
        if !search.saturated && search.work < self.allowance {
            self.kept = Some(search);
        }
        Ok(answer)
    }
}
