//! A target's automaton, ready for queries.

use std::sync::Arc;

use arboracle_automata::samples::{self, Labels};
use arboracle_automata::{Alphabet, Batch, Dfta, Reference, Sample, Symbol};
use arboracle_proto::v1;
use prost::Message;

use crate::ledger::{FULL_CREDIT, LedgerError};

const CREDIT_TREES: [u64; 3] = [2000, 200, 20];

pub(crate) struct Language {
    pub reference: Arc<Reference>,
    /// Names it in the cache of samples.
    pub key: u128,
}

impl Language {
    pub fn new(minimal: Dfta) -> Arc<Self> {
        Arc::new(Self { reference: Arc::new(Reference::new(minimal)), key: rand::random() })
    }

    /// Reads what [`encode`] wrote.
    pub fn decode(alphabet: Arc<Alphabet>, bytes: &[u8]) -> Result<Arc<Self>, LedgerError> {
        let wire = v1::Hypothesis::decode(bytes).map_err(LedgerError::damaged)?;
        let changes = wire.to_changes(&alphabet).map_err(LedgerError::damaged)?;
        let mut automaton = Dfta::new(alphabet);
        automaton.apply(&changes);
        let language = Self::new(automaton);
        // The first batch builds the evaluation tables. Do that here on a worker, not later on an async thread.
        language.reference.answer(&Batch::default());
        Ok(language)
    }

    pub fn automaton(&self) -> &Dfta {
        self.reference.dfta()
    }

    /// Roughly the bytes that it takes with its tables.
    pub fn footprint(&self) -> usize {
        let (automaton, most) = (self.automaton(), 1 << 18);
        let tuples = automaton
            .alphabet()
            .ranks()
            .iter()
            .map(|&rank| (automaton.state_count() + 1).saturating_pow(rank));
        let table_entries = tuples.fold(0, usize::saturating_add).min(most);
        4096 + 256 * automaton.rule_count() + 4 * table_entries
    }

    /// The credit of a wrong hypothesis: twice its accuracy on seeded trees, less one, and never all of it.
    /// Half of the trees are members, and half are near misses.
    pub fn credit(&self, hypothesis: &Dfta, seed: u64) -> u64 {
        // Trees that are too large for so many to be drawn are scored in smaller numbers.
        let draw = |trees| samples::random(&self.reference, seed, 0..trees, Labels::Both).ok();
        let Some(Sample { forest, examples }) = CREDIT_TREES.into_iter().find_map(draw) else { return 0 };
        let states = hypothesis.run_all(&forest);
        let right = examples
            .iter()
            .filter(|&&(tree, member)| hypothesis.is_accepting(states[tree.index()]) == member);
        let credit =
            (2 * FULL_CREDIT * right.count() as u64 / examples.len() as u64).saturating_sub(FULL_CREDIT);
        credit.min(FULL_CREDIT - 1)
    }
}

/// A minimal automaton as the ledger stores it.
pub(crate) fn encode(minimal: &Dfta) -> Vec<u8> {
    v1::Hypothesis::from(minimal).encode_to_vec()
}

/// The hash of a minimal automaton with its numbered alphabet.
pub(crate) fn automaton_hash(minimal: &Dfta) -> blake3::Hash {
    let alphabet = Some(v1::Alphabet::from(&**minimal.alphabet()));
    blake3::hash(&v1::Automaton { alphabet, hypothesis: Some(minimal.into()) }.encode_to_vec())
}

/// A hash that equal languages share, however their alphabets are ordered and whatever else those hold.
pub(crate) fn language_hash(minimal: &Dfta) -> blake3::Hash {
    let label = |symbol: Symbol| minimal.alphabet().label(symbol);
    let used: std::collections::BTreeSet<_> = minimal.rules().map(|rule| label(rule.symbol)).collect();
    let mut alphabet = Alphabet::new(minimal.alphabet().dimension());
    for label in used {
        alphabet.add(label.clone());
    }
    automaton_hash(&minimal.with_alphabet(alphabet).minimise())
}
