//! `arboracle convert`.

use std::path::PathBuf;

use arboracle_automata::format::Format;

use super::{Size, load};
use crate::save::{Destination, parse_format};
use crate::{Exit, output};

/// Write a language's minimal automaton in another format, or draw it
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  arboracle convert model.timbuk model.fta
  arboracle convert copy - --format dot | dot -Tsvg > copy.svg")]
pub struct Args {
    /// An automaton (.fta, Timbuk, DOT or JSON), a bundled target, or - for standard input
    #[arg(value_name = "IN")]
    input: PathBuf,
    /// The file to write (.fta, .timbuk, .dot or .json), or - for standard output
    #[arg(value_name = "OUT")]
    output: PathBuf,
    /// The format to write, whatever the extension: fta, timbuk, dot or json
    #[arg(long, value_parser = parse_format)]
    format: Option<Format>,
    /// Print the size of what was written as JSON or, if OUT is -, the automaton itself
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self) -> anyhow::Result<Exit> {
        let is_json_out = self.json && self.output.as_os_str() == "-";
        anyhow::ensure!(
            !is_json_out || self.format.is_none_or(|format| format == Format::Json),
            "--json and --format both claim standard output"
        );
        let destination =
            Destination::new(&self.output, self.format.or(is_json_out.then_some(Format::Json)))?;
        let dfta = load(&self.input)?;
        destination.write(&dfta)?;
        if !destination.is_stdout() {
            let size = Size::of(&dfta);
            let text = || {
                format!(
                    "wrote {} (states: {}, transitions: {})",
                    self.output.display(),
                    size.states,
                    size.transitions
                )
            };
            output::Style { json: self.json }.print(&size, text)?;
        }
        Ok(Exit::Done)
    }
}
