//! The report's way to fill the table: every cell of every row.

use arboracle_automata::State;

use crate::learners::genmulti::table::{Row, Table};
use crate::learners::genmulti::table_oracle::TableOracle;
use crate::learners::{asking, tuples};
use crate::{LearnError, Oracle};

pub struct Filling {
    /// Whether BLUE holds every one-symbol extension of RED, and the dead state is a row like any other.
    total: bool,
    /// The table's size at the last update.
    filled: Size,
    /// Whether RED may hold trees with equal rows, as under method (a).
    joined: bool,
}

#[derive(Clone, Copy, Default)]
struct Size {
    rows: usize,
    columns: usize,
}

impl Filling {
    pub fn new(table: &mut Table, total: bool) -> Self {
        let alphabet = table.alphabet().clone();
        for leaf in alphabet.symbols().filter(|&symbol| total && alphabet.rank(symbol) == 0) {
            table.add_row(leaf, &[]);
        }
        Self { total, filled: Size::default(), joined: false }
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
        (self.joined, self.filled) = (true, Size::default());
        self.promote(table, row)
    }

    /// UPDATE. Gives the BLUE rows that are obviously different from all of RED.
    pub async fn update<O: Oracle>(
        &mut self,
        oracle: &mut TableOracle<'_, O>,
    ) -> Result<Vec<Row>, LearnError> {
        let table = &oracle.table;
        let size = Size { rows: table.rows().len(), columns: table.columns().len() };
        asking::check_cells(size.rows * size.columns)?;
        let is_stale = |&row: &Row| {
            self.filled.columns < size.columns
                || self.filled.rows <= row.index()
                || table.destination(row).is_none()
        };
        let mut rows: Vec<Row> = table.rows().filter(is_stale).collect();
        let lacks_cells = |&&row: &&Row| table.blue_cells(row).len() < size.columns;
        let cells =
            rows.iter().filter(lacks_cells).flat_map(|&row| table.columns().map(move |column| (row, column)));
        oracle.fill(cells.filter(|&cell| table.cell(cell).is_none()).collect()).await?;
        self.filled = size;
        rows.retain(|&row| !self.settle(&mut oracle.table, row));
        Ok(rows)
    }

    /// Leads a row to the first state that has its cells, and says whether there is one.
    fn settle(&self, table: &mut Table, row: Row) -> bool {
        let destination = match table.state_of(table.tree(row)) {
            Some(own) if self.joined => table.hypothesis().states().find(|&state| {
                table.columns().all(|column| table.red_cell(state, column) == table.red_cell(own, column))
            }),
            Some(own) => Some(own),
            None => {
                let kept = table.destination(row).filter(|&state| table.fits(row, state));
                kept.or_else(|| table.candidates(row).minimum().map(State::at))
            }
        };
        table.set_destination(row, destination);
        destination.is_some()
    }
}
