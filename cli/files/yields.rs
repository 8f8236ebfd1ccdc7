//! `arboracle yield`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Context;
use arboracle_automata::{Forest, format, yields};
use serde_json::json;

use super::{ensure_one_stdin, load, term_text};
use crate::{Exit, output};

/// Take the yield of a term, or list the shortest string yields of an automaton
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  arboracle yield 'f(3: g(a,f(a)(3: g(b,f(g^3,b)))))'
  arboracle yield 'f[g,a,f[g,b,f,g^3,b],a]' --automaton copy --to 2
  arboracle yield 's(a,s(a,b),b)' --to 2 --dot | dot -Tsvg > tree.svg
  arboracle yield --automaton learned.fta --count 20")]
pub struct Args {
    /// A term, or - for standard input
    #[arg(required_unless_present = "automaton")]
    term: Option<String>,
    /// The dimension of the yield. The term's own gives the term
    #[arg(long, value_name = "DIMENSION", default_value_t = 1, requires = "term")]
    to: u8,
    /// Draw the yield for Graphviz
    #[arg(long, requires = "term", conflicts_with = "json")]
    dot: bool,
    /// A file or bundled target: list its yields or, with a term, take the term's symbols from it
    #[arg(long, value_name = "FILE")]
    automaton: Option<PathBuf>,
    /// How many yields to list
    #[arg(long, short = 'n', default_value_t = 10, conflicts_with = "term")]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=10_000))]
    count: u16,
    #[command(flatten)]
    style: output::Style,
}

impl Args {
    pub fn run(self) -> anyhow::Result<Exit> {
        match (&self.term, &self.automaton) {
            (None, Some(file)) => self.list(file)?,
            (term, _) => self.take(term.as_deref().unwrap_or_default())?,
        }
        Ok(Exit::Done)
    }

    fn take(&self, term: &str) -> anyhow::Result<()> {
        let mut forest = Forest::new();
        let parsed = if let Some(file) = &self.automaton {
            ensure_one_stdin(file, term)?;
            let alphabet = load(file)?.alphabet().clone();
            format::parse_term(&term_text(term)?, &alphabet, &mut forest).map(|tree| (alphabet, tree))
        } else {
            anyhow::ensure!(!Path::new(term).is_file(), "{term} is a file: list its yields with --automaton");
            format::parse_lone_term(&term_text(term)?, &mut forest).map(|(own, tree)| (Arc::new(own), tree))
        };
        let (alphabet, tree) = parsed.context("bad term")?;
        let result = yields::of(&alphabet, &forest, tree, self.to)?;
        if self.dot {
            return output::text(result.draw());
        }
        let (text, letters) = (result.to_string(), (self.to == 1).then(|| result.names()));
        self.style.print(&json!({ "dimension": self.to, "yield": text, "letters": letters }), || &text)
    }

    fn list(&self, file: &Path) -> anyhow::Result<()> {
        let dfta = load(file)?;
        let listing = yields::shortest(&dfta, self.count.into());
        if self.style.json {
            return self.style.print(&json!({ "yields": listing.yields, "exact": listing.is_exact }), || "");
        } else if !listing.is_exact {
            output::note("the search met one of its bounds, so yields may be missing");
        } else if listing.yields.is_empty() {
            output::note("the automaton accepts no tree that has a yield");
        }
        listing.strings().iter().try_for_each(output::line)
    }
}
