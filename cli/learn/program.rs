//! Learning from a program.

use std::ffi::OsString;
use std::num::NonZero;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, ensure};
use arboracle_automata::texts::Templates;
use arboracle_client::{Counted, Outcome, Program, ProgramOptions, Sources};

use super::{Args, Learned, check};
use crate::choices::seconds;
use crate::save::Destination;

/// Real programs need not be regular, so a run on one must end even if the user sets no limit. The calls grow
/// faster than the square of the states, so with a much higher limit it would not end in practice.
const DEFAULT_MAX_STATES: usize = 50;

#[derive(clap::Args)]
#[command(next_help_heading = "Texts")]
pub struct Texts {
    /// A TOML file with the text of each symbol, such as add = "({0} + {1})"
    #[arg(long, value_name = "FILE", group = "alphabet")]
    templates: Option<PathBuf>,
    /// The letters of words, between commas. Add `--letters ,` for the comma itself
    #[arg(long, value_name = "LIST", group = "alphabet", allow_hyphen_values = true)]
    letters: Vec<String>,
    /// What stands between the letters of a word [default: nothing]
    #[arg(long, value_name = "TEXT", requires = "letters", allow_hyphen_values = true)]
    separator: Option<String>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Program")]
pub struct ProgramArgs {
    /// A program and its arguments. It reads a text from standard input, or from a file named in place of an
    /// argument {}, and accepts it with status 0
    #[arg(last = true, value_name = "PROGRAM", requires = "alphabet")]
    #[arg(conflicts_with_all = ["target", "run", "ranked", "eq_cost", "policy"])]
    pub command: Vec<OsString>,
    /// The program stays alive: it reads one JSON string a line, and prints 1 or 0 for each
    #[arg(long, requires = "command", conflicts_with = "target")]
    lines: bool,
    /// The most processes at once. It changes no result and no count [default: 1]
    #[arg(long, short, value_name = "N", requires = "command", conflicts_with = "target")]
    jobs: Option<NonZero<u8>>,
    /// The time for one answer [default: 10]
    #[arg(long, value_name = "SECONDS", value_parser = seconds, requires = "command", conflicts_with = "target")]
    timeout: Option<Duration>,
    /// Keep the answers in this file, so that a stopped run resumes
    #[arg(long, value_name = "FILE", requires = "command", conflicts_with = "target")]
    pub cache: Option<PathBuf>,
}

impl Texts {
    /// The templates of `--templates` or `--letters`, if either is given.
    pub fn templates(&self) -> anyhow::Result<Option<Templates>> {
        if self.letters.is_empty() {
            return Ok(self.templates.as_ref().map(Templates::read).transpose()?);
        }
        let lists =
            self.letters.iter().map(|list| if list == "," { vec![","] } else { list.split(',').collect() });
        let letters: Vec<&str> = lists.flatten().collect();
        ensure!(
            !letters.contains(&""),
            "--letters has an empty letter. For the comma itself, add `--letters ,`"
        );
        Ok(Some(
            Templates::letters(&letters, self.separator.as_deref().unwrap_or_default())
                .context("--letters")?,
        ))
    }
}

impl Args {
    pub(super) async fn learn_from_program(
        &self,
        templates: Option<Templates>,
        out: Option<&Destination>,
    ) -> anyhow::Result<Learned> {
        let templates = templates.context("a program needs --templates or --letters")?;
        check(out, templates.alphabet())?;
        let mut attempt = self.attempt(Sources { mq: true, eq: false, positive: false, negative: false })?;
        attempt.settings.max_states.get_or_insert(DEFAULT_MAX_STATES);

        let ProgramArgs { command, lines, jobs, timeout, cache } = &self.program;
        let mut options = ProgramOptions::new(&command[0], &command[1..]);
        options.lines = *lines;
        options.jobs = jobs.map_or(options.jobs, NonZero::from);
        options.timeout = timeout.unwrap_or(options.timeout);
        options.cache = cache.clone();
        let program = Arc::new(Program::start(templates.clone(), options).await?);
        program.limit(self.terms.budget.unwrap_or(u64::MAX));

        let name = command.join(" ".as_ref()).display().to_string();
        let learned = self.learn_from_oracle(attempt, &name, &program, self.terms.budget).await?;
        let advice = match learned.report.outcome {
            Outcome::Tested if learned.report.states == 0 => {
                Some(nothing_accepted(&program.last_message().await))
            }
            Outcome::TooLarge => Some(
                "The language may not be regular. Leave out templates or letters, or raise --max-states."
                    .into(),
            ),
            Outcome::Interrupted if cache.is_some() => Some("To resume the run, repeat the command.".into()),
            _ => None,
        };
        Ok(Learned { templates: Some(templates), advice, ..learned })
    }
}

fn nothing_accepted(message: &str) -> String {
    let said = if message.is_empty() {
        String::new()
    } else {
        format!(" Its standard error ended with:\n{message}")
    };
    format!(
        "The program accepted no text. Check the command, or give an accepted example with --sample.{said}"
    )
}
