//! How a teacher is set up.

use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;

use crate::ledger::LedgerError;
use crate::limits::Limits;
use crate::targets::{Offer, OfferError};

/// What [`Server::start`](crate::Server::start) takes.
///
/// ```
/// use arboracle_server::{Config, Storage, bundled};
///
/// let mut config = Config::new(Storage::Sqlite("arboracle-data".into()));
/// config.offers = bundled::offers();
/// config.admin_token = Some("a long secret".into());
/// config.limits.rate = 1000;
/// ```
#[non_exhaustive]
pub struct Config {
    /// Where to listen. By default a free port on loopback.
    pub listen: SocketAddr,
    /// Where the ledger is.
    pub storage: Storage,
    /// Practice targets to host, beside those that the ledger has. A later one replaces an earlier of its name.
    pub offers: Vec<Offer>,
    /// The host's token. Without one, nobody can call `Admin`.
    pub admin_token: Option<String>,
    /// Whether callers without a token may practise. By default they may if `listen` is on loopback.
    pub anonymous: Option<bool>,
    /// Serve TLS instead of plain HTTP.
    pub tls: Option<Tls>,
    /// What each team may send.
    pub limits: Limits,
}

/// Where a ledger is kept.
#[non_exhaustive]
pub enum Storage {
    /// In this process, for a learner in the same one. There are no teams and no worker threads.
    Memory,
    /// In an SQLite file in this folder.
    Sqlite(PathBuf),
    /// In the PostgreSQL database at this URL, which several servers may share.
    Postgres(String),
}

/// A server's identity.
pub struct Tls {
    /// The certificate chain, in PEM.
    pub certificate: Vec<u8>,
    /// The private key, in PEM.
    pub key: Vec<u8>,
}

/// Why a teacher did not start.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages explain the variants")]
#[non_exhaustive]
pub enum StartError {
    #[error("cannot listen on {0}")]
    Listen(SocketAddr, #[source] std::io::Error),
    #[error("cannot use the TLS certificate and key")]
    Tls(#[source] Box<dyn std::error::Error + Send + Sync>),
    #[error("cannot open the ledger")]
    Ledger(#[from] LedgerError),
    #[error(transparent)]
    Offer(#[from] OfferError),
}

impl Config {
    /// A teacher on a free loopback port, with no targets but those in its ledger.
    pub fn new(storage: Storage) -> Self {
        Self {
            listen: (Ipv4Addr::LOCALHOST, 0).into(),
            storage,
            offers: Vec::new(),
            admin_token: None,
            anonymous: None,
            tls: None,
            limits: Limits::default(),
        }
    }

    /// A teacher for a learner in the same process: on loopback, with a ledger in memory and no limit on the rate.
    pub fn embedded(offers: Vec<Offer>) -> Self {
        let limits = Limits { rate: u32::MAX, concurrency: 1 << 16, ..Limits::default() };
        Self { offers, limits, ..Self::new(Storage::Memory) }
    }
}
