//! Kasprzik's GENMULTI: one loop that learns from any mix of queries and samples.
//!
//! With membership queries the loop works on an observation table. Without them it merges the states of the sample.

mod examples;
mod filling;
mod finder;
mod frontier;
mod full;
mod guessing;
mod halving;
mod inquirer;
mod merging;
mod methods;
mod negative;
mod positive;
mod querying;
mod run;
mod settings;
mod suite;
mod table;

use arboracle_automata::{Dfta, Sample};

pub use merging::Order;
use merging::{Merge, Merging};
pub use methods::Method;
use querying::Querying;
pub use settings::{Settings, Sources};

use crate::trace::Names;
use crate::{LearnError, Learner, Oracle, Progress, tuples};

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
    Merging(Box<Merging>),
}

/// What a pass through the loop did.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Pass {
    /// It found the first state or mended a transition, which the report's bound on rounds does not count.
    Repair,
    /// It found a state, or moved some to RED.
    Round,
    /// NEXTDIST found nothing more.
    Last(Progress),
}

impl<'o, O: Oracle> Genmulti<'o, O> {
    /// A learner that has asked nothing yet.
    pub fn new(oracle: &'o O, settings: Settings) -> Self {
        let structure = Structure::Empty(Box::new(Dfta::new(oracle.alphabet().clone())));
        Self { oracle, settings, structure, rounds: 0 }
    }

    /// The rounds so far, as theorem 1 of the report counts them.
    pub fn rounds(&self) -> u64 {
        self.rounds
    }

    /// INIT.
    async fn init(&mut self) -> Result<Structure<'o, O>, LearnError> {
        let (alphabet, sources) = (self.oracle.alphabet(), self.settings.sources);
        if self.settings.needs_total_table() {
            tuples::check_rows(alphabet, 0)?;
        }
        let mut sample = match (self.settings.sample.take(), sources.sample_kind()) {
            (Some(sample), _) => sample,
            (None, Some(kind)) => self.oracle.sample(kind).await?,
            (None, None) => Sample::default(),
        };
        sample.examples.retain(|&(_, member)| if member { sources.positive } else { sources.negative });
        Ok(if sources.mq {
            Structure::Table(Box::new(Querying::init(self.oracle, &self.settings, &sample).await?))
        } else {
            let merging = Merging::new(alphabet.clone(), sample, self.settings.merge);
            Structure::Merging(Box::new(merging.ok_or(LearnError::BOTH_WAYS)?))
        })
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
            Structure::Merging(merging) => merge_next(merging, self.oracle, &self.settings),
        };
        self.rounds += u64::from(pass != Pass::Repair);
        Ok(if let Pass::Last(end) = pass { end } else { Progress::Learning })
    }

    fn hypothesis(&self) -> &Dfta {
        match &self.structure {
            Structure::Empty(automaton) => automaton,
            Structure::Table(table) => table.hypothesis(),
            Structure::Merging(merging) => merging.automaton(),
        }
    }
}

/// NEXTDIST without membership queries: MERGENEXT, then the first tree that merges with nothing moves to RED.
fn merge_next(merging: &mut Merging, oracle: &impl Oracle, Settings { trace, .. }: &Settings) -> Pass {
    let alphabet = oracle.alphabet();
    let unmerged = merging.merge_next(|Merge { forest, blue, red, evidence }| {
        let names = Names { alphabet, forest };
        trace.say(|| {
            format!("MERGE: {} with {}, on which {evidence} labels agree", names.tree(blue), names.tree(red))
        });
    });
    let Some(blue) = unmerged else {
        trace.say(|| "NEXTDIST: every BLUE tree is merged".to_owned());
        return Pass::Last(Progress::Unverified);
    };
    let tree = merging.promote(blue);
    let names = Names { alphabet, forest: merging.forest() };
    trace.say(|| {
        format!("NEXTDIST: the sample forbids every merge of {}, so it moves to RED", names.tree(tree))
    });
    Pass::Round
}
