//! The values of `--use`, which `learn` and `bench` share.

use anyhow::ensure;
use arboracle_client::Sources;
use arboracle_proto::v1;
use clap::ValueEnum;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, ValueEnum)]
pub enum Source {
    /// Membership queries
    Mq,
    /// Equivalence queries. The built-in learners ask them only together with mq
    Eq,
    /// Membership queries that test the hypothesis, in place of eq
    Tests,
    /// A sample of members
    Positive,
    /// A sample of non-members
    Negative,
    /// Nothing at all
    None,
}

impl Source {
    /// What a teacher must allow for it.
    pub fn on_the_wire(self) -> Option<v1::Source> {
        match self {
            Self::Mq => Some(v1::Source::Mq),
            Self::Eq => Some(v1::Source::Eq),
            Self::Positive => Some(v1::Source::Positive),
            Self::Negative => Some(v1::Source::Negative),
            Self::Tests | Self::None => None,
        }
    }
}

/// Refuses tests without membership queries, or beside equivalence queries.
pub fn check(given: &[Source]) -> anyhow::Result<()> {
    let [mq, eq, tests] = [Source::Mq, Source::Eq, Source::Tests].map(|source| given.contains(&source));
    ensure!(!tests || mq && !eq, "tests are membership queries in place of eq: give --use mq,tests");
    Ok(())
}

/// The sources to learn from, and whether to test. If none are given, it is all that is `available`.
pub fn choose(given: &[Source], available: Sources) -> (Sources, bool) {
    if given.is_empty() {
        return (available, available == Sources { mq: true, eq: false, positive: false, negative: false });
    }
    let [mq, eq, tests, positive, negative] =
        [Source::Mq, Source::Eq, Source::Tests, Source::Positive, Source::Negative]
            .map(|source| given.contains(&source));
    (Sources { mq, eq, positive, negative }, tests)
}

/// Refuses to spend a ranked target's one run on sources that cannot identify it.
pub fn check_ranked(
    target: &v1::Target,
    sources: Sources,
    tests: bool,
    own_sample: bool,
) -> anyhow::Result<()> {
    let Sources { mq, eq, positive, negative } = sources;
    // Only a teacher's samples promise to be enough.
    let samples_suffice = !own_sample && if mq { positive || negative } else { positive && negative };
    ensure!(
        !target.ranked || tests || mq && eq || samples_suffice,
        "these sources cannot identify `{}`, and a wrong result would fail your team's one run on it. \
         Use mq with eq, tests or one of the teacher's samples, or use both of its samples. \
         `arboracle run submit` hands in an automaton of your own",
        target.name
    );
    Ok(())
}
