//! Writing an automaton to a file, which is replaced whole or not at all.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Context;
use arboracle_automata::format::{self, Format};
use arboracle_automata::{Alphabet, Dfta};

use crate::output;

/// A file, or standard output for `-`, and the format to write there.
pub struct Destination {
    path: PathBuf,
    format: Format,
}

/// Reads the value of a `--format` option.
pub fn parse_format(name: &str) -> Result<Format, &'static str> {
    Format::from_name(name).ok_or("the formats are fta, timbuk, dot and json")
}

impl Destination {
    /// Without a `format` the extension decides, and standard output gets `.fta`.
    pub fn new(path: &Path, format: Option<Format>) -> anyhow::Result<Self> {
        let format = format.or(Format::from_path(path)).or((path == "-").then_some(Format::Fta));
        let unknown = || format!("{}: the name must end in .fta, .timbuk, .dot or .json", path.display());
        Ok(Self { path: path.to_owned(), format: format.with_context(unknown)? })
    }

    pub fn is_stdout(&self) -> bool {
        self.path == Path::new("-")
    }

    /// Fails now if an automaton over this alphabet could not be written later.
    pub fn check(&self, alphabet: &Arc<Alphabet>) -> anyhow::Result<()> {
        format::write_automaton(&Dfta::new(alphabet.clone()), self.format).with_context(|| self.failure())?;
        anyhow::ensure!(
            self.is_stdout() || folder(&self.path).is_dir(),
            "{}: no such folder",
            self.failure()
        );
        Ok(())
    }

    pub fn write(&self, dfta: &Dfta) -> anyhow::Result<()> {
        self.check(dfta.alphabet())?;
        let text = format::write_automaton(dfta, self.format)?;
        if self.is_stdout() {
            output::text(text)
        } else {
            replace(&self.path, &text).with_context(|| self.failure())
        }
    }

    fn failure(&self) -> String {
        format!("cannot write {}", self.path.display())
    }
}

fn folder(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn replace(path: &Path, text: &str) -> io::Result<()> {
    let old = fs::metadata(path).ok();
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        // A device or a pipe cannot be replaced.
        return fs::write(path, text);
    }
    // Renaming over a symbolic link would replace the link, not the file that it names.
    let path = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let mut new = tempfile::Builder::new().make_in(folder(&path), |name| fs::File::create_new(name))?;
    if let Some(old) = old {
        new.as_file().set_permissions(old.permissions())?;
    }
    new.write_all(text.as_bytes())?;
    new.as_file().sync_all()?;
    new.persist(path).map(drop).map_err(|failure| failure.error)
}
