//! `arboracle yield`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Context;
use arboracle_automata::texts::Templates;
use arboracle_automata::{Forest, format, yields};
use serde_json::{Value, json};

use super::{Reading, ensure_one_stdin, load_templates, term_text};
use crate::{Exit, output};

/// Take the yield of a term, or list the shortest string yields of an automaton
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  arboracle yield 'f(3: g(a,f(a)(3: g(b,f(g^3,b)))))'
  arboracle yield 'f[g,a,f[g,b,f,g^3,b],a]' --automaton copy --to 2
  arboracle yield 's(a,s(a,b),b)' --to 2 --dot | dot -Tsvg > tree.svg
  arboracle yield --automaton learned.fta --count 20
  arboracle yield --automaton bash.fta --templates shell.toml")]
pub struct Args {
    /// A term, or - for standard input
    #[arg(required_unless_present = "automaton")]
    term: Option<String>,
    /// The dimension of the yield: 1 gives a string, and the term's own dimension gives the term itself
    #[arg(long, value_name = "DIMENSION", default_value_t = 1, requires = "term")]
    to: u8,
    /// Draw the yield for Graphviz
    #[arg(long, requires = "term", conflicts_with = "json")]
    dot: bool,
    /// A file or bundled target: list its yields or, with a term, take the term's symbols from it
    #[arg(long, value_name = "FILE")]
    automaton: Option<PathBuf>,
    /// Give the texts that these templates make, instead of yields
    #[arg(long, value_name = "FILE", conflicts_with_all = ["to", "dot"])]
    templates: Option<PathBuf>,
    /// How many yields to list
    #[arg(long, short = 'n', default_value_t = 10, conflicts_with = "term")]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=10_000))]
    count: u16,
    #[command(flatten)]
    style: output::Style,
    #[command(flatten)]
    reading: Reading,
}

impl Args {
    pub fn run(self) -> anyhow::Result<Exit> {
        let term = self.term.as_deref().unwrap_or_default();
        match (self.automaton.as_deref().filter(|_| self.term.is_none()), &self.templates) {
            (Some(file), None) => self.list(file)?,
            (Some(file), Some(templates)) => self.list_texts(file, templates)?,
            (None, None) => self.take(term)?,
            (None, Some(templates)) => self.take_text(term, templates)?,
        }
        Ok(Exit::Done)
    }

    fn take(&self, term: &str) -> anyhow::Result<()> {
        let mut forest = Forest::new();
        let parsed = if let Some(file) = &self.automaton {
            ensure_one_stdin(file, term)?;
            let alphabet = self.reading.automaton(file)?.alphabet().clone();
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

    /// Prints the text as it is, so that it can be piped into a program.
    fn take_text(&self, term: &str, templates: &Path) -> anyhow::Result<()> {
        ensure_one_stdin(templates, term)?;
        let (templates, mut forest) = (Templates::read(templates)?, Forest::new());
        let tree =
            format::parse_term(&term_text(term)?, templates.alphabet(), &mut forest).context("bad term")?;
        let text = templates.text(&forest, tree)?;
        self.style.print(&json!({ "text": text }), || &text)
    }

    fn list(&self, file: &Path) -> anyhow::Result<()> {
        let dfta = self.reading.automaton(file)?;
        let listing = yields::shortest(&dfta, self.count.into());
        self.print_list(json!({ "yields": listing.yields, "exact": listing.is_exact }), &listing.strings())
    }

    fn list_texts(&self, file: &Path, templates: &Path) -> anyhow::Result<()> {
        let dfta = self.reading.automaton(file)?;
        let texts = load_templates(templates, dfta.alphabet())?.shortest(&dfta, self.count.into());
        let lines: Vec<String> = texts.accepted.iter().map(|text| format::quote(text)).collect();
        self.print_list(json!({ "texts": texts.accepted, "exact": texts.is_exact }), &lines)
    }

    fn print_list(&self, json: Value, lines: &[String]) -> anyhow::Result<()> {
        if self.style.json {
            return self.style.print(&json, || "");
        } else if json["exact"] == false {
            output::note("the search met one of its bounds, so yields may be missing");
        } else if lines.is_empty() {
            output::note("the automaton accepts no tree that has a yield");
        }
        lines.iter().try_for_each(output::line)
    }
}
