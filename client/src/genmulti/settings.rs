//! What a learner may ask, and which form of GENMULTI runs.

use arboracle_automata::Sample;

use super::{Method, Order};
use crate::{SampleKind, Trace};

/// The report's four sources of information.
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
    /// The one sample that is worth its price, if any is.
    pub(super) fn sample_kind(self) -> Option<SampleKind> {
        match self {
            Self { mq: true, eq: true, .. } => None,
            Self { mq: false, positive: true, negative: true, .. } => Some(SampleKind::Characteristic),
            Self { positive: true, .. } => Some(SampleKind::Representative),
            Self { mq: true, negative: true, .. } => Some(SampleKind::Separative),
            _ => None,
        }
    }
}

/// How [`Genmulti`](super::Genmulti) learns. The default is the one that asks fewest queries.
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
    /// Where it describes its steps.
    pub trace: Trace,
}

impl Settings {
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
