//! The hypothesis as it stood after each of the latest rounds.

use std::collections::VecDeque;

use arboracle_automata::{Changes, Dfta, compare};

/// So many rounds can be taken back. A language that lasted longer counts as settled from the oldest of them.
const KEPT_ROUNDS: usize = 256;

pub struct History {
    latest: Dfta,
    rounds: VecDeque<Round>,
}

/// A round that changed the hypothesis.
struct Round {
    /// The membership queries paid by its end.
    paid: u64,
    undo: Changes,
}

impl History {
    pub fn new(first: Dfta) -> Self {
        Self { latest: first, rounds: VecDeque::new() }
    }

    pub fn latest(&self) -> &Dfta {
        &self.latest
    }

    pub fn note(&mut self, hypothesis: &Dfta, paid: u64) {
        let Some(changes) = hypothesis.changes_since(&self.latest) else {
            // States were dropped, as when a learner minimises its result, so nothing can be taken back.
            let paid = if is_same(&self.latest, hypothesis) { self.settled_at() } else { paid };
            self.rounds = VecDeque::from([Round { paid, undo: Changes::default() }]);
            return self.latest.clone_from(hypothesis);
        };
        if changes.rules.is_empty() && changes.accepting.is_empty() {
            return;
        }
        let before = |(symbol, children, _): &(_, Vec<_>, _)| {
            (*symbol, children.clone(), self.latest.step(*symbol, children))
        };
        let accepting = changes.accepting.iter().map(|&(state, accepts)| (state, !accepts)).collect();
        let undo =
            Changes { states: changes.states, accepting, rules: changes.rules.iter().map(before).collect() };
        self.latest.apply(&changes);
        if self.rounds.len() == KEPT_ROUNDS {
            self.rounds.pop_front();
        }
        self.rounds.push_back(Round { paid, undo });
    }

    /// The membership queries that had been paid when the language last changed.
    pub fn settled_at(&self) -> u64 {
        let mut earlier = self.latest.clone();
        let changed = self.rounds.iter().rev().find(|round| {
            earlier.apply(&round.undo);
            !is_same(&self.latest, &earlier)
        });
        changed.or(self.rounds.front()).map_or(0, |round| round.paid)
    }
}

fn is_same(one: &Dfta, other: &Dfta) -> bool {
    matches!(compare(&one.minimise(), &other.minimise()), Ok(None))
}
