//! The default way to fill the table: guess each row's target, and ask a cell only when that is cheaper than an error.
//!
//! Guesses cannot make the result wrong or too large. A counterexample rules a wrong target out for good, and a row
//! moves to RED only when real cells tell it from every RED row.

mod analogy;
mod density;
mod forecast;
mod inquiry;
mod marks;
mod odds;
mod prior;
mod testing;

use std::collections::BTreeSet;

use arboracle_automata::{Alphabet, State, Tree};
use hashbrown::{HashMap, HashSet};

use self::analogy::Analogy;
use self::density::Density;
use self::forecast::Forecast;
use self::inquiry::{Choice, Inquiry};
use self::marks::Marks;
use self::prior::Prior;
use self::testing::Tester;
use super::inquirer::Inquirer;
use super::table::{Cell, Row, Table};
use crate::{LearnError, Oracle};

/// Below this cost of an error, the teacher finds errors for less than it takes to search a mispredicted cell.
const KEEP_CELLS_FROM: f64 = 2.0;

pub struct Guessing {
    eq_cost: u64,
    /// The rows whose target is to be guessed, for the first time or again.
    pending: BTreeSet<Row>,
    /// The pending rows about which the teacher has told something new, each with the target that this refuted.
    informed: HashMap<Row, Option<State>>,
    /// Rows whose new target has yet to be passed on to similar rows.
    witnesses: Vec<Row>,
    /// By state: BLUE rows that have led to it.
    entering: Vec<HashSet<Row>>,
    analogy: Analogy,
    density: Density,
    prior: Prior,
    forecast: Forecast,
    marks: Marks,
    tester: Tester,
}

impl Guessing {
    pub fn new(alphabet: &Alphabet, eq_cost: u64) -> Self {
        Self {
            eq_cost,
            pending: BTreeSet::new(),
            informed: HashMap::new(),
            witnesses: Vec::new(),
            entering: Vec::new(),
            analogy: Analogy::default(),
            density: Density::new(alphabet),
            prior: Prior::default(),
            forecast: Forecast::default(),
            marks: Marks::default(),
            tester: Tester::new(eq_cost),
        }
    }

    /// Takes in a cell that tells its row from the row's target.
    pub fn refute(&mut self, table: &Table, (row, column): Cell) {
        if let Some(target) = table.target(row) {
            self.marks.note_cell(table, target, column);
        }
        self.informed.insert(row, table.target(row));
        self.pending.insert(row);
    }

    pub fn promote(&mut self, table: &mut Table, row: Row) -> State {
        self.pending.remove(&row);
        let rival = self.informed.remove(&row).flatten().or(table.target(row));
        self.marks.note_state(table.blue_cells(row));
        let state = table.promote(row);
        self.density.note(table, row);
        self.prior.note_state(table, row, state);
        self.analogy.note(table, &self.marks, row, true);
        self.witnesses.push(row);
        self.entering.push(HashSet::new());
        // Rows that were taken for the same state as this one may belong with it.
        if let Some(rival) = rival {
            let rows = &mut self.entering[rival.index()];
            rows.retain(|&other| table.target(other) == Some(rival));
            self.pending.extend(rows.iter().filter(|&&other| table.fits(other, state)));
        }
        state
    }

    /// Counterexamples that membership queries find, where that is cheaper than an equivalence query.
    pub async fn test<O: Oracle>(
        &mut self,
        inquirer: &mut Inquirer<'_, O>,
        others_found: bool,
    ) -> Result<Vec<(Tree, bool)>, LearnError> {
        self.tester.test(inquirer, &self.marks, &self.density, others_found).await
    }

    /// UPDATE: works on all pending rows side by side, with one request for each turn. Gives the rows that are open.
    pub async fn update<O: Oracle>(
        &mut self,
        inquirer: &mut Inquirer<'_, O>,
    ) -> Result<Vec<Row>, LearnError> {
        // A wrong guess costs an equivalence query, and the search of its counterexample.
        let (searches, queries) = inquirer.searches;
        let error_cost = self.eq_cost as f64 + queries as f64 / (searches + 1) as f64;
        self.forecast.forget();
        if let Some(frontier) = &inquirer.frontier {
            self.analogy.confirm_within(&inquirer.table, frontier);
        }
        let mut open = BTreeSet::new();
        for turn in 0.. {
            if self.pending.is_empty() && open.is_empty() {
                self.speculate(&mut inquirer.table, error_cost);
            }
            if self.pending.is_empty() {
                break;
            }
            let mut cells = Vec::new();
            for row in std::mem::take(&mut self.pending) {
                match self.guess(inquirer, row, error_cost, turn) {
                    Choice::Target(_) => {}
                    Choice::Open => drop(open.insert(row)),
                    Choice::Ask(wanted) => {
                        cells.extend(wanted);
                        self.pending.insert(row);
                    }
                }
            }
            for (cell, value) in inquirer.fill(cells).await? {
                self.note_answer(&inquirer.table, cell, value);
                if error_cost >= KEEP_CELLS_FROM {
                    inquirer.examples.keep(inquirer.table.query(cell), value);
                }
            }
        }
        // Those that CLOSURE does not promote need a target after all.
        self.pending.clone_from(&open);
        Ok(open.into_iter().collect())
    }

    /// Takes up rows that no counterexample has asked for. It waits for a closed table, so that they share requests.
    fn speculate(&mut self, table: &mut Table, error_cost: f64) {
        for witness in std::mem::take(&mut self.witnesses) {
            self.pending.extend(self.analogy.spread(table, witness, error_cost));
        }
        self.pending.extend(self.density.probe(table, error_cost));
    }

    /// Makes the next choice for a row, and carries it out if it is a target.
    fn guess<O>(&mut self, inquirer: &mut Inquirer<'_, O>, row: Row, error_cost: f64, turn: u32) -> Choice {
        let Inquirer { table, frontier, .. } = inquirer;
        self.prior.forget(table, row);
        let guess =
            self.prior.guess(table, row, self.density.of(table, row), &self.analogy.votes(table, row));
        let (frontier, forecast, marks) = (frontier.as_ref(), &mut self.forecast, &self.marks);
        let choice =
            Inquiry { table, frontier, forecast, marks, row, guess: &guess }.choose(error_cost, turn);
        let Choice::Target(target) = choice else { return choice };

        let informed = self.informed.remove(&row).is_some();
        let changed = table.target(row) != target;
        table.set_target(row, target);
        self.density.note(table, row);
        self.prior.learn(table, row, &guess);
        if changed || informed {
            self.analogy.note(table, marks, row, informed);
        }
        if changed && informed {
            self.witnesses.push(row);
        }
        if let Some(target) = target {
            self.entering[target.index()].insert(row);
        }
        choice
    }

    fn note_answer(&mut self, table: &Table, (row, column): Cell, value: bool) {
        match table.state_of(table.tree(row)) {
            Some(state) => self.marks.note_cell(table, state, column),
            None if value => drop(self.informed.entry(row).or_insert(None)),
            None => {}
        }
    }
}
