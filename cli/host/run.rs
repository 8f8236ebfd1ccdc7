//! `arboracle run`.

use arboracle_automata::{Alphabet, Forest, Sample, Tree, format};
use arboracle_proto::bits;
use arboracle_proto::v1::{self, Counts, EntryKind, verdict};
use arboracle_server::export::{RunRow, time_text};
use prost::Message;
use serde::Serialize;

use super::{Admin, Client};
use crate::Exit;
use crate::output::{self, Style};
use crate::remote::Remote;

/// Export the runs in a teacher's ledger, show one's transcript, or void one
#[derive(clap::Args)]
#[command(mut_args(|option| option.global(true)), after_help = "\
These commands need the admin token.

Examples:
  arboracle run export > runs.csv
  arboracle run show 1fc81fc0a500a18c6bbe43acb99ae07c
  arboracle run void 1fc81fc0a500a18c6bbe43acb99ae07c --reason 'copied from another team'")]
pub struct Args {
    #[command(subcommand)]
    action: Action,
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
    /// Close a run and take it off the board. On a ranked target the team gets no other
    Void {
        /// The run's id
        run: String,
        /// Why. It is logged and kept in the transcript
        #[arg(long)]
        reason: String,
    },
}

#[derive(Serialize)]
struct Step {
    number: i64,
    time: String,
    kind: String,
    request: String,
    status: String,
    #[serde(flatten)]
    counts: Counts,
    answer: String,
}

impl Args {
    #[tokio::main(flavor = "current_thread")]
    pub async fn run(self) -> anyhow::Result<Exit> {
        let mut admin = Admin::new(&self.remote)?;
        match self.action {
            Action::Export => super::print_rows(self.style, export(&mut admin).await?)?,
            Action::Show { run } => {
                let steps = transcript(&mut admin, &run).await?;
                self.style.print(&steps, || table(&steps))?;
            }
            Action::Void { run, reason } => {
                let request = v1::VoidRunRequest { run: run.clone(), reason };
                admin.call(Client::void_run, request).await?;
                self.style.print(&serde_json::json!({ "voided": run }), || format!("voided {run}"))?;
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

async fn transcript(admin: &mut Admin, run: &str) -> anyhow::Result<Vec<Step>> {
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
            let counts = entry.counts.unwrap_or_default();
            let asked = counts.mq - steps.last().map_or(0, |step| step.counts.mq);
            steps.push(Step {
                number: entry.number,
                time: time_text(entry.time_ms),
                kind: entry.kind().word(),
                request: entry.request.iter().map(|byte| format!("{byte:02x}")).collect(),
                status: entry.status().word(),
                counts,
                answer: answer(&entry, asked as usize, &alphabet)?,
            });
        }
    }
}

/// A stored answer as text: 1 for a member and 0 for a non-member, and each tree after its label.
fn answer(entry: &v1::Entry, asked: usize, alphabet: &Alphabet) -> anyhow::Result<String> {
    let bytes = entry.answer.as_slice();
    Ok(match entry.kind() {
        EntryKind::Membership => {
            let members = bits::unpack(&v1::MembershipResponse::decode(bytes)?.members, asked)?;
            members.into_iter().map(|member| if member { '1' } else { '0' }).collect()
        }
        EntryKind::Equivalence => {
            let verdicts = v1::EquivalenceResponse::decode(bytes)?.verdicts.into_iter();
            verdicts.map(|verdict| verdict_text(verdict, alphabet)).collect::<Result<Vec<_>, _>>()?.join("; ")
        }
        EntryKind::Sample => {
            let mut sample = Sample::default();
            v1::SampleResponse::decode(bytes)?.append_to(&mut sample, alphabet)?;
            let text = |&(tree, member)| labelled(alphabet, &sample.forest, tree, member);
            sample.examples.iter().map(text).collect::<Vec<_>>().join("; ")
        }
        EntryKind::Judgement => {
            if v1::FinishResponse::decode(bytes)?.correct { "correct" } else { "wrong" }.into()
        }
        EntryKind::Closing | EntryKind::Void | EntryKind::Unspecified => {
            String::from_utf8_lossy(bytes).into()
        }
    })
}

fn verdict_text(verdict: v1::Verdict, alphabet: &Alphabet) -> anyhow::Result<String> {
    Ok(match verdict.result {
        Some(verdict::Result::Equivalent(_)) => "equivalent".into(),
        Some(verdict::Result::Counterexample(wire)) => {
            let example = wire.into_counterexample(alphabet)?;
            labelled(alphabet, &example.forest, example.tree, example.member)
        }
        Some(verdict::Result::WorkLimit(_)) | None => "work limit".into(),
    })
}

fn labelled(alphabet: &Alphabet, forest: &Forest, tree: Tree, member: bool) -> String {
    let shared = |_| format::write_shared(alphabet, forest, tree).join(", ");
    format!("{} {}", u8::from(member), format::write_term(alphabet, forest, tree).unwrap_or_else(shared))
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
