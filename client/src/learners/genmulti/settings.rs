//! What a learner may ask, and which form of GENMULTI runs.

use arboracle_automata::Sample;

use crate::{SampleKind, Sources, Tests, Trace};

/// How [`Genmulti`](crate::Genmulti) learns. The default is the one that asks fewest queries.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Settings {
    /// What it may use.
    pub sources: Sources,
    /// Labelled trees to use, as far as `sources` allows, instead of a sample from the oracle.
    pub sample: Option<Sample>,
    /// If set, it fills the report's full table and uses counterexamples by this method.
    pub full_table: Option<Method>,
    /// The order in which it merges states when it has no membership queries.
    pub merge: Order,
    /// If set, an [`Attempt`](crate::Attempt) answers equivalence queries by these tests, as [`Testing`](crate::Testing) does.
    pub tests: Option<Tests>,
    /// If set, an [`Attempt`](crate::Attempt) stops before its hypothesis has more states than this.
    pub max_states: Option<usize>,
    /// Where it describes its steps.
    pub trace: Trace,
}

/// How the learner with a full table uses a counterexample.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Method {
    /// (a) Its subtrees join RED, and a consistency check finds the columns.
    Subtrees,
    /// (b1) All its contexts become columns.
    Contexts,
    /// (b2) Its contexts become columns, but for those whose hole lies strictly inside one BLUE subtree.
    OuterContexts,
    /// (c) The procedure MINIMIZE finds one column.
    #[default]
    Minimize,
}

/// Which merge is tried first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Order {
    /// The least BLUE tree joins the first RED one that it can. This finds the target from a characteristic sample.
    #[default]
    Report,
    /// The merge in which most labels agree (EDSM). It does better on sparse random samples, with no guarantee.
    Evidence,
}

impl Settings {
    /// The one sample that is worth its price, if any is.
    pub(crate) fn sample_kind(&self) -> Option<SampleKind> {
        match self.sources {
            Sources { mq: true, eq: true, .. } => None,
            Sources { mq: false, positive: true, negative: true, .. } => Some(SampleKind::Characteristic),
            Sources { positive: true, .. } => Some(SampleKind::Representative),
            Sources { mq: true, negative: true, .. } => Some(SampleKind::Separative),
            _ => None,
        }
    }

    /// Whether this is the default learner, which guesses where it can.
    pub(super) fn guesses(&self) -> bool {
        self.sources.mq && self.sources.eq && self.full_table.is_none()
    }

    /// Whether BLUE must hold every one-symbol extension of RED.
    pub(super) fn needs_total_table(&self) -> bool {
        let Sources { mq, eq, positive, .. } = self.sources;
        mq && if eq {
            self.full_table.is_some()
        } else {
            !positive || self.full_table == Some(Method::Subtrees)
        }
    }
}
