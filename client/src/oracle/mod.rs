//! All that a learner sees of a target.

mod cache;
mod error;
mod program;
pub(crate) mod testing;

use std::future::ready;
use std::sync::Arc;

use arboracle_automata::{Alphabet, Counterexample, Dfta, Forest, Query, Sample};
use arboracle_proto::v1::{Counts, Source, Target};

pub use self::cache::Cached;
pub(crate) use self::cache::tree_name;
pub use self::error::OracleError;
pub use self::program::{Fault, Program, ProgramError, ProgramOptions};
pub use self::testing::{TestProgress, Testing, Tests};

/// Answers questions about one language. Implement it to learn a system of your own.
///
/// Only [`alphabet`](Self::alphabet) and [`member`](Self::member) are required. The [crate's front page](crate) has an
/// example.
pub trait Oracle: Sync {
    /// The symbols of the language.
    fn alphabet(&self) -> &Arc<Alphabet>;

    /// The price of an equivalence query, in membership queries.
    fn eq_cost(&self) -> u64 {
        1
    }

    /// Whether each counterexample is the first in the order of [`Forest::compare`].
    ///
    /// The default learner then takes the hypothesis to be right about every earlier tree, and asks about none of them.
    fn gives_smallest(&self) -> bool {
        false
    }

    /// Whether a hypothesis without a counterexample is proved right. It is not if the oracle only tests it.
    fn is_exact(&self) -> bool {
        true
    }

    /// Whether each tree is in the language, in order.
    fn member(
        &self,
        forest: &Forest,
        queries: &[Query],
    ) -> impl Future<Output = Result<Vec<bool>, OracleError>> + Send;

    /// A tree that the hypothesis gets wrong, or `None` if it is right. The default refuses.
    fn equivalent(
        &self,
        _hypothesis: &Dfta,
    ) -> impl Future<Output = Result<Option<Counterexample>, OracleError>> + Send {
        ready(Err(OracleError::Forbidden("this oracle answers no equivalence queries".into())))
    }

    /// Like [`equivalent`](Self::equivalent), for an oracle that may find several counterexamples for the price of one.
    fn counterexamples(&self, hypothesis: &Dfta) -> impl Future<Output = Result<Sample, OracleError>> + Send {
        async {
            let sample =
                |Counterexample { forest, tree, member }| Sample { forest, examples: vec![(tree, member)] };
            Ok(self.equivalent(hypothesis).await?.map(sample).unwrap_or_default())
        }
    }

    /// A whole sample. The default refuses.
    fn sample(&self, kind: SampleKind) -> impl Future<Output = Result<Sample, OracleError>> + Send {
        ready(Err(OracleError::Forbidden(format!("this oracle has no {kind:?} sample"))))
    }
}

/// An oracle that keeps account of a run, as an [`Attempt`](crate::Attempt) needs. [`Cached`] makes any oracle one.
pub trait Counted: Oracle {
    /// What has been paid for so far.
    fn counts(&self) -> Counts;

    /// The membership queries that this process has passed on. Unlike the counts, it starts from 0 in a resumed run.
    fn asked(&self) -> u64 {
        self.counts().mq
    }

    /// How many membership queries were answered for free.
    fn cache_hits(&self) -> u64;

    /// From now on, refuses a batch that would take the membership queries past `budget`, as
    /// [`OracleError::OutOfBudget`]. It replaces an earlier limit, so a run can go on with a higher one.
    fn limit(&self, budget: u64);

    /// Refuses sources that the oracle is known to lack, before anything is spent on the others.
    fn check_sources(&self, _wanted: Sources) -> Result<(), OracleError> {
        Ok(())
    }

    /// Whether a result that no equivalence query has confirmed is right, if there is a judge. This ends the run.
    fn judge(&self, _result: &Dfta) -> impl Future<Output = Result<Option<bool>, OracleError>> + Send {
        ready(Ok(None))
    }

    /// Brings the counts up to date after a query was dropped, since it may have been charged.
    fn recount(&self) -> impl Future<Output = ()> + Send {
        ready(())
    }
}

/// What a sample promises.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SampleKind {
    /// Members that use every transition and reach every accepting state.
    Representative,
    /// Non-members whose contexts tell every two states apart.
    Separative,
    /// Members and non-members from which merging finds the target.
    Characteristic,
    /// Seeded random trees.
    Random {
        /// Chooses the trees.
        seed: u64,
        /// How many.
        trees: u64,
    },
}

/// The four sources of information in report 10-1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sources {
    /// Membership queries.
    pub mq: bool,
    /// Equivalence queries. They are asked only beside membership queries.
    pub eq: bool,
    /// A sample of members.
    pub positive: bool,
    /// A sample of non-members.
    pub negative: bool,
}

impl Default for Sources {
    /// Both kinds of query, and no sample.
    fn default() -> Self {
        Self { mq: true, eq: true, positive: false, negative: false }
    }
}

impl Sources {
    /// All that a target allows.
    pub fn allowed_by(target: &Target) -> Self {
        let allows = |source| target.sources().any(|allowed| allowed == source);
        let (positive, negative) = (allows(Source::Positive), allows(Source::Negative));
        Self { mq: allows(Source::Mq), eq: allows(Source::Eq), positive, negative }
    }
}
