//! Unknown RED cells: filled in where counterexamples imply them, else predicted by running the hypothesis.

use arboracle_automata::{State, Tree};
use hashbrown::HashMap;

use crate::learners::genmulti::counterexamples::verified::VerifiedRegion;
use crate::learners::genmulti::guessing::tuning::{
    FORECAST_LIFE, LEAST_SHARE, PREDICTED_STEPS, SHARE_RANGE, SHARE_SAMPLE,
};
use crate::learners::genmulti::table::{Column, Evaluator, RedCells, Table};

#[derive(Default)]
pub struct Forecast {
    columns: Vec<Predictions>,
    epoch: u64,
    /// The changes to the hypothesis in this epoch.
    changes: usize,
}

#[derive(Default)]
struct Predictions {
    epoch: u64,
    cells: RedCells,
    share: Option<f64>,
}

impl Forecast {
    pub fn note_change(&mut self) {
        self.changes += 1;
    }

    /// Drops all predictions if the hypothesis has changed enough to repay making them again.
    pub fn expire(&mut self, table: &Table) {
        if self.changes * FORECAST_LIFE > table.hypothesis().rule_count() {
            (self.epoch, self.changes) = (self.epoch + 1, 0);
        }
    }

    /// The chance that an unknown state has a 1 in a column, judged from some of the known ones.
    pub fn share(&mut self, table: &mut Table, verified: Option<&VerifiedRegion>, column: Column) -> f64 {
        if let Some(share) = self.current(column).and_then(|predictions| predictions.share) {
            return share;
        }
        let count = table.hypothesis().state_count();
        let latest = count.saturating_sub(SHARE_RANGE)..count;
        let states: Vec<State> = latest
            .clone()
            .step_by(latest.len().div_ceil(SHARE_SAMPLE).max(1))
            .map(State::at)
            .filter(|&state| table.is_active(state))
            .collect();
        let mut reader = self.read(table, verified, column);
        let ones = states.iter().filter(|&&state| reader.cell(state).value).count();
        let share = (ones as f64 + 0.5) / (states.len() as f64 + 1.0);
        *self.columns[column.index()].share.insert(share.clamp(LEAST_SHARE, 1.0 - LEAST_SHARE))
    }

    /// What has been predicted for a cell since the hypothesis changed.
    pub fn predicted(&self, state: State, column: Column) -> Option<bool> {
        self.current(column)?.cells.get(state)
    }

    fn current(&self, column: Column) -> Option<&Predictions> {
        self.columns.get(column.index()).filter(|predictions| predictions.epoch == self.epoch)
    }

    /// A covered cell, known or else predicted.
    pub fn cell(&self, table: &Table, state: State, column: Column) -> bool {
        table.red_cell(state, column).or_else(|| self.predicted(state, column)) == Some(true)
    }

    /// Makes sure that each of the states has a known or a predicted cell in a column.
    pub fn cover(
        &mut self,
        table: &mut Table,
        verified: Option<&VerifiedRegion>,
        column: Column,
        states: impl Iterator<Item = State>,
    ) {
        let mut reader = self.read(table, verified, column);
        states.for_each(|state| _ = reader.cell(state));
    }

    /// A reader of one column, which is quicker than a look-up for each cell.
    pub fn read<'a>(
        &'a mut self,
        table: &'a mut Table,
        verified: Option<&'a VerifiedRegion>,
        column: Column,
    ) -> ColumnReader<'a> {
        self.columns.resize_with(table.columns().len(), Predictions::default);
        let predictions = &mut self.columns[column.index()];
        if std::mem::replace(&mut predictions.epoch, self.epoch) != self.epoch {
            predictions.cells.clear();
            predictions.share = None;
        }
        ColumnReader { table, verified, column, predicted: &mut predictions.cells, runs: HashMap::new() }
    }
}

/// Gives the cells of one column, and works out those that are neither known nor predicted yet.
pub struct ColumnReader<'a> {
    table: &'a mut Table,
    verified: Option<&'a VerifiedRegion>,
    column: Column,
    predicted: &'a mut RedCells,
    /// The states of the trees in the column's context.
    runs: HashMap<Tree, Option<State>>,
}

/// A RED cell's value, and whether that is known or only predicted.
pub struct CellValue {
    pub value: bool,
    pub is_known: bool,
}

impl ColumnReader<'_> {
    #[inline]
    pub fn cell(&mut self, state: State) -> CellValue {
        let known = self.table.red_cell(state, self.column);
        match known.or_else(|| self.predicted.get(state)) {
            Some(value) => CellValue { value, is_known: known.is_some() },
            None => self.work_out(state),
        }
    }

    fn work_out(&mut self, state: State) -> CellValue {
        let cell = (self.table.red_row(state), self.column);
        let query = self.table.query(cell);
        if let Some(value) = self.verified.and_then(|region| region.answer(self.table, query)) {
            self.table.fill(cell, value);
            return CellValue { value, is_known: true };
        }
        let mut evaluator = Evaluator::current(self.table);
        std::mem::swap(&mut evaluator.states, &mut self.runs);
        let value = evaluator.accepts_within(state, query.context, PREDICTED_STEPS);
        self.runs = evaluator.states;
        self.predicted.fill(state, value);
        CellValue { value, is_known: false }
    }
}
