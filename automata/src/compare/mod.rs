//! Exact equivalence, with a counterexample that depends on the two languages alone.

mod curried;
mod heap;
mod pieces;
mod product;
mod random;
mod search;

use std::sync::Arc;

pub(crate) use self::search::Prepared;
use self::search::Search;
use crate::{Changes, Counterexample, Dfta, Reference};

/// A comparison gave up. Whether it does depends only on the two automata, and never on a correct minimal one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the comparison passed its work limit")]
pub struct WorkLimit;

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

/// The work allowed for any comparison, for each rule of the target, and for each child in a rule of either automaton.
const BASE_WORK: usize = 16_000_000;
const WORK_PER_TARGET_RULE: usize = 256;
const WORK_PER_STEP: usize = 16;

/// The smallest tree that exactly one of two automata over equal alphabets accepts, if there is one.
///
/// Sizes are exact up to 2¹²⁸. Beyond that the verdict is still exact, but the tree may not be the smallest.
pub fn compare(target: &Dfta, hypothesis: &Dfta) -> Result<Option<Counterexample>, WorkLimit> {
    debug_assert_eq!(target.alphabet(), hypothesis.alphabet());
    let target = Arc::new(Prepared::new(target));
    Search::new(target.clone(), hypothesis).run(work_limit(&target, hypothesis))
}

fn work_limit(target: &Prepared, hypothesis: &Dfta) -> usize {
    target.least_limit() + WORK_PER_STEP * steps(hypothesis)
}

fn steps(dfta: &Dfta) -> usize {
    dfta.rules().map(|rule| rule.children.len().max(1)).sum()
}

/// A hypothesis that changes, compared with one target again and again.
///
/// Each comparison takes up where the last one stopped, and gives what [`compare`] would give.
#[derive(Clone, Debug)]
pub struct Comparison {
    reference: Arc<Reference>,
    hypothesis: Dfta,
    /// The last search, and the work at which it is dropped with the garbage that it has gathered.
    kept: Option<(Search, usize)>,
}

impl Comparison {
    /// Starts with the hypothesis that has no states.
    pub fn new(reference: Arc<Reference>) -> Self {
        Self { hypothesis: Dfta::new(reference.dfta().alphabet().clone()), reference, kept: None }
    }

    /// The hypothesis as it stands.
    pub fn hypothesis(&self) -> &Dfta {
        &self.hypothesis
    }

    /// Roughly the bytes that the hypothesis and the kept search take.
    pub fn footprint(&self) -> usize {
        self.hypothesis.footprint() + self.kept.as_ref().map_or(0, |(search, _)| search.footprint())
    }

    /// Applies changes whose symbols, ranks and states fit the hypothesis.
    pub fn apply(&mut self, changes: &Changes) {
        self.hypothesis.apply(changes);
        let Some((search, allowance)) = &mut self.kept else { return };
        search.work += changes.accepting.len() + changes.rules.iter().map(|r| 1 + r.1.len()).sum::<usize>();
        if search.work > *allowance {
            self.kept = None;
            return;
        }
        for &(state, accepting) in &changes.accepting {
            search.hypothesis.set_accepting(state, accepting);
        }
        for (symbol, children, target) in &changes.rules {
            search.hypothesis.set(*symbol, children, *target);
        }
    }

    /// A tree that the hypothesis gets wrong, or `None` if it is right.
    pub fn counterexample(&mut self, policy: Policy) -> Result<Option<Counterexample>, WorkLimit> {
        Ok(self.smallest()?.map(|smallest| match policy {
            Policy::Smallest => smallest,
            Policy::Random { seed } => random::wander(&self.reference, &self.hypothesis, smallest, seed),
        }))
    }

    fn smallest(&mut self) -> Result<Option<Counterexample>, WorkLimit> {
        if let Some((mut search, allowance)) = self.kept.take()
            && let Ok(answer) = search.run(allowance)
            && !search.saturated
        {
            self.kept = Some((search, allowance));
            return Ok(answer);
        }
        let target = self.reference.prepared();
        let mut search = Search::new(target.clone(), &self.hypothesis);
        let answer = search.run(work_limit(target, &self.hypothesis))?;
        // A kept search has done all that a new one would do. Since it is allowed only the least limit
        // for this target, it never answers where a new one would give up.
        let allowance =
            (BASE_WORK / 32 + 4 * (search.work + steps(&self.hypothesis))).min(target.least_limit());
        if !search.saturated && search.work < allowance {
            self.kept = Some((search, allowance));
        }
        Ok(answer)
    }
}
