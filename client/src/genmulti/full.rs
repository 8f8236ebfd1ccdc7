//! The report's way to fill the table: every cell of every row.

use arboracle_automata::State;

use super::inquirer::Inquirer;
use super::table::{Cell, Column, Row, Table};
use crate::{LearnError, Oracle, tuples};

/// The most cells of a full table.
pub const CELL_LIMIT: u64 = 20_000_000;

pub struct Full {
    /// Whether BLUE holds every one-symbol extension of RED, and the dead state is a row like any other.
    total: bool,
    /// If set, a row gets the columns before this one only if it has a 1 in the screen or in a later column.
    screen: Option<(Vec<Column>, usize)>,
    /// The numbers of rows and columns at the last update.
    filled: (usize, usize),
    /// Whether RED may hold trees with equal rows.
    joined: bool,
}

impl Full {
    pub fn new(total: bool) -> Self {
        Self { total, screen: None, filled: (0, 0), joined: false }
    }

    /// Of the table's present columns, a row that has only 0 in `screen` is taken to have only 0.
    pub fn set_screen(&mut self, table: &Table, screen: Vec<Column>) {
        self.screen = Some((screen, table.columns().len()));
    }

    /// Gives BLUE its first rows, or the extensions of a new state.
    pub fn extend(&self, table: &mut Table, state: Option<State>) -> Result<(), LearnError> {
        if !self.total {
            return Ok(());
        }
        tuples::check_rows(table.alphabet(), table.hypothesis().state_count())?;
        for symbol in table.alphabet().symbols() {
            match state {
                Some(state) => drop(table.add_extensions(symbol, state)),
                None if table.alphabet().rank(symbol) == 0 => drop(table.add_row(symbol, &[])),
                None => {}
            }
        }
        Ok(())
    }

    /// Notes that trees have joined RED without being different from it.
    pub fn note_joined(&mut self) {
        (self.joined, self.filled) = (true, (0, 0));
    }

    /// The columns that every row gets.
    fn first_columns(&self, table: &Table) -> Vec<Column> {
        let (screen, screened) = self.screen.clone().unwrap_or_default();
        screen.into_iter().chain(table.columns().skip(screened)).collect()
    }

    /// The report's UPDATE. Gives the BLUE rows that are obviously different from all of RED.
    pub async fn update<O: Oracle>(
        &mut self,
        inquirer: &mut Inquirer<'_, O>,
    ) -> Result<Vec<Row>, LearnError> {
        let table = &inquirer.table;
        let unchanged = if self.filled.1 == table.columns().len() { self.filled.0 } else { 0 };
        let rows: Vec<Row> =
            table.rows().filter(|&row| row.index() >= unchanged || table.target(row).is_none()).collect();
        let columns = self.first_columns(table);
        let mut size = table.rows().len() * columns.len();
        LearnError::check_size("cells in a full table", size as u64, CELL_LIMIT)?;
        inquirer.fill(unknown(table, &rows, &columns)).await?;

        if self.screen.is_some() {
            let table = &inquirer.table;
            let live: Vec<Row> =
                rows.iter().copied().filter(|&row| table.is_red(row) || table.is_live(row)).collect();
            let columns: Vec<Column> = table.columns().collect();
            size += live.len() * columns.len();
            LearnError::check_size("cells in a full table", size as u64, CELL_LIMIT)?;
            inquirer.fill(unknown(table, &live, &columns)).await?;
        }
        let table = &mut inquirer.table;
        self.filled = (table.rows().len(), table.columns().len());
        Ok(rows.into_iter().filter(|&row| !self.settle(table, row)).collect())
    }

    /// Leads a row to the first state that has its cells, and says whether there is one.
    fn settle(&self, table: &mut Table, row: Row) -> bool {
        let agrees =
            |&state: &State| table.blue_cells(row).iter().all(|&(c, v)| table.red_cell(state, c) != Some(!v));
        let target = match table.state_of(table.tree(row)) {
            Some(own) if self.joined => table.hypothesis().states().find(|&state| {
                table.columns().all(|column| table.red_cell(state, column) == table.red_cell(own, column))
            }),
            Some(own) => Some(own),
            None => {
                table.target(row).filter(agrees).or_else(|| table.candidates(row).minimum().map(State::at))
            }
        };
        table.set_target(row, target);
        target.is_some() || !(self.total || table.is_live(row))
    }
}

fn unknown(table: &Table, rows: &[Row], columns: &[Column]) -> Vec<Cell> {
    let cells = rows.iter().flat_map(|&row| columns.iter().map(move |&column| (row, column)));
    cells.filter(|&cell| table.cell(cell).is_none()).collect()
}
