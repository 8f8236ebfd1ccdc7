//! Unknown RED cells: filled in where counterexamples imply them, else predicted by running the hypothesis.

use arboracle_automata::State;
use fixedbitset::FixedBitSet;

use crate::learners::genmulti::counterexamples::verified::VerifiedRegion;
use crate::learners::genmulti::table::Evaluator;
use crate::learners::genmulti::table::{Column, Table};

#[derive(Default)]
pub struct Forecast {
    columns: Vec<Predictions>,
    epoch: u64,
}

#[derive(Default)]
struct Predictions {
    epoch: u64,
    /// The states predicted to have a 0, and those predicted to have a 1.
    states: [FixedBitSet; 2],
}

impl Forecast {
    /// Drops all predictions, because the hypothesis has changed.
    pub fn forget(&mut self) {
        self.epoch += 1;
    }

    /// What [`cover`](Self::cover) has predicted for a cell since the hypothesis changed.
    pub fn predicted(&self, state: State, column: Column) -> Option<bool> {
        let predictions =
            self.columns.get(column.index()).filter(|predictions| predictions.epoch == self.epoch)?;
        [false, true]
            .into_iter()
            .find(|&value| predictions.states[usize::from(value)].contains(state.index()))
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
            predictions.states.iter_mut().for_each(FixedBitSet::clear);
        }
        let is_predicted =
            |state: State| predictions.states.iter().any(|states| states.contains(state.index()));
        let unknown: Vec<State> =
            states.filter(|&s| table.red_cell(s, column).is_none() && !is_predicted(s)).collect();
        if unknown.is_empty() {
            return;
        }
        let context = table.context(column);
        let implied: Vec<Option<bool>> = match verified {
            Some(verified) => unknown
                .iter()
                .map(|&state| table.red_tree(state))
                .map(verified.answers(table, context))
                .collect(),
            None => vec![None; unknown.len()],
        };
        let mut evaluated = None;
        for (state, implied) in unknown.into_iter().zip(implied) {
            if let Some(value) = implied {
                table.fill((table.red_row(state), column), value);
            } else {
                let evaluated = evaluated.get_or_insert_with(|| Evaluator::current(table).context(context));
                let value = evaluated.accepts(table.hypothesis(), Some(state));
                predictions.states[usize::from(value)].grow_and_insert(state.index());
            }
        }
    }
}
