//! `arboracle convert`.

use std::path::PathBuf;

use arboracle_automata::draw;
use arboracle_automata::format::{AutomatonFile, Format};

use super::{Reading, Size};
use crate::save::{Destination, parse_format};
use crate::{Exit, output};

/// Write a language's minimal automaton in another format, or draw it
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  arboracle convert model.timbuk model.fta
  arboracle convert learned.fta learned.y
  arboracle convert tomita-2 for-aalpy.dot --complete
  arboracle convert english - --draw | dot -Tsvg > english.svg")]
pub struct Args {
    /// A file of an automaton or a grammar, a bundled target, or - for standard input
    #[arg(value_name = "IN")]
    input: PathBuf,
    /// The file to write (.fta, .timbuk, .dot, .json, .y or .tag), or - for standard output
    #[arg(value_name = "OUT")]
    output: PathBuf,
    /// The format to write, whatever the extension: fta, timbuk, dot, json, y or tag
    #[arg(long, value_parser = parse_format)]
    format: Option<Format>,
    /// Write the dead state too, so that every transition is present
    #[arg(long)]
    complete: bool,
    /// Draw a picture for people, as DOT: parallel edges are joined, and dimension 3 is shown as elementary trees
    #[arg(long, conflicts_with = "format")]
    draw: bool,
    /// Print the size of what was written as JSON or, if OUT is -, the automaton itself
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    reading: Reading,
}

impl Args {
    pub fn run(self) -> anyhow::Result<Exit> {
        let named = Format::from_path(&self.output);
        anyhow::ensure!(
            !self.draw || named.is_none_or(|named| named == Format::Dot),
            "--draw writes DOT: name a .dot file"
        );
        let format = self.format.or(self.draw.then_some(Format::Dot));
        let is_json_out = self.json && self.output.as_os_str() == "-";
        anyhow::ensure!(
            !is_json_out || format.is_none_or(|format| format == Format::Json),
            "--json and {} both claim standard output",
            if self.draw { "--draw" } else { "--format" }
        );
        let destination = Destination::new(&self.output, format.or(is_json_out.then_some(Format::Json)))?;
        let AutomatonFile { automaton: mut dfta, state_names: mut names, .. } =
            self.reading.file(&self.input)?;
        if self.complete {
            anyhow::ensure!(
                !matches!(format.or(named), Some(Format::Yacc | Format::Tag)),
                "--complete is for automata: a grammar has no dead state"
            );
            dfta = dfta
                .complete()
                .map_err(|limit| anyhow::anyhow!("the complete automaton would pass {limit}"))?;
            names.push(Some("dead".to_owned()));
        }
        if self.draw {
            destination.write_text(&draw::picture(&dfta, &names))?;
        } else {
            destination.write_with_names(&dfta, &names)?;
        }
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
