//! Why a program gave no usable answer.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::process::ExitStatus;
use std::time::Duration;

use arboracle_automata::format::quote;
use arboracle_automata::texts::TextTooLong;

/// Why a [`Program`](super::Program) cannot start or go on.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ProgramError {
    /// No executable file has this name.
    #[error("cannot find the program `{0}`, or it is not executable")]
    Missing(String),
    /// A program that reads lines has a `{}` among its arguments.
    #[error("a program that reads lines gets its texts on standard input: leave out the argument {{}}")]
    FileWithLines,
    /// A tree's text is past the limit. It was not sent.
    #[error(transparent)]
    TooLong(#[from] TextTooLong),
    /// The program gave no answer for a text.
    #[error("the program {fault}\n  input: {}{}", quote(text), indented(stderr))]
    NoAnswer {
        /// The input.
        text: String,
        /// What happened instead.
        fault: Fault,
        /// The end of what the program wrote to standard error.
        stderr: String,
    },
    /// The program gave both answers for one text.
    #[error("the program changed its answer: it first {} and later {} the input {}",
        verdict(*first), verdict(!first), quote(text))]
    ChangedAnswer {
        /// The input.
        text: String,
        /// Whether the first answer was to accept.
        first: bool,
    },
    /// The cache file cannot be read or written, or its answers are not this program's.
    #[error("cannot use the cache {}: {cause}", path.display())]
    Cache {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        cause: String,
    },
}

/// What a program did instead of answering.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Fault {
    /// The system could not start it or talk to it.
    #[error("could not be run: {0}")]
    Io(String),
    /// A signal ended it or, if it reads lines, it ended in any way.
    #[error("ended without an answer ({0})")]
    Ended(ExitStatus),
    /// The time for one answer ran out.
    #[error("gave no answer within {0:?}")]
    TimedOut(Duration),
    /// The time ran out for a program that reads lines, at the first line of its process.
    #[error(
        "gave no answer within {0:?}. It must read one line at a time, and flush its output after each answer"
    )]
    Silent(Duration),
    /// A program that reads lines printed this, or more that starts with it.
    #[error("printed {} instead of one line with 1 or 0", quote(.0))]
    Printed(String),
}

impl ProgramError {
    pub(super) fn cache(path: &Path, cause: impl Display) -> Self {
        Self::Cache { path: path.to_owned(), cause: cause.to_string() }
    }

    /// The cache file holds the answers of another program.
    pub(super) fn stale(path: &Path, cause: impl Display) -> Self {
        Self::cache(path, format_args!("{cause}. Delete the cache, or name another file"))
    }
}

impl From<std::io::Error> for Fault {
    fn from(error: std::io::Error) -> Self {
        Self::Io(error.to_string())
    }
}

fn verdict(accepted: bool) -> &'static str {
    if accepted { "accepted" } else { "rejected" }
}

fn indented(stderr: &str) -> String {
    stderr.lines().map(|line| format!("\n  stderr: {line}")).collect()
}
