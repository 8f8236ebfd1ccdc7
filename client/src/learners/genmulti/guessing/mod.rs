//! The default strategy: guess each row's destination, and ask a cell only when that is cheaper than an error.
//!
//! A full table asks every cell before it trusts a row. Here a row leads to its likeliest state at once, unless one more
//! cell is expected to save more than the query that it costs. A row that is probably new may also move to RED on a
//! guess, since telling it from each of n states can take n queries. If it then turns out to be the *twin* of an older
//! state, it leaves RED again.
//!
//! # Invariants
//!
//! 1. Every cell in the table is true. Predictions are kept apart.
//! 2. Every state has a cell with a 1, so none is dead.
//! 3. A state is *proved* if, at its promotion, cells told it from all others in RED. So RED never holds more proved
//!    states than the target has states, n.
//! 4. With p proved states in RED, a promotion on a guess is allowed only if there have been fewer than (p + 1)³. Only a
//!    guessed state is ever demoted, so from some time on RED only grows, and by proved states alone.
//! 5. A counterexample either shows a row for the first time, or adds a cell that rules out one destination of one row
//!    for good. With finitely many states there are finitely many of both, so the learner stops.
//!
//! It stops only when no counterexample is left, and then it minimises the hypothesis. Guesses can therefore raise the
//! cost, but cannot make the result wrong or too large.
//!
//! # Example
//!
//! Let the target be the words that end in `ab`. Let RED be ε, `a` and `ab`, with only the two transitions between them,
//! and let the teacher give the member `abab`.
//!
//! 1. The hypothesis has no transition for `aba`. So that row is *sighted*, in the *place* □`b`.
//! 2. Only the state `a` can go on along that place to acceptance. That is evidence, and with the prior it gives `a` a
//!    chance of, say, 0.8.
//! 3. If an error costs 3, the expected loss is 0.6, which is less than one query. The row leads to `a`, unasked.
//! 4. If an error costs 20, the loss is 4. The learner asks the column that tells most, here □. `aba` is no member, which
//!    rules out the state `ab` and raises the chance of `a`. It goes on until no question is worth its price.
//!
//! # Parts
//!
//! | Module | Question that it answers |
//! |---|---|
//! | `finder` | Where does the next counterexample come from, and which rows does it blame? |
//! | `experience` | What do the other rows and the members say about where this row leads? |
//! | `decision` | Is a cell worth asking, and which one? |
//! | `twins` | Is a guessed state the same as an older one? |
//! | `tuning` | What are the constants, and why? |

mod decision;
mod experience;
mod finder;
mod tuning;
mod twins;

use std::collections::{BTreeMap, BTreeSet};

use arboracle_automata::State;
use hashbrown::HashMap;

use self::decision::{Belief, Choice, Losses, RowDecision};
use self::experience::Experience;
use self::finder::Finder;
use self::tuning::{KEEP_CELLS_FROM, LEAST_DOUBT, MOST_CANDIDATES};
use self::twins::{Twins, Verdict};
use super::table::{Cell, Refutation, Row, Table};
use super::table_oracle::TableOracle;
use crate::{LearnError, Oracle};

pub struct Guessing {
    /// The rows whose destination is to be guessed, for the first time or again.
    pending: BTreeSet<Row>,
    /// The pending rows that wait for an answer.
    beliefs: HashMap<Row, Belief>,
    /// The open rows, each with the chance that it leads to an old state after all.
    open: BTreeMap<Row, f64>,
    experience: Experience,
    finder: Finder,
    twins: Twins,
}

impl Guessing {
    pub fn new(oracle: &impl Oracle) -> Self {
        let (pending, open, twins) = (BTreeSet::new(), BTreeMap::new(), Twins::new(oracle));
        Self {
            pending,
            beliefs: HashMap::new(),
            open,
            experience: Experience::new(oracle.alphabet()),
            finder: Finder::new(oracle),
            twins,
        }
    }

    /// FINDNEXT and MINIMIZE. Rows that members show to be missing become pending without a refutation.
    pub async fn refutations<O: Oracle>(
        &mut self,
        oracle: &mut TableOracle<'_, O>,
    ) -> Result<Option<Vec<Refutation>>, LearnError> {
        let Some(errors) = self.finder.find(oracle, &mut self.experience).await? else { return Ok(None) };
        errors.missing.into_iter().for_each(|row| self.take_up(&mut oracle.table, row));
        Ok(Some(errors.refutations))
    }

    /// Takes in a cell that tells its row from the row's destination.
    pub fn refute(&mut self, table: &mut Table, refutation: Refutation) {
        self.experience.note_refutation(table, refutation);
        self.pending.insert(refutation.row);
    }

