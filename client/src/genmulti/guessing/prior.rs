//! Where a row probably leads, judged from the other rows alone.
//!
//! Several experts each name some states. How far each is trusted follows from how often it has been right.

use arboracle_automata::{Interner, State};
use hashbrown::HashMap;

use super::super::table::{Row, Table};

/// The most targets that one tally remembers.
const TALLY_LENGTH: usize = 24;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Expert {
    /// Any state, each as likely as the next.
    Any,
    /// One of the row's children.
    Child,
    /// Recent targets of all rows.
    Overall,
    /// Targets of the same symbol.
    Symbol,
    /// Targets of rows with the same child in the same place.
    Argument,
    /// Targets of other symbols over the same children.
    Arguments,
}

const EXPERTS: usize = 6;

/// Chances for a row's target. They sum to 1 with the dead state's.
pub struct Guess {
    pub dead: f64,
    /// What every RED state has.
    pub each: f64,
    /// What some states have on top of that, in the order of the states.
    pub named: Vec<(State, f64)>,
    hints: Vec<(Expert, State, f64)>,
}

#[derive(Default)]
pub struct Prior {
    keys: Interner<Expert, u32>,
    /// By key: targets with their counts, the most recent last.
    tallies: Vec<Vec<(State, u32)>>,
    /// By expert: its share in the right guesses, and the guesses in which it had a say.
    trust: [(f64, f64); EXPERTS],
    /// What each live row has added to the above, so that a refuted guess can be taken back.
    lessons: HashMap<Row, (State, [Option<f32>; EXPERTS])>,
}

impl Prior {
    /// The keys of the tallies that a row belongs to.
    fn keys_of(table: &Table, row: Row) -> Vec<(Expert, Vec<u32>)> {
        let (symbol, children) = table.hypothesis().side(row);
        let mut keys = vec![(Expert::Overall, vec![]), (Expert::Symbol, vec![symbol.0])];
        keys.push((Expert::Arguments, children.iter().map(|child| child.0).collect()));
        if children.len() > 1 {
            keys.extend(
                children
                    .iter()
                    .enumerate()
                    .map(|(place, child)| (Expert::Argument, vec![place as u32, child.0])),
            );
        }
        keys
    }

    pub fn guess(&self, table: &Table, row: Row, live: f64) -> Guess {
        let mut hints: Vec<(Expert, State, f64)> = Vec::new();
        hints.extend(table.hypothesis().side(row).1.iter().map(|&child| (Expert::Child, child, 1.0)));
        for (expert, key) in Self::keys_of(table, row) {
            let Some(tally) = self.keys.find(expert, &key).map(|number| &self.tallies[number]) else {
                continue;
            };
            let total: u32 = tally.iter().map(|entry| entry.1).sum();
            hints.extend(
                tally.iter().map(|&(state, count)| (expert, state, f64::from(count) / f64::from(total))),
            );
        }
        let mut sums = [0.0; EXPERTS];
        sums[Expert::Any as usize] = 1.0;
        for &(expert, _, share) in &hints {
            sums[expert as usize] += share;
        }
        let trust = |expert: usize| (self.trust[expert].0.max(0.0) + 0.3) / (self.trust[expert].1 + 1.0);
        let live = if table.is_live(row) { 1.0 } else { live };
        let scale = live / (0..EXPERTS).filter(|&expert| sums[expert] > 0.0).map(trust).sum::<f64>();
        for (expert, _, share) in &mut hints {
            *share *= scale * trust(*expert as usize) / sums[*expert as usize];
        }
        hints.sort_by_key(|hint| hint.1);
        let named =
            hints.chunk_by(|a, b| a.1 == b.1).map(|same| (same[0].1, same.iter().map(|hint| hint.2).sum()));
        let each = scale * trust(Expert::Any as usize) / table.hypothesis().state_count().max(1) as f64;
        Guess { dead: 1.0 - live, each, named: named.collect(), hints }
    }

    /// Takes in the target that a row was given after `guess`.
    pub fn learn(&mut self, table: &Table, row: Row, guess: &Guess) {
        let Some(target) = table.target(row) else { return };
        let mut shares = [None; EXPERTS];
        shares[Expert::Any as usize] = Some(guess.each);
        for &(expert, state, chance) in &guess.hints {
            *shares[expert as usize].get_or_insert(0.0) += if state == target { chance } else { 0.0 };
        }
        let total: f64 = shares.iter().flatten().sum();
        self.record(table, row, target, shares.map(|share| share.map(|share| (share / total) as f32)));
    }

    /// Takes in a row that has become a state, which no expert could have named.
    pub fn note_state(&mut self, table: &Table, row: Row, state: State) {
        self.record(table, row, state, [None; EXPERTS]);
    }

    fn record(&mut self, table: &Table, row: Row, target: State, shares: [Option<f32>; EXPERTS]) {
        self.add_trust(shares, 1.0);
        self.lessons.insert(row, (target, shares));
        for (expert, key) in Self::keys_of(table, row) {
            let number = self.keys.intern(expert, &key);
            self.tallies.resize_with(self.keys.len(), Vec::new);
            let tally = &mut self.tallies[number];
            let count =
                tally.iter().position(|entry| entry.0 == target).map_or(0, |found| tally.remove(found).1);
            if tally.len() == TALLY_LENGTH {
                tally.remove(0);
            }
            tally.push((target, count + 1));
        }
    }

    /// Takes back what a row has taught, so that it has no vote on its own target.
    pub fn forget(&mut self, table: &Table, row: Row) {
        let Some((target, shares)) = self.lessons.remove(&row) else { return };
        self.add_trust(shares, -1.0);
        for (expert, key) in Self::keys_of(table, row) {
            self.tallies[self.keys.intern(expert, &key)].retain_mut(|(state, count)| {
                *count -= u32::from(*state == target);
                *count > 0
            });
        }
    }

    fn add_trust(&mut self, shares: [Option<f32>; EXPERTS], sign: f64) {
        for ((right, all), share) in self.trust.iter_mut().zip(shares) {
            if let Some(share) = share {
                *right += sign * f64::from(share);
                *all += sign;
            }
        }
    }
}
