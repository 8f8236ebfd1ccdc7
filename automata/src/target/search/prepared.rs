//! The target's half of a search, and the work that a search may do.

use super::curried::Curried;
use crate::automaton::Dfta;
use crate::collections::Groups;

/// A comparison gave up. Whether it does depends only on the two automata, and never on a correct minimal one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the comparison passed its work limit")]
pub struct WorkLimit;

/// The work allowed for any comparison, for each rule of the target, and for each child in a rule of either automaton.
pub(crate) const BASE_WORK: usize = 16_000_000;
const WORK_PER_TARGET_RULE: usize = 256;
const WORK_PER_STEP: usize = 16;

/// A target, prepared for any number of searches.
#[derive(Debug)]
pub(crate) struct PreparedTarget {
    pub(super) curried: Curried,
    /// For each item, the steps that start its smallest accepting contexts.
    pub(super) tight: Groups<u32>,
    rules: usize,
}

impl PreparedTarget {
    pub fn new(target: &Dfta) -> Self {
        let curried = Curried::new(target);
        let sides = curried.steps.iter().zip(0..).flat_map(|step| [(step, 0), (step, 1)]);
        let tight = sides.filter(|&((step, _), side)| curried.is_tight(step.inputs, step.result, side));
        let tight = Groups::new(curried.items.len(), tight.map(|((s, n), side)| (s.inputs[side].index(), n)));
        Self { curried, tight, rules: target.rule_count() }
    }

    /// The most work that a search with this hypothesis may do.
    pub fn work_limit(&self, hypothesis: &Dfta) -> usize {
        self.least_limit() + WORK_PER_STEP * step_count(hypothesis)
    }

    /// The work limit for the empty hypothesis, which is the least of all.
    pub fn least_limit(&self) -> usize {
        BASE_WORK + WORK_PER_TARGET_RULE * self.rules + WORK_PER_STEP * self.curried.items.len()
    }
}

/// The most steps that the curried form of an automaton has.
pub(crate) fn step_count(dfta: &Dfta) -> usize {
    dfta.rules().map(|rule| rule.children.len().max(1)).sum()
}
