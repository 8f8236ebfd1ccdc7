//! Kasprzik's GENMULTI: one loop that learns from any mix of queries and samples.
//!
//! With membership queries the loop works on an observation table. Without them it merges the states of the sample.
//!
//! `table_learner` has the loop's procedures for a `table`, and asks through the `table_oracle`. Its `strategy` is
//! either `guessing`, the default, or the report's `full` table, which `samples` can test in place of a teacher. Both
//! use `counterexamples` alike. `merging` stands alone. So does `opening`, which the default learner tries before
//! the table where members are large samples.

mod counterexamples;
mod full;
mod guessing;
mod merging;
mod opening;
mod samples;
mod settings;
mod strategy;
mod table;
mod table_learner;
mod table_oracle;

use arboracle_automata::{Dfta, Sample};

use self::merging::{Merge, Merging};
use self::opening::{Opening, Turn};
pub use self::settings::{Method, Order, Settings};
use self::table_learner::{Pass, TableLearner};
use crate::learners::trace::Names;
use crate::learners::tuples;
use crate::{LearnError, Learner, Oracle, Progress};

/// The learner of Kasprzik's report 10-1.
///
/// ```
/// # async fn example(oracle: &impl arboracle_client::Oracle) -> Result<(), arboracle_client::LearnError> {
/// use arboracle_client::{Genmulti, Learner, Progress, Settings};
///
/// let mut learner = Genmulti::new(oracle, Settings::default());
/// while learner.step().await? == Progress::Learning {
///     println!("{} states so far", learner.hypothesis().state_count());
/// }
/// # Ok(()) }
/// ```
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
    Opening(Box<Opening<'o, O>>),
    /// The result of an opening that needed no table.
    Solved(Box<Dfta>),
    Table(Box<TableLearner<'o, O>>),
    Merging(Box<Merging>),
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
        let mut sample = match (self.settings.sample.take(), self.settings.sample_kind()) {
            (Some(sample), _) => sample,
            (None, Some(kind)) => self.oracle.sample(kind).await?,
            (None, None) => Sample::default(),
        };
        sample.examples.retain(|&(_, member)| if member { sources.positive } else { sources.negative });
        // The opening passes through hypotheses with far more states than the target, so it cannot keep to a limit.
        let may_open =
            self.settings.guesses() && self.settings.max_states.is_none() && sample.examples.is_empty();
        Ok(if may_open && Opening::suits(self.oracle) {
            Structure::Opening(Box::new(Opening::new(self.oracle, self.settings.trace.clone())))
        } else if sources.mq {
            Structure::Table(Box::new(TableLearner::init(self.oracle, &self.settings, &sample).await?))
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
            Structure::Opening(opening) => match opening.turn().await? {
                Turn::Again => Pass::Repair,
                Turn::Solved(result) => {
                    self.structure = Structure::Solved(result);
                    Pass::Last(Progress::Equivalent)
                }
                Turn::Failed => {
                    self.settings.trace.say(|| "INIT: the table takes over from the opening".to_owned());
                    let table = TableLearner::init(self.oracle, &self.settings, opening.legacy()).await?;
                    self.structure = Structure::Table(Box::new(table));
                    Pass::Repair
                }
            },
            Structure::Solved(_) => Pass::Last(Progress::Equivalent),
            Structure::Table(table) if !table.is_closed() => table.closure().await?,
            Structure::Table(table) => table.next_dist().await?,
            Structure::Merging(merging) => merge_next(merging, self.oracle, &self.settings),
        };
        self.rounds += u64::from(pass != Pass::Repair);
        Ok(if let Pass::Last(end) = pass { end } else { Progress::Learning })
    }

    fn hypothesis(&self) -> &Dfta {
        match &self.structure {
            Structure::Empty(automaton) | Structure::Solved(automaton) => automaton,
            Structure::Opening(opening) => opening.hypothesis(),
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
