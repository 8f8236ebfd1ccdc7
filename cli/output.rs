//! Printing results to stdout. `println!` is not used, since it panics when a reader such as `head` closes the pipe.

use std::fmt::Display;
use std::io::{BufWriter, ErrorKind, Write};

use anyhow::Context;
use serde::Serialize;

/// Prints text as it is. A closed pipe is no error: the command ends with its usual status.
pub fn text(text: impl Display) -> anyhow::Result<()> {
    let mut stdout = BufWriter::new(std::io::stdout().lock());
    match write!(stdout, "{text}").and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        result => result.context("cannot write to standard output"),
    }
}

/// Prints text and a line end.
pub fn line(line: impl Display) -> anyhow::Result<()> {
    text(format_args!("{line}\n"))
}

/// Prints a line for people on stderr. A write error is ignored, since there is nowhere left to report it.
pub fn note(line: impl Display) {
    let _ = writeln!(std::io::stderr(), "{line}");
}

/// Lines up rows of cells in columns, without a final line end.
pub fn table(rows: impl IntoIterator<Item = impl IntoIterator<Item = String>>) -> String {
    // Cells may hold other people's text, which must not steer the terminal.
    let rows: Vec<Vec<_>> = rows
        .into_iter()
        .map(|row| row.into_iter().map(|cell| cell.replace(char::is_control, " ")).collect())
        .collect();
    let width = |column| {
        rows.iter().filter_map(|row| row.get(column)).map(|cell: &String| cell.chars().count()).max()
    };
    let widths: Vec<usize> = (0..).map_while(width).collect();
    let pad = |(cell, width): (&String, &usize)| cell.clone() + &" ".repeat(width + 2 - cell.chars().count());
    let lines =
        rows.iter().map(|row| row.iter().zip(&widths).map(pad).collect::<String>().trim_end().to_owned());
    lines.collect::<Vec<_>>().join("\n")
}

/// The `--json` option.
#[derive(Clone, Copy, clap::Args)]
pub struct Style {
    /// Print one JSON value instead of text
    #[arg(long)]
    pub json: bool,
}

impl Style {
    /// Prints a result as JSON, or else as the text that `for_people` gives. Either gets a line end.
    pub fn print<T: Display>(
        self,
        result: &impl Serialize,
        for_people: impl FnOnce() -> T,
    ) -> anyhow::Result<()> {
        if self.json { line(serde_json::to_string_pretty(result)?) } else { line(for_people()) }
    }
}
