//! `arboracle run`.

use anyhow::{Context, anyhow};
use arboracle_automata::Alphabet;
use arboracle_proto::v1::{self, Counts, RunStatus};
use arboracle_server::export::{RunRow, Step};
use serde_json::json;

use super::submit::Submit;
use super::{Admin, Client, Why, seconds};
use crate::Exit;
use crate::output::{self, Style};
use crate::remote::Remote;

/// The text of one entry's trees, beyond which they are only counted.
const ANSWER_BYTES: usize = 64 << 20;

/// Export, show, void, reopen and prune a teacher's runs, or hand in an automaton
#[derive(clap::Args)]
#[command(mut_args(|option| option.global(true)), after_help = "\
`submit` takes a team's token, and exits with 1 if the automaton is wrong. The others need the admin token.

Examples:
  arboracle run export > runs.csv
  arboracle run show 1fc81fc0a500a18c6bbe43acb99ae07c
  arboracle run void 1fc81fc0a500a18c6bbe43acb99ae07c --reason 'copied from another team'
  arboracle run submit final learned.fta --ranked")]
pub struct Args {
    #[command(subcommand)]
    action: Action,
    #[command(flatten)]
    why: Why,
    #[command(flatten)]
    style: Style,
    #[command(flatten)]
    remote: Remote,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Print every run as CSV, oldest first
    Export,
    /// Print each charged request of a run: its time, hash and answer, and the counts after it
    Show {
        /// The run's id
        run: String,
    },
    /// Close a run and take it off the board. It needs --reason
    Void {
        /// The run's id
        run: String,
    },
    /// Give a team a second chance at a ranked target. In a family it starts again on a fresh instance; otherwise its
    /// run goes on, with the cost so far. It needs --reason
    Reopen {
        /// The run's id
        run: String,
    },
    /// Delete practice runs and their transcripts, to free their teams' room in the ledger
    #[command(group(clap::ArgGroup::new("which").args(["team", "before"]).multiple(true).required(true)))]
    Prune {
        /// Only this team's
        #[arg(long)]
        team: Option<String>,
        /// Only those that were last used before this time, such as `now` or 2030-05-01T09:00Z
        #[arg(long, value_name = "TIME", value_parser = seconds)]
        before: Option<i64>,
    },
    /// As a team, end a run by handing in the automaton in a file. It is free, and works when the budget is spent
    Submit(Submit),
}

impl Args {
    #[tokio::main(flavor = "current_thread")]
    pub async fn run(self) -> anyhow::Result<Exit> {
        let admin = || Admin::new(&self.remote, self.why.reason.clone());
        let reason = || {
            self.why
                .reason
                .clone()
                .context("give the reason with --reason TEXT: it is kept in the transcript")
        };
        match self.action {
            Action::Submit(submit) => return submit.run(&self.remote, self.style).await,
            Action::Export => super::print_rows(self.style, export(&mut admin()?).await?)?,
            Action::Show { run } => {
                let bytes = if self.style.json { ANSWER_BYTES } else { 1 << 16 };
                let steps = transcript(&mut admin()?, &run, bytes).await?;
                self.style.print(&steps, || table(&steps))?;
            }
            Action::Void { run } => {
                admin()?
                    .call(Client::void_run, v1::VoidRunRequest { run: run.clone(), reason: reason()? })
                    .await?;
                self.style.print(&json!({ "voided": run }), || format!("voided {run}"))?;
            }
            Action::Reopen { run } => {
                let request = v1::ReopenRunRequest { run: run.clone(), reason: reason()? };
                let status =
                    admin()?.call(Client::reopen_run, request).await?.run.unwrap_or_default().status();
                let effect = match status {
                    RunStatus::Void => "the team's next start gets a fresh instance and count",
                    RunStatus::Solved => "it counts as solved again",
                    _ => "it goes on with its cost",
                };
                self.style.print(&json!({ "reopened": run, "status": status.word() }), || {
                    format!("reopened {run}: {effect}")
                })?;
            }
            Action::Prune { team, before } => {
                let runs =
                    admin()?.call(Client::prune_runs, v1::PruneRunsRequest { team, before }).await?.runs;
                self.style.print(&json!({ "pruned": runs }), || format!("practice runs deleted: {runs}"))?;
            }
        }
        Ok(Exit::Done)
    }
}

async fn export(admin: &mut Admin) -> anyhow::Result<Vec<RunRow>> {
    let mut records: Vec<v1::RunRecord> = Vec::new();
    loop {
        let request = v1::ListRunsRequest { after: records.last().map_or(0, |record| record.number) };
        match admin.call(Client::list_runs, request).await?.runs {
            page if page.is_empty() => break,
            page => records.extend(page),
        }
    }
    records.sort_by_key(|record| record.started_ms);
    Ok(records.into_iter().map(RunRow::from).collect())
}

async fn transcript(admin: &mut Admin, run: &str, bytes: usize) -> anyhow::Result<Vec<Step>> {
    let mut steps: Vec<Step> = Vec::new();
    loop {
        let request =
            v1::GetTranscriptRequest { run: run.into(), after: steps.last().map_or(0, |step| step.number) };
        let page = admin.call(Client::get_transcript, request).await?;
        if page.entries.is_empty() {
            return Ok(steps);
        }
        let alphabet = Alphabet::try_from(page.alphabet.unwrap_or_default())?;
        for entry in page.entries {
            let earlier_mq = steps.last().map_or(0, |step| step.counts.mq);
            steps.push(Step::read(&entry, earlier_mq, &alphabet, bytes).map_err(|error| anyhow!(error))?);
        }
    }
}

fn table(steps: &[Step]) -> String {
    let header =
        ["entry", "time", "kind", "request", "mq", "eq", "samples", "cost", "answer"].map(String::from);
    let cells = |step: &Step| {
        let Counts { mq, eq, samples, cost, .. } = step.counts;
        let [mq, eq, samples, cost] = [mq, eq, samples, cost].map(|count| count.to_string());
        let (number, request) = (step.number.to_string(), step.request.chars().take(8).collect());
        [number, step.time.clone(), step.kind.clone(), request, mq, eq, samples, cost, shorten(&step.answer)]
    };
    output::table(std::iter::once(header).chain(steps.iter().map(cells)))
}

/// As much as suits a terminal. The JSON has all of it.
fn shorten(text: &str) -> String {
    text.char_indices().nth(60).map_or_else(|| text.to_owned(), |(end, _)| format!("{}…", &text[..end]))
}
