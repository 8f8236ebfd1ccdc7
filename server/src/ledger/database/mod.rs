//! The durable ledger: the same SQL on SQLite and on PostgreSQL.

mod appends;
mod connections;
mod hosting;
mod records;
mod runs;
mod sqlite;

use std::path::Path;
use std::sync::Arc;

use prometheus_client::metrics::histogram::Histogram;
use tokio::sync::Mutex;

pub(crate) use hosting::{NewTarget, StoredTarget, StoredTeam};
pub(crate) use records::{Entry, RunSummary};
pub use sqlite::back_up;

use self::appends::Appends;
use self::connections::Connections;
use super::{Charge, LedgerError, Run};

/// PostgreSQL keeps a statement's plan while the tables grow. These settings make it use the indexes from the start.
const POSTGRES_SETTINGS: &str = "
    SET enable_seqscan = off; SET enable_bitmapscan = off; SET enable_hashjoin = off; SET enable_mergejoin = off;
    SET jit = off; SET client_min_messages = warning";

pub(crate) struct Database {
    connections: Arc<Connections>,
    appends: Appends,
    last_scores: Mutex<Option<records::Scores>>,
}

impl Database {
    /// Opens or makes the SQLite ledger in a folder. `group_sizes` observes each commit of charges.
    pub async fn sqlite(folder: &Path, group_sizes: Histogram) -> Result<Self, LedgerError> {
        Self::open(&sqlite::create(folder)?, sqlite::SETTINGS, group_sizes).await
    }

    /// Opens or makes the ledger in a PostgreSQL database.
    pub async fn postgres(url: &str, group_sizes: Histogram) -> Result<Self, LedgerError> {
        if !url.starts_with("postgres://") && !url.starts_with("postgresql://") {
            return Err(LedgerError::database("the URL does not start with postgres://"));
        }
        Self::open(url, POSTGRES_SETTINGS, group_sizes).await
    }

    async fn open(url: &str, settings: &'static str, group_sizes: Histogram) -> Result<Self, LedgerError> {
        let connections = Arc::new(Connections::open(url, settings).await?);
        let appends = Appends::new(connections.clone(), group_sizes);
        Ok(Self { connections, appends, last_scores: Mutex::default() })
    }

    pub async fn append(&self, run: Arc<Run>, charge: Charge) -> Result<bool, LedgerError> {
        self.appends.append(run, charge).await
    }

    pub async fn close(&self) {
        self.connections.close().await;
    }
}
