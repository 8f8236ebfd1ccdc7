//! Finding and reading the automaton that an argument names.

use std::borrow::Cow;
use std::path::Path;

use anyhow::bail;
use arboracle_automata::Dfta;
use arboracle_automata::format::{self, AutomatonFile, ReadOptions};
use arboracle_server::{Offer, bundled, did_you_mean};

use crate::output;

/// The choices that a file of an automaton leaves open.
#[derive(Clone, Copy, Default, clap::Args)]
#[command(next_help_heading = "Reading files")]
pub struct Reading {
    /// In a .y grammar, name each node after its nonterminal [default: all are `_`]
    #[arg(long)]
    labelled: bool,
    /// In a DOT drawing or a JFLAP file, take each label whole as one letter, even `a,b`, `1-3` or `ε`
    #[arg(long)]
    whole_labels: bool,
}

impl Reading {
    /// The minimal automaton that an argument names.
    pub fn automaton(self, argument: &Path) -> anyhow::Result<Dfta> {
        Ok(self.file(argument)?.automaton)
    }

    /// Likewise, with the names of its states.
    pub fn file(self, argument: &Path) -> anyhow::Result<AutomatonFile> {
        let (path, text) = find(argument)?;
        self.parse(path, &text)
    }

    /// Likewise, as a target.
    pub fn offer(self, argument: impl AsRef<Path>) -> anyhow::Result<Offer> {
        let (path, text) = find(argument.as_ref())?;
        self.parse_offer(path, &text)
    }

    /// A target for each file of an automaton in a folder.
    pub fn folder(self, folder: &Path) -> anyhow::Result<Vec<Offer>> {
        Ok(Offer::from_folder_with(folder, self.options())?)
    }

    /// All bundled targets.
    pub fn bundled(self) -> anyhow::Result<Vec<Offer>> {
        bundled::names()
            .filter_map(bundled::source)
            .map(|(path, text)| self.parse_offer(path, text))
            .collect()
    }

    fn options(self) -> ReadOptions {
        let mut options = ReadOptions::default();
        (options.labelled, options.whole_labels) = (self.labelled, self.whole_labels);
        options
    }

    fn parse_offer(self, path: &Path, text: &str) -> anyhow::Result<Offer> {
        Ok(Offer::described(path, text, self.parse(path, text)?.automaton))
    }

    fn parse(self, path: &Path, text: &str) -> anyhow::Result<AutomatonFile> {
        let file = format::parse_file(&format::file_name(path), text, None, self.options())?;
        file.warnings.iter().for_each(|warning| output::note(format!("warning: {warning}")));
        Ok(file)
    }
}

/// The path and the text of the file with this name, where `-` is standard input, or else of the bundled target with it.
fn find(path: &Path) -> anyhow::Result<(&Path, Cow<'static, str>)> {
    let name = path.to_string_lossy();
    if let Some((path, text)) = bundled::source(&name).filter(|_| !path.is_file()) {
        return Ok((path, text.into()));
    } else if name == "-" || path.exists() || name.contains(['.', '/', '\\']) {
        return Ok((path, format::read_text(path)?.into()));
    }
    let hint = did_you_mean(&name.to_lowercase(), bundled::names());
    let hint = hint.as_deref().unwrap_or("`arboracle targets` lists the bundled ones");
    bail!("there is no bundled target or file `{name}`; {hint}")
}
