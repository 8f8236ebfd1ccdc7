//! `arboracle serve`.

use std::net::{SocketAddr, ToSocketAddrs};
use std::path::{Path, PathBuf};

use anyhow::Context;
use arboracle_proto::MAX_MESSAGE_BYTES;
use arboracle_server::{Config, Limits, Server, Storage, Tls, admin_token_file, bundled};
use clap::builder::{BoolishValueParser, RangedU64ValueParser};

use crate::files::Reading;
use crate::{Exit, output};

/// Where a teacher listens unless told otherwise.
pub const DEFAULT_ADDRESS: &str = "127.0.0.1:50051";
/// Where it keeps its files unless told otherwise.
pub const DEFAULT_DATA: &str = "arboracle-data";

/// Run a teacher that hosts targets and counts queries
#[derive(clap::Args)]
#[command(after_help = "\
The admin token is ARBORACLE_ADMIN_TOKEN, or else is made at the first start and kept in DIR/admin-token.

Examples:
  arboracle serve                          Host the bundled targets on this machine
  arboracle serve --targets my-targets     Host a folder of automata too
  arboracle serve --listen 0.0.0.0:50051 --tls-cert cert.pem --tls-key key.pem")]
pub struct Args {
    /// The address and port to listen on. Port 0 picks a free one
    #[arg(long, env = "ARBORACLE_LISTEN", value_name = "ADDR", default_value = DEFAULT_ADDRESS, value_parser = address)]
    listen: SocketAddr,
    /// The folder for the SQLite ledger and the admin token
    #[arg(long, env = "ARBORACLE_DATA", value_name = "DIR", default_value = DEFAULT_DATA)]
    data: PathBuf,
    /// Keep the ledger in PostgreSQL, which several servers may share: postgres://USER:PASSWORD@HOST/NAME
    #[arg(long, env = "ARBORACLE_DATABASE", value_name = "URL", hide_env_values = true)]
    database: Option<String>,
    /// Host each file of an automaton or a grammar in this folder for practice
    #[arg(long, env = "ARBORACLE_TARGETS", value_name = "DIR")]
    targets: Option<PathBuf>,
    /// Do not add the bundled targets
    #[arg(long, env = "ARBORACLE_NO_BUNDLED", value_parser = BoolishValueParser::new())]
    no_bundled: bool,
    /// Let callers without a token practise and see the board [default: only when listening on loopback]
    #[arg(long, env = "ARBORACLE_ANONYMOUS", value_name = "yes|no", num_args = 0..=1, default_missing_value = "yes")]
    #[arg(value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    anonymous: Option<bool>,
    /// Serve TLS with this PEM certificate chain
    #[arg(long, env = "ARBORACLE_TLS_CERT", value_name = "FILE", requires = "tls_key")]
    tls_cert: Option<PathBuf>,
    /// The certificate's PEM private key
    #[arg(long, env = "ARBORACLE_TLS_KEY", value_name = "FILE", requires = "tls_cert")]
    tls_key: Option<PathBuf>,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    limits: TeamLimits,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Limits for each team")]
struct TeamLimits {
    /// The size of one request
    #[arg(long, env = "ARBORACLE_REQUEST_BYTES", value_name = "N", default_value_t = Limits::default().request_bytes)]
    #[arg(value_parser = RangedU64ValueParser::<usize>::new().range(64 << 10..=MAX_MESSAGE_BYTES as u64))]
    request_bytes: usize,
    /// Requests in progress at once
    #[arg(long, env = "ARBORACLE_CONCURRENCY", value_name = "N", default_value_t = Limits::default().concurrency)]
    #[arg(value_parser = RangedU64ValueParser::<usize>::new().range(1..))]
    concurrency: usize,
    /// Requests in a second
    #[arg(long, env = "ARBORACLE_RATE", value_name = "N", default_value_t = Limits::default().rate)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    rate: u32,
    /// The room that its practice runs may take in the ledger
    #[arg(long, env = "ARBORACLE_PRACTICE_BYTES", value_name = "N", default_value_t = Limits::default().practice_bytes)]
    practice_bytes: u64,
}

impl Args {
    #[tokio::main]
    pub async fn run(self) -> anyhow::Result<Exit> {
        let config = self.config()?;
        if config.tls.is_none() && !config.listen.ip().is_loopback() {
            tracing::warn!(
                "serving without TLS: beyond this machine, put a proxy with TLS in front or pass --tls-cert"
            );
        }
        let stopped = stop_signal().context("cannot listen for signals")?;
        tokio::pin!(stopped);
        let server = tokio::select! {
            server = Server::start(config) => server?,
            () = &mut stopped => return Ok(Exit::Done),
        };
        output::line(format_args!("listening on {}", server.url()))?;
        stopped.await;
        tracing::info!("stopping");
        server.stop().await;
        // Dropping the runtime would wait for comparisons whose answers can no longer leave.
        std::process::exit(Exit::Done as i32)
    }

    fn config(self) -> anyhow::Result<Config> {
        let database = self.database.filter(|url| !url.is_empty());
        let mut config =
            Config::new(database.map_or_else(|| Storage::Sqlite(self.data.clone()), Storage::Postgres));
        (config.listen, config.anonymous) = (self.listen, self.anonymous);
        config.limits.request_bytes = self.limits.request_bytes;
        config.limits.concurrency = self.limits.concurrency;
        config.limits.rate = self.limits.rate;
        config.limits.practice_bytes = self.limits.practice_bytes;
        if !self.no_bundled {
            config.offers = bundled::offers();
        }
        if let Some(folder) = &self.targets {
            config.offers.extend(self.reading.folder(folder)?);
        }
        if let (Some(certificate), Some(key)) = (&self.tls_cert, &self.tls_key) {
            config.tls = Some(Tls { certificate: read(certificate)?.into(), key: read(key)?.into() });
        }
        config.admin_token = Some(admin_token(&self.data)?);
        Ok(config)
    }
}

/// The admin token in the environment, if there is one.
pub fn admin_token_variable() -> Option<String> {
    std::env::var("ARBORACLE_ADMIN_TOKEN").ok().filter(|token| !token.trim().is_empty())
}

fn admin_token(data: &Path) -> anyhow::Result<String> {
    if let Some(token) = admin_token_variable() {
        return Ok(token);
    }
    let file = admin_token_file(data).with_context(|| format!("cannot write to {}", data.display()))?;
    tracing::info!("the admin token is in {}", file.display());
    read(&file)
}

fn read(path: &Path) -> anyhow::Result<String> {
    std::fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))
}

fn address(text: &str) -> Result<SocketAddr, String> {
    let address = text.to_socket_addrs().ok().and_then(|mut addresses| addresses.next());
    address.ok_or_else(|| format!("expected an address and a port, such as {DEFAULT_ADDRESS}"))
}

/// Ends on Ctrl-C or on a request to terminate, even one that comes before it is awaited.
#[cfg(unix)]
fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

#[cfg(windows)]
fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move { _ = interrupt.recv().await })
}
