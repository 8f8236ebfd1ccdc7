//! `arboracle learn`: from a teacher, a program or a sample, to an automaton and a report.

mod args;
mod learner;
mod program;
mod progress;
mod summary;
mod teacher;

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, ensure};
use arboracle_automata::Alphabet;
use arboracle_automata::format::{self, Format, SampleAlphabet, SampleFile};
use arboracle_automata::texts::Templates;
use arboracle_client::{Attempt, Counted, Failure, LearnError, Outcome, Report, Sources};

pub use self::args::Args;
use self::progress::Progress;
use self::summary::Summary;
use crate::save::Destination;
use crate::{Exit, interrupt, output};

/// What a run learns from.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Origin {
    Teacher,
    Program,
    Sample,
}

/// How a run ended.
struct Learned {
    report: Report,
    /// What stopped the run, if it failed.
    error: Option<LearnError>,
    /// With tests: how many in a row agreed with the automaton.
    streak: Option<u64>,
    /// The templates for the automaton's alphabet, if the user gave any.
    templates: Option<Templates>,
    /// What the user can do next.
    advice: Option<String>,
}

impl Args {
    // The learner and the embedded teacher take turns, so one thread is faster than waking a second for each query.
    #[tokio::main(flavor = "current_thread")]
    pub async fn run(self) -> anyhow::Result<Exit> {
        self.learner.check(self.origin() != Origin::Sample)?;
        let (out, templates) = (self.destination()?, self.texts.templates()?);
        let learned = match self.origin() {
            Origin::Teacher => self.learn_from_teacher(templates, out.as_ref()).await?,
            Origin::Program => self.learn_from_program(templates, out.as_ref()).await?,
            Origin::Sample => self.learn_from_sample(templates, out.as_ref()).await?,
        };
        // A run that failed at once has nothing to show, and must not replace an earlier result.
        let Report { outcome, counts, states, .. } = learned.report;
        let has_result = learned.error.is_none() || counts.cost > 0 || states > 0;
        let delivered = if has_result { self.deliver(&learned, out.as_ref()) } else { Ok(()) };
        learned.advice.iter().for_each(output::note);
        learned.error.map_or(delivered, |error| Err(error.into()))?;
        Ok(Exit::negative_unless(matches!(
            outcome,
            Outcome::Equivalent | Outcome::Tested | Outcome::Unverified
        )))
    }

    fn origin(&self) -> Origin {
        match self.target {
            Some(_) => Origin::Teacher,
            None if self.program.command.is_empty() => Origin::Sample,
            None => Origin::Program,
        }
    }

    /// Where the automaton goes, if anywhere.
    fn destination(&self) -> anyhow::Result<Option<Destination>> {
        let Some(out) = self.out.as_deref().or((!self.style.json).then_some(Path::new("-"))) else {
            return Ok(None);
        };
        ensure!(!(self.style.json && out == "-"), "--json takes standard output: give --out a file");
        let inputs = [self.target.as_deref().map(Path::new), self.learner.sample.as_deref()];
        let is_out = |input: &Path| {
            input.canonicalize().is_ok_and(|input| out.canonicalize().is_ok_and(|out| out == input))
        };
        ensure!(!inputs.into_iter().flatten().any(is_out), "--out would replace the input {}", out.display());
        let cache = self.program.cache.as_deref();
        ensure!(!cache.is_some_and(|cache| cache == out || is_out(cache)), "--out would replace the cache");
        Destination::new(out, None).map(Some)
    }

    async fn learn_from_sample(
        &self,
        templates: Option<Templates>,
        out: Option<&Destination>,
    ) -> anyhow::Result<Learned> {
        self.terms.check_unused(false)?;
        let alphabet =
            templates.as_ref().map_or(SampleAlphabet::Own, |given| SampleAlphabet::Fixed(given.alphabet()));
        let SampleFile { alphabet, sample, .. } = self.read_sample(alphabet)?.context("no TARGET")?;
        self.learner.check_both_labels(&sample)?;
        check(out, &alphabet)?;
        let mut attempt = self.attempt(Sources { mq: false, eq: false, positive: true, negative: true })?;
        attempt.settings.sample = Some(sample);
        let name = self.learner.sample.as_deref().map(format::file_name).unwrap_or_default();
        let progress = Progress::start(!self.learner.trace, String::new)?;
        let watch = |hypothesis: &_| progress.show(hypothesis);
        let report = attempt.run_without_teacher(&name, alphabet, watch, interrupt::first()?).await?;
        Ok(Learned { report, error: None, streak: None, templates, advice: None })
    }

    /// Runs an attempt on a teacher or a program, with the user's examples and a progress bar.
    async fn learn_from_oracle(
        &self,
        mut attempt: Attempt,
        name: &str,
        oracle: &Arc<impl Counted + Send + 'static>,
        budget: Option<u64>,
    ) -> anyhow::Result<Learned> {
        attempt.settings.sample =
            self.read_sample(SampleAlphabet::Fixed(oracle.alphabet()))?.map(|file| file.sample);
        let tests = attempt.settings.tests.as_ref().map(|tests| tests.progress.clone());
        let status = {
            let (oracle, tests) = (oracle.clone(), tests.clone());
            move || progress::charges(oracle.counts(), tests.as_ref(), budget)
        };
        let progress = Progress::start(!self.learner.trace, status)?;
        let watch = |hypothesis: &_| progress.show(hypothesis);
        let (report, error) = match attempt.run_on(name, &**oracle, watch, interrupt::first()?).await {
            Ok(report) => (report, None),
            Err(Failure { error, report }) => (*report, Some(error)),
        };
        let streak = tests.map(|tests| tests.since_change());
        Ok(Learned { report, error, streak, templates: None, advice: None })
    }

    fn read_sample(&self, alphabet: SampleAlphabet<'_>) -> anyhow::Result<Option<SampleFile>> {
        let Some(path) = &self.learner.sample else { return Ok(None) };
        let file = format::read_sample(path, alphabet)?;
        ensure!(!file.sample.examples.is_empty(), "{} has no labelled row", format::file_name(path));
        Ok(Some(file))
    }

    /// Writes the automaton and prints the report. If writing fails, the automaton goes to standard error.
    fn deliver(&self, learned: &Learned, out: Option<&Destination>) -> anyhow::Result<()> {
        let automaton = &learned.report.automaton;
        let written = out.map_or(Ok(()), |out| out.write(automaton));
        if written.is_err() {
            output::note(format::write_automaton(automaton, Format::Fta)?);
        }
        let summary = Summary::new(learned, self.origin());
        self.style.print(&summary, || summary.text())?;
        written
    }
}

fn check(out: Option<&Destination>, alphabet: &Arc<Alphabet>) -> anyhow::Result<()> {
    out.map_or(Ok(()), |out| out.check(alphabet))
}
