//! Oracles and learners for tree automata.
//!
//! An [`Oracle`] answers membership and equivalence queries (MQs, EQs) about a language, and a [`Learner`] turns the
//! answers into an automaton. An [`Attempt`] runs one on the other and reports the counts. A [`Session`] is the oracle
//! for a target on a remote [`Teacher`].
//!
//! The learners come from two reports by Anna Kasprzik, both from the University of Trier:
//!
//! - [`Genmulti`] is from report 10-1, *Polynomial learning of regular multi-dimensional tree languages in different
//!   settings: A meta-algorithm / a unified perspective* (2010).
//! - [`DrewesHoegberg`] is from report 08-2, *A learning algorithm for multi-dimensional trees, or: Learning beyond
//!   context-freeness* (2008).
//!
//! # Example
//!
//! This learns the words of even length from an oracle in the same process.
//!
//! ```
//! use std::sync::Arc;
//!
//! use arboracle_automata::{Alphabet, Counterexample, Dfta, Forest, Query, Symbol, compare};
//! use arboracle_client::{Attempt, Cached, Oracle, OracleError, Outcome};
//!
//! struct Known(Dfta);
//!
//! impl Oracle for Known {
//!     fn alphabet(&self) -> &Arc<Alphabet> {
//!         self.0.alphabet()
//!     }
//!
//!     async fn member(&self, forest: &Forest, queries: &[Query]) -> Result<Vec<bool>, OracleError> {
//!         let mut forest = forest.clone();
//!         let trees: Vec<_> = queries.iter().map(|query| forest.plug(query.context, query.tree)).collect();
//!         Ok(trees.into_iter().map(|tree| self.0.accepts(&forest, tree)).collect())
//!     }
//!
//!     async fn equivalent(&self, hypothesis: &Dfta) -> Result<Option<Counterexample>, OracleError> {
//!         compare(&self.0, hypothesis).map_err(OracleError::other)
//!     }
//! }
//!
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let mut target = Dfta::new(Alphabet::words(["a"]));
//! let (even, odd, a) = (target.add_state(true), target.add_state(false), Symbol(1));
//! target.set(Alphabet::START, &[], even);
//! target.set(a, &[even], odd);
//! target.set(a, &[odd], even);
//!
//! let oracle = Cached::new(Known(target));
//! let report = Attempt::default().run_on("even", &oracle, |_| {}, std::future::pending()).await?;
//! assert_eq!((report.outcome, report.states), (Outcome::Equivalent, 2));
//! assert_eq!(report.counts.cost, report.counts.mq + report.counts.eq);
//! # Ok(()) }
//! ```

pub mod spreadsheet;

mod learners;
mod oracle;
mod process;
mod remote;
mod run;

pub use arboracle_proto::Reason;
pub use arboracle_proto::v1::Counts;
pub use learners::{DrewesHoegberg, Genmulti, LearnError, Learner, Method, Order, Progress, Settings, Trace};
pub use oracle::{
    Cached, Counted, Fault, Oracle, OracleError, Program, ProgramError, ProgramOptions, SampleKind, Sources,
    TestProgress, Testing, Tests,
};
pub use remote::{Bearer, Channel, Connection, ConnectionError, RunOptions, Sent, Session, Teacher};
pub use run::{Algorithm, Attempt, Failure, LearnerFactory, Outcome, Report, bench};
