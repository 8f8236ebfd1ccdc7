//! Where a row probably leads, judged from the other rows alone.
//!
//! Several experts each name some states. How far each is trusted follows from how often it has been right.

use arboracle_automata::{Interner, State};
use hashbrown::HashMap;
use smallvec::{SmallVec, smallvec};

use super::analogy::Vote;
use crate::learners::genmulti::guessing::tuning::{FIRST_TRUST, LEVELS, NOVELTY_MEMORY, TALLY_LENGTH};
use crate::learners::genmulti::table::{Row, Table};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Expert {
    /// Any state, each as likely as the next.
    Any,
    /// One of the row's children.
    Child,
    /// Recent destinations of all rows.
    Overall,
    /// Destinations of the same symbol.
    Symbol,
    /// Destinations of rows with the same child in the same place.
    Argument,
    /// Destinations of other symbols over the same children.
    Arguments,
    /// Destinations of similar rows.
    Analogy,
}

const EXPERTS: usize = Expert::Analogy as usize + 1;

/// Chances for a row's destination.
pub struct Guess {
    pub dead: f64,
    /// The chance of a state that RED lacks. This and the rest are chances for a live row, and sum to 1.
    pub new: f64,
    /// What every RED state has.
    pub each: f64,
    /// What some states have on top of that.
    pub named: Vec<(State, f64)>,
    /// The same, expert by expert.
    hints: Vec<Hint>,
    level: usize,
}

/// A state that an expert names.
#[derive(Clone, Copy)]
struct Hint {
    expert: Expert,
    state: State,
    weight: f64,
}

/// How an expert has done.
#[derive(Clone, Copy, Default)]
struct Record {
    /// The sum of its shares in right guesses.
    credits: f64,
    /// The guesses in which it had a say.
    guesses: f64,
}

/// What one row has taught.
#[derive(Clone, Copy)]
struct Lesson {
    destination: State,
    level: usize,
    /// Each expert's share in guessing the destination, if it had a say.
    credits: [Option<f32>; EXPERTS],
}

#[derive(Default)]
pub struct Prior {
    keys: Interner<Expert, u32>,
    /// By key: destinations with their counts, the most recent last.
    tallies: Vec<Vec<(State, u32)>>,
    /// By level and expert.
    records: [[Record; EXPERTS]; LEVELS.len() + 1],
    /// By kind of row: how often it has lately led to a new state.
    novelty: [Record; 6],
    /// By row: the level of its last guess.
    levels: HashMap<Row, usize>,
    /// Kept so that a refuted guess can be taken back.
    lessons: HashMap<Row, Lesson>,
}

impl Prior {
    pub fn guess(&mut self, table: &Table, row: Row, density: f64, votes: &[Vote]) -> Guess {
        let best = |live: bool| {
            votes.iter().filter(|v| v.destination.is_some() == live).map(|v| v.odds).fold(0.0, f64::max)
        };
        let (for_live, for_dead) = (best(true), best(false));
        let live = if table.is_live(row) { 1.0 } else { (density + for_live) / (1.0 + for_live + for_dead) };
        let level = LEVELS.partition_point(|&odds| odds <= for_live);
        self.levels.insert(row, level);
        let trust = |expert: usize| {
            let Record { credits, guesses } = self.records[level][expert];
            let first = FIRST_TRUST + if expert == Expert::Analogy as usize { for_live } else { 0.0 };
            (credits.max(0.0) + first) / (guesses + 1.0)
        };

        let novelty = self.novelty[kind(table, row, level)];
        let new = (novelty.credits + 0.5) / (novelty.guesses + 1.0);
        let mut hints = self.hints(table, row, votes);
        let mut sums = [0.0; EXPERTS];
        sums[Expert::Any as usize] = table.state_count().max(1) as f64;
        hints.iter().for_each(|&Hint { expert, weight, .. }| sums[expert as usize] += weight);
        let all_trust: f64 = (0..EXPERTS).filter(|&expert| sums[expert] > 0.0).map(trust).sum();
        let scales: [f64; EXPERTS] =
            std::array::from_fn(|expert| (1.0 - new) * trust(expert) / all_trust / sums[expert]);
        hints.iter_mut().for_each(|Hint { expert, weight, .. }| *weight *= scales[*expert as usize]);
        hints.sort_by_key(|hint| hint.state);
        let named = hints
            .chunk_by(|a, b| a.state == b.state)
            .map(|same| (same[0].state, same.iter().map(|hint| hint.weight).sum()));
        Guess {
            dead: 1.0 - live,
            new,
            each: scales[Expert::Any as usize],
            named: named.collect(),
            hints,
            level,
        }
    }

