//! The options that say how to reach a teacher.

use std::path::PathBuf;

use anyhow::Context;
use arboracle_client::Connection;

use crate::serve::DEFAULT_ADDRESS;

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Server")]
pub struct Remote {
    /// The teacher's address, such as http://127.0.0.1:50051
    #[arg(long, env = "ARBORACLE_SERVER", value_name = "URL")]
    pub server: Option<String>,
    /// Your token. Other users of this machine can read options, so prefer the variable
    #[arg(long, env = "ARBORACLE_TOKEN", hide_env_values = true)]
    pub token: Option<String>,
    /// Trust this PEM certificate authority instead of the system's
    #[arg(long, env = "ARBORACLE_CA_CERT", value_name = "FILE")]
    pub ca_cert: Option<PathBuf>,
    /// Send the token over plain HTTP even to another machine
    #[arg(long, env = "ARBORACLE_ALLOW_PLAINTEXT", value_parser = clap::builder::BoolishValueParser::new())]
    pub allow_plaintext: bool,
}

impl Remote {
    /// The connection to `--server`, if there is one.
    pub fn connection(&self) -> anyhow::Result<Option<Connection>> {
        let server = self.server.as_deref().filter(|url| !url.is_empty());
        server.map(|url| self.connection_to(url)).transpose()
    }

    /// The connection to `--server`, or else to where `serve` listens by default.
    pub fn connection_or_local(&self) -> anyhow::Result<Connection> {
        self.connection()?.map_or_else(|| self.connection_to(DEFAULT_ADDRESS), Ok)
    }

    fn connection_to(&self, url: &str) -> anyhow::Result<Connection> {
        let mut connection = Connection::new(url).allow_plaintext(self.allow_plaintext);
        if let Some(token) = self.token.as_deref().filter(|token| !token.is_empty()) {
            connection = connection.token(token);
        }
        if let Some(path) = &self.ca_cert {
            let pem = std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
            connection = connection.ca_certificate(pem);
        }
        Ok(connection)
    }
}
