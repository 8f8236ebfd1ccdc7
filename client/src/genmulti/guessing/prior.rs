//! Where a row probably leads, judged from the other rows alone.
//!
//! Several experts each name some states. How far each is trusted follows from how often it has been right.

use arboracle_automata::{Interner, State};
use hashbrown::HashMap;
use smallvec::{SmallVec, smallvec};

use super::super::table::{Row, Table};
use super::analogy::Vote;

/// The most targets that one tally remembers.
const TALLY_LENGTH: usize = 24;

/// Trust is learned apart for each range, between these, of the odds of a guess's best analogy.
const LEVELS: [f64; 4] = [0.1, 0.9, 2.5, 7.0];

/// The trust in an expert that has not been heard yet.
const FIRST_TRUST: f64 = 0.3;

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
    /// Targets of similar rows.
    Analogy,
}

const EXPERTS: usize = Expert::Analogy as usize + 1;

/// Chances for a row's target. They sum to 1.
pub struct Guess {
    pub dead: f64,
    /// What every RED state has.
    pub each: f64,
    /// What some states have on top of that.
    pub named: Vec<(State, f64)>,
    /// The same, expert by expert.
    hints: Vec<(Expert, State, f64)>,
    level: usize,
}

/// What one row has taught.
#[derive(Clone, Copy)]
struct Lesson {
    target: State,
    level: usize,
    /// Each expert's share in guessing the target, if it had a say.
    credits: [Option<f32>; EXPERTS],
}

#[derive(Default)]
pub struct Prior {
    keys: Interner<Expert, u32>,
    /// By key: targets with their counts, the most recent last.
    tallies: Vec<Vec<(State, u32)>>,
    /// By level and expert: its credits, and the guesses in which it had a say.
    records: [[(f64, f64); EXPERTS]; LEVELS.len() + 1],
    /// Kept so that a refuted guess can be taken back.
    lessons: HashMap<Row, Lesson>,
}

impl Prior {
    pub fn guess(&self, table: &Table, row: Row, density: f64, votes: &[Vote]) -> Guess {
        let best = |live: bool| {
            votes.iter().filter(|v| v.target.is_some() == live).map(|v| v.odds).fold(0.0, f64::max)
        };
        let (for_live, for_dead) = (best(true), best(false));
        let live = if table.is_live(row) { 1.0 } else { (density + for_live) / (1.0 + for_live + for_dead) };
        let level = LEVELS.partition_point(|&odds| odds <= for_live);
        let trust = |expert: usize| {
            let (credits, guesses) = self.records[level][expert];
            let first = FIRST_TRUST + if expert == Expert::Analogy as usize { for_live } else { 0.0 };
            (credits.max(0.0) + first) / (guesses + 1.0)
        };

        let mut hints = self.hints(table, row, votes);
        let mut sums = [0.0; EXPERTS];
        sums[Expert::Any as usize] = table.hypothesis().state_count().max(1) as f64;
        hints.iter().for_each(|&(expert, _, weight)| sums[expert as usize] += weight);
        let all_trust: f64 = (0..EXPERTS).filter(|&expert| sums[expert] > 0.0).map(trust).sum();
        let scales: [f64; EXPERTS] =
            std::array::from_fn(|expert| live * trust(expert) / all_trust / sums[expert]);
        hints.iter_mut().for_each(|(expert, _, weight)| *weight *= scales[*expert as usize]);
        hints.sort_by_key(|hint| hint.1);
        let named =
            hints.chunk_by(|a, b| a.1 == b.1).map(|same| (same[0].1, same.iter().map(|hint| hint.2).sum()));
        Guess { dead: 1.0 - live, each: scales[Expert::Any as usize], named: named.collect(), hints, level }
    }

