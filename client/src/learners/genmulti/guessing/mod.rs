//! The default strategy: guess each row's destination, and ask a cell only when that is cheaper than an error.
//!
//! A full table asks every cell before it trusts a row. Here a row leads to its likeliest state at once, unless one
//! more cell is expected to save more than the query that it costs. A wrong guess costs an equivalence query and the
//! search of its counterexample.
//!
//! # Invariants
//!
//! 1. Every cell in the table is true. Predictions are kept apart, in the `forecast`.
//! 2. A row moves to RED only when its cells tell it from every RED row and from the dead state. So the hypothesis never
//!    has more states than the target.
//! 3. A row leads only to a state that its cells allow, and each counterexample adds a cell that rules out one
//!    destination of one row for good. So the learner stops.
//!
//! Guesses can therefore raise the cost, but cannot make the result wrong or too large.
//!
//! # Example
//!
//! Let the target be the words that end in `ab`, and let RED be ε, `a` and `ab`. The columns are □, in which only `ab`
//! has a 1, and □`b`, in which only `a` has one. The row `aba` is new.
//!
//! The `prior` sees that the rows which end in `a` have led to the state `a`, and gives that state a chance of, say,
//! 0.8. If an error costs 3, the expected loss is 0.6, which is less than one query, so the `decision` is to take the
//! state `a` unasked. If an error costs 100, the loss is 20, so it asks the column that tells most: `abab` is a member,
//! which leaves only `a`. Had the answers ruled out all three states, the row would have been open and moved to RED.
//!
//! # Parts
//!
//! | Module | Question that it answers |
//! |---|---|
//! | `prior`, with `analogy` and `density` | Where does this row probably lead, and which rows are worth adding unasked? |
//! | `decision`, with `odds`, `forecast` and `discriminators` | Is a cell worth asking, and which one? |
//! | `walks` | Can membership queries find an error for less than the teacher charges? |
//! | `tuning` | What are the constants, and why? |

mod analogy;
mod decision;
mod density;
mod discriminators;
mod forecast;
mod odds;
mod prior;
mod tuning;
mod walks;

use std::collections::BTreeSet;

use arboracle_automata::{Alphabet, State};
use hashbrown::{HashMap, HashSet};

use self::analogy::Analogy;
use self::decision::{Choice, RowDecision};
use self::density::Density;
use self::discriminators::Discriminators;
use self::forecast::Forecast;
use self::prior::Prior;
use self::tuning::{KEEP_CELLS_FROM, SIDE_BY_SIDE};
use self::walks::Tester;
use super::counterexamples::halving;
use super::counterexamples::verified::VerifiedRegion;
use super::table::{Cell, Refutation, Row, Table};
use super::table_oracle::TableOracle;
use crate::{LearnError, Oracle};

pub struct Guessing {
    eq_cost: u64,
    /// The counterexamples that were searched.
    searches: u64,
    /// The queries that those searches took.
    search_queries: u64,
    /// The rows whose destination is to be guessed, for the first time or again.
    pending: BTreeSet<Row>,
    /// The pending rows that have gained a cell from the teacher, each with the destination that the cell ruled out.
    informed: HashMap<Row, Option<State>>,
    /// Rows that the teacher has corrected. Their new destinations have yet to be proposed for similar rows.
    witnesses: Vec<Row>,
    /// By state: BLUE rows that have led to it.
    entering: Vec<HashSet<Row>>,
    analogy: Analogy,
    density: Density,
    prior: Prior,
    forecast: Forecast,
    discriminators: Discriminators,
    tester: Tester,
}

impl Guessing {
    pub fn new(alphabet: &Alphabet, eq_cost: u64) -> Self {
        Self {
            eq_cost,
            searches: 0,
            search_queries: 0,
            pending: BTreeSet::new(),
            informed: HashMap::new(),
            witnesses: Vec::new(),
            entering: Vec::new(),
            analogy: Analogy::default(),
            density: Density::new(alphabet),
            prior: Prior::default(),
            forecast: Forecast::default(),
            discriminators: Discriminators::default(),
            tester: Tester::new(eq_cost),
        }
    }

    /// Takes in a cell that tells its row from the row's destination.
    pub fn refute(&mut self, table: &Table, Refutation { row, column, .. }: Refutation) {
        if let Some(destination) = table.destination(row) {
            self.discriminators.note_cell(table, destination, column);
        }
        self.informed.insert(row, table.destination(row));
        self.pending.insert(row);
    }

    pub fn promote(&mut self, table: &mut Table, row: Row) -> State {
        self.pending.remove(&row);
        let rival = self.informed.remove(&row).flatten().or(table.destination(row));
        self.discriminators.note_state(table.blue_cells(row));
        let state = table.promote(row);
        self.density.note(table, row);
        self.prior.note_state(table, row, state);
        self.analogy.note(table, &self.discriminators, row, true);
        self.witnesses.push(row);
        self.entering.push(HashSet::new());
        // Rows that were taken for the same state as this one may belong with it.
        if let Some(rival) = rival {
            let rows = &mut self.entering[rival.index()];
            rows.retain(|&other| table.destination(other) == Some(rival));
            self.pending.extend(rows.iter().filter(|&&other| table.fits(other, state)));
        }
        state
    }

