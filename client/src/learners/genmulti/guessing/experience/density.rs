//! How many of each symbol's possible transitions are live, and whether to add a letter's rows unasked.

use arboracle_automata::{Alphabet, State, Symbol};

use crate::learners::genmulti::guessing::tuning::{DENSEST, LEAST_DENSITY, POOLING};
use crate::learners::genmulti::table::{Row, Table};
use crate::learners::tuples;

#[derive(Default)]
pub struct Density {
    symbols: Vec<Record>,
    /// By row: how it is counted.
    noted: Vec<Liveness>,
    /// The number of states at the last probe.
    probed: usize,
}

#[derive(Clone, Copy, Default)]
struct Liveness {
    live: bool,
    guessed: bool,
}

#[derive(Clone, Default)]
struct Record {
    /// The rows that have a 1.
    live: u64,
    /// The rows that are only guessed to be live, and count neither way.
    guessed: u64,
    /// Rows of this symbol have used only so many of the first states. Tuples over later ones do not count as dead yet.
    reach: usize,
    /// The tuples over this many states have rows.
    probed: usize,
    density: f64,
}

impl Density {
    pub fn new(alphabet: &Alphabet) -> Self {
        Self { symbols: vec![Record::default(); alphabet.len()], ..Self::default() }
    }

    /// The chance that a row is live, judged by its symbol alone.
    pub fn of(&self, table: &Table, row: Row) -> f64 {
        self.symbols[table.hypothesis().lhs(row).0.index()].density
    }

    /// Takes in a row's destination.
    pub fn note(&mut self, table: &Table, row: Row, live: bool) {
        let (symbol, children) = table.hypothesis().lhs(row);
        let guessed = !live && table.destination(row).is_some();
        self.noted.resize(table.rows().len(), Liveness::default());
        let before = std::mem::replace(&mut self.noted[row.index()], Liveness { live, guessed });
        let record = &mut self.symbols[symbol.index()];
        record.live = record.live + u64::from(live) - u64::from(before.live);
        record.guessed = record.guessed + u64::from(guessed) - u64::from(before.guessed);
        record.reach = children.iter().map(|child| child.index() + 1).fold(record.reach, usize::max);
    }

    /// If RED has grown, adds the rows that are so often live that asking beats waiting for a counterexample.
    pub fn probe(&mut self, table: &mut Table) -> Vec<Row> {
        let states = table.hypothesis().state_count();
        if std::mem::replace(&mut self.probed, states) == states {
            return Vec::new();
        }
        let (alphabet, known) = (table.alphabet().clone(), table.rows().len());
        self.estimate(&alphabet);
        for (symbol, record) in alphabet.symbols().zip(&mut self.symbols) {
            // Higher ranks have too many tuples. Tests find their missing transitions.
            if alphabet.rank(symbol) == 1 && record.density >= LEAST_DENSITY {
                for state in (record.probed..states).map(State::at) {
                    if table.is_active(state) {
                        table.add_extensions(symbol, state);
                    }
                }
                record.probed = states;
            }
        }
        table.rows().skip(known).collect()
    }

    fn estimate(&mut self, alphabet: &Alphabet) {
        let counts = |record: &Record, symbol: Symbol| {
            (
                record.live as f64,
                tuples::count(record.reach, alphabet.rank(symbol)).saturating_sub(record.guessed) as f64,
            )
        };
        let inner = alphabet.symbols().filter(|&symbol| alphabet.rank(symbol) > 0);
        let all = inner.clone().map(|symbol| counts(&self.symbols[symbol.index()], symbol));
        let (live, tried) = all.fold((1.0, 2.0), |sum, counts| (sum.0 + counts.0, sum.1 + counts.1));
        for symbol in inner {
            let record = &mut self.symbols[symbol.index()];
            let own = counts(record, symbol);
            record.density = ((own.0 + POOLING * live / tried) / (own.1 + POOLING)).min(DENSEST);
        }
    }
}
