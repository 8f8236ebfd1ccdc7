//! Unknown RED cells: filled in where counterexamples imply them, else predicted by running the hypothesis.

use arboracle_automata::{Query, State};

use crate::learners::genmulti::counterexamples::verified::VerifiedRegion;
use crate::learners::genmulti::guessing::tuning::{
    FORECAST_LIFE, LEAST_SHARE, PREDICTED_STEPS, SHARE_RANGE, SHARE_SAMPLE,
};
use crate::learners::genmulti::table::{Column, Evaluator, StateSet, Table};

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
    /// The states predicted to have a 0, and those predicted to have a 1.
    states: [StateSet; 2],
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
        self.cover(table, verified, column, std::iter::empty());
        if let Some(share) = self.columns[column.index()].share {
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
        self.cover(table, verified, column, states.iter().copied());
        let ones = states.iter().filter(|&&state| self.cell(table, state, column)).count();
        let share = (ones as f64 + 0.5) / (states.len() as f64 + 1.0);
        *self.columns[column.index()].share.insert(share.clamp(LEAST_SHARE, 1.0 - LEAST_SHARE))
    }

    /// What [`cover`](Self::cover) has predicted for a cell since the hypothesis changed.
    pub fn predicted(&self, state: State, column: Column) -> Option<bool> {
        let predictions =
            self.columns.get(column.index()).filter(|predictions| predictions.epoch == self.epoch)?;
        [false, true].into_iter().find(|&value| predictions.states[usize::from(value)].contains(state))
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
        self.columns.resize_with(table.columns().len(), Predictions::default);
        let predictions = &mut self.columns[column.index()];
        if std::mem::replace(&mut predictions.epoch, self.epoch) != self.epoch {
            predictions.states.iter_mut().for_each(StateSet::clear);
            predictions.share = None;
        }
        let (context, mut evaluator, mut implied) =
            (table.context(column), Evaluator::current(table), Vec::new());
        for state in states {
            if table.red_cell(state, column).is_some()
                || predictions.states.iter().any(|states| states.contains(state))
            {
                continue;
            }
            match verified
                .and_then(|region| region.answer(table, Query { context, tree: table.red_tree(state) }))
            {
                Some(value) => implied.push((state, value)),
                None => predictions.states
                    [usize::from(evaluator.accepts_within(state, context, PREDICTED_STEPS))]
                .insert(state),
            }
        }
        for (state, value) in implied {
            if table.red_cell(state, column).is_none() {
                table.fill((table.red_row(state), column), value);
            }
        }
    }
}