    /// The states that the experts name, with weights that each expert scales in its own way.
    fn hints(&self, table: &Table, row: Row, votes: &[Vote]) -> Vec<(Expert, State, f64)> {
        let mut hints = Vec::with_capacity(4 * TALLY_LENGTH);
        hints.extend(table.hypothesis().lhs(row).1.iter().map(|&child| (Expert::Child, child, 1.0)));
        for (expert, key) in keys(table, row) {
            let Some(tally) = self.keys.find(expert, &key).map(|number| &self.tallies[number]) else {
                continue;
            };
            let total: u32 = tally.iter().map(|entry| entry.1).sum();
            hints.extend(
                tally.iter().map(|&(state, count)| (expert, state, f64::from(count) / f64::from(total))),
            );
        }
        // Squaring lets the nearest neighbour outweigh many distant ones.
        hints.extend(
            votes.iter().filter_map(|vote| Some((Expert::Analogy, vote.target?, vote.odds * vote.odds))),
        );
        hints
    }

    /// Takes in the target that a row was given after `guess`. A bare guess teaches nothing.
    pub fn learn(&mut self, table: &Table, row: Row, guess: &Guess) {
        let Some(target) = table.target(row).filter(|_| table.is_live(row)) else { return };
        let mut chances = [None; EXPERTS];
        chances[Expert::Any as usize] = Some(guess.each);
        for &(expert, state, chance) in &guess.hints {
            *chances[expert as usize].get_or_insert(0.0) += if state == target { chance } else { 0.0 };
        }
        let total: f64 = chances.iter().flatten().sum();
        let credits = chances.map(|chance| chance.map(|chance| (chance / total) as f32));
        self.add(table, row, Lesson { target, level: guess.level, credits });
    }

    /// Takes in a row that has become a state, which no expert could have named.
    pub fn note_state(&mut self, table: &Table, row: Row, state: State) {
        self.add(table, row, Lesson { target: state, level: 0, credits: [None; EXPERTS] });
    }

    fn add(&mut self, table: &Table, row: Row, lesson: Lesson) {
        self.credit(lesson, 1.0);
        self.lessons.insert(row, lesson);
        for (expert, key) in keys(table, row) {
            let number = self.keys.intern(expert, &key);
            self.tallies.resize_with(self.keys.len(), Vec::new);
            let tally = &mut self.tallies[number];
            let count = tally
                .iter()
                .position(|entry| entry.0 == lesson.target)
                .map_or(0, |found| tally.remove(found).1);
            if tally.len() == TALLY_LENGTH {
                tally.remove(0);
            }
            tally.push((lesson.target, count + 1));
        }
    }

    /// Takes back what a row has taught, so that it has no vote on its own target.
    pub fn forget(&mut self, table: &Table, row: Row) {
        let Some(lesson) = self.lessons.remove(&row) else { return };
        self.credit(lesson, -1.0);
        for (expert, key) in keys(table, row) {
            self.tallies[self.keys.intern(expert, &key)].retain_mut(|(state, count)| {
                *count -= u32::from(*state == lesson.target);
                *count > 0
            });
        }
    }

    fn credit(&mut self, lesson: Lesson, sign: f64) {
        for (record, credit) in self.records[lesson.level].iter_mut().zip(lesson.credits) {
            if let Some(credit) = credit {
                *record = (record.0 + sign * f64::from(credit), record.1 + sign);
            }
        }
    }
}

/// The keys of the tallies that a row belongs to.
fn keys(table: &Table, row: Row) -> impl Iterator<Item = (Expert, SmallVec<[u32; 16]>)> {
    let (symbol, children) = table.hypothesis().lhs(row);
    let arguments = children.iter().map(|child| child.0);
    let places = (0..).zip(arguments.clone()).filter(|_| children.len() > 1);
    [
        (Expert::Overall, smallvec![]),
        (Expert::Symbol, smallvec![symbol.0]),
        (Expert::Arguments, arguments.collect()),
    ]
    .into_iter()
    .chain(places.map(|(place, child)| (Expert::Argument, smallvec![place, child])))
}
