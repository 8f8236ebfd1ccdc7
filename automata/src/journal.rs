//! An automaton's latest changes, so that it can tell what sets it apart from an earlier self.

use std::collections::VecDeque;
use std::hash::{BuildHasher, RandomState};
use std::sync::LazyLock;

use crate::{RuleId, State, Symbol};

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
    /// Notes that a left-hand side went from one target to another.
    pub fn note(&mut self, id: RuleId, side: (Symbol, &[State]), targets: [Option<State>; 2]) {
        if self.latest.len() == KEPT_CHANGES {
            self.latest.pop_front();
        }
        self.latest.push_back((id, self.fingerprint));
        for target in targets.into_iter().flatten() {
            self.fingerprint ^= HASHER.hash_one((side, target));
        }
    }

    /// The rules changed since this automaton last had those of `earlier`, if it did lately. They ascend.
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
