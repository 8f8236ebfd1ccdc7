//! The commands of someone who hosts a teacher.

pub mod backup;
pub mod board;
pub mod health;
pub mod run;
pub mod target;
pub mod team;

mod roster;

use anyhow::anyhow;
use arboracle_client::{Channel, Connection};
use arboracle_proto::v1::admin_client::AdminClient;
use arboracle_proto::{MAX_MESSAGE_BYTES, Reason, transport_cause};
use arboracle_server::export;
use serde::Serialize;
use tonic::{Response, Status};

use crate::output::{self, Style};
use crate::remote::Remote;
use crate::serve::{DEFAULT_ADDRESS, DEFAULT_DATA, admin_token_variable};

/// The connection to `--server`, or else to where `serve` listens by default.
///
/// The token is `--token`, or else ARBORACLE_ADMIN_TOKEN, or else ARBORACLE_TOKEN.
fn connection(remote: &Remote) -> anyhow::Result<Connection> {
    let mut remote = remote.clone();
    if remote.token == std::env::var("ARBORACLE_TOKEN").ok() {
        remote.token = admin_token_variable().or(remote.token);
    }
    remote.connection()?.map_or_else(|| remote.connection_to(DEFAULT_ADDRESS), Ok)
}

type Client = AdminClient<Channel>;

/// The `Admin` service of a teacher.
struct Admin {
    client: Client,
    connection: Connection,
}

impl Admin {
    fn new(remote: &Remote) -> anyhow::Result<Self> {
        let connection = connection(remote)?;
        let client = Client::new(connection.channel()?).max_decoding_message_size(MAX_MESSAGE_BYTES);
        Ok(Self { client, connection })
    }

    /// Makes one call. It is not repeated, since a lost reply may have held a token.
    async fn call<Q, T>(
        &mut self,
        method: impl AsyncFnOnce(&mut Client, Q) -> Result<Response<T>, Status>,
        request: Q,
    ) -> anyhow::Result<T> {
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
