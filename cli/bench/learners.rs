//! The learners of a benchmark: built-in ones with their sources, and outside commands.

use std::collections::BTreeSet;
use std::time::Duration;

use anyhow::{Context, anyhow, ensure};
use arboracle_client::bench::{CommandError, Entrant, Outside, Row, Trial};
use arboracle_client::{Algorithm, Attempt, Sources, Tests};
use clap::ValueEnum;

use super::args::Learners;
use crate::remote::Remote;
use crate::sources::{self, Source};

pub struct Learner<'a> {
    kind: Kind,
    options: &'a Learners,
    /// The limit that tests keep to, where a server sets none.
    budget: Option<u64>,
}

enum Kind {
    BuiltIn(Algorithm),
    Outside(Outside),
}

/// Reads the value of `--learner`.
pub fn parse_outside(text: &str) -> anyhow::Result<Outside> {
    // In `python3 mine.py --depth=3` the name is missing, and the `=` belongs to an option.
    let is_name = |name: &str| name.split_whitespace().next_back().is_some_and(|last| !last.starts_with('-'));
    let named = text.split_once('=').filter(|(name, _)| is_name(name));
    let (name, command) = named.context("write NAME=COMMAND, such as 'mine=python3 mine.py'")?;
    ensure!(!name.contains(char::is_control), "a learner's name must be one line of plain text");
    Outside::new(name, command).map_err(|error| match &error {
        CommandError::Missing(program) if program.contains(['~', '$', '=']) => {
            anyhow!("{error}. No shell runs the command: for ~ or variables, write NAME=sh -c \"COMMAND\"")
        }
        _ => error.into(),
    })
}

impl Learners {
    /// The built-in learners and then the outside ones, which are told how to reach `remote` if there is one.
    pub fn list(&self, remote: Option<&Remote>, budget: Option<u64>) -> anyhow::Result<Vec<Learner<'_>>> {
        sources::check(&self.sources)?;
        // A teacher that is given no source allows them all, so it could not hold a `--learner` to this.
        ensure!(!self.sources.contains(&Source::None), "--use none leaves a benchmark nothing to measure");
        ensure!(
            self.uses_tests() || self.tests.is_none(),
            "--tests is for learning by tests: add --use mq,tests"
        );
        let mut names = BTreeSet::new();
        let algorithms = self.algorithm.iter().flatten().filter(|algorithm| names.insert(algorithm.name()));
        let mut kinds: Vec<Kind> = algorithms.map(|&algorithm| Kind::BuiltIn(algorithm)).collect();
        for outside in &self.learner {
            ensure!(names.insert(outside.name()), "two learners are named `{}`", outside.name());
            kinds.push(Kind::Outside(with_access(outside.clone(), remote)));
        }
        ensure!(!kinds.is_empty(), "--algorithm none leaves no learner: add a --learner");
        Ok(kinds.into_iter().map(|kind| Learner { kind, options: self, budget }).collect())
    }

    pub fn has_built_in(&self) -> bool {
        self.algorithm.iter().any(Option::is_some)
    }

    pub fn uses_tests(&self) -> bool {
        self.sources.contains(&Source::Tests)
    }
}

/// Passes on the options that reach a server. Without one it removes their variables, which are meant for another teacher.
fn with_access(mut outside: Outside, remote: Option<&Remote>) -> Outside {
    let allows_plaintext = remote.is_some_and(|remote| remote.allow_plaintext);
    outside.set_variable("ARBORACLE_TOKEN", remote.and_then(|remote| remote.token.as_ref()));
    outside.set_variable("ARBORACLE_CA_CERT", remote.and_then(|remote| remote.ca_cert.as_ref()));
    outside.set_variable("ARBORACLE_ALLOW_PLAINTEXT", allows_plaintext.then_some("yes"));
    outside
}

impl AsRef<str> for Learner<'_> {
    fn as_ref(&self) -> &str {
        match &self.kind {
            Kind::BuiltIn(algorithm) => algorithm.name(),
            Kind::Outside(outside) => outside.name(),
        }
    }
}

impl Entrant for Learner<'_> {
    fn describe(&self, row: &mut Row) {
        let sources = BTreeSet::from_iter(&self.options.sources).into_iter();
        let words = sources.filter_map(|source| Some(source.to_possible_value()?.get_name().to_owned()));
        row.sources = words.collect::<Vec<_>>().join(",");
        row.budget = row.budget.into_iter().chain(self.budget).min();
        match &self.kind {
            Kind::BuiltIn(algorithm) => {
                algorithm.describe(row);
                row.setup = self.options.tests.map(|streak| format!("tests={streak}")).unwrap_or_default();
            }
            Kind::Outside(outside) => outside.describe(row),
        }
    }

    fn default_timeout(&self) -> Option<Duration> {
        match &self.kind {
            Kind::BuiltIn(_) => None,
            Kind::Outside(outside) => outside.default_timeout(),
        }
    }

    async fn run(&self, trial: Trial<'_>, stop: impl Future<Output = ()>) {
        let algorithm = match &self.kind {
            Kind::BuiltIn(algorithm) => *algorithm,
            Kind::Outside(outside) => return outside.run(trial, stop).await,
        };
        let (sources, tests) =
            sources::choose(&self.options.sources, Sources::allowed_by(trial.session.target()));
        let (seed, streak, budget) = (trial.row.seed, self.options.tests, self.budget);
        let mut attempt = Attempt { algorithm, ..Attempt::default() };
        attempt.settings.sources = sources;
        attempt.settings.tests = tests.then(|| Tests { seed, streak, budget, ..Tests::default() });
        trial.attempt(attempt, stop).await;
    }
}
