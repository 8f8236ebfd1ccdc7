//! How a teacher is set up.

use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;

use arboracle_proto::v1;

use crate::Offer;

/// The trees in one membership batch.
pub(crate) const BATCH_TREES: usize = 1 << 18;
/// In one batch, the sum over its columns of the context's length times the number of trees.
pub(crate) const BATCH_WORK: usize = 1 << 26;
/// The hypotheses in one request.
pub(crate) const HYPOTHESES: usize = 16;
pub(crate) const HYPOTHESIS_STATES: usize = 1 << 20;
pub(crate) const HYPOTHESIS_TRANSITIONS: usize = 1 << 20;
/// The trees in one page of a sample.
pub(crate) const PAGE_TREES: u64 = 1 << 14;

/// What [`Server::start`](crate::Server::start) takes.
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
    /// In this process, for a learner in the same one. There are no teams, and all work runs where it is asked for.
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

/// What each team may send to one server. Anonymous callers share one allowance.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Limits {
    /// The size of one encoded request. All of a team's requests in progress may have four times as much.
    pub request_bytes: usize,
    /// The requests in progress.
    pub concurrency: usize,
    /// The requests in a second.
    pub rate: u32,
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

impl Default for Limits {
    fn default() -> Self {
        Self { request_bytes: 16 << 20, concurrency: 128, rate: 50_000 }
    }
}

impl Limits {
    pub(crate) fn published(&self) -> v1::Limits {
        v1::Limits {
            request_bytes: self.request_bytes as u64,
            batch_trees: BATCH_TREES as u64,
            batch_work: BATCH_WORK as u64,
            hypotheses: HYPOTHESES as u64,
            hypothesis_states: HYPOTHESIS_STATES as u64,
            hypothesis_transitions: HYPOTHESIS_TRANSITIONS as u64,
            page_trees: PAGE_TREES,
        }
    }
}