    /// Moves an open row to RED, unless it needs a proof that it lacks since other rows have moved there.
    pub fn promote(&mut self, table: &mut Table, row: Row) -> Option<State> {
        let doubt = self.open.remove(&row)?;
        let is_proved = table.candidates(row).is_clear();
        if !is_proved && (doubt == 0.0 || !self.twins.may_guess()) {
            return None;
        }
        self.pending.remove(&row);
        let (state, followers) = self.experience.promote(table, row, doubt);
        self.twins.note_state(state, if is_proved { 0.0 } else { doubt.max(LEAST_DOUBT) });
        self.pending.extend(followers);
        for parent in self.experience.sightings.climb(table, row) {
            self.take_up(table, parent);
        }
        Some(state)
    }

    /// UPDATE: works on the pending rows side by side, with one request for each turn, until some are open or none is left.
    pub async fn update<O: Oracle>(
        &mut self,
        oracle: &mut TableOracle<'_, O>,
    ) -> Result<Vec<Row>, LearnError> {
        let uses = self.experience.atlas.size() as f64 / oracle.table.promotions().max(1) as f64;
        let losses = Losses::new(self.finder.error_cost(oracle.inner), uses);
        self.experience.catch_up(&oracle.table, oracle.verified.as_ref());
        loop {
            let cells = match self.twins.check(oracle, &mut self.experience, losses) {
                Verdict::Ask(cells) => cells,
                Verdict::Merge { younger, older } => {
                    oracle.trace.say(|| {
                        format!("MERGE: q{} leaves RED, since it behaves like q{}", younger.0, older.0)
                    });
                    self.merge(&mut oracle.table, younger, older);
                    continue;
                }
                Verdict::Done if !self.open.is_empty() => break,
                Verdict::Done => {
                    // Rows that members have shown go first, since they bring evidence for the others.
                    if !self.pending.iter().any(|&row| self.experience.is_missing(&oracle.table, row)) {
                        self.pending.extend(self.experience.speculate(&mut oracle.table, losses.error));
                    }
                    if self.pending.is_empty() {
                        break;
                    }
                    self.decide(oracle, losses)
                }
            };
            for (cell, value) in oracle.fill(cells).await? {
                self.experience.note_answer(&mut oracle.table, cell, value);
                if losses.error >= KEEP_CELLS_FROM {
                    oracle.examples.keep(oracle.table.query(cell), value);
                }
            }
        }
        // CLOSURE promotes only one of several open rows that are alike. The others then need a destination.
        self.pending.extend(self.open.keys());
        Ok(self.open.keys().copied().collect())
    }

    /// Makes the next move for each pending row whose turn has come, and gives the cells that they wait for.
    fn decide<O>(&mut self, oracle: &mut TableOracle<'_, O>, losses: Losses) -> Vec<Cell> {
        let (table, verified, experience) =
            (&mut oracle.table, oracle.verified.as_ref(), &mut self.experience);
        let (forest, hypothesis) = table.forest_and_hypothesis();
        experience.atlas.refresh(forest, hypothesis, 0);
        let (mut cells, mut candidates, may_guess) = (Vec::new(), 0, self.twins.may_guess());
        for row in Vec::from_iter(self.pending.iter().copied()) {
            let is_early =
                || experience.models.of(table, row).is_some_and(|model| self.pending.contains(&model));
            let mut belief = match self.beliefs.remove(&row) {
                Some(belief) => belief,
                None if candidates > MOST_CANDIDATES || is_early() => continue,
                None => Belief::new(table, experience, row),
            };
            match (RowDecision { table, verified, experience, belief: &mut belief, losses, may_guess })
                .choose()
            {
                Choice::Destination(destination, doubt) => {
                    experience.settle(table, row, destination, belief.outcome(doubt));
                }
                Choice::Open(doubt) => drop(self.open.insert(row, doubt)),
                Choice::Ask(wanted) => {
                    cells.extend(wanted);
                    candidates += belief.candidates.len();
                    self.beliefs.insert(row, belief);
                    continue;
                }
            }
            self.pending.remove(&row);
        }
        cells
    }

    /// Makes a row that a member has shown pending, and looks for twins of its children.
    fn take_up(&mut self, table: &mut Table, row: Row) {
        self.pending.insert(row);
        self.beliefs.remove(&row);
        self.experience.note_sighting(table, row);
        self.twins.suspect(table, &self.experience, row);
    }

    /// Demotes a twin. Kept examples bring back the states that were built on it, over the older state this time.
    fn merge(&mut self, table: &mut Table, younger: State, older: State) {
        let demotion = table.demote(younger);
        self.beliefs.clear();
        self.twins.note_demotion(table);
        self.pending.extend(std::mem::take(&mut self.open).keys());
        for row in demotion.retired {
            self.experience.retire(table, row);
            self.pending.remove(&row);
        }
        for (row, destination) in demotion.orphans {
            if destination == younger && table.fits(row, older) {
                self.experience.redirect(table, row, older);
                self.pending.remove(&row);
            } else {
                self.pending.insert(row);
            }
        }
    }
}
