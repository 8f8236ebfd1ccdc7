//! Learning from a teacher, embedded or remote.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, ensure};
use arboracle_automata::texts::Templates;
use arboracle_client::{
    Attempt, LearnError, Oracle, OracleError, Outcome, RunOptions, Session, Sources, Teacher,
};
use arboracle_proto::v1::Target;

use super::{Args, Learned, check};
use crate::save::Destination;
use crate::{embedded, output, sources};

impl Args {
    pub(super) async fn learn_from_teacher(
        &self,
        templates: Option<Templates>,
        out: Option<&Destination>,
    ) -> anyhow::Result<Learned> {
        let target = self.target.as_deref().context("no TARGET")?;
        let Some(connection) = self.remote.connection()? else {
            ensure!(self.run.is_none(), "--run needs --server: the embedded teacher keeps no runs");
            let offer = self.terms.apply(self.reading.offer(target).inspect_err(|_| {
                if templates.is_some() {
                    output::note("To learn a program, put `--` before it.");
                }
            })?);
            let name = offer.name.clone();
            let (_server, teacher) = embedded::start(vec![offer]).await?;
            let session = self.start(&teacher, &name).await?;
            return self.learn_target(self.attempt_for(session.target())?, &session, templates, out).await;
        };
        let mut teacher = Teacher::new(&connection)?;
        if let Some(seconds) = self.patience {
            teacher = teacher.patience(Duration::from_secs(seconds.into()));
        }
        // A ranked target has one run, so options that do not suit it are refused before that starts.
        if self.ranked
            && let Some(listing) = teacher.targets().await?.iter().find(|listing| listing.name == target)
        {
            self.attempt_for(listing)?;
        }
        let session = self.start(&teacher, target).await.inspect_err(|_| {
            if Path::new(target).is_file() {
                output::note("To learn a file, leave out --server and unset ARBORACLE_SERVER.");
            }
        })?;
        let attempt = self.attempt_for(session.target())?;
        self.terms.check_unused(attempt.settings.tests.is_some())?;
        let learned = self.learn_target(attempt, &session, templates, out).await?;
        let advice = match learned.report.outcome {
            Outcome::Wrong if session.target().credit => credit(&session).await,
            _ => self.advice(&learned, &session),
        };
        Ok(Learned { advice, ..learned })
    }

    async fn start(&self, teacher: &Teacher, target: &str) -> anyhow::Result<Arc<Session>> {
        let options = RunOptions { key: self.run.clone(), ranked: self.ranked, in_flight: self.in_flight };
        Ok(Arc::new(teacher.clone().learner(self.learner.algorithm.name()).start(target, options).await?))
    }

    fn attempt_for(&self, target: &Target) -> anyhow::Result<Attempt> {
        let attempt = self.attempt(Sources::allowed_by(target))?;
        let settings = &attempt.settings;
        sources::check_ranked(
            target,
            settings.sources,
            settings.tests.is_some(),
            self.learner.sample.is_some(),
        )?;
        Ok(attempt)
    }

    async fn learn_target(
        &self,
        attempt: Attempt,
        session: &Arc<Session>,
        templates: Option<Templates>,
        out: Option<&Destination>,
    ) -> anyhow::Result<Learned> {
        check(out, session.alphabet())?;
        let templates = templates.map(|templates| templates.for_alphabet(session.alphabet())).transpose()?;
        let budget = session.target().budget.into_iter().chain(self.terms.budget).min();
        let learned = self.learn_from_oracle(attempt, &session.target().name, session, budget).await?;
        Ok(Learned { templates, ..learned })
    }

    /// How to go on with a remote run that is still open.
    fn advice(&self, learned: &Learned, session: &Session) -> Option<String> {
        let target = session.target();
        let run = if target.ranked { "--ranked".to_owned() } else { format!("--run {}", session.key()) };
        match (learned.report.outcome, &learned.error) {
            (Outcome::Interrupted, _) | (_, Some(LearnError::Oracle(OracleError::Unreachable { .. }))) => {
                let key =
                    if self.run.is_some() || target.ranked { String::new() } else { format!(" with {run}") };
                Some(format!("To resume the run without paying twice, repeat the command{key}."))
            }
            (Outcome::OutOfBudget, _) => {
                let file = self.out.as_deref().filter(|&out| out != "-").unwrap_or(Path::new("FILE"));
                Some(format!(
                    "The automaton may be right. To have it judged for free, which ends the run: \
                     arboracle run submit {} {} {run}",
                    target.name,
                    file.display()
                ))
            }
            _ => None,
        }
    }
}

/// What a wrong result has earned. The result is kept even if the teacher has gone away since.
async fn credit(session: &Session) -> Option<String> {
    Some(format!("The run earned a partial credit of {:.3}.", session.refresh().await.ok()?.credit?))
}
