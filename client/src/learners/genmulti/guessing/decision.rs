//! The next move for one row: take a destination, ask a cell, or declare the row open.

use arboracle_automata::State;
use fixedbitset::FixedBitSet;

use super::discriminators::Discriminators;
use super::forecast::Forecast;
use super::odds::Odds;
use super::prior::Guess;
use super::tuning::{GOOD_ENOUGH, PREDICTED_WORTH};
use crate::learners::genmulti::counterexamples::verified::VerifiedRegion;
use crate::learners::genmulti::table::{Cell, Column, Row, Table};

pub enum Choice {
    Destination(Option<State>),
    Ask(Vec<Cell>),
    Open,
}

pub struct RowDecision<'a> {
    pub table: &'a mut Table,
    pub verified: Option<&'a VerifiedRegion>,
    pub forecast: &'a mut Forecast,
    pub discriminators: &'a Discriminators,
    pub row: Row,
    pub guess: &'a Guess,
}

/// The RED states that a row's cells leave.
struct Candidates {
    /// Those whose known and predicted cells agree with the row's.
    likely: FixedBitSet,
    /// Those that only a predicted cell speaks against.
    doubtful: FixedBitSet,
}

impl RowDecision<'_> {
    /// `turn` counts the requests that the row has waited for.
    pub fn choose(mut self, error_cost: f64, turn: u32) -> Choice {
        let likely = self.table.candidates(self.row);
        let mut candidates = Candidates { doubtful: FixedBitSet::with_capacity(likely.len()), likely };
        let mut fresh = self.table.blue_cells(self.row).to_vec();
        loop {
            self.narrow(&mut candidates, &fresh);
            let live = self.table.is_live(self.row);
            if live && candidates.likely.is_clear() {
                return self.prove(candidates.doubtful, turn);
            }
            let odds = Odds::new(self.guess, &candidates.likely, live);
            let (favourite, _) = odds.favourite();
            fresh = favourite.map_or(Vec::new(), |state| self.implied_discriminators(state));
            if fresh.is_empty() {
                let Some(column) = self.best_question(&odds, error_cost) else {
                    return Choice::Destination(favourite);
                };
                let Some(value) = self.implied(column) else { return Choice::Ask(vec![(self.row, column)]) };
                fresh.push((column, value));
            }
            fresh.iter().for_each(|&(column, value)| self.table.fill((self.row, column), value));
        }
    }

    /// Drops the candidates that these cells of the row rule out, and sets aside those that a prediction speaks against.
    fn narrow(&mut self, Candidates { likely, doubtful }: &mut Candidates, cells: &[(Column, bool)]) {
        // A 1 usually rules out more than a 0, and leaves less to predict.
        for &(column, value) in cells.iter().filter(|cell| cell.1).chain(cells.iter().filter(|cell| !cell.1))
        {
            likely.difference_with(self.table.red_with(column, !value));
            let unknown: Vec<State> =
                likely.difference(self.table.red_with(column, value)).map(State::at).collect();
            self.forecast.cover(self.table, self.verified, column, unknown.iter().copied());
            for state in
                unknown.into_iter().filter(|&state| self.forecast.cell(self.table, state, column) != value)
            {
                likely.remove(state.index());
                doubtful.insert(state.index());
            }
            doubtful.difference_with(self.table.red_with(column, !value));
        }
    }

    /// The row's unknown cell in a column, if counterexamples imply it.
    fn implied(&self, column: Column) -> Option<bool> {
        let cell = Some((self.row, column)).filter(|&cell| self.table.cell(cell).is_none())?;
        self.verified?.answer(self.table, self.table.query(cell))
    }

    /// The row's implied cells at a state's discriminators, up to the first that rules the state out.
    fn implied_discriminators(&self, state: State) -> Vec<(Column, bool)> {
        let mut cells = Vec::new();
        for (column, value) in
            self.discriminators.of(state).filter_map(|column| Some((column, self.implied(column)?)))
        {
            cells.push((column, value));
            if self.table.red_cell(state, column) != Some(value) {
                break;
            }
        }
        cells
    }

    /// The column that tells most, of those whose chance to rule the favourite out is worth more than one query.
    fn best_question(&mut self, odds: &Odds, error_cost: f64) -> Option<Column> {
        let (favourite, chance) = odds.favourite();
        if (1.0 - chance) * error_cost <= 1.0 {
            return None;
        }
        let mut best = (0.0, None);
        for column in self.unknown_discriminators(odds) {
            self.forecast.cover(self.table, self.verified, column, odds.states.iter().map(|entry| entry.0));
            let has_one = |state| self.forecast.cell(self.table, state, column);
            let one = odds.chance(has_one);
            let upset = if favourite.is_some_and(has_one) { 1.0 - one } else { one };
            let predicted = odds.chance(|state| self.table.red_cell(state, column).is_none());
            let bits = entropy(one) * (1.0 - predicted + PREDICTED_WORTH * predicted);
            if bits > best.0 && upset * error_cost > 1.0 {
                best = (bits, Some(column));
            }
            if best.0 > GOOD_ENOUGH {
                break;
            }
        }
        best.1
    }

    /// The discriminators of the leading candidates in which the row has no cell, the oldest first.
    fn unknown_discriminators(&self, odds: &Odds) -> Vec<Column> {
        let mut columns: Vec<Column> =
            odds.leaders().flat_map(|state| self.discriminators.of(state)).collect();
        columns.sort_unstable();
        columns.dedup();
        columns.retain(|&column| self.table.cell((self.row, column)).is_none());
        columns
    }

    /// No state is likely, so the row is probably a new one. Real cells must rule the doubtful states out.
    fn prove(mut self, mut doubtful: FixedBitSet, turn: u32) -> Choice {
        self.rule_out_for_free(&mut doubtful);
        if doubtful.is_clear() {
            return Choice::Open;
        }
        // One cell of the row may rule out many states, where a RED cell rules out one.
        let expected = |column: Column| {
            let [zeros, ones] =
                [false, true].map(|value| doubtful.intersection_count(self.table.red_with(column, value)));
            2 * zeros * ones / (zeros + ones).max(1)
        };
        let odds = Odds::new(self.guess, &doubtful, true);
        if let Some((2.., column)) =
            self.unknown_discriminators(&odds).into_iter().map(|column| (expected(column), column)).max()
        {
            return Choice::Ask(vec![(self.row, column)]);
        }
        // A prediction may be wrong and the state right, so the batches start small.
        let states = odds.leaders().chain(doubtful.ones().map(State::at)).take(2usize.saturating_pow(turn));
        let against = |state: State| {
            let mut cells = self.table.blue_cells(self.row).iter();
            let &(column, _) = cells.find(|&&(column, value)| {
                self.table.red_cell(state, column).is_none()
                    && self.forecast.predicted(state, column) == Some(!value)
            })?;
            Some((self.table.red_row(state), column))
        };
        Choice::Ask(states.filter_map(against).collect())
    }

    fn rule_out_for_free(&mut self, doubtful: &mut FixedBitSet) {
        for state in doubtful.clone().ones().map(State::at) {
            if doubtful.contains(state.index())
                && let Some(&(column, value)) = self.implied_discriminators(state).last()
            {
                self.table.fill((self.row, column), value);
                doubtful.difference_with(self.table.red_with(column, !value));
            }
        }
    }
}

/// In bits. `libm` gives the same result on every machine, so the counts are the same too.
fn entropy(chance: f64) -> f64 {
    [chance, 1.0 - chance].into_iter().filter(|&p| p > 0.0).map(|p| -p * libm::log2(p)).sum()
}
