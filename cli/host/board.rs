//! `arboracle board`.

use std::collections::BTreeMap;

use arboracle_proto::MAX_MESSAGE_BYTES;
use arboracle_proto::v1::board_client::BoardClient;
use arboracle_proto::v1::{self, BoardRow, TargetGrades};
use arboracle_server::export;
use serde::Serialize;
use serde_json::json;

use super::{Admin, Client, Why, moment, reply, seconds};
use crate::Exit;
use crate::output::{self, Style};
use crate::remote::Remote;

/// Rank the teams by ranked runs solved, then by credit, then by the cost of the runs that scored
#[derive(clap::Args)]
#[command(mut_args(|option| option.global(true)), after_help = "\
Examples:
  arboracle board --server https://example.org:50051
  arboracle board --by-target --csv > grades.csv
  arboracle board freeze 2030-06-01T11:00Z")]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
    /// Add a column for each ranked target, with the cost of a solved run
    #[arg(long)]
    by_target: bool,
    #[command(flatten)]
    style: Style,
    /// Print CSV instead of text
    #[arg(long, conflicts_with = "json")]
    csv: bool,
    #[command(flatten)]
    remote: Remote,
}

#[derive(clap::Subcommand)]
enum Action {
    /// From a time on, show everyone but the host the board as it stood then
    Freeze {
        /// Such as `now` or 2030-06-01T11:00Z
        #[arg(value_parser = seconds)]
        time: i64,
        #[command(flatten)]
        why: Why,
    },
    /// Show everyone the live board again
    Unfreeze(Why),
}

#[derive(Serialize)]
struct Row<'a> {
    #[serde(flatten)]
    sums: &'a BoardRow,
    #[serde(skip_serializing_if = "Option::is_none")]
    targets: Option<BTreeMap<&'a str, serde_json::Value>>,
}

impl Args {
    #[tokio::main(flavor = "current_thread")]
    pub async fn run(self) -> anyhow::Result<Exit> {
        let (at, why) = match self.action {
            Some(Action::Freeze { time, why }) => (Some(time), why),
            Some(Action::Unfreeze(why)) => (None, why),
            None => return self.print().await.map(|()| Exit::Done),
        };
        Admin::new(&self.remote, why.reason)?
            .call(Client::freeze_board, v1::FreezeBoardRequest { at })
            .await?;
        let text =
            || at.map_or("the board is live".into(), |at| format!("the board freezes at {}", moment(at)));
        self.style.print(&json!({ "frozen_at": at }), text)?;
        Ok(Exit::Done)
    }

    async fn print(&self) -> anyhow::Result<()> {
        let connection = super::connection(&self.remote)?;
        let mut client = BoardClient::new(connection.channel()?).max_decoding_message_size(MAX_MESSAGE_BYTES);
        let (board, targets) = if self.by_target {
            let grades = reply(client.get_grades(v1::GetGradesRequest {}).await, &connection)?;
            (grades.board.unwrap_or_default(), grades.targets)
        } else {
            (reply(client.get_board(v1::GetBoardRequest {}).await, &connection)?, Vec::new())
        };
        if let Some(at) = board.frozen_at {
            output::note(format_args!(
                "the board is frozen, as it stood at {}",
                export::time_text(at.saturating_mul(1000))
            ));
        }
        let cells = export::board_cells(&board.rows, &targets);
        if self.csv {
            return output::text(export::csv_of(cells));
        }
        let row = |sums| Row { sums, targets: self.by_target.then(|| grades_of(&sums.team, &targets)) };
        self.style.print(&board.rows.iter().map(row).collect::<Vec<_>>(), || output::table(cells))
    }
}

fn grades_of<'a>(team: &str, targets: &'a [TargetGrades]) -> BTreeMap<&'a str, serde_json::Value> {
    let grade_at = |target: &'a TargetGrades| {
        let grade = target.grades.iter().find(|grade| grade.team == team);
        let grade = grade.map(|own| json!({ "solved": own.solved, "credit": own.credit, "cost": own.cost }));
        (&*target.target, json!(grade))
    };
    targets.iter().map(grade_at).collect()
}
