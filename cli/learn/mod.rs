//! `arboracle learn`.

mod args;
mod progress;
mod summary;

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, ensure};
use arboracle_automata::Alphabet;
use arboracle_automata::format::{self, Format, SampleAlphabet, SampleFile};
use arboracle_client::{
    LearnError, Oracle, OracleError, Outcome, Report, RunOptions, Session, Sources, Teacher,
};

pub use self::args::{Args, algorithm_parser};
use self::progress::Progress;
use crate::save::Destination;
use crate::{Exit, embedded, interrupt, output};

impl Args {
    // The learner and the embedded teacher take turns, so one thread is faster than waking a second for each query.
    #[tokio::main(flavor = "current_thread")]
    pub async fn run(self) -> anyhow::Result<Exit> {
        self.learner.check(self.target.is_some())?;
        let out = self.destination()?;
        let report = match (&self.target, self.remote.connection()?) {
            (None, _) => self.learn_from_file(out.as_ref()).await?,
            (Some(target), Some(connection)) => {
                self.terms.check_unused()?;
                self.learn_remotely(Teacher::new(&connection)?, target, out.as_ref()).await?
            }
            (Some(target), None) => {
                ensure!(self.run.is_none(), "--run needs --server: the embedded teacher keeps no runs");
                let offer = self.terms.apply(embedded::offer(target)?);
                let name = offer.name.clone();
                let (_server, teacher) = embedded::start(vec![offer]).await?;
                self.learn(&self.start(&teacher, &name).await?, out.as_ref()).await?
            }
        };
        self.deliver(&report, out.as_ref())?;
        Ok(Exit::negative_unless(matches!(report.outcome, Outcome::Equivalent | Outcome::Unverified)))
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
        Destination::new(out, None).map(Some)
    }

    async fn start(&self, teacher: &Teacher, target: &str) -> anyhow::Result<Arc<Session>> {
        let options = RunOptions { key: self.run.clone(), ranked: self.ranked, in_flight: self.in_flight };
        Ok(Arc::new(teacher.clone().learner(self.learner.algorithm.name()).start(target, options).await?))
    }

    async fn learn_remotely(
        &self,
        mut teacher: Teacher,
        target: &str,
        out: Option<&Destination>,
    ) -> anyhow::Result<Report> {
        if let Some(seconds) = self.patience {
            teacher = teacher.patience(Duration::from_secs(seconds.into()));
        }
        let session = self.start(&teacher, target).await.inspect_err(|_| {
            if Path::new(target).is_file() {
                output::note("To learn a file, leave out --server and unset ARBORACLE_SERVER.");
            }
        })?;
        let result = self.learn(&session, out).await;
        let is_resumable = match &result {
            Ok(report) => report.outcome == Outcome::Interrupted,
            Err(error) => {
                matches!(error.downcast_ref(), Some(LearnError::Oracle(OracleError::Unreachable { .. })))
            }
        };
        if is_resumable {
            let key = if self.run.is_some() || session.target().ranked {
                String::new()
            } else {
                format!(" with --run {}", session.key())
            };
            output::note(format!("To resume the run without paying twice, repeat the command{key}."));
        }
        result
    }

    async fn learn(&self, session: &Arc<Session>, out: Option<&Destination>) -> anyhow::Result<Report> {
        check(out, session.alphabet())?;
        let mut available = Sources::allowed_by(session.target());
        let file = self.read_sample(SampleAlphabet::Fixed(session.alphabet()))?;
        if file.is_some() {
            (available.positive, available.negative) = (true, true);
        }
        let mut attempt = self.learner.attempt(available, self.style);
        attempt.settings.sample = file.map(|file| file.sample);
        let progress = Progress::start(Some(session.clone()), !self.learner.trace)?;
        Ok(attempt.run(session, |hypothesis| progress.show(hypothesis), interrupt::first()?).await?)
    }

    async fn learn_from_file(&self, out: Option<&Destination>) -> anyhow::Result<Report> {
        self.terms.check_unused()?;
        let SampleFile { alphabet, sample, .. } =
            self.read_sample(SampleAlphabet::Own)?.context("no TARGET")?;
        check(out, &alphabet)?;
        let available = Sources { mq: false, eq: false, positive: true, negative: true };
        let mut attempt = self.learner.attempt(available, self.style);
        attempt.settings.sample = Some(sample);
        let name = self.learner.sample.as_deref().map(format::file_name).unwrap_or_default();
        let progress = Progress::start(None, !self.learner.trace)?;
        Ok(attempt
            .run_without_teacher(&name, alphabet, |hypothesis| progress.show(hypothesis), interrupt::first()?)
            .await?)
    }

    fn read_sample(&self, alphabet: SampleAlphabet<'_>) -> anyhow::Result<Option<SampleFile>> {
        let Some(path) = &self.learner.sample else { return Ok(None) };
        let file = format::read_sample(path, alphabet)?;
        ensure!(!file.sample.examples.is_empty(), "{} has no labelled row", format::file_name(path));
        Ok(Some(file))
    }

    /// Writes the automaton and prints the report. If writing fails, the automaton goes to standard error.
    fn deliver(&self, report: &Report, out: Option<&Destination>) -> anyhow::Result<()> {
        let written = out.map_or(Ok(()), |out| out.write(&report.automaton));
        if written.is_err() {
            output::note(format::write_automaton(&report.automaton, Format::Fta)?);
        }
        self.style.print(report, || summary::summary(report, self.target.is_some()))?;
        written
    }
}

fn check(out: Option<&Destination>, alphabet: &Arc<Alphabet>) -> anyhow::Result<()> {
    out.map_or(Ok(()), |out| out.check(alphabet))
}