    /// FINDNEXT and MINIMIZE. The cheapest source of counterexamples comes first: kept examples, tests, the teacher.
    pub async fn refutations<O: Oracle>(
        &mut self,
        oracle: &mut TableOracle<'_, O>,
    ) -> Result<Option<Vec<Refutation>>, LearnError> {
        let mut found = oracle.prevent(SIDE_BY_SIDE, "the known tree");
        let tested = self.tester.test(oracle, &self.discriminators, &self.density, !found.is_empty()).await?;
        oracle.announce("the tested tree", &tested);
        found.extend(tested);
        if found.is_empty() {
            let Some((tree, member)) = oracle.equivalent().await? else { return Ok(None) };
            if oracle.inner.gives_smallest() {
                VerifiedRegion::advance(&mut oracle.verified, &oracle.table, tree, member);
            }
            found.push((tree, member));
        }
        let asked_before = oracle.asked;
        let refutations = halving::search(oracle, &found).await?;
        self.searches += found.len() as u64;
        self.search_queries += oracle.asked - asked_before;
        Ok(Some(refutations))
    }

    /// UPDATE: works on all pending rows side by side, with one request for each turn. Gives the rows that are open.
    pub async fn update<O: Oracle>(
        &mut self,
        oracle: &mut TableOracle<'_, O>,
    ) -> Result<Vec<Row>, LearnError> {
        // A wrong guess costs an equivalence query, and the search of its counterexample.
        let error_cost = self.eq_cost as f64 + self.search_queries as f64 / (self.searches + 1) as f64;
        self.forecast.forget();
        if let Some(verified) = &oracle.verified {
            self.analogy.confirm_within(&oracle.table, verified);
        }
        let mut open = BTreeSet::new();
        for turn in 0.. {
            if self.pending.is_empty() && open.is_empty() {
                self.speculate(&mut oracle.table, error_cost);
            }
            if self.pending.is_empty() {
                break;
            }
            let mut cells = Vec::new();
            for row in std::mem::take(&mut self.pending) {
                match self.guess(oracle, row, error_cost, turn) {
                    Choice::Destination(_) => {}
                    Choice::Open => drop(open.insert(row)),
                    Choice::Ask(wanted) => {
                        cells.extend(wanted);
                        self.pending.insert(row);
                    }
                }
            }
            for (cell, value) in oracle.fill(cells).await? {
                self.note_answer(&oracle.table, cell, value);
                if error_cost >= KEEP_CELLS_FROM {
                    oracle.examples.keep(oracle.table.query(cell), value);
                }
            }
        }
        // CLOSURE promotes only one of several open rows that are alike. The others then need a destination.
        self.pending.clone_from(&open);
        Ok(open.into_iter().collect())
    }

    /// Takes up rows that no counterexample has asked for. It waits for a closed table, so that they share requests.
    fn speculate(&mut self, table: &mut Table, error_cost: f64) {
        for witness in std::mem::take(&mut self.witnesses) {
            self.pending.extend(self.analogy.spread(table, witness, error_cost));
        }
        self.pending.extend(self.density.probe(table, error_cost));
    }

    /// Makes the next choice for a row, and carries it out if it is a destination.
    fn guess<O>(&mut self, oracle: &mut TableOracle<'_, O>, row: Row, error_cost: f64, turn: u32) -> Choice {
        let TableOracle { table, verified, .. } = oracle;
        self.prior.forget(table, row);
        let guess =
            self.prior.guess(table, row, self.density.of(table, row), &self.analogy.votes(table, row));
        let (verified, forecast, discriminators) =
            (verified.as_ref(), &mut self.forecast, &self.discriminators);
        let choice = RowDecision { table, verified, forecast, discriminators, row, guess: &guess }
            .choose(error_cost, turn);
        let Choice::Destination(destination) = choice else { return choice };

        let informed = self.informed.remove(&row).is_some();
        let changed = table.destination(row) != destination;
        table.set_destination(row, destination);
        self.density.note(table, row);
        self.prior.learn(table, row, &guess);
        if changed || informed {
            self.analogy.note(table, discriminators, row, informed);
        }
        if changed && informed {
            self.witnesses.push(row);
        }
        if let Some(destination) = destination {
            self.entering[destination.index()].insert(row);
        }
        choice
    }

    fn note_answer(&mut self, table: &Table, (row, column): Cell, value: bool) {
        match table.state_of(table.tree(row)) {
            Some(state) => self.discriminators.note_cell(table, state, column),
            None if value => drop(self.informed.entry(row).or_insert(None)),
            None => {}
        }
    }
}
