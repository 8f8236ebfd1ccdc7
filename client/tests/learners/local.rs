//! An exact teacher in the test's own process.

use std::sync::{Arc, Mutex};

use arboracle_automata::samples::{self, Labels};
use arboracle_automata::{
    Alphabet, Batch, Comparison, Counterexample, Dfta, Forest, Policy, Query, Reference, Sample,
};
use arboracle_client::{Oracle, OracleError, SampleKind};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Asked {
    pub mq: u64,
    pub eq: u64,
    pub samples: u64,
    pub requests: u64,
    pub largest_counterexample: u64,
}

pub struct Local {
    reference: Arc<Reference>,
    comparison: Mutex<Comparison>,
    policy: Policy,
    eq_cost: u64,
    asked: Mutex<Asked>,
}

impl Local {
    pub fn new(target: &Dfta, policy: Policy, eq_cost: u64) -> Self {
        let reference = Arc::new(Reference::new(target.minimise()));
        let comparison = Mutex::new(Comparison::new(reference.clone()));
        Self { reference, comparison, policy, eq_cost, asked: Mutex::default() }
    }

    pub fn asked(&self) -> Asked {
        *self.asked.lock().unwrap()
    }

    fn charge(&self, charge: impl FnOnce(&mut Asked)) {
        let mut asked = self.asked.lock().unwrap();
        asked.requests += 1;
        charge(&mut asked);
    }
}

impl Oracle for Local {
    fn alphabet(&self) -> &Arc<Alphabet> {
        self.reference.dfta().alphabet()
    }

    fn eq_cost(&self) -> u64 {
        self.eq_cost
    }

    fn gives_smallest(&self) -> bool {
        self.policy == Policy::Smallest
    }

    async fn member(&self, forest: &Forest, queries: &[Query]) -> Result<Vec<bool>, OracleError> {
        self.charge(|asked| asked.mq += queries.len() as u64);
        Ok(self.reference.answer(&Batch::pack(forest, queries)).members)
    }

    async fn equivalent(&self, hypothesis: &Dfta) -> Result<Option<Counterexample>, OracleError> {
        let mut comparison = self.comparison.lock().unwrap();
        if hypothesis.state_count() < comparison.hypothesis().state_count() {
            *comparison = Comparison::new(self.reference.clone());
        }
        let changes = hypothesis.changes_since(comparison.hypothesis()).unwrap();
        comparison.apply(&changes);
        let found = comparison.counterexample(self.policy).map_err(OracleError::other)?;
        let size = found.as_ref().map_or(0, |found| found.forest.size(found.tree));
        self.charge(|asked| {
            asked.eq += 1;
            asked.largest_counterexample = asked.largest_counterexample.max(size);
        });
        Ok(found)
    }

    async fn sample(&self, kind: SampleKind) -> Result<Sample, OracleError> {
        let sample = match kind {
            SampleKind::Representative => samples::representative(&self.reference),
            SampleKind::Separative => samples::separative(&self.reference),
            SampleKind::Characteristic => samples::characteristic(&self.reference),
            SampleKind::Random { seed, trees } => {
                samples::random(&self.reference, seed, 0..trees, Labels::Both)
            }
        };
        let sample = sample.map_err(OracleError::other)?;
        self.charge(|asked| asked.samples += sample.examples.len() as u64);
        Ok(sample)
    }
}
