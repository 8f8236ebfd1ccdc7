//! `arboracle run submit`.

use std::path::PathBuf;

use anyhow::{Context, bail};
use arboracle_automata::{Alphabet, Dfta, format, on_one_alphabet};
use arboracle_client::{RunOptions, Teacher};
use arboracle_proto::v1::Target;
use serde_json::json;

use crate::Exit;
use crate::output::Style;
use crate::remote::Remote;

#[derive(clap::Args)]
pub struct Submit {
    /// The target
    name: String,
    /// The automaton, or `-` for standard input
    file: PathBuf,
    /// End your team's one run at a ranked target
    #[arg(long)]
    ranked: bool,
    /// End the practice run with this key, instead of a new one
    #[arg(long = "run", value_name = "KEY", conflicts_with = "ranked")]
    key: Option<String>,
}

impl Submit {
    pub(super) async fn run(self, remote: &Remote, style: Style) -> anyhow::Result<Exit> {
        let automaton = format::read_automaton(&self.file)?;
        let connection = remote.connection_or_local()?;
        let teacher = Teacher::new(&connection)?.learner("run submit");
        let is_meant = |target: &Target| target.ranked && target.name == self.name;
        if !self.ranked && teacher.targets().await?.iter().any(is_meant) {
            bail!("`{}` is ranked: give --ranked to end your team's one run at it", self.name);
        }
        let options = RunOptions { key: self.key, ranked: self.ranked, ..RunOptions::default() };
        let session = teacher.start(&self.name, options).await?;
        let empty = Dfta::new(Alphabet::try_from(session.target().alphabet.clone().unwrap_or_default())?);
        let hypothesis = fit(&automaton, &empty)
            .with_context(|| format!("{} was not submitted", format::file_name(&self.file)))?;
        let correct = session.finish(&hypothesis).await?;
        let run = session.refresh().await?;
        let cost = run.counts.unwrap_or_default().cost;
        let result = json!({ "target": run.target, "run": run.id, "correct": correct, "status": run.status().word(), "credit": run.credit, "cost": cost });
        let credit = run
            .credit
            .filter(|_| !correct)
            .map(|credit| format!(", with credit {credit}"))
            .unwrap_or_default();
        let verdict = if correct { "correct" } else { "wrong" };
        style.print(&result, || {
            format!(
                "{verdict}: the run at {} is {}{credit}, at a cost of {cost}",
                run.target,
                run.status().word()
            )
        })?;
        Ok(Exit::negative_unless(correct))
    }
}

/// The automaton over the alphabet of another. One that uses other symbols is most likely the wrong file.
fn fit(automaton: &Dfta, other: &Dfta) -> anyhow::Result<Dfta> {
    let (_, both) = on_one_alphabet(other, automaton)?;
    if let Some(rule) = both.rules().find(|rule| rule.symbol.index() >= other.alphabet().len()) {
        bail!("the target has no symbol {}", format::write_symbol(both.alphabet(), rule.symbol));
    }
    Ok(both.with_alphabet(other.alphabet().clone()))
}
