//! Writing an automaton to a file, which is replaced whole or not at all.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Context;
use arboracle_automata::format::{self, Format};
use arboracle_automata::{Alphabet, Dfta};
use tempfile::NamedTempFile;

use crate::output;

/// A file, or standard output for `-`, and the format to write there.
pub struct Destination {
    path: PathBuf,
    format: Format,
}

/// Reads the value of a `--format` option.
pub fn parse_format(name: &str) -> Result<Format, String> {
    Format::from_name(name)
        .filter(|format| format.is_written())
        .ok_or_else(|| format!("the formats are {}", format_list("", "and")))
}

/// The names of all formats as prose, each with a prefix.
fn format_list(prefix: &str, conjunction: &str) -> String {
    let mut names: Vec<String> = Format::names().map(|name| format!("{prefix}{name}")).collect();
    let last = names.pop().unwrap_or_default();
    format!("{} {conjunction} {last}", names.join(", "))
}

impl Destination {
    /// Without a `format` the extension decides, and standard output gets `.fta`.
    pub fn new(path: &Path, format: Option<Format>) -> anyhow::Result<Self> {
        let format = format
            .or(Format::from_path(path).filter(|format| format.is_written()))
            .or((path == "-").then_some(Format::Fta));
        let unknown = || format!("{}: the name must end in {}", path.display(), format_list(".", "or"));
        Ok(Self { path: path.to_owned(), format: format.with_context(unknown)? })
    }

    pub fn is_stdout(&self) -> bool {
        self.path == Path::new("-")
    }

    /// Fails now if an automaton over this alphabet could not be written later.
    pub fn check(&self, alphabet: &Arc<Alphabet>) -> anyhow::Result<()> {
        format::write_automaton(&Dfta::new(alphabet.clone()), self.format).with_context(|| self.failure())?;
        if self.is_stdout() {
            Ok(())
        } else {
            Opened::new(&self.path).map(drop).with_context(|| self.failure())
        }
    }

    pub fn write(&self, dfta: &Dfta) -> anyhow::Result<()> {
        self.write_with_names(dfta, &[])
    }

    /// Writes an automaton with these names for its states.
    pub fn write_with_names(&self, dfta: &Dfta, names: &[Option<String>]) -> anyhow::Result<()> {
        self.write_text(
            &format::write_with_names(dfta, names, self.format).with_context(|| self.failure())?,
        )?;
        format::caveat(dfta.alphabet(), self.format)
            .inspect(|caveat| output::note(format!("warning: {caveat}")));
        Ok(())
    }

    pub fn write_text(&self, text: &str) -> anyhow::Result<()> {
        if self.is_stdout() {
            output::text(text)
        } else {
            Opened::new(&self.path).and_then(|opened| opened.write(text)).with_context(|| self.failure())
        }
    }

    fn failure(&self) -> String {
        format!("cannot write {}", self.path.display())
    }
}

/// Replaces any file whole or not at all.
pub fn replace(path: &Path, text: &str) -> anyhow::Result<()> {
    Opened::new(path)
        .and_then(|file| file.write(text))
        .with_context(|| format!("cannot write {}", path.display()))
}

enum Opened {
    /// A new file beside the one that it will replace.
    Replacement(NamedTempFile, PathBuf),
    /// A device or a pipe, which cannot be replaced.
    Stream(PathBuf),
}

impl Opened {
    fn new(path: &Path) -> io::Result<Self> {
        let old = fs::metadata(path).ok();
        match &old {
            Some(old) if old.is_dir() => return Err(io::ErrorKind::IsADirectory.into()),
            Some(old) if !old.is_file() => return Ok(Self::Stream(path.to_owned())),
            Some(old) if old.permissions().readonly() => return Err(io::ErrorKind::PermissionDenied.into()),
            _ => {}
        }
        // Renaming over a symbolic link would replace the link, not the file that it names.
        let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        let folder = path.parent().unwrap_or(&path);
        let new = tempfile::Builder::new().make_in(folder, |name| fs::File::create_new(name))?;
        if let Some(old) = old {
            new.as_file().set_permissions(old.permissions())?;
        }
        Ok(Self::Replacement(new, path))
    }

    fn write(self, text: &str) -> io::Result<()> {
        match self {
            Self::Stream(path) => fs::write(path, text),
            Self::Replacement(mut new, path) => {
                new.write_all(text.as_bytes())?;
                new.as_file().sync_all()?;
                new.persist(path).map(drop).map_err(|failure| failure.error)
            }
        }
    }
}
