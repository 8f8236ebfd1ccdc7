//! The next move for one row: take a target, ask a cell, or declare the row open.

use arboracle_automata::State;
use fixedbitset::FixedBitSet;

use super::super::frontier::Frontier;
use super::super::table::{Cell, Column, Row, Table};
use super::forecast::Forecast;
use super::prior::Guess;
use super::tune;

/// The most columns with a 0, and with a 1, that are kept as a state's marks.
const MARKS: usize = 16;

/// The leading candidates whose marks are weighed as questions.
const LEADERS: usize = 4;

/// The candidates that stand in for all the others when a question is weighed.
const STAND_INS: usize = 32;

pub enum Choice {
    Target(Option<State>),
    Ask(Vec<Cell>),
    Open,
}

#[derive(Default)]
pub struct Chooser {
    forecast: Forecast,
    /// By state: columns that have told it from others, those with a 0 and those with a 1.
    marks: Vec<[Vec<Column>; 2]>,
}

/// The RED states that a row's cells leave.
struct Field {
    /// Those whose known and predicted cells agree with the row's.
    likely: FixedBitSet,
    /// Those that only a predicted cell speaks against.
    doubtful: FixedBitSet,
}

/// Candidates with their chances, which sum to 1: the leaders in order, then stand-ins for the rest.
struct Odds {
    dead: f64,
    states: Vec<(State, f64)>,
    leaders: usize,
}

/// What asking a column would do.
struct Question {
    column: Column,
    /// The expected information, in bits.
    bits: f64,
    /// The chance of an answer that rules the leading candidate out.
    upset: f64,
}

impl Chooser {
    pub fn forget_forecasts(&mut self) {
        self.forecast.forget();
    }

    pub fn note_state(&mut self, cells: &[(Column, bool)]) {
        let with =
            |value| cells.iter().filter(move |cell| cell.1 == value).map(|cell| cell.0).take(MARKS).collect();
        self.marks.push([with(false), with(true)]);
    }

    pub fn note_red_cell(&mut self, table: &Table, state: State, column: Column) {
        let marks = &mut self.marks[state.index()][usize::from(table.red_cell(state, column) == Some(true))];
        if marks.len() < MARKS && !marks.contains(&column) {
            marks.push(column);
        }
    }

