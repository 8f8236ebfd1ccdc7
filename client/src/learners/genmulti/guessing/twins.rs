//! Finds *twins*: a state that was promoted on a guess, and an older one that is the same to the target.
//!
//! Twins give themselves away when a member uses one as the hypothesis uses the other. Then each is asked in the other's
//! columns, and if no answer tells them apart, the younger one leaves RED.

use arboracle_automata::State;
use hashbrown::HashSet;

use super::decision::Losses;
use super::experience::Experience;
use super::tuning::{COMMON_TWINS, LEAST_CHECK, MERGE_LOSS, MOST_HOLDERS, SPARE_GUESSES, TWIN_ODDS};
use crate::Oracle;
use crate::learners::genmulti::table::{Cell, Column, Row, Table};
use crate::learners::genmulti::table_oracle::TableOracle;
use crate::oracle::testing::Lhs;

#[derive(Default)]
pub struct Twins {
    /// Whether states may be guessed at all.
    is_allowed: bool,
    /// By state: the chance, at its promotion, that it was a twin. It is 0 for a proved state.
    doubts: Vec<f64>,
    /// The promotions on a guess so far.
    guesses: usize,
    /// The twins that have been found so far.
    found: usize,
    /// The proved states in RED.
    proved: usize,
    suspects: Vec<Pair>,
    /// Pairs that are no longer suspected, by their births.
    cleared: HashSet<[usize; 2]>,
}

struct Pair {
    older: State,
    younger: State,
    /// The odds that they are twins.
    odds: f64,
    /// A column that probably accepts both.
    place: Column,
}

pub enum Verdict {
    Done,
    Ask(Vec<Cell>),
    Merge { younger: State, older: State },
}

/// A cell of one state of a pair, in a column in which the other's is known.
struct Question {
    cell: Cell,
    /// The chance that the two agree here if they are no twins.
    by_chance: f64,
}

impl Twins {
    /// Only a teacher finds twins reliably. Under tests they would linger, and draw the tests away from real errors.
    pub fn new(oracle: &impl Oracle) -> Self {
        Self { is_allowed: oracle.is_exact(), ..Self::default() }
    }

    /// Proved states differ from each other, so the target bounds their number, and that bounds the guesses. The bound is
    /// far lower while twins are common, since rows over undetected twins look new and would become twins in turn.
    pub fn may_guess(&self) -> bool {
        let is_breeding =
            self.found * COMMON_TWINS > self.guesses && self.guesses > SPARE_GUESSES + self.proved;
        self.is_allowed && !is_breeding && self.guesses < (self.proved + 1).saturating_pow(3)
    }

    pub fn note_state(&mut self, state: State, doubt: f64) {
        self.doubts.resize(self.doubts.len().max(state.index() + 1), 0.0);
        self.doubts[state.index()] = doubt;
        self.guesses += usize::from(doubt > 0.0);
        self.proved += usize::from(doubt == 0.0);
    }

    /// Takes in that a twin has left RED, with the states that were built on it.
    pub fn note_demotion(&mut self, table: &Table) {
        self.found += 1;
        self.proved = table.states().filter(|state| self.doubts[state.index()] == 0.0).count();
        self.suspects.retain(|pair| table.is_active(pair.younger) && table.is_active(pair.older));
    }

    /// Takes in that a member has shown a new row. If the row exists with another state for one child, they may be twins.
    pub fn suspect(
        &mut self,
        table: &mut Table,
        Experience { atlas, evidence, sightings, .. }: &Experience,
        row: Row,
    ) {
        let (lhs, Some(&place)) = (Lhs::of(table.hypothesis(), row), sightings.places(row).first()) else {
            return;
        };
        for (position, &child) in lhs.children.iter().enumerate() {
            let occupants =
                Some(atlas.occupants(lhs.surrounding(position))).filter(|rules| rules.len() <= MOST_HOLDERS);
            let others = occupants
                .into_iter()
                .flatten()
                .filter_map(|&id| table.hypothesis().rule(id)?.children.get(position));
            let others: Vec<State> = others.copied().filter(|&other| other != child).collect();
            if others.iter().all(|&other| self.doubts[by_age(table, child, other)[1].index()] == 0.0) {
                continue;
            }
            let context = table.forest.descend(table.context(place), table.tree(row), position);
            let place = table.add_column(context);
            for (other, support) in evidence.support(table, atlas, others.into_iter(), context) {
                let [older, younger] = by_age(table, child, other);
                let odds = self.doubts[younger.index()] * support * TWIN_ODDS / table.state_count() as f64;
                self.suspects.push(Pair { older, younger, odds, place });
            }
        }
    }

