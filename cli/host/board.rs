//! `arboracle board`.

use arboracle_proto::MAX_MESSAGE_BYTES;
use arboracle_proto::v1::board_client::BoardClient;
use arboracle_proto::v1::{BoardRow, GetBoardRequest};
use arboracle_server::export;

use crate::Exit;
use crate::output::{self, Style};
use crate::remote::Remote;

/// Rank the teams by ranked runs solved, then by the cost of those runs
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  arboracle board --server https://example.org:50051
  arboracle board --csv > grades.csv")]
pub struct Args {
    #[command(flatten)]
    style: Style,
    /// Print CSV instead of text
    #[arg(long, conflicts_with = "json")]
    csv: bool,
    #[command(flatten)]
    remote: Remote,
}

impl Args {
    #[tokio::main(flavor = "current_thread")]
    pub async fn run(self) -> anyhow::Result<Exit> {
        let connection = super::connection(&self.remote)?;
        let mut client = BoardClient::new(connection.channel()?).max_decoding_message_size(MAX_MESSAGE_BYTES);
        let rows = super::reply(client.get_board(GetBoardRequest {}).await, &connection)?.rows;
        if self.csv {
            output::text(export::csv(rows)?)?;
        } else {
            self.style.print(&rows, || table(&rows))?;
        }
        Ok(Exit::Done)
    }
}

fn table(rows: &[BoardRow]) -> String {
    let header = ["rank", "team", "solved", "cost", "mq", "eq"].map(String::from);
    let cells = |row: &BoardRow| {
        let [rank, solved, cost, mq, eq] =
            [row.rank, row.solved, row.cost, row.mq, row.eq].map(|n| n.to_string());
        [rank, row.team.clone(), solved, cost, mq, eq]
    };
    output::table(std::iter::once(header).chain(rows.iter().map(cells)))
}
