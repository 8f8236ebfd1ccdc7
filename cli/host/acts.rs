//! `arboracle acts`.

use arboracle_proto::v1::ListActsRequest;
use arboracle_server::export::time_text;
use serde::Serialize;

use super::{Admin, Client};
use crate::Exit;
use crate::output::{self, Style};
use crate::remote::Remote;

/// List each change that the host has made to a teacher, with its reason
#[derive(clap::Args)]
#[command(after_help = "\
This needs the admin token.

Example:
  arboracle acts")]
pub struct Args {
    #[command(flatten)]
    style: Style,
    #[command(flatten)]
    remote: Remote,
}

#[derive(Serialize)]
struct Row {
    time: String,
    act: String,
    reason: String,
}

impl Args {
    #[tokio::main(flavor = "current_thread")]
    pub async fn run(self) -> anyhow::Result<Exit> {
        let (mut admin, mut rows, mut after) = (Admin::new(&self.remote, None)?, Vec::new(), 0);
        while let page = admin.call(Client::list_acts, ListActsRequest { after }).await?.acts
            && let Some(last) = page.last()
        {
            after = last.number;
            rows.extend(page.into_iter().map(|act| Row {
                time: time_text(act.time_ms),
                act: act.what,
                reason: act.reason,
            }));
        }
        let cells = |row: &Row| {
            let reason =
                if row.reason.is_empty() { String::new() } else { format!(" (reason: {})", row.reason) };
            [row.time.clone(), row.act.clone() + &reason]
        };
        self.style.print(&rows, || output::table(rows.iter().map(cells)))?;
        Ok(Exit::Done)
    }
}
