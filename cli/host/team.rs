//! `arboracle team`.

use anyhow::Context;
use arboracle_proto::v1;
use serde_json::json;

use super::import::Import;
use super::{Admin, Client, Why};
use crate::Exit;
use crate::output::{self, Style};
use crate::remote::Remote;

/// Add and hide teams, and replace or revoke their tokens
#[derive(clap::Args)]
#[command(mut_args(|option| option.global(true)), after_help = "\
These commands need the admin token. A team's token is shown once: the server keeps only its hash.

Examples:
  arboracle team add red
  arboracle team import roster.csv --out tokens.csv
  arboracle team token red")]
pub struct Args {
    #[command(subcommand)]
    action: Action,
    #[command(flatten)]
    why: Why,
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
    Import(Import),
    /// Keep a test team or a withdrawn one off the board. Its token and its results stay
    Hide {
        /// The team's name
        name: String,
    },
    /// Put a hidden team back on the board
    Unhide {
        /// The team's name
        name: String,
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
        let (mut admin, style) = (Admin::new(&self.remote, self.why.reason)?, self.style);
        let print_token = |team: Option<v1::TeamToken>| {
            let team = team.context("the teacher sent no token")?;
            style.print(&team, || &team.token)
        };
        match self.action {
            Action::Add { name } => {
                print_token(
                    admin
                        .call(Client::add_teams, v1::AddTeamsRequest { names: vec![name] })
                        .await?
                        .teams
                        .pop(),
                )?;
            }
            Action::Import(import) => import.run(&mut admin, style).await?,
            Action::List => {
                let teams = admin.call(Client::list_teams, v1::ListTeamsRequest {}).await?.teams;
                let row = |team: &v1::Team| {
                    let notes = [team.revoked.then_some("revoked"), team.hidden.then_some("hidden")];
                    [team.name.clone(), notes.into_iter().flatten().collect::<Vec<_>>().join(", ")]
                };
                style.print(&teams, || output::table(teams.iter().map(row)))?;
            }
            Action::Hide { name } => hide(&mut admin, name, true, style).await?,
            Action::Unhide { name } => hide(&mut admin, name, false, style).await?,
            Action::Token { name: team } => {
                print_token(admin.call(Client::replace_token, v1::ReplaceTokenRequest { team }).await?.team)?;
            }
            Action::Revoke { name } => {
                admin.call(Client::revoke_token, v1::RevokeTokenRequest { team: name.clone() }).await?;
                style.print(&json!({ "name": name, "revoked": true }), || {
                    format!("revoked the token of {name}")
                })?;
            }
        }
        Ok(Exit::Done)
    }
}

async fn hide(admin: &mut Admin, name: String, hidden: bool, style: Style) -> anyhow::Result<()> {
    admin.call(Client::hide_team, v1::HideTeamRequest { team: name.clone(), hidden }).await?;
    let text = || format!("{name} is {} the board", if hidden { "off" } else { "on" });
    style.print(&json!({ "name": name, "hidden": hidden }), text)
}
