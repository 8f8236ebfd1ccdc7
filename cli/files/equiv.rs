//! `arboracle equiv`.

use std::path::PathBuf;

use arboracle_automata::{Alphabet, Counterexample, compare, format, on_one_alphabet};
use serde::Serialize;

use super::{ensure_one_stdin, load};
use crate::{Exit, output};

/// The most nodes of a counterexample that is written as one term.
const MAX_UNFOLDED: u64 = 10_000;

/// Decide whether two automata accept the same trees, and show a smallest one on which they differ
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  arboracle equiv learned.fta original.timbuk
  arboracle equiv tomita-1 tomita-2 --json

The alphabets may differ: an automaton rejects every tree with a symbol that it lacks.
Exit status: 0 equivalent, 1 not equivalent, 2 bad input.")]
pub struct Args {
    /// An automaton (.fta, Timbuk, DOT or JSON), a bundled target, or - for standard input
    a: PathBuf,
    /// Another, of the same dimension
    b: PathBuf,
    #[command(flatten)]
    style: output::Style,
}

#[derive(Serialize)]
struct Report {
    equivalent: bool,
    counterexample: Option<Difference>,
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
}

impl Args {
    pub fn run(self) -> anyhow::Result<Exit> {
        ensure_one_stdin(&self.a, &self.b)?;
        let (a, b) = on_one_alphabet(&load(&self.a)?, &load(&self.b)?)?;
        let counterexample = compare(&a, &b)?.map(|found| Difference::new(a.alphabet(), &found));
        let report = Report { equivalent: counterexample.is_none(), counterexample };
        self.style.print(&report, || {
            report.counterexample.as_ref().map_or("equivalent".into(), |d| self.text(d))
        })?;
        Ok(Exit::negative_unless(report.equivalent))
    }

    fn text(&self, difference: &Difference) -> String {
        let file = format::file_name(if difference.accepted_by == 'a' { &self.a } else { &self.b });
        if let Some(term) = &difference.term {
            return format!("not equivalent: only {file} accepts\n{term}");
        }
        let at_least = if difference.nodes == u64::MAX { "at least " } else { "" };
        let equations = difference.equations.as_deref().unwrap_or_default().join("\n");
        let nodes = difference.nodes;
        format!(
            "not equivalent: only {file} accepts the last of these trees, of {at_least}{nodes} nodes\n{equations}"
        )
    }
}

impl Difference {
    fn new(alphabet: &Alphabet, Counterexample { forest, tree, member }: &Counterexample) -> Self {
        let nodes = forest.size(*tree) - alphabet.hidden_nodes() as u64;
        // A word shares no parts, so equations would only make it longer.
        let is_short = nodes <= MAX_UNFOLDED || alphabet.dimension() == 1;
        let term = is_short.then(|| format::write_term(alphabet, forest, *tree).ok()).flatten();
        let equations = term.is_none().then(|| format::write_shared(alphabet, forest, *tree));
        Self { accepted_by: if *member { 'a' } else { 'b' }, nodes, term, equations }
    }
}