    pub fn marks(&self, state: State) -> impl Iterator<Item = Column> + '_ {
        self.marks[state.index()].iter().rev().flatten().copied()
    }

    pub fn choose(
        &mut self,
        table: &mut Table,
        frontier: Option<&Frontier>,
        row: Row,
        guess: &Guess,
        error_cost: f64,
        turn: u32,
    ) -> Choice {
        let mut field = Field { likely: table.candidates(row), doubtful: FixedBitSet::new() };
        let mut fresh = table.blue_cells(row).to_vec();
        loop {
            self.narrow(table, frontier, &mut field, &fresh);
            if field.likely.is_clear() && table.is_live(row) {
                return self.prove(table, frontier, row, field.doubtful, guess, turn);
            }
            let odds = Odds::new(&field.likely, guess, table.is_live(row));
            let leader = odds.states.first().filter(|first| first.1 > odds.dead).map(|first| first.0);
            fresh =
                leader.map_or(Vec::new(), |leader| self.fill_implied(table, frontier, row, leader, false));
            if !fresh.is_empty() {
                continue;
            }
            let chance = odds.states.first().map_or(0.0, |first| first.1).max(odds.dead);
            let pays = |question: &Question| {
                question.upset * error_cost > tune("upset", 1.0)
                    || chance < tune("chance", 0.3) && question.bits > tune("bits", 0.8)
            };
            if (1.0 - chance) * error_cost <= tune("upset", 1.0) && chance >= tune("chance", 0.3) {
                return Choice::Target(leader);
            }
            let Some(Question { column, .. }) = self.best_question(table, frontier, row, &odds, leader, pays)
            else {
                return Choice::Target(leader);
            };
            match frontier.and_then(|frontier| frontier.answer(table, table.query((row, column)))) {
                Some(value) => {
                    table.fill((row, column), value);
                    fresh.push((column, value));
                }
                None => return Choice::Ask(vec![(row, column)]),
            }
        }
    }

    /// Drops the candidates that these cells of the row rule out, and sets aside those that a prediction speaks against.
    fn narrow(
        &mut self,
        table: &mut Table,
        frontier: Option<&Frontier>,
        field: &mut Field,
        cells: &[(Column, bool)],
    ) {
        field.doubtful.grow(field.likely.len());
        // A 1 usually rules out more than a 0, and leaves less to predict.
        for &(column, value) in cells.iter().filter(|cell| cell.1).chain(cells.iter().filter(|cell| !cell.1))
        {
            field.likely.difference_with(table.red_with(column, !value));
            let unknown: Vec<State> =
                field.likely.difference(table.red_with(column, value)).map(State::at).collect();
            self.forecast.cover(table, frontier, column, unknown.iter().copied());
            for state in unknown {
                let known = table.red_cell(state, column);
                if known.unwrap_or_else(|| self.forecast.predicted(column, true).contains(state.index()))
                    != value
                {
                    field.likely.remove(state.index());
                    field.doubtful.insert(state.index());
                }
            }
            field.doubtful.difference_with(table.red_with(column, !value));
        }
    }

    /// Fills in the row's cells at a state's marks, where counterexamples imply them, and gives the new cells.
    fn fill_implied(
        &self,
        table: &mut Table,
        frontier: Option<&Frontier>,
        row: Row,
        state: State,
        one_against: bool,
    ) -> Vec<(Column, bool)> {
        let Some(frontier) = frontier else { return Vec::new() };
        let mut cells = Vec::new();
        for column in self.marks(state) {
            if table.cell((row, column)).is_some() {
                continue;
            }
            let Some(value) = frontier.answer(table, table.query((row, column))) else { continue };
            let against = table.red_cell(state, column) != Some(value);
            if against || !one_against {
                table.fill((row, column), value);
                cells.push((column, value));
            }
            if against {
                break;
            }
        }
        cells
    }

    /// No state is likely, so the row is probably a new one. Real cells must rule the doubtful states out.
    fn prove(
        &mut self,
        table: &mut Table,
        frontier: Option<&Frontier>,
        row: Row,
        mut doubtful: FixedBitSet,
        guess: &Guess,
        turn: u32,
    ) -> Choice {
        for state in doubtful.ones().map(State::at).collect::<Vec<_>>() {
            if doubtful.contains(state.index()) {
                for (column, value) in self.fill_implied(table, frontier, row, state, true) {
                    doubtful.difference_with(table.red_with(column, !value));
                }
            }
        }
        if doubtful.is_clear() {
            return Choice::Open;
        }
        let odds = Odds::new(&doubtful, guess, true);
        // One cell of the row may rule out many states, where a RED cell rules out one.
        let ruled_out = |column: Column| {
            let [zeros, ones] =
                [false, true].map(|value| doubtful.intersection_count(table.red_with(column, value)));
            2 * zeros * ones / (zeros + ones).max(1)
        };
        let columns = self.columns(table, row, &odds).into_iter().map(|column| (ruled_out(column), column));
        if let Some((2.., column)) = columns.max() {
            return Choice::Ask(vec![(row, column)]);
        }
        let leaders = odds.states[..odds.leaders].iter().map(|leader| leader.0);
        let states = leaders.chain(doubtful.ones().map(State::at)).take(1 << turn.min(20));
        let against = |state: State| {
            let is_against = |&&(column, value): &&(Column, bool)| {
                table.red_cell(state, column).is_none()
                    && self.forecast.predicted(column, !value).contains(state.index())
            };
            table.blue_cells(row).iter().find(is_against).map(|cell| (table.red_row(state), cell.0))
        };
        Choice::Ask(states.filter_map(against).collect())
    }

    /// The marks of the leading candidates that the row lacks.
    fn columns(&self, table: &Table, row: Row, odds: &Odds) -> Vec<Column> {
        let mut columns: Vec<Column> =
            odds.states[..odds.leaders.min(LEADERS)].iter().flat_map(|l| self.marks(l.0)).collect();
        columns.sort_unstable();
        columns.dedup();
        columns.retain(|&column| table.cell((row, column)).is_none());
        columns
    }

    fn best_question(
        &mut self,
        table: &mut Table,
        frontier: Option<&Frontier>,
        row: Row,
        odds: &Odds,
        leader: Option<State>,
        pays: impl Fn(&Question) -> bool,
    ) -> Option<Question> {
        let mut best: Option<Question> = None;
        for column in self.columns(table, row, odds) {
            self.forecast.cover(table, frontier, column, odds.states.iter().map(|entry| entry.0));
            let predicted = self.forecast.predicted(column, true);
            let value =
                |state: State| table.red_cell(state, column).unwrap_or(predicted.contains(state.index()));
            let mass = |test: &dyn Fn(State) -> bool| {
                odds.states.iter().filter(|e| test(e.0)).map(|e| e.1).sum::<f64>()
            };
            let yes = mass(&value);
            let unsure = mass(&|state| table.red_cell(state, column).is_none());
            let bits = entropy(yes) * (1.0 - tune("unsure", 0.3) * unsure);
            let question =
                Question { column, bits, upset: if leader.is_some_and(value) { 1.0 - yes } else { yes } };
            if pays(&question) && best.as_ref().is_none_or(|best| bits > best.bits) {
                best = Some(question);
                if bits > tune("enough", 0.95) {
                    break;
                }
            }
        }
        best
    }
}

impl Odds {
    fn new(states: &FixedBitSet, guess: &Guess, live: bool) -> Self {
        let count = states.count_ones(..);
        let mut named: Vec<(State, f64)> =
            guess.named.iter().filter(|entry| states.contains(entry.0.index())).copied().collect();
        let dead = if live { 0.0 } else { guess.dead };
        let total = dead + guess.each * count as f64 + named.iter().map(|entry| entry.1).sum::<f64>();
        named.sort_by(|a, b| b.1.total_cmp(&a.1));
        named.truncate(STAND_INS / 2);
        let is_unnamed = |named: &[(State, f64)], state: State| named.iter().all(|entry| entry.0 != state);
        let fillers = states.ones().rev().map(State::at).filter(|&state| is_unnamed(&named, state));
        let fillers: Vec<State> = fillers.take(LEADERS.saturating_sub(named.len())).collect();
        named.extend(fillers.into_iter().map(|state| (state, 0.0)));
        named.iter_mut().for_each(|entry| entry.1 = (entry.1 + guess.each) / total);

        let others = states.ones().step_by(count.div_ceil(STAND_INS).max(1)).map(State::at);
        let others: Vec<State> = others.filter(|&state| is_unnamed(&named, state)).collect();
        let (leaders, dead) = (named.len(), dead / total);
        let each =
            (1.0 - dead - named.iter().map(|entry| entry.1).sum::<f64>()).max(0.0) / others.len() as f64;
        named.extend(others.into_iter().map(|state| (state, each)));
        Self { dead, states: named, leaders }
    }
}

fn entropy(chance: f64) -> f64 {
    [chance, 1.0 - chance].into_iter().filter(|&p| p > 0.0).map(|p| -p * libm::log2(p)).sum()
}
