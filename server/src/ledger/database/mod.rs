//! The durable ledger: the same SQL on SQLite and on PostgreSQL.

mod acts;
mod appends;
mod connections;
mod postgres;
mod records;
mod runs;
mod sqlite;
mod targets;
mod teams;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use prometheus_client::metrics::histogram::Histogram;
use sqlx::query;
use tokio::sync::Mutex;

pub(crate) use acts::Act;
pub(crate) use records::{Entry, Outcome, RunSummary};
pub use sqlite::back_up;
pub(crate) use targets::{Extension, NewTarget, StoredTarget};
pub(crate) use teams::{NewTeam, StoredTeam};

use self::appends::Appends;
use self::connections::Connections;
use super::{Charge, LedgerError, Run};
use crate::clock;

/// The ledger counts as failing for this long after a write has failed.
const FAILURE_MEMORY: Duration = Duration::from_secs(3);
/// On a full disk a tiny write may still succeed, so after a failure the probe writes this much.
const PROBE_BYTES: usize = 64 << 10;
/// A quarter of SQLite's disk is kept for ranked runs, but no more than this.
const RESERVED_BYTES: u64 = 2 << 30;

pub(crate) struct Database {
    connections: Arc<Connections>,
    appends: Appends,
    last_outcomes: Mutex<Option<records::Outcomes>>,
    /// Where an SQLite ledger is.
    folder: Option<PathBuf>,
}

impl Database {
    /// Opens or makes the SQLite ledger in a folder. `group_sizes` observes each commit of charges.
    pub async fn sqlite(folder: &Path, group_sizes: Histogram) -> Result<Self, LedgerError> {
        let connections = Connections::open(&sqlite::create(folder).await?, sqlite::SETTINGS).await?;
        Ok(Self::new(connections, Some(folder.into()), group_sizes))
    }

    /// Opens or makes the ledger in a PostgreSQL database.
    pub async fn postgres(url: &str, group_sizes: Histogram) -> Result<Self, LedgerError> {
        let url = postgres::url(url, |name| std::env::var(name).ok())?;
        Ok(Self::new(Connections::open(&url, postgres::SETTINGS).await?, None, group_sizes))
    }

    fn new(connections: Connections, folder: Option<PathBuf>, group_sizes: Histogram) -> Self {
        let connections = Arc::new(connections);
        let appends = Appends::new(connections.clone(), group_sizes);
        Self { connections, appends, last_outcomes: Mutex::default(), folder }
    }

    pub async fn append(&self, run: Arc<Run>, charge: Charge) -> Result<bool, LedgerError> {
        self.appends.append(run, charge).await
    }

    /// Checks that the database takes commits: none has failed lately, and, if it was down or `write` is set, one succeeds now.
    pub async fn probe(&self, was_up: bool, write: bool) -> Result<(), LedgerError> {
        if let Some(error) = self.connections.failed_write(FAILURE_MEMORY) {
            return Err(error);
        }
        if was_up && !write {
            return Ok(());
        }
        // Random, so that PostgreSQL cannot compress it.
        let padding: Vec<u8> = rand::random_iter().take(if was_up { 0 } else { PROBE_BYTES }).collect();
        let update =
            query("UPDATE heartbeat SET time_ms = $1, padding = $2").bind(clock::now_ms()).bind(padding);
        self.connections.write(async |connection| Ok(update.execute(connection).await.map(drop)?)).await
    }

    /// Whether the disk takes so many more bytes and still has its reserve. PostgreSQL's disk cannot be seen.
    pub fn disk_has_room(&self, bytes: u64) -> bool {
        let disk = self.folder.as_ref().and_then(|folder| fs4::statvfs(folder).ok());
        disk.is_none_or(|disk| disk.available_space() >= bytes + RESERVED_BYTES.min(disk.total_space() / 4))
    }

    pub async fn close(&self) {
        self.connections.close().await;
    }
}
