//! Determinising: by the subset construction or, where that explodes, by refining classes of subsets.

mod refinement;
mod subsets;

use crate::automaton::dfta::Dfta;
use crate::automaton::index::State;
use crate::automaton::nfta::Nfta;
use crate::collections::Interner;
use crate::limit::LimitError;

/// Most automata have few subsets, so the subset construction first gets this fraction of its limits.
const FIRST_TRY_DIVISOR: usize = 20;

/// A deterministic automaton, and where its states came from.
pub(crate) struct Determinised {
    pub dfta: Dfta,
    /// For each state, the states that one of its trees reached before. `None` if the states are the same as before.
    subsets: Option<Interner<(), State>>,
}

impl Determinised {
    /// The states of the non-deterministic automaton that a state stands for.
    pub fn origins<'a>(&'a self, state: &'a State) -> &'a [State] {
        self.subsets.as_ref().map_or(std::slice::from_ref(state), |subsets| subsets.get(state.index()).1)
    }
}

impl Nfta {
    /// A deterministic automaton for the same language, not yet minimal.
    ///
    /// It gives up if the subset construction passes 500,000 states, 3 million transitions, 20 million stored entries or
    /// 400 million steps, and a bounded search for a small result fails too. An automaton that is deterministic already
    /// has no limit.
    pub fn determinise(&self) -> Result<Dfta, LimitError> {
        Ok(self.determinise_with_origins()?.dfta)
    }

    pub(crate) fn determinise_with_origins(&self) -> Result<Determinised, LimitError> {
        if self.epsilons.is_empty()
            && let Ok(dfta) = self.rules_as_dfta()
        {
            return Ok(Determinised { dfta, subsets: None });
        }
        let small =
            subsets::determinise(self, FIRST_TRY_DIVISOR).ok().or_else(|| refinement::determinise(self));
        small.map_or_else(|| subsets::determinise(self, 1), Ok)
    }
}
