//! A learner that is a program of its own.

use std::ffi::OsString;
use std::io;
use std::process::{ExitStatus, Stdio};
use std::time::Duration;

use arboracle_proto::v1::{RunStatus, Target};
use tokio::process::Command;

use super::{Ending, Entrant, Row, Trial};
use crate::Sources;
use crate::process::{Tail, Watchdog};

/// Unlike a built-in learner, a command may hang, and that must not keep a benchmark from ending.
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(600);

/// A command that learns one target each time it is started. Its outcome and counts are read from the ledger.
///
/// It finds its run in the variables `ARBORACLE_SERVER`, `ARBORACLE_TARGET` and `ARBORACLE_RUN`, which is the run's
/// key. `ARBORACLE_SEED` is for its own random choices. When it ends or is stopped, so is all that it has started.
#[derive(Clone, Debug)]
pub struct Outside {
    name: String,
    line: String,
    program: String,
    arguments: Vec<String>,
    variables: Vec<(OsString, Option<OsString>)>,
}

/// Why a command line cannot be run.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages explain the variants")]
#[non_exhaustive]
pub enum CommandError {
    #[error("the command is empty")]
    Empty,
    #[error("the command ends inside quotes or after a backslash")]
    Unfinished,
    #[error("cannot find the program `{0}`, or it is not executable")]
    Missing(String),
}

/// What a process left behind.
struct Ended {
    /// Missing if it was stopped.
    status: Option<ExitStatus>,
    stdout: String,
    stderr: String,
}

impl Outside {
    /// Splits a command line into words as a POSIX shell would. It is run without a shell, so nothing is expanded.
    pub fn new(name: &str, line: &str) -> Result<Self, CommandError> {
        let mut words = shlex::split(line).ok_or(CommandError::Unfinished)?.into_iter();
        let program = words.next().ok_or(CommandError::Empty)?;
        which::which(&program).map_err(|_| CommandError::Missing(program.clone()))?;
        let (name, line) = (name.trim().into(), line.trim().into());
        Ok(Self { name, line, program, arguments: words.collect(), variables: Vec::new() })
    }

    /// The learner's name in results.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Sets a variable in the command's environment or, with `None`, removes it.
    pub fn set_variable(&mut self, name: &str, value: Option<impl Into<OsString>>) {
        self.variables.push((name.into(), value.map(Into::into)));
    }

    fn command(&self, Trial { url, session, row }: &Trial<'_>) -> Command {
        let mut command = Command::new(&self.program);
        command.args(&self.arguments).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        for (name, value) in &self.variables {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        command.env("ARBORACLE_SERVER", url).env("ARBORACLE_TARGET", &row.target);
        command.env("ARBORACLE_RUN", session.key()).env("ARBORACLE_SEED", row.seed.to_string());
        command
    }
}

impl Entrant for Outside {
    fn describe(&self, row: &mut Row) {
        (row.algorithm, row.setup) = (self.name.clone(), self.line.clone());
    }

    fn default_timeout(&self) -> Option<Duration> {
        Some(DEFAULT_TIMEOUT)
    }

    async fn run(&self, trial: Trial<'_>, stop: impl Future<Output = ()>) {
        let ended = execute(self.command(&trial), stop).await;
        let Trial { session, row, .. } = trial;
        let (ended, run) = match (ended, session.refresh().await) {
            (Ok(ended), Ok(run)) => (ended, run),
            (Err(error), _) => return row.fail(format!("cannot run `{}`: {error}", self.program)),
            (_, Err(error)) => return row.fail(error),
        };
        row.charge(session.counts(), 0);
        row.settled_at = ended.settled_at().filter(|&settled_at| settled_at <= row.mq);
        row.outcome = match (run.status(), ended.status) {
            (RunStatus::Solved, _) => Ending::Equivalent,
            (RunStatus::Failed, _) => Ending::Wrong,
            (_, None) => Ending::TimedOut,
            (_, Some(_)) if has_spent_budget(session.target(), row.cost) => Ending::OutOfBudget,
            (_, Some(status)) if status.success() => Ending::GaveUp,
            (_, Some(_)) => Ending::Crashed,
        };
        row.note = ended.note(row);
    }
}

/// Runs a command until it ends or `stop` is ready, and then ends all that it has started.
async fn execute(mut command: Command, stop: impl Future<Output = ()>) -> io::Result<Ended> {
    let watchdog = Watchdog::start()?;
    let (mut child, group) = watchdog.spawn(&mut command)?;
    let (stdout, stderr) = child.stdout.take().zip(child.stderr.take()).expect("both are piped");
    let (mut stdout, mut stderr) = (Tail::new(stdout), Tail::new(stderr));
    let status = tokio::select! {
        status = child.wait() => Some(status?),
        () = stop => None,
        never = stdout.drain() => never,
        never = stderr.drain() => never,
    };
    drop(group);
    let (stdout, stderr) = tokio::join!(stdout.finish(), stderr.finish());
    Ok(Ended { status, stdout, stderr })
}

/// Whether the rest of the budget is too little for the next query. The ledger has no record of a refusal.
fn has_spent_budget(target: &Target, cost: u64) -> bool {
    let price = if Sources::allowed_by(target).eq { target.eq_cost.max(1) } else { 1 };
    target.budget.is_some_and(|budget| budget.saturating_sub(cost) < price)
}

impl Ended {
    /// The number `settled_at` in a flat JSON object that ends the output, as that of `arboracle learn --json` does.
    fn settled_at(&self) -> Option<u64> {
        let object: serde_json::Value = serde_json::from_str(&self.stdout[self.stdout.rfind('{')?..]).ok()?;
        object["settled_at"].as_u64()
    }

    /// What tells the user why a learner did not end well.
    fn note(&self, row: &Row) -> String {
        let end = match self.status {
            Some(status) if !status.success() => status.to_string(),
            Some(_) if row.outcome != Ending::GaveUp => return String::new(),
            Some(_) if row.requests == 0 => "it asked nothing in the run with the key ARBORACLE_RUN".into(),
            Some(_) => "it ended with neither a right equivalence query nor Finish".into(),
            None => "it was stopped at the time limit".into(),
        };
        match self.stderr.lines().next_back() {
            Some(last) => format!("{end}; stderr: {}", last.trim()),
            None => end,
        }
    }
}
