//! All that the learner has noticed beside the cells. None of it is certain, and none of it is needed for a right result.

mod analogy;
mod density;
mod discriminators;
mod evidence;
mod forecast;
mod models;
mod prior;
mod sightings;

use arboracle_automata::{Alphabet, State};
use hashbrown::HashMap;

use self::analogy::Analogy;
use self::density::Density;
use self::discriminators::Discriminators;
use self::evidence::Evidence;
use self::forecast::Forecast;
use self::models::Models;
pub use self::prior::Guess;
use self::prior::Prior;
use self::sightings::Sightings;
use super::tuning::LEAST_DOUBT;
use crate::learners::genmulti::counterexamples::verified::VerifiedRegion;
use crate::learners::genmulti::table::{Cell, Column, Refutation, Row, Table};
use crate::oracle::testing::Atlas;

#[derive(Default)]
pub struct Experience {
    pub atlas: Atlas,
    pub discriminators: Discriminators,
    pub evidence: Evidence,
    pub forecast: Forecast,
    pub models: Models,
    pub sightings: Sightings,
    /// The promotions since a live row last led to an old state.
    pub new_in_a_row: usize,
    analogy: Analogy,
    density: Density,
    prior: Prior,
    /// The pending rows about which the teacher has told something, each with the destination that this ruled out.
    informed: HashMap<Row, Option<State>>,
    /// Rows that the teacher has corrected. Their new destinations have yet to be proposed for similar rows.
    corrected: Vec<Row>,
}

/// How a row came by its destination.
pub struct Outcome<'a> {
    pub guess: &'a Guess,
    /// The place in which a member has shown the row.
    pub place: Option<Column>,
    /// Whether a cell or a member says that the row is live.
    pub is_live: bool,
    /// The chance that the destination is wrong.
    pub doubt: f64,
    /// The chance that the right one is a state that RED lacks.
    pub new: f64,
}

impl Experience {
    pub fn new(alphabet: &Alphabet) -> Self {
        Self { atlas: Atlas::new(alphabet), density: Density::new(alphabet), ..Self::default() }
    }

    /// Takes in what has changed since the last update.
    pub fn catch_up(&mut self, table: &Table, verified: Option<&VerifiedRegion>) {
        self.forecast.expire(table);
        if let Some(verified) = verified {
            self.analogy.confirm_within(table, verified);
        }
    }

    /// Where a row probably leads, judged from the other rows alone.
    pub fn guess(&mut self, table: &Table, row: Row) -> Guess {
        self.prior.forget(table, row);
        self.prior.guess(table, row, self.density.of(table, row), &self.analogy.votes(table, row))
    }

    /// Whether a member has shown a row that leads nowhere yet.
    pub fn is_missing(&self, table: &Table, row: Row) -> bool {
        table.destination(row).is_none() && self.sightings.get(row).is_some()
    }

    /// Rows that are worth a decision although no counterexample has asked for one. It adds those that are missing.
    pub fn speculate(&mut self, table: &mut Table, error_cost: f64) -> Vec<Row> {
        let mut rows = Vec::new();
        for row in std::mem::take(&mut self.corrected) {
            if !table.is_retired(row) {
                rows.extend(self.analogy.spread(table, row, error_cost));
            }
        }
        rows.extend(self.density.probe(table));
        rows
    }

    pub fn note_answer(&mut self, table: &mut Table, (row, column): Cell, value: bool) {
        self.discriminators.note_cell(table, (row, column), value);
        if value && !table.is_red(row) {
            self.informed.entry(row).or_insert(None);
        }
    }

    pub fn note_refutation(&mut self, table: &mut Table, Refutation { row, column, value }: Refutation) {
        if let Some(destination) = table.destination(row) {
            self.discriminators.note_separator(destination, column);
        }
        self.discriminators.note_cell(table, (row, column), value);
        if value {
            self.sightings.add(row, column, 0.0);
        }
        self.informed.insert(row, table.destination(row));
    }

    pub fn note_sighting(&mut self, table: &mut Table, row: Row) {
        self.informed.insert(row, None);
        for &place in self.sightings.places(row) {
            if table.cell((row, place)) == Some(true) {
                self.discriminators.note_cell(table, (row, place), true);
            }
        }
    }

    /// Gives a row the destination that was chosen for it.
    pub fn settle(&mut self, table: &mut Table, row: Row, destination: Option<State>, outcome: Outcome<'_>) {
        let (informed, before) = (self.informed.remove(&row).is_some(), table.destination(row));
        if let (Some(state), Some(place), None) = (destination, outcome.place, before) {
            self.evidence.learn(table, &self.atlas, state, table.context(place));
        }
        self.direct(table, row, destination, outcome.doubt);
        let is_live = outcome.is_live && destination.is_some();
        self.density.note(table, row, is_live);
        if is_live {
            self.prior.learn(table, row, outcome.guess, outcome.new);
            self.new_in_a_row = 0;
        }
        if informed || before != destination {
            self.analogy.note(table, &self.discriminators, row, informed);
            self.models.note(table, row);
        }
        if informed && before != destination {
            self.corrected.push(row);
        }
    }

    /// Moves a row to RED. Gives its state, and the rows that were taken for the same old state and may belong with it.
    pub fn promote(&mut self, table: &mut Table, row: Row, doubt: f64) -> (State, Vec<Row>) {
        let rival = self.informed.remove(&row).flatten().or(table.destination(row));
        let cells = table.blue_cells(row).to_vec();
        let state = table.promote(row);
        self.new_in_a_row += 1;
        self.discriminators.note_state(table, state, &cells);
        self.density.note(table, row, true);
        self.prior.note_state(table, row, state, 1.0 - doubt);
        self.analogy.note(table, &self.discriminators, row, true);
        self.models.note(table, row);
        self.atlas.note(table.hypothesis(), row);
        self.forecast.note_change();
        self.corrected.push(row);
        let mut followers = rival.map_or(Vec::new(), |rival| self.atlas.producers(rival).to_vec());
        followers.retain(|&other| {
            table.destination(other) == rival && !table.is_red(other) && table.fits(other, state)
        });
        (state, followers)
    }

    /// Leads a row to the older twin of its destination.
    pub fn redirect(&mut self, table: &mut Table, row: Row, older: State) {
        self.informed.remove(&row);
        self.prior.forget(table, row);
        self.prior.note_state(table, row, older, 0.0);
        self.direct(table, row, Some(older), LEAST_DOUBT);
    }

    /// Forgets a row over a retired state.
    pub fn retire(&mut self, table: &Table, row: Row) {
        self.informed.remove(&row);
        self.prior.forget(table, row);
        self.density.note(table, row, false);
        self.sightings.forget(row);
        self.atlas.note(table.hypothesis(), row);
        self.forecast.note_change();
    }

    fn direct(&mut self, table: &mut Table, row: Row, destination: Option<State>, doubt: f64) {
        if table.destination(row) != destination {
            table.set_destination(row, destination);
            self.atlas.note(table.hypothesis(), row);
            self.forecast.note_change();
        }
        table.set_doubt(row, doubt + LEAST_DOUBT);
    }
}
