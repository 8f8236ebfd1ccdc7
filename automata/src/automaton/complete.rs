//! Making the dead state explicit, for tools that expect every transition.

use super::dfta::Dfta;
use super::index::State;
use crate::collections::for_each_tuple;
use crate::limit::{LimitError, check_limit};

const MAX_TRANSITIONS: usize = 3_000_000;

impl Dfta {
    /// The same automaton with every transition present. If one was missing, the last state is a new, dead one.
    ///
    /// It refuses to make more than 3 million transitions.
    pub fn complete(&self) -> Result<Self, LimitError> {
        let tuples =
            |states: usize| self.alphabet().ranks().iter().map(move |&rank| states.saturating_pow(rank));
        let all = |states| tuples(states).fold(0, usize::saturating_add);
        let mut total = self.clone();
        if self.rule_count() == all(self.state_count()) {
            return Ok(total);
        }
        check_limit(all(self.state_count() + 1), MAX_TRANSITIONS, "transitions")?;
        let (dead, states) = (total.add_state(false), Vec::from_iter(total.states()));
        for symbol in self.alphabet().symbols() {
            for_each_tuple(&vec![states.as_slice(); self.alphabet().rank(symbol)], |children| {
                let children: Vec<State> = children.iter().copied().copied().collect();
                total.set(symbol, &children, self.step(symbol, &children).unwrap_or(dead));
                Ok(())
            })?;
        }
        Ok(total)
    }
}