    /// The next step for the suspected pairs. Of those that share a state, it works only on the likeliest.
    pub fn check<O>(
        &mut self,
        oracle: &mut TableOracle<'_, O>,
        experience: &mut Experience,
        losses: Losses,
    ) -> Verdict {
        self.suspects.retain(|pair| pair.odds / (1.0 + pair.odds) * losses.twin > 1.0);
        self.suspects.sort_by(|a, b| b.odds.total_cmp(&a.odds));
        let (mut busy, mut cells, mut merge) = (HashSet::new(), Vec::new(), None);
        self.suspects.retain_mut(|pair| {
            let Pair { older, younger, .. } = *pair;
            if merge.is_some() || busy.contains(&older) || busy.contains(&younger) {
                return true;
            }
            let births = [older, younger].map(|state| oracle.table.birth(state));
            let Some(questions) =
                (!self.cleared.contains(&births)).then(|| pair.questions(oracle, experience)).flatten()
            else {
                self.cleared.insert(births);
                return false;
            };
            let table = &oracle.table;
            let size = |question: &Question| table.column_size(question.cell.1);
            let best = questions
                .into_iter()
                .min_by(|a, b| a.by_chance.total_cmp(&b.by_chance).then(size(a).cmp(&size(b))));
            match best.filter(|best| (1.0 - best.by_chance) * losses.error * MERGE_LOSS > 1.0 + pair.odds) {
                Some(Question { cell, by_chance }) => {
                    cells.push(cell);
                    // If the answer tells them apart, the odds no longer matter.
                    pair.odds /= by_chance.max(LEAST_CHECK);
                }
                None if table.columns().any(|column| table.tells_apart(column, older, younger)) => {
                    self.cleared.insert(births);
                    return false;
                }
                None => merge = cells.is_empty().then_some(Verdict::Merge { younger, older }),
            }
            busy.extend([older, younger]);
            true
        });
        merge.unwrap_or(if cells.is_empty() { Verdict::Done } else { Verdict::Ask(cells) })
    }
}

impl Pair {
    /// The cells that could tell the two states apart, or `None` if known ones do.
    fn questions<O>(
        &self,
        oracle: &mut TableOracle<'_, O>,
        experience: &mut Experience,
    ) -> Option<Vec<Question>> {
        let (table, verified, forecast) =
            (&mut oracle.table, oracle.verified.as_ref(), &mut experience.forecast);
        let mut questions = Vec::new();
        for (known, other) in [(self.younger, self.older), (self.older, self.younger)] {
            for column in experience.discriminators.of(known).chain([Column::HOLE, self.place]) {
                forecast.cover(table, verified, column, [known, other].into_iter());
                if table.tells_apart(column, known, other) {
                    return None;
                }
                if let (Some(value), None) = (table.red_cell(known, column), table.red_cell(other, column)) {
                    let share = forecast.share(table, verified, column);
                    let by_chance = if value { share } else { 1.0 - share };
                    // Where the hypothesis predicts the answer, it is right about half of the time.
                    let by_chance = if forecast.cell(table, other, column) == value {
                        by_chance.midpoint(1.0)
                    } else {
                        by_chance.min(0.5)
                    };
                    questions.push(Question { cell: (table.red_row(other), column), by_chance });
                }
            }
        }
        Some(questions)
    }
}

/// The older state, then the younger.
fn by_age(table: &Table, one: State, other: State) -> [State; 2] {
    if table.birth(one) < table.birth(other) { [one, other] } else { [other, one] }
}