    /// The states that the experts name, with weights that each expert scales in its own way.
    fn hints(&self, table: &Table, row: Row, votes: &[Vote]) -> Vec<Hint> {
        let mut hints = Vec::with_capacity(4 * TALLY_LENGTH);
        hints.extend(table.hypothesis().lhs(row).1.iter().map(|&child| Hint {
            expert: Expert::Child,
            state: child,
            weight: 1.0,
        }));
        for (expert, key) in keys(table, row) {
            let Some(tally) = self.keys.find(expert, &key).map(|number| &self.tallies[number]) else {
                continue;
            };
            let total: u32 = tally.iter().map(|entry| entry.1).sum();
            hints.extend(tally.iter().map(|&(state, count)| Hint {
                expert,
                state,
                weight: f64::from(count) / f64::from(total),
            }));
        }
        // Squaring lets the nearest neighbour outweigh many distant ones.
        hints.extend(votes.iter().filter_map(|vote| {
            Some(Hint { expert: Expert::Analogy, state: vote.destination?, weight: vote.odds * vote.odds })
        }));
        hints
    }

    /// Takes in the destination that a row was given after `guess`, and the chance that a new state was right instead.
    pub fn learn(&mut self, table: &Table, row: Row, guess: &Guess, new: f64) {
        let Some(destination) = table.destination(row) else { return };
        self.note_novelty(table, row, new);
        let mut chances = [None; EXPERTS];
        chances[Expert::Any as usize] = Some(guess.each);
        for &Hint { expert, state, weight: chance } in &guess.hints {
            *chances[expert as usize].get_or_insert(0.0) += if state == destination { chance } else { 0.0 };
        }
        let total: f64 = chances.iter().flatten().sum();
        let credits = chances.map(|chance| chance.map(|chance| (chance / total) as f32));
        self.add(table, row, Lesson { destination, level: guess.level, credits });
    }

    /// Takes in a destination that no expert could have named, and the chance that it is a new state.
    pub fn note_state(&mut self, table: &Table, row: Row, state: State, new: f64) {
        self.note_novelty(table, row, new);
        self.add(table, row, Lesson { destination: state, level: 0, credits: [None; EXPERTS] });
    }

    fn note_novelty(&mut self, table: &Table, row: Row, new: f64) {
        let record = &mut self.novelty[kind(table, row, self.levels.get(&row).copied().unwrap_or(0))];
        *record = Record {
            credits: record.credits * NOVELTY_MEMORY + new,
            guesses: record.guesses * NOVELTY_MEMORY + 1.0,
        };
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
                .position(|entry| entry.0 == lesson.destination)
                .map_or(0, |found| tally.remove(found).1);
            if tally.len() == TALLY_LENGTH {
                tally.remove(0);
            }
            tally.push((lesson.destination, count + 1));
        }
    }

    /// Takes back what a row has taught, so that it has no vote on its own destination.
    pub fn forget(&mut self, table: &Table, row: Row) {
        let Some(lesson) = self.lessons.remove(&row) else { return };
        self.credit(lesson, -1.0);
        for (expert, key) in keys(table, row) {
            self.tallies[self.keys.intern(expert, &key)].retain_mut(|(state, count)| {
                *count -= u32::from(*state == lesson.destination);
                *count > 0
            });
        }
    }

    fn credit(&mut self, lesson: Lesson, sign: f64) {
        for (record, credit) in self.records[lesson.level].iter_mut().zip(lesson.credits) {
            if let Some(credit) = credit {
                record.credits += sign * f64::from(credit);
                record.guesses += sign;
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

/// Rows are likelier to be new if they have no analogy, if they are leaves, and if a child is new itself.
fn kind(table: &Table, row: Row, level: usize) -> usize {
    let youngest = table.hypothesis().lhs(row).1.iter().map(|&child| table.birth(child)).max();
    let age =
        youngest.map_or(2, |birth| usize::from((table.promotions() - birth) <= 2 + table.promotions() / 16));
    2 * age + usize::from(level > 1)
}
