//! A target, prepared for answering questions about it.

use std::sync::{Arc, OnceLock};

use crate::access::Measure;
use crate::compare::Prepared;
use crate::evaluator::{Answers, Evaluator};
use crate::grower::Routes;
use crate::{Batch, Dfta};

/// A minimal automaton with the tables that queries need. Each is built when it is first used.
#[derive(Debug)]
pub struct Reference {
    dfta: Dfta,
    evaluator: OnceLock<Evaluator>,
    prepared: OnceLock<Arc<Prepared>>,
    routes: OnceLock<Routes>,
}

impl Reference {
    /// Takes an automaton that [`Dfta::minimise`] gave.
    pub fn new(dfta: Dfta) -> Self {
        Self { dfta, evaluator: OnceLock::new(), prepared: OnceLock::new(), routes: OnceLock::new() }
    }

    /// The automaton.
    pub fn dfta(&self) -> &Dfta {
        &self.dfta
    }

    /// Answers a batch that has passed [`Batch::check`].
    pub fn answer(&self, batch: &Batch) -> Answers {
        self.evaluator.get_or_init(|| Evaluator::new(&self.dfta)).answer(&self.dfta, batch)
    }

    pub(crate) fn prepared(&self) -> &Arc<Prepared> {
        self.prepared.get_or_init(|| Arc::new(Prepared::new(&self.dfta)))
    }

    pub(crate) fn routes(&self) -> &Routes {
        self.routes.get_or_init(|| Routes::new(&self.dfta, Measure::Nodes))
    }
}
