//! The durable ledger: the same SQL on SQLite and on PostgreSQL.

mod appends;
mod hosting;
mod records;
mod runs;
mod sqlite;

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use arboracle_proto::v1::{BoardRow, Counts, RunStatus};
use prometheus_client::metrics::histogram::Histogram;
use sqlx::any::{AnyPoolOptions, AnyRow};
use sqlx::{AnyConnection, AnyPool, Row};
use tokio::sync::Mutex;

pub(crate) use hosting::{NewTarget, StoredTarget, StoredTeam};
pub(crate) use records::Standing;
pub use sqlite::back_up;

use super::{Head, LedgerError};

/// How long a caller waits for the database before it is told to try again.
const TIMEOUT: Duration = Duration::from_secs(10);
const READERS: u32 = 8;
/// A plan that was made while the ledger was small is kept as it grows, so it must go by the indexes from the start.
const POSTGRES_SETTINGS: &str = "
    SET enable_seqscan = off; SET enable_bitmapscan = off; SET enable_hashjoin = off; SET enable_mergejoin = off;
    SET jit = off; SET client_min_messages = warning";

pub(crate) struct Database {
    connections: Arc<Connections>,
    appends: appends::Appends,
    /// With the moment at which reading it began.
    last_board: Mutex<Option<(Instant, Vec<BoardRow>)>>,
}

struct Connections {
    readers: AnyPool,
    /// Writers take turns here, since SQLite's own lock is not fair.
    writer: Mutex<Option<AnyConnection>>,
}

impl Database {
    /// Opens or makes the SQLite ledger in a folder. `group_sizes` observes each commit of charges.
    pub async fn sqlite(folder: &Path, group_sizes: Histogram) -> Result<Self, LedgerError> {
        Self::open(&sqlite::create(folder)?, sqlite::SETTINGS, group_sizes).await
    }

    /// Opens or makes the ledger in a PostgreSQL database.
    pub async fn postgres(url: &str, group_sizes: Histogram) -> Result<Self, LedgerError> {
        if !url.starts_with("postgres://") && !url.starts_with("postgresql://") {
            return Err(LedgerError::Database("the URL does not start with postgres://".into()));
        }
        Self::open(url, POSTGRES_SETTINGS, group_sizes).await
    }

    async fn open(url: &str, settings: &'static str, group_sizes: Histogram) -> Result<Self, LedgerError> {
        sqlx::any::install_default_drivers();
        let readers = AnyPoolOptions::new()
            .max_connections(READERS)
            .acquire_timeout(TIMEOUT)
            .test_before_acquire(false)
            .after_connect(move |connection, _| {
                Box::pin(async move { sqlx::raw_sql(settings).execute(connection).await.map(drop) })
            })
            .connect(url)
            .await?;
        sqlx::migrate!().run(&readers).await.map_err(sqlx::Error::from)?;
        let connections = Arc::new(Connections { readers, writer: Mutex::default() });
        let appends = appends::Appends::new(connections.clone(), group_sizes);
        Ok(Self { connections, appends, last_board: Mutex::default() })
    }

    /// Closes the connections, which folds SQLite's write-ahead log into the ledger's file.
    pub async fn close(&self) {
        if let Some(writer) = self.connections.writer.lock().await.take() {
            // Everything is committed, so a failure here loses nothing.
            let _ = sqlx::Connection::close(writer).await;
        }
        self.connections.readers.close().await;
    }

    async fn read(&self, query: Query<'_>) -> Result<Vec<AnyRow>, LedgerError> {
        Ok(tokio::time::timeout(TIMEOUT, query.fetch_all(&self.connections.readers)).await??)
    }

    /// The first row, which must be there.
    async fn read_one(&self, query: Query<'_>) -> Result<AnyRow, LedgerError> {
        Ok(self.read(query).await?.into_iter().next().ok_or(sqlx::Error::RowNotFound)?)
    }
}

type Query<'a> = sqlx::query::Query<'a, sqlx::Any, sqlx::any::AnyArguments>;

impl Connections {
    /// Runs a job on the writing connection. A job that fails takes the connection with it, and so its transaction.
    async fn write<T>(
        &self,
        job: impl AsyncFnOnce(&mut AnyConnection) -> Result<T, LedgerError>,
    ) -> Result<T, LedgerError> {
        let turn = async {
            let mut slot = self.writer.lock().await;
            let mut connection = match slot.take() {
                Some(connection) => connection,
                None => self.readers.acquire().await?.detach(),
            };
            let result = job(&mut connection).await?;
            *slot = Some(connection);
            Ok(result)
        };
        tokio::time::timeout(TIMEOUT, turn).await?
    }
}

/// Reads the columns of an entry, or of `standings`.
fn head(row: &AnyRow) -> Result<Head, LedgerError> {
    let Some(entries) = row.try_get("number")? else { return Ok(Head::default()) };
    let count = |column| row.try_get(column).map(i64::cast_unsigned);
    let counts = Counts {
        mq: count("mq")?,
        mq_nodes: count("mq_nodes")?,
        eq: count("eq")?,
        samples: count("samples")?,
        requests: count("requests")?,
        cost: count("cost")?,
    };
    let status = RunStatus::try_from(count("status")? as i32).map_err(LedgerError::damaged)?;
    Ok(Head { entries, status, counts })
}

impl LedgerError {
    pub(crate) fn damaged(cause: impl ToString) -> Self {
        Self::Damaged(cause.to_string())
    }
}

impl From<sqlx::Error> for LedgerError {
    fn from(error: sqlx::Error) -> Self {
        match error {
            sqlx::Error::PoolTimedOut => Self::Timeout,
            // This error's text already holds its causes.
            error => Self::Database(error.to_string().into()),
        }
    }
}

impl From<std::io::Error> for LedgerError {
    fn from(error: std::io::Error) -> Self {
        Self::Database(error.into())
    }
}

impl From<tokio::time::error::Elapsed> for LedgerError {
    fn from(_: tokio::time::error::Elapsed) -> Self {
        Self::Timeout
    }
}
