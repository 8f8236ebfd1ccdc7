//! Which learner an attempt runs: a built-in one, or the caller's own.

use arboracle_automata::Dfta;

use crate::{DrewesHoegberg, Genmulti, LearnError, Learner, Method, Oracle, OracleError, Progress, Settings};

/// Makes a new learner for each run. Implement it to run a learner of your own in an [`Attempt`](crate::Attempt) or a
/// [`Bench`](crate::bench::Bench).
///
/// ```
/// use arboracle_client::{Attempt, Genmulti, LearnError, Learner, LearnerFactory, Method, Oracle, Settings};
///
/// struct AllContexts;
///
/// impl LearnerFactory for AllContexts {
///     fn name(&self) -> &str {
///         "all-contexts"
///     }
///
///     fn start<O: Oracle>(&self, oracle: &O, mut settings: Settings) -> Result<impl Learner, LearnError> {
///         settings.full_table = Some(Method::Contexts);
///         Ok(Genmulti::new(oracle, settings))
///     }
/// }
///
/// let attempt = Attempt { algorithm: AllContexts, settings: Settings::default() };
/// ```
pub trait LearnerFactory: Sync {
    /// The learner's name in reports and results.
    fn name(&self) -> &str;

    /// A learner that has asked nothing yet.
    fn start<O: Oracle>(&self, oracle: &O, settings: Settings) -> Result<impl Learner, LearnError>;
}

impl<F: LearnerFactory> LearnerFactory for &F {
    fn name(&self) -> &str {
        F::name(self)
    }

    fn start<O: Oracle>(&self, oracle: &O, settings: Settings) -> Result<impl Learner, LearnError> {
        F::start(self, oracle, settings)
    }
}

/// A learner that the command line knows by name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Algorithm {
    /// GENMULTI, asking only for the cells that it needs.
    #[default]
    Genmulti,
    /// GENMULTI with the report's full table.
    GenmultiTable,
    /// The learner of report 08-2, which needs both kinds of query.
    DrewesHoegberg,
}

impl Algorithm {
    /// Every algorithm, the default first.
    pub const ALL: &[Self] = &[Self::Genmulti, Self::GenmultiTable, Self::DrewesHoegberg];

    /// The name on the command line and in results.
    pub fn name(self) -> &'static str {
        match self {
            Self::Genmulti => "genmulti",
            Self::GenmultiTable => "genmulti-table",
            Self::DrewesHoegberg => "drewes-hoegberg",
        }
    }
}

impl AsRef<str> for Algorithm {
    fn as_ref(&self) -> &str {
        Self::name(*self)
    }
}

impl LearnerFactory for Algorithm {
    fn name(&self) -> &str {
        self.as_ref()
    }

    fn start<O: Oracle>(&self, oracle: &O, mut settings: Settings) -> Result<impl Learner, LearnError> {
        if *self == Self::GenmultiTable {
            settings.full_table.get_or_insert(Method::default());
        }
        match self {
            Self::GenmultiTable if !settings.sources.mq => {
                let cause = "genmulti-table fills its table by membership queries; genmulti does without";
                Err(OracleError::Forbidden(cause.into()).into())
            }
            Self::Genmulti | Self::GenmultiTable => {
                Ok(BuiltIn::Genmulti(Box::new(Genmulti::new(oracle, settings))))
            }
            Self::DrewesHoegberg if settings.sources.mq && settings.sources.eq => {
                Ok(BuiltIn::DrewesHoegberg(Box::new(DrewesHoegberg::new(oracle, settings.trace))))
            }
            Self::DrewesHoegberg => {
                let cause =
                    "drewes-hoegberg needs both membership and equivalence queries; genmulti does without";
                Err(OracleError::Forbidden(cause.into()).into())
            }
        }
    }
}

enum BuiltIn<'o, O> {
    Genmulti(Box<Genmulti<'o, O>>),
    DrewesHoegberg(Box<DrewesHoegberg<'o, O>>),
}

impl<O: Oracle> Learner for BuiltIn<'_, O> {
    async fn step(&mut self) -> Result<Progress, LearnError> {
        match self {
            Self::Genmulti(learner) => learner.step().await,
            Self::DrewesHoegberg(learner) => learner.step().await,
        }
    }

    fn hypothesis(&self) -> &Dfta {
        match self {
            Self::Genmulti(learner) => learner.hypothesis(),
            Self::DrewesHoegberg(learner) => learner.hypothesis(),
        }
    }
}
