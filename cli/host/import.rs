//! `arboracle team import`.

use std::collections::{HashMap, HashSet};
use std::fs::{File, OpenOptions};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use arboracle_automata::format;
use arboracle_client::spreadsheet;
use arboracle_proto::v1::{AddTeamsRequest, ListTeamsRequest, TeamToken};
use arboracle_server::export::{csv_of, unguarded};
use serde_json::json;
use unicode_normalization::UnicodeNormalization;

use super::roster::{self, Column, Roster};
use super::{Admin, Client, print_rows};
use crate::output::Style;

const TOKEN_HEADER: &str = "token";

#[derive(clap::Args)]
pub struct Import {
    /// A table as a spreadsheet saves it, or `-` for standard input
    file: PathBuf,
    /// The header of the column of team names [default: team, team name, group or name]
    #[arg(long, value_name = "HEADER")]
    column: Option<String>,
    /// The file has no header: each line is a name
    #[arg(long, conflicts_with = "column")]
    no_header: bool,
    /// Append the new teams' rows of the roster to this CSV file, each with its token
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

impl Import {
    pub(super) async fn run(self, admin: &mut Admin, style: Style) -> anyhow::Result<()> {
        let column =
            self.column.map_or(if self.no_header { Column::Only } else { Column::Usual }, Column::Named);
        let roster = roster::read(&format::read_text(&self.file)?, &column)
            .with_context(|| format::file_name(&self.file))?;
        let Some(path) = self.out else { return print_rows(style, add_missing(admin, &roster).await?) };
        // A token is shown only once, so the file must be ready before any is made.
        let failure = || format!("cannot append to {}", path.display());
        let mut file =
            open(&path, &with_token(&roster, &roster.header, TOKEN_HEADER)).with_context(failure)?;
        let added = add_missing(admin, &roster).await?;
        let tokens: HashMap<_, _> = added.iter().map(|new| (&new.team, &new.token)).collect();
        let rows = roster
            .rows
            .iter()
            .filter_map(|row| Some(with_token(&roster, row, tokens.get(&row[roster.column])?)));
        if let Err(error) = file.write_all(csv_of(rows).as_bytes()).and_then(|()| file.sync_all()) {
            print_rows(style, added)?;
            return Err(error).context(failure() + ", so the tokens are printed above");
        }
        let names: Vec<_> = added.iter().map(|new| &new.team).collect();
        style.print(&json!({ "added": names }), || {
            format!("new teams: {}; the tokens are in {}", names.len(), path.display())
        })
    }
}

async fn add_missing(admin: &mut Admin, roster: &Roster) -> anyhow::Result<Vec<TeamToken>> {
    let known = admin.call(Client::list_teams, ListTeamsRequest {}).await?.teams;
    let known: HashSet<String> = known.iter().map(|team| team.name.nfc().collect()).collect();
    // A team that was added with an apostrophe before a formula has it in exports too.
    let is_known = |name: &String| known.contains(name) || known.contains(&format!("'{name}"));
    let (old, names): (Vec<_>, Vec<_>) = roster.teams.iter().cloned().partition(is_known);
    if !old.is_empty() {
        tracing::info!("{} of the teams are there already, and keep their tokens", old.len());
    }
    Ok(admin.call(Client::add_teams, AddTeamsRequest { names }).await?.teams)
}

/// A row of the roster with a token at its end, in place of any that it had.
fn with_token(roster: &Roster, row: &[String], token: &str) -> Vec<String> {
    let kept = row.iter().zip(&roster.header).filter(|(_, title)| *title != TOKEN_HEADER);
    kept.map(|(cell, _)| cell.clone()).chain([token.to_owned()]).collect()
}

/// Opens a file for appending rows under this header. A new one is private.
fn open(path: &Path, header: &[String]) -> anyhow::Result<File> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let (mut file, mut text) = (options.read(true).append(true).create(true).open(path)?, String::new());
    file.read_to_string(&mut text)?;
    let Some(first) = spreadsheet::rows(text.trim_start_matches('\u{feff}'), b',').next() else {
        file.write_all(csv_of([header]).as_bytes())?;
        return Ok(file);
    };
    let found: Vec<String> = first.iter().map(unguarded).collect();
    ensure!(found == header, "its columns are {found:?}, but the roster needs {header:?}: name another file");
    if !text.ends_with(['\n', '\r']) {
        writeln!(file)?;
    }
    Ok(file)
}
