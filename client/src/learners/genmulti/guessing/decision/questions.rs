//! Which cells to ask about one row. Each method gives no cell if none is worth its price.

use arboracle_automata::State;

use super::belief::{Belief, Candidate};
use super::losses::Losses;
use crate::learners::genmulti::counterexamples::verified::VerifiedRegion;
use crate::learners::genmulti::guessing::experience::Experience;
use crate::learners::genmulti::guessing::tuning::{
    GOOD_ENOUGH, LEADERS, LEAST_SORTING, LISTED, NEW_NOISE, PREDICTED_WORTH, SCAN_HIT, SCAN_SURPRISE,
    SIZE_WEIGHT,
};
use crate::learners::genmulti::table::{Cell, Column, Table};

/// What a row would get without another question.
#[derive(Clone, Copy, PartialEq)]
pub enum Favourite {
    Dead,
    Old(State),
    New,
}

pub struct Questions<'a> {
    pub table: &'a mut Table,
    pub verified: Option<&'a VerifiedRegion>,
    pub experience: &'a mut Experience,
    pub belief: &'a mut Belief,
    pub summary: &'a [Candidate],
}

impl Questions<'_> {
    /// Cells of the row or, failing that, of states that the hypothesis may be wrong to object to.
    pub fn worth_asking(&mut self, favourite: Favourite, chance: f64, losses: Losses) -> Vec<Cell> {
        match self.most_telling(favourite, chance, losses) {
            Some(column) if favourite == Favourite::New => self.scan_from(column),
            Some(column) => vec![(self.belief.row, column)],
            None => {
                let loss = if favourite == Favourite::New { losses.twin } else { losses.error };
                let listed = self.summary.iter().take(LISTED);
                let objected =
                    listed.filter(|candidate| candidate.objections > 0 && candidate.chance * loss > 1.0);
                self.objections(objected.map(|candidate| candidate.state).collect())
            }
        }
    }

    /// The row's cell that is expected to rule out most states, if that beats asking a cell of each.
    pub fn for_proof(&mut self) -> Vec<Cell> {
        let (left, mut most, mut best) = (self.table.candidates(self.belief.row), LEAST_SORTING, None);
        for column in self.columns() {
            let [zeros, ones] = self.table.red_cells(column).count_among(&left).map(|count| count as f64);
            if zeros + ones > most && self.table.cell((self.belief.row, column)).is_none() {
                let share = self.experience.forecast.share(self.table, self.verified, column);
                let expected = share * zeros + (1.0 - share) * ones;
                if expected > most {
                    // A larger column must be clearly better.
                    (most, best) = (expected * 1.1, Some(column));
                }
            }
        }
        best.map_or(Vec::new(), |column| self.scan_from(column))
    }

    /// For each state, a cell that would rule it out. One of the states may be right, so the batches start small.
    pub fn objections(&mut self, states: Vec<State>) -> Vec<Cell> {
        let (table, forecast) = (&*self.table, &self.experience.forecast);
        let against = |state: State| {
            let cells = table.blue_cells(self.belief.row).iter();
            let predicted =
                cells.filter(|&&(column, value)| forecast.predicted(state, column) == Some(!value));
            let columns = predicted.map(|&(column, _)| column).chain(self.belief.places.iter().copied());
            let unknown = columns.filter(|&column| table.red_cell(state, column).is_none());
            Some((table.red_row(state), unknown.min_by_key(|&column| table.column_size(column))?))
        };
        let batch = 2usize.saturating_pow(self.belief.red_turns / 2);
        let cells: Vec<Cell> = states.into_iter().filter_map(against).take(batch).collect();
        self.belief.red_turns += u32::from(!cells.is_empty());
        cells
    }

    /// The column that tells most, of those whose chance to overturn the favourite is worth more than one query.
    fn most_telling(&mut self, favourite: Favourite, chance: f64, losses: Losses) -> Option<Column> {
        let (Belief { dead, new, .. }, Losses { error, missed_state, twin }) = (&*self.belief, losses);
        let (dead, new, old) = (*dead, *new, 1.0 - dead - new);
        let at_stake = match favourite {
            Favourite::Dead => (1.0 - chance) * error,
            Favourite::Old(_) => (1.0 - chance - new) * error + new * missed_state,
            Favourite::New => old * twin,
        };
        if at_stake <= 1.0 {
            return None;
        }
        let (mut most, mut best) = (0.0, None);
        for column in self.columns() {
            if self.table.cell((self.belief.row, column)).is_some() {
                continue;
            }
            let length =
                1.0 + SIZE_WEIGHT * f64::from(libm::log2f(1.0 + self.table.column_size(column) as f32));
            if most * length > GOOD_ENOUGH {
                break;
            }
            let forecast = &mut self.experience.forecast;
            let mut reader = forecast.read(self.table, self.verified, column);
            // The chances that the row leads to an old state with a 1 here, and to one whose cell is only predicted.
            let (mut one, mut predicted) = (0.0, 0.0);
            for &Candidate { state, chance, .. } in self.summary {
                let cell = reader.cell(state);
                one += chance * f64::from(cell.value);
                predicted += chance * f64::from(!cell.is_known);
            }
            let share = forecast.share(self.table, self.verified, column);
            let saving = match favourite {
                Favourite::Dead => (one + new * share) * error,
                Favourite::Old(state) if forecast.cell(self.table, state, column) => {
                    (old - one + dead) * error + new * (1.0 - share) * missed_state
                }
                Favourite::Old(_) => one * error + new * share * missed_state,
                Favourite::New => (one * (1.0 - share) + (old - one) * share) * twin,
            };
            if saving <= 1.0 {
                continue;
            }
            let bits = entropy(one + new * share) - new * entropy(share) * NEW_NOISE;
            let bits = bits * (1.0 - predicted * (1.0 - PREDICTED_WORTH));
            if bits / length > most {
                (most, best) = (bits / length, Some(column));
            }
        }
        best
    }

    /// A question and, while a 1 is unlikely, the next ones of a scan through the candidates. That saves requests.
    fn scan_from(&self, first: Column) -> Vec<Cell> {
        let (row, table) = (self.belief.row, &*self.table);
        let chance_of_one = |column: Column| {
            let ones = self.summary.iter().filter(|other| table.red_cell(other.state, column) == Some(true));
            ones.map(|other| other.chance).sum::<f64>() + SCAN_SURPRISE
        };
        let (mut cells, mut hit) = (vec![(row, first)], chance_of_one(first));
        for &Candidate { state, .. } in self.summary.iter().take(LISTED) {
            let column = self.experience.discriminators.accepting(state);
            let is_covered = cells.iter().any(|&(_, asked)| table.red_cell(state, asked) == Some(true));
            if !is_covered && table.cell((row, column)).is_none() {
                hit += chance_of_one(column);
                if hit > SCAN_HIT {
                    break;
                }
                cells.push((row, column));
            }
        }
        cells
    }

    /// The columns that tell the leading candidates from others, the smallest first.
    fn columns(&mut self) -> impl Iterator<Item = Column> + use<> {
        let mut columns = Vec::with_capacity(64);
        columns.push(Column::HOLE);
        for leader in self.summary.iter().take(LEADERS) {
            columns.extend(self.experience.discriminators.of(leader.state));
            columns.extend(
                self.experience.atlas.context(leader.state).map(|context| self.table.add_column(context)),
            );
        }
        // Plain numbers sort far faster than pairs. Columns of more than 2³² nodes count as equally large.
        let key =
            |column: Column| self.table.column_size(column).min(u32::MAX.into()) << 32 | u64::from(column.0);
        let mut keys: Vec<u64> = columns.into_iter().map(key).collect();
        keys.sort_unstable();
        keys.dedup();
        keys.into_iter().map(|key| Column(key as u32))
    }
}

/// In bits, to within 0.01. Square roots are far quicker than logarithms, and the same on every machine.
fn entropy(chance: f64) -> f64 {
    let spread = (4.0 * chance * (1.0 - chance)).max(0.0);
    (spread * spread.sqrt()).sqrt()
}
