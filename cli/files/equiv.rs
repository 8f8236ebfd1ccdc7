//! `arboracle equiv`.

use std::path::PathBuf;

use anyhow::Context;
use arboracle_automata::texts::Templates;
use arboracle_automata::{Dfta, Forest, Tree, compare, disagreements, format, on_one_alphabet};
use serde::Serialize;

use super::{Reading, ensure_one_stdin, load_templates};
use crate::{Exit, output};

/// The most nodes of a counterexample that is written as one term.
const MAX_UNFOLDED: u64 = 10_000;

/// Decide whether two automata accept the same trees, and show a smallest one on which they differ
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  arboracle equiv learned.fta original.timbuk
  arboracle equiv tomita-1 tomita-2 --json
  arboracle equiv bash.fta dash.fta --templates shell.toml --all

The alphabets may differ: an automaton rejects every tree with a symbol that it lacks.
Exit status: 0 equivalent, 1 not equivalent, 2 bad input.")]
pub struct Args {
    /// A file of an automaton or a grammar, a bundled target, or - for standard input
    a: PathBuf,
    /// Another, of the same dimension
    b: PathBuf,
    /// Show a smallest tree for each pair of states that disagree
    #[arg(long)]
    all: bool,
    /// Show trees as the texts that these templates give
    #[arg(long, value_name = "FILE")]
    templates: Option<PathBuf>,
    #[command(flatten)]
    style: output::Style,
    #[command(flatten)]
    reading: Reading,
}

#[derive(Serialize)]
struct Report {
    equivalent: bool,
    counterexample: Option<Difference>,
    #[serde(skip_serializing_if = "Option::is_none")]
    differences: Option<Vec<Difference>>,
}

#[derive(Serialize)]
struct Difference {
    /// `a` or `b`.
    accepted_by: char,
    /// Letters, for a word. It saturates.
    nodes: u64,
    term: Option<String>,
    /// Stands in for a term that is too large.
    equations: Option<Vec<String>>,
    /// With templates, unless the text is too long.
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<String>,
    /// The tree's state in each minimal automaton. The dead state has no name.
    #[serde(skip)]
    states: [Option<String>; 2],
}

impl Args {
    pub fn run(self) -> anyhow::Result<Exit> {
        ensure_one_stdin(&self.a, &self.b)?;
        let (a, b) = on_one_alphabet(&self.reading.automaton(&self.a)?, &self.reading.automaton(&self.b)?)?;
        let templates =
            self.templates.as_deref().map(|path| load_templates(path, a.alphabet())).transpose()?;
        let describe = |forest: &Forest, tree| Difference::new([&a, &b], templates.as_ref(), forest, tree);
        let counterexample = compare(&a, &b)?.map(|found| describe(&found.forest, found.tree));
        let mut report = Report { equivalent: counterexample.is_none(), counterexample, differences: None };
        if self.all {
            let mut forest = Forest::new();
            let trees = disagreements([&a, &b], &mut forest).context("--all has too much to compare")?;
            report.differences = Some(trees.into_iter().map(|tree| describe(&forest, tree)).collect());
        }
        self.style.print(&report, || match (&report.counterexample, &report.differences) {
            (None, _) => "equivalent".into(),
            (Some(smallest), None) => self.text(smallest),
            (Some(_), Some(all)) => self.table(all),
        })?;
        Ok(Exit::negative_unless(report.equivalent))
    }

    fn accepting_file(&self, difference: &Difference) -> String {
        format::file_name(if difference.accepted_by == 'a' { &self.a } else { &self.b })
    }

    fn text(&self, difference: &Difference) -> String {
        let file = self.accepting_file(difference);
        if let Some(term) = &difference.term {
            let text = difference.text.as_deref().map(|text| format::quote(text) + ", the text of ");
            return format!("not equivalent: only {file} accepts\n{}{term}", text.unwrap_or_default());
        }
        let at_least = if difference.nodes == u64::MAX { "at least " } else { "" };
        let equations = difference.equations.as_deref().unwrap_or_default().join("\n");
        let nodes = difference.nodes;
        format!(
            "not equivalent: only {file} accepts the last of these trees, of {at_least}{nodes} nodes\n{equations}"
        )
    }

    fn table(&self, differences: &[Difference]) -> String {
        let rows = differences.iter().map(|difference| {
            let states = difference.states.each_ref().map(|state| state.as_deref().unwrap_or("dead"));
            let equations = || difference.equations.as_deref().unwrap_or_default().join("; ");
            let term = difference.term.clone().unwrap_or_else(equations);
            let shown = difference.text.as_deref().map_or(term, format::quote);
            [self.accepting_file(difference), states.join(", "), shown]
        });
        let header = ["ACCEPTED BY", "STATES", if self.templates.is_some() { "TEXT" } else { "TREE" }];
        format!("not equivalent\n{}", output::table([header.map(String::from)].into_iter().chain(rows)))
    }
}

impl Difference {
    fn new(automata: [&Dfta; 2], templates: Option<&Templates>, forest: &Forest, tree: Tree) -> Self {
        let (alphabet, states) = (automata[0].alphabet(), automata.map(|dfta| dfta.run(forest, tree)));
        let nodes = forest.size(tree) - alphabet.hidden_nodes() as u64;
        // A word shares no parts, so equations would only make it longer.
        let is_short = nodes <= MAX_UNFOLDED || alphabet.dimension() == 1;
        let term = is_short.then(|| format::write_term(alphabet, forest, tree).ok()).flatten();
        Self {
            accepted_by: if automata[0].is_accepting(states[0]) { 'a' } else { 'b' },
            nodes,
            equations: term.is_none().then(|| format::write_shared(alphabet, forest, tree)),
            term,
            text: templates.and_then(|templates| templates.text(forest, tree).ok()),
            states: states.map(|state| state.map(|state| state.to_string())),
        }
    }
}
