//! Kasprzik's GENMULTI: one loop that learns from any mix of queries and samples.
//!
//! With membership queries the loop works on an observation table; without them it merges states.

mod examples;
mod frontier;
mod full;
mod guessing;
mod halving;
mod inquirer;
mod methods;
mod negative;
mod positive;
mod querying;
mod run;
mod settings;
mod table;

use arboracle_automata::{Dfta, Sample};

pub use methods::Method;
use querying::Querying;
pub use settings::{Settings, Sources};

use crate::{LearnError, Learner, Oracle, Progress};

/// The learner of report 10-1.
pub struct Genmulti<'o, O> {
    oracle: &'o O,
    settings: Settings,
    structure: Structure<'o, O>,
    rounds: u64,
}

/// What the loop works on.
enum Structure<'o, O> {
    /// Before INIT: the automaton that accepts nothing.
    Empty(Box<Dfta>),
    Table(Box<Querying<'o, O>>),
}

/// What a pass through the loop did.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Pass {
    /// It added the first state or a transition, which the report's bound on rounds does not count.
    Repair,
    /// It ran CLOSURE or NEXTDIST.
    Round,
    /// NEXTDIST found nothing more.
    Last(Progress),
}

impl<'o, O: Oracle> Genmulti<'o, O> {
    /// A learner that has asked nothing yet.
    pub fn new(oracle: &'o O, settings: Settings) -> Self {
        Self {
            oracle,
            settings,
            structure: Structure::Empty(Box::new(Dfta::new(oracle.alphabet().clone()))),
            rounds: 0,
        }
    }

    /// The rounds so far, as theorem 1 of the report counts them.
    pub fn rounds(&self) -> u64 {
        self.rounds
    }

    /// INIT.
    async fn init(&mut self) -> Result<Structure<'o, O>, LearnError> {
        let sources = self.settings.sources;
        Querying::<O>::check_size(self.oracle.alphabet(), &self.settings)?;
        let mut sample = match (self.settings.sample.take(), sources.sample_kind()) {
            (Some(sample), _) => sample,
            (None, Some(kind)) => self.oracle.sample(kind).await?,
            (None, None) => Sample::default(),
        };
        sample.examples.retain(|&(_, member)| if member { sources.positive } else { sources.negative });
        Ok(Structure::Table(Box::new(Querying::init(self.oracle, &self.settings, &sample).await?)))
    }
}

impl<O: Oracle> Learner for Genmulti<'_, O> {
    async fn step(&mut self) -> Result<Progress, LearnError> {
        let pass = match &mut self.structure {
            Structure::Empty(_) => {
                self.structure = self.init().await?;
                Pass::Repair
            }
            Structure::Table(table) if !table.is_closed() => table.closure().await?,
            Structure::Table(table) => table.next_dist().await?,
        };
        self.rounds += u64::from(pass != Pass::Repair);
        Ok(if let Pass::Last(end) = pass { end } else { Progress::Learning })
    }

    fn hypothesis(&self) -> &Dfta {
        match &self.structure {
            Structure::Empty(automaton) => automaton,
            Structure::Table(table) => table.hypothesis(),
        }
    }
}
