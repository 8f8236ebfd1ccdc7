//! A target's automaton, ready for queries.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use arboracle_automata::samples::{self, Labels, SampleError};
use arboracle_automata::{Alphabet, Batch, Dfta, Forest, Reference, Sample, Symbol};
use arboracle_proto::v1;
use prost::Message;

use crate::ledger::LedgerError;

pub(crate) struct Language {
    pub reference: Arc<Reference>,
    /// Each is made when it is first asked for.
    samples: [OnceLock<Result<Sample, SampleError>>; 3],
}

impl Language {
    pub fn new(minimal: Dfta) -> Arc<Self> {
        Arc::new(Self { reference: Arc::new(Reference::new(minimal)), samples: Default::default() })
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

    /// The trees at some positions of a sample. If the sample is too large to make, the page is empty but not `last`.
    pub fn page(
        &self,
        kind: v1::SampleKind,
        positions: Range<u64>,
        seed: u64,
        labels: Labels,
    ) -> v1::SampleResponse {
        let page = match self.sample(kind) {
            Some(whole) => whole.as_ref().map_err(|&error| error).map(|Sample { forest, examples }| {
                let [start, end] = [positions.start, positions.end].map(|at| examples.len().min(at as usize));
                v1::SampleResponse::new(forest, &examples[start..end], end == examples.len())
            }),
            None => samples::random(&self.reference, seed, positions, labels)
                .map(|page| v1::SampleResponse::new(&page.forest, &page.examples, false)),
        };
        page.unwrap_or_else(|error| {
            v1::SampleResponse::new(&Forest::new(), &[], error == SampleError::NoSuchTree)
        })
    }

    /// The whole sample of a kind that has an end.
    fn sample(&self, kind: v1::SampleKind) -> Option<&Result<Sample, SampleError>> {
        let (slot, make): (_, fn(&Reference) -> _) = match kind {
            v1::SampleKind::Representative => (0, samples::representative),
            v1::SampleKind::Separative => (1, samples::separative),
            v1::SampleKind::Characteristic => (2, samples::characteristic),
            v1::SampleKind::Random | v1::SampleKind::Unspecified => return None,
        };
        Some(self.samples[slot].get_or_init(|| make(&self.reference)))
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
