//! An automaton's latest changes, so that it can quickly say how it differs from an earlier copy.

use std::collections::VecDeque;
use std::hash::{BuildHasher, RandomState};
use std::sync::LazyLock;

use super::index::{RuleId, State};
use crate::tree::Symbol;

const KEPT_CHANGES: usize = 4096;

/// Secret, so that nobody can craft two automata with one fingerprint.
static HASHER: LazyLock<RandomState> = LazyLock::new(RandomState::new);

#[derive(Clone, Debug, Default)]
pub(crate) struct Journal {
    /// The hashes of all rules, combined so that their order does not matter.
    fingerprint: u64,
    /// Each changed rule, with the fingerprint before the change.
    latest: VecDeque<(RuleId, u64)>,
}

impl Journal {
    /// Notes that a left-hand side went from one destination to another.
    pub fn note(&mut self, id: RuleId, lhs: (Symbol, &[State]), destinations: [Option<State>; 2]) {
        if self.latest.len() == KEPT_CHANGES {
            self.latest.pop_front();
        }
        self.latest.push_back((id, self.fingerprint));
        for destination in destinations.into_iter().flatten() {
            self.fingerprint ^= HASHER.hash_one((lhs, destination));
        }
    }

    /// The rules that changed since the automaton had those of `earlier`, in ascending order. It is `None` if the
    /// journal does not reach back that far.
    pub fn since(&self, earlier: &Self) -> Option<Vec<RuleId>> {
        if self.fingerprint == earlier.fingerprint {
            return Some(Vec::new());
        }
        let first = self.latest.iter().rposition(|&(_, before)| before == earlier.fingerprint)?;
        let mut changed: Vec<RuleId> = self.latest.range(first..).map(|&(id, _)| id).collect();
        changed.sort_unstable();
        changed.dedup();
        Some(changed)
    }
}
