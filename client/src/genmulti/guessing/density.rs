//! How many of each symbol's possible transitions are live, and whether to try them all unasked.

use arboracle_automata::{Alphabet, State, Symbol};

use super::super::table::{Row, Table};
use super::tune;
use crate::tuples;

/// A symbol of rank 2 or more is probed only while it has at most this many tuples for each live transition.
const TUPLES_PER_TRANSITION: u64 = 64;

pub struct Density {
    symbols: Vec<Record>,
    /// The number of states at the last look.
    states: usize,
}

#[derive(Clone, Default)]
struct Record {
    live: u64,
    /// The tuples over this many states have had their chance to show up.
    reach: usize,
    /// The tuples over this many states have rows.
    probed: usize,
    share: f64,
}

impl Density {
    pub fn new(alphabet: &Alphabet) -> Self {
        Self { symbols: vec![Record::default(); alphabet.len()], states: 0 }
    }

    /// The chance that a transition of this symbol is live.
    pub fn of(&self, symbol: Symbol) -> f64 {
        self.symbols[symbol.index()].share
    }

    /// Takes in that a row is about to become, or stay, live or dead.
    pub fn note(&mut self, table: &Table, row: Row, live: bool) {
        let (symbol, children) = table.hypothesis().side(row);
        let record = &mut self.symbols[symbol.index()];
        record.live = record.live + u64::from(live) - u64::from(table.target(row).is_some());
        record.reach = children.iter().map(|child| child.index() + 1).fold(record.reach, usize::max);
    }

    /// Adds rows over new states for the symbols whose transitions are too often live to wait for counterexamples.
    pub fn probe(&mut self, table: &mut Table, error_cost: f64) -> Vec<Row> {
        let alphabet = table.alphabet().clone();
        let states = table.hypothesis().state_count();
        if std::mem::replace(&mut self.states, states) == states {
            return Vec::new();
        }
        let tried =
            |symbol: Symbol, record: &Record| tuples::count(record.reach, alphabet.rank(symbol)) as f64;
        let inner = || alphabet.symbols().filter(|&symbol| alphabet.rank(symbol) > 0);
        let (live, all) = inner()
            .map(|s| (s, &self.symbols[s.index()]))
            .fold((1.0, 2.0), |(live, all), (symbol, record)| {
                (live + record.live as f64, all + tried(symbol, record))
            });
        let mut rows = Vec::new();
        for symbol in inner() {
            let (rank, record) = (alphabet.rank(symbol), &mut self.symbols[symbol.index()]);
            let weight = tune("pool", 4.0);
            record.share = (record.live as f64 + weight * live / all) / (tried(symbol, record) + weight);
            let few = rank == 1 || tuples::count(states, rank) <= TUPLES_PER_TRANSITION * (record.live + 1);
            if few && record.share * error_cost.min(1e6) >= tune("probe", 0.75) {
                let known = table.rows().len();
                for state in (record.probed..states).map(State::at) {
                    rows.extend(
                        table.add_extensions(symbol, state).into_iter().filter(|row| row.index() >= known),
                    );
                }
                record.probed = states;
            }
        }
        rows
    }
}
