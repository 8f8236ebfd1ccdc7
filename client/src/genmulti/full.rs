//! The report's way to fill the table: every cell of every row.

use arboracle_automata::State;

use super::inquirer::Inquirer;
use super::table::{Row, Table};
use crate::{LearnError, Oracle, asking, tuples};

pub struct Full {
    /// Whether BLUE holds every one-symbol extension of RED, and the dead state is a row like any other.
    total: bool,
    /// The numbers of rows and columns at the last update.
    filled: (usize, usize),
    /// Whether RED may hold trees with equal rows.
    joined: bool,
}

impl Full {
    pub fn new(table: &mut Table, total: bool) -> Self {
        let alphabet = table.alphabet().clone();
        for leaf in alphabet.symbols().filter(|&symbol| total && alphabet.rank(symbol) == 0) {
            table.add_row(leaf, &[]);
        }
        Self { total, filled: (0, 0), joined: false }
    }

    pub fn promote(&self, table: &mut Table, row: Row) -> Result<State, LearnError> {
        let state = table.promote(row);
        if self.total {
            tuples::check_rows(table.alphabet(), state.index() + 1)?;
            for symbol in table.alphabet().symbols() {
                table.add_extensions(symbol, state);
            }
        }
        Ok(state)
    }

    /// Like [`promote`](Self::promote), for a row that need not differ from RED.
    pub fn join(&mut self, table: &mut Table, row: Row) -> Result<State, LearnError> {
        (self.joined, self.filled) = (true, (0, 0));
        self.promote(table, row)
    }

    /// UPDATE. Gives the BLUE rows that are obviously different from all of RED.
    pub async fn update<O: Oracle>(
        &mut self,
        inquirer: &mut Inquirer<'_, O>,
    ) -> Result<Vec<Row>, LearnError> {
        let table = &inquirer.table;
        let size = (table.rows().len(), table.columns().len());
        asking::check_cells(size.0 * size.1)?;
        let is_stale = |&row: &Row| {
            self.filled.1 < size.1 || self.filled.0 <= row.index() || table.target(row).is_none()
        };
        let mut rows: Vec<Row> = table.rows().filter(is_stale).collect();
        let lacks_cells = |&&row: &&Row| table.blue_cells(row).len() < size.1;
        let cells =
            rows.iter().filter(lacks_cells).flat_map(|&row| table.columns().map(move |column| (row, column)));
        inquirer.fill(cells.filter(|&cell| table.cell(cell).is_none()).collect()).await?;
        self.filled = size;
        rows.retain(|&row| !self.settle(&mut inquirer.table, row));
        Ok(rows)
    }

    /// Leads a row to the first state that has its cells, and says whether there is one.
    fn settle(&self, table: &mut Table, row: Row) -> bool {
        let target = match table.state_of(table.tree(row)) {
            Some(own) if self.joined => table.hypothesis().states().find(|&state| {
                table.columns().all(|column| table.red_cell(state, column) == table.red_cell(own, column))
            }),
            Some(own) => Some(own),
            None => {
                let kept = table.target(row).filter(|&state| table.fits(row, state));
                kept.or_else(|| table.candidates(row).minimum().map(State::at))
            }
        };
        table.set_target(row, target);
        target.is_some()
    }
}
