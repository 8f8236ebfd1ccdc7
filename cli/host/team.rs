//! `arboracle team`.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::Context;
use arboracle_automata::format;
use arboracle_proto::v1;

use super::roster::{self, Column};
use super::{Admin, Client};
use crate::Exit;
use crate::output::{self, Style};
use crate::remote::Remote;

/// Add teams, and replace or revoke their tokens
#[derive(clap::Args)]
#[command(mut_args(|option| option.global(true)), after_help = "\
These commands need the admin token. A team's token is shown once: the server keeps only its hash.

Examples:
  arboracle team add red
  arboracle team import roster.csv > tokens.csv
  arboracle team token red")]
pub struct Args {
    #[command(subcommand)]
    action: Action,
    #[command(flatten)]
    style: Style,
    #[command(flatten)]
    remote: Remote,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Add a team and print its token
    Add {
        /// The team's name
        name: String,
    },
    /// Add the teams of a roster that are not there yet, and print their tokens as CSV
    Import {
        /// A table as a spreadsheet saves it, or `-` for standard input
        file: PathBuf,
        /// The header of the column of team names [default: team, team name, group or name]
        #[arg(long, value_name = "HEADER")]
        column: Option<String>,
        /// The file has no header: each line is a name
        #[arg(long, conflicts_with = "column")]
        no_header: bool,
    },
    /// List the teams
    List,
    /// Give a team a new token. The old one stops working, and its results stay
    Token {
        /// The team's name
        name: String,
    },
    /// Stop a team's token from working. Its results stay
    Revoke {
        /// The team's name
        name: String,
    },
}

impl Args {
    #[tokio::main(flavor = "current_thread")]
    pub async fn run(self) -> anyhow::Result<Exit> {
        let (mut admin, style) = (Admin::new(&self.remote)?, self.style);
        let print_token = |team: Option<v1::TeamToken>| {
            let team = team.context("the teacher sent no token")?;
            style.print(&team, || &team.token)
        };
        match self.action {
            Action::Add { name } => print_token(add(&mut admin, vec![name]).await?.pop())?,
            Action::Import { file, column, no_header } => {
                let column =
                    column.map_or(if no_header { Column::Only } else { Column::Usual }, Column::Named);
                super::print_rows(style, import(&mut admin, &file, &column).await?)?;
            }
            Action::List => {
                let teams = list(&mut admin).await?;
                let row =
                    |team: &v1::Team| [team.name.clone(), if team.revoked { "revoked" } else { "" }.into()];
                style.print(&teams, || output::table(teams.iter().map(row)))?;
            }
            Action::Token { name: team } => {
                print_token(admin.call(Client::replace_token, v1::ReplaceTokenRequest { team }).await?.team)?;
            }
            Action::Revoke { name } => {
                admin.call(Client::revoke_token, v1::RevokeTokenRequest { team: name.clone() }).await?;
                let team = v1::Team { name, revoked: true };
                style.print(&team, || format!("revoked the token of {}", team.name))?;
            }
        }
        Ok(Exit::Done)
    }
}

async fn add(admin: &mut Admin, names: Vec<String>) -> anyhow::Result<Vec<v1::TeamToken>> {
    Ok(admin.call(Client::add_teams, v1::AddTeamsRequest { names }).await?.teams)
}

async fn list(admin: &mut Admin) -> anyhow::Result<Vec<v1::Team>> {
    Ok(admin.call(Client::list_teams, v1::ListTeamsRequest {}).await?.teams)
}

async fn import(admin: &mut Admin, file: &Path, column: &Column) -> anyhow::Result<Vec<v1::TeamToken>> {
    let names = roster::teams(&format::read_text(file)?, column).with_context(|| format::file_name(file))?;
    let known: HashSet<String> = list(admin).await?.into_iter().map(|team| team.name).collect();
    let (old, new): (Vec<_>, Vec<_>) = names.into_iter().partition(|name| known.contains(name));
    if !old.is_empty() {
        tracing::info!("{} of the teams are there already, and keep their tokens", old.len());
    }
    add(admin, new).await
}
