//! Where equivalence queries are dear, further cells find wrong targets and new states for less.
//!
//! This is line 30 of the report, on a budget: a batch may cost what the last one saved, and after a batch that saved
//! nothing the tester sits out twice as many equivalence queries as before.

use arboracle_automata::{Context, State};

use super::super::inquirer::Inquirer;
use super::super::run::Run;
use super::super::table::{Cell, Column, Row, Table};
use super::choice::Chooser;
use super::tune;
use crate::{LearnError, Oracle};

/// At a lower price, a counterexample tells more than the same cost in cells.
const LEAST_PRICE: u64 = 8;

/// The most columns that the tester makes up.
const BATTERY: usize = 256;

#[derive(Default)]
pub struct Tester {
    /// Columns for rows that have all their target's marks, the shallowest first.
    battery: Vec<Column>,
    /// How many of them have been extended by a further frame.
    extended: usize,
    /// The wrong predictions that the last batch found.
    found: u64,
    /// The equivalence queries left to sit out, and how many to sit out next time.
    pause: (u64, u64),
}

/// What a batch of tests found.
#[derive(Default)]
pub struct Findings {
    /// Cells that differ from those of their row's target.
    pub refuting: Vec<Cell>,
    /// Whether the hypothesis mispredicted any cell.
    pub any: bool,
}

impl Tester {
    pub async fn test<O: Oracle>(
        &mut self,
        inquirer: &mut Inquirer<'_, O>,
        chooser: &Chooser,
    ) -> Result<Findings, LearnError> {
        let price = inquirer.oracle.eq_cost();
        if price < LEAST_PRICE || self.pause.0 > 0 {
            self.pause.0 = self.pause.0.saturating_sub(1);
            return Ok(Findings::default());
        }
        let cells = self.pick(
            &mut inquirer.table,
            chooser,
            (price.saturating_mul(self.found.max(1)) as f64 * tune("tb", 1.0)) as u64,
        );
        let mut filled = inquirer.fill(cells).await?;
        let table = &inquirer.table;
        let target_cell =
            |(row, column): Cell| (table.red_row(table.target(row).expect("tests take live rows")), column);
        let mut run = Run::current(table);
        filled.retain(|&(cell, value)| {
            inquirer.examples.keep(table.query(cell), value);
            table.cell(target_cell(cell)).unwrap_or_else(|| run.accepts(table.query(cell))) != value
        });
        let pairs: Vec<(Cell, Cell)> = filled.iter().map(|&(cell, _)| (cell, target_cell(cell))).collect();
        inquirer.fill(pairs.iter().map(|pair| pair.1).collect()).await?;

        self.found = pairs.len() as u64;
        self.pause =
            if pairs.is_empty() { (self.pause.1, 2 * self.pause.1 + 1) } else { (0, self.pause.1 / 2) };
        let refuting =
            pairs.iter().filter(|&&(own, target)| inquirer.table.cell(own) != inquirer.table.cell(target));
        Ok(Findings { refuting: refuting.map(|pair| pair.0).collect(), any: !pairs.is_empty() })
    }

    /// One more cell for each of the live rows that have fewest.
    fn pick(&mut self, table: &mut Table, chooser: &Chooser, most: u64) -> Vec<Cell> {
        let blue = table.rows().rev().filter(|&row| !table.is_red(row));
        let mut rows: Vec<(Row, State)> = blue.filter_map(|row| Some((row, table.target(row)?))).collect();
        rows.sort_by_key(|&(row, _)| table.blue_cells(row).len());
        let fewest = rows.first().map_or(0, |first| table.blue_cells(first.0).len());
        if tune("band", 0.0) > 0.0 {
            let keep =
                rows.partition_point(|r| table.blue_cells(r.0).len() < fewest + tune("band", 0.0) as usize);
            rows.truncate(keep.max(100));
        }
        rows.truncate(most.try_into().unwrap_or(usize::MAX));
        rows.into_iter().filter_map(|(row, target)| self.cell_for(table, chooser, row, target)).collect()
    }

    fn cell_for(&mut self, table: &mut Table, chooser: &Chooser, row: Row, target: State) -> Option<Cell> {
        loop {
            let mut cells =
                chooser.marks(target).chain(self.battery.iter().copied()).map(|column| (row, column));
            if let Some(cell) = cells.find(|&cell| table.cell(cell).is_none()) {
                return Some(cell);
            }
            self.extend_battery(table)?;
        }
    }

    /// Adds the next column's extensions by the frames of the oldest live rows.
    fn extend_battery(&mut self, table: &mut Table) -> Option<()> {
        if self.battery.is_empty() {
            self.battery.push(table.add_column(Context::HOLE));
            return Some(());
        }
        let outer = table.context(*self.battery.get(self.extended).filter(|_| self.battery.len() < BATTERY)?);
        self.extended += 1;
        let trees: Vec<_> =
            table.hypothesis().rules().take(BATTERY).map(|rule| table.tree(rule.id)).collect();
        for tree in trees {
            for hole in 0..table.forest.children(tree).len() {
                let context = table.forest.descend(outer, tree, hole);
                let column = table.add_column(context);
                if !self.battery.contains(&column) {
                    self.battery.push(column);
                }
            }
        }
        Some(())
    }
}
