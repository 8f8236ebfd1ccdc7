//! The default way to fill the table: guess each row's target, and ask a cell only when that is cheaper than an error.
//!
//! Guesses cannot make the result wrong or too large. A counterexample rules a wrong target out for good, and a row
//! moves to RED only when real cells tell it from every RED row.

mod choice;
mod density;
mod forecast;
mod prior;
mod testing;

use arboracle_automata::{Alphabet, State};

use self::choice::{Choice, Chooser};
use self::density::Density;
use self::prior::Prior;
use self::testing::Tester;
use super::inquirer::Inquirer;
use super::table::{Cell, Row, Table};
use crate::{LearnError, Oracle};

pub fn tune(name: &str, default: f64) -> f64 {
    static ALL: std::sync::LazyLock<Vec<(String, f64)>> = std::sync::LazyLock::new(|| {
        std::env::vars()
            .filter_map(|(k, v)| Some((k.strip_prefix("T_")?.to_owned(), v.parse().ok()?)))
            .collect()
    });
    ALL.iter().find(|x| x.0 == name).map_or(default, |x| x.1)
}

pub struct Guessing {
    eq_cost: f64,
    /// The counterexamples searched so far, and the queries that the searches took.
    searches: (u64, u64),
    /// The rows whose target is to be guessed, for the first time or again.
    pending: Vec<Row>,
    /// By state: BLUE rows that have led to it.
    entering: Vec<Vec<Row>>,
    /// By row: the target that a cell last ruled out.
    refuted: hashbrown::HashMap<Row, State>,
    prior: Prior,
    density: Density,
    chooser: Chooser,
    tester: Tester,
}

impl Guessing {
    pub fn new(alphabet: &Alphabet, eq_cost: u64) -> Self {
        Self {
            eq_cost: eq_cost as f64,
            searches: (0, 0),
            pending: Vec::new(),
            entering: Vec::new(),
            refuted: Default::default(),
            prior: Prior::default(),
            density: Density::new(alphabet),
            chooser: Chooser::default(),
            tester: Tester::default(),
        }
    }

    /// What a wrong guess costs: an equivalence query, and the search of its counterexample.
    fn error_cost(&self) -> f64 {
        self.eq_cost + self.searches.1 as f64 / (self.searches.0 + 1) as f64
    }

    pub fn note_search(&mut self, queries: u64) {
        self.searches = (self.searches.0 + 1, self.searches.1 + queries);
    }

    pub fn reopen(&mut self, row: Row) {
        self.pending.push(row);
    }

    /// Takes in a cell that tells its row from the row's target.
    pub fn refute<O: Oracle>(&mut self, inquirer: &mut Inquirer<'_, O>, (row, column): Cell) {
        if let Some(target) = inquirer.table.target(row) {
            self.refuted.insert(row, target);
            self.chooser.note_red_cell(&inquirer.table, target, column);
        }
        self.pending.push(row);
    }

    pub fn promote(&mut self, table: &mut Table, row: Row) -> State {
        let cells = table.blue_cells(row).to_vec();
        let rival = self.refuted.remove(&row).or(table.target(row));
        self.density.note(table, row, true);
        let state = table.promote(row);
        self.chooser.note_state(&cells);
        self.prior.note_state(table, row, state);
        self.entering.push(Vec::new());
        // Rows that were taken for the same state as this one may belong with it.
        if let Some(rival) = rival {
            let rows = &mut self.entering[rival.index()];
            rows.sort_unstable();
            rows.dedup();
            rows.retain(|&other| table.target(other) == Some(rival));
            let fits = |row: &&Row| {
                table.blue_cells(**row).iter().all(|&(c, v)| table.red_cell(state, c) != Some(!v))
            };
            self.pending.extend(rows.iter().filter(fits));
        }
        state
    }

    /// Tries further cells while that is cheaper than an equivalence query, and says whether one refuted a target.
    pub async fn test<O: Oracle>(&mut self, inquirer: &mut Inquirer<'_, O>) -> Result<bool, LearnError> {
        let findings = self.tester.test(inquirer, &self.chooser).await?;
        for cell in findings.refuting {
            self.refute(inquirer, cell);
        }
        Ok(findings.any)
    }

    /// UPDATE: works on all pending rows side by side, one request for each turn. Gives the rows that are open.
    pub async fn update<O: Oracle>(
        &mut self,
        inquirer: &mut Inquirer<'_, O>,
    ) -> Result<Vec<Row>, LearnError> {
        let error_cost = self.error_cost();
        self.pending.extend(self.density.probe(&mut inquirer.table, error_cost));
        let mut open = Vec::new();
        self.chooser.forget_forecasts();
        for turn in 0.. {
            let mut rows = std::mem::take(&mut self.pending);
            rows.sort_unstable();
            rows.dedup();
            rows.retain(|row| !inquirer.table.is_red(*row));
            if rows.is_empty() {
                break;
            }
            let mut cells = Vec::new();
            for row in rows {
                self.prior.forget(&inquirer.table, row);
                let live = self.density.of(inquirer.table.hypothesis().side(row).0);
                let guess = self.prior.guess(&inquirer.table, row, live);
                match self.chooser.choose(
                    &mut inquirer.table,
                    inquirer.frontier.as_ref(),
                    row,
                    &guess,
                    error_cost,
                    turn,
                ) {
                    Choice::Open => open.push(row),
                    Choice::Ask(wanted) => {
                        cells.extend(wanted);
                        self.pending.push(row);
                    }
                    Choice::Target(target) => {
                        self.density.note(&inquirer.table, row, target.is_some());
                        inquirer.table.set_target(row, target);
                        self.prior.learn(&inquirer.table, row, &guess);
                        if let Some(target) = target {
                            self.entering[target.index()].push(row);
                        }
                    }
                }
            }
            for (cell, value) in inquirer.fill(cells).await? {
                if let Some(state) = inquirer.table.state_of(inquirer.table.tree(cell.0)) {
                    self.chooser.note_red_cell(&inquirer.table, state, cell.1);
                }
                if error_cost >= tune("keep", 2.0) {
                    inquirer.examples.keep(inquirer.table.query(cell), value);
                }
            }
        }
        open.sort_unstable();
        open.dedup();
        Ok(open)
    }
}
