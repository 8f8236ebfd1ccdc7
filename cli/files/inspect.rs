//! `arboracle inspect`.

use std::path::PathBuf;

use arboracle_automata::format;
use serde::Serialize;

use super::{Reading, Size};
use crate::{Exit, output};

/// The most symbols that the text shows.
const SHOWN: usize = 20;

/// Show the size of a language's minimal automaton, without its dead state
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  arboracle inspect model.timbuk
  arboracle inspect copy --json
  cat model.dot | arboracle inspect -")]
pub struct Args {
    /// A file of an automaton or a grammar, a bundled target, or - for standard input
    file: PathBuf,
    #[command(flatten)]
    style: output::Style,
    #[command(flatten)]
    reading: Reading,
}

#[derive(Serialize)]
struct Report {
    #[serde(flatten)]
    size: Size,
    accepting: usize,
    alphabet: Vec<String>,
}

impl Args {
    pub fn run(self) -> anyhow::Result<Exit> {
        let dfta = self.reading.automaton(&self.file)?;
        let symbols = dfta.alphabet().symbols().skip(dfta.alphabet().hidden_nodes());
        let report = Report {
            size: Size::of(&dfta),
            accepting: dfta.states().filter(|&state| dfta.is_accepting(state)).count(),
            alphabet: symbols.map(|symbol| format::write_symbol(dfta.alphabet(), symbol)).collect(),
        };
        self.style.print(&report, || report.text())?;
        Ok(Exit::Done)
    }
}

impl Report {
    fn text(&self) -> String {
        let Size { dimension, symbols, states, transitions } = self.size;
        let more = if symbols > SHOWN { "  …" } else { "" };
        let rows = [
            ("dimension", dimension.to_string()),
            ("symbols", symbols.to_string()),
            ("states", if states == 0 { "0 (the language is empty)".to_owned() } else { states.to_string() }),
            ("accepting", self.accepting.to_string()),
            ("transitions", transitions.to_string()),
            ("alphabet", self.alphabet[..symbols.min(SHOWN)].join("  ") + more),
        ];
        output::table(rows.map(|(name, value)| [name.to_owned(), value]))
    }
}
