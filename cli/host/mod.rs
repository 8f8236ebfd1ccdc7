//! The commands of someone who hosts a teacher.

pub mod acts;
pub mod backup;
pub mod board;
pub mod health;
pub mod run;
pub mod target;
pub mod team;

mod import;
mod roster;
mod submit;
mod target_list;

use anyhow::anyhow;
use arboracle_client::{Channel, Connection};
use arboracle_proto::v1::admin_client::AdminClient;
use arboracle_proto::{MAX_MESSAGE_BYTES, REASON_KEY, Reason, transport_cause};
use arboracle_server::export;
use jiff::Timestamp;
use serde::Serialize;
use tonic::metadata::MetadataValue;
use tonic::{Request, Response, Status};

use crate::output::{self, Style};
use crate::remote::Remote;
use crate::serve::{DEFAULT_DATA, admin_token_variable};

/// The host's connection. Its token is `--token`, or else ARBORACLE_ADMIN_TOKEN, or else ARBORACLE_TOKEN.
fn connection(remote: &Remote) -> anyhow::Result<Connection> {
    let mut remote = remote.clone();
    if remote.token == std::env::var("ARBORACLE_TOKEN").ok() {
        remote.token = admin_token_variable().or(remote.token);
    }
    remote.connection_or_local()
}

type Client = AdminClient<Channel>;

/// The `Admin` service of a teacher.
struct Admin {
    client: Client,
    connection: Connection,
    reason: Option<String>,
}

/// The `--reason` option.
#[derive(clap::Args)]
struct Why {
    /// Why you do this. The server records it with the act
    #[arg(long, value_name = "TEXT")]
    reason: Option<String>,
}

impl Admin {
    fn new(remote: &Remote, reason: Option<String>) -> anyhow::Result<Self> {
        let connection = connection(remote)?;
        let client = Client::new(connection.channel()?).max_decoding_message_size(MAX_MESSAGE_BYTES);
        Ok(Self { client, connection, reason })
    }

    /// Makes one call. It is not repeated, since a lost reply may have held a token.
    async fn call<Q, T>(
        &mut self,
        method: impl AsyncFnOnce(&mut Client, Request<Q>) -> Result<Response<T>, Status>,
        request: Q,
    ) -> anyhow::Result<T> {
        let mut request = Request::new(request);
        if let Some(reason) = &self.reason {
            // The server keeps no more, and headers are limited.
            let reason: String = reason.chars().take(2000).collect();
            request.metadata_mut().insert_bin(REASON_KEY, MetadataValue::from_bytes(reason.as_bytes()));
        }
        match method(&mut self.client, request).await {
            Err(status) if matches!(Reason::of(&status), Some(Reason::BadToken | Reason::Forbidden)) => {
                Err(anyhow!(
                    "{}: set ARBORACLE_ADMIN_TOKEN, which a server keeps in {DEFAULT_DATA}/admin-token by default",
                    status.message()
                ))
            }
            result => reply(result, &self.connection),
        }
    }
}

/// The message of a reply, or what went wrong in a user's terms.
fn reply<T>(result: Result<Response<T>, Status>, connection: &Connection) -> anyhow::Result<T> {
    result.map(Response::into_inner).map_err(|status| match transport_cause(&status) {
        Some(cause) => anyhow!("no answer from the teacher at {}: {cause}", connection.url()),
        None => anyhow!("{}", status.message()),
    })
}

/// Prints flat rows as CSV, or as JSON if that is asked for.
fn print_rows<Row: Serialize + Default>(style: Style, rows: Vec<Row>) -> anyhow::Result<()> {
    if style.json { style.print(&rows, String::new) } else { output::text(export::csv(rows)?) }
}

/// Reads a time. It must name its zone, since the host and the server may be in different ones.
fn seconds(text: &str) -> Result<i64, &'static str> {
    let time = if text == "now" { Ok(Timestamp::now()) } else { text.parse() };
    time.map(Timestamp::as_second).map_err(
        |_| "expected `now`, or a time with its zone such as 2030-05-01T09:00Z or 2030-05-01T09:00+02:00",
    )
}

/// A time in UTC, with a note if it has passed, so that a mistyped year shows.
fn moment(seconds: i64) -> String {
    let note = if seconds <= Timestamp::now().as_second() { " (passed)" } else { "" };
    format!("{}{note}", export::time_text(seconds.saturating_mul(1000)))
}

/// The parts of a line that tell when a target opens and closes.
pub fn times(opens: Option<i64>, closes: Option<i64>) -> impl Iterator<Item = String> {
    let part = |(what, time): (&str, Option<i64>)| Some(format!("{what} {}", moment(time?)));
    [("opens", opens), ("closes", closes)].into_iter().filter_map(part)
}
