//! Some connections for reading, and one for writing.
//!
//! A connection is kept only after a job on it has succeeded. One that fails, times out or is abandoned is closed.
//! sqlx's pool would ping it instead, with no timeout, which never ends if the database has fallen silent.

use std::io::ErrorKind;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use sqlx::any::{AnyConnectOptions, AnyRow};
use sqlx::{AnyConnection, Connection, Row};
use tokio::sync::Semaphore;
use tokio::time::timeout;

use crate::ledger::LedgerError;

/// How long a caller waits for the database before it is told to try again.
const TIMEOUT: Duration = Duration::from_secs(10);
/// How long a database that is starting is waited for.
const STARTING: Duration = Duration::from_secs(8);
/// A connection that has been idle for longer is pinged first, since the database may have restarted.
const TRUSTED_IDLE: Duration = Duration::from_millis(250);
const PING_TIMEOUT: Duration = Duration::from_secs(2);
const READERS: usize = 8;

pub type Query<'a> = sqlx::query::Query<'a, sqlx::Any, sqlx::any::AnyArguments>;

pub struct Connections {
    options: AnyConnectOptions,
    /// What each new connection runs first.
    settings: &'static str,
    reading: Semaphore,
    readers: Mutex<Vec<Idle>>,
    /// Writers take turns here, since SQLite's own lock is not fair.
    writer: tokio::sync::Mutex<Option<Idle>>,
    last_failed_write: Mutex<Option<(Instant, LedgerError)>>,
}

struct Idle {
    connection: AnyConnection,
    since: Instant,
}

impl Connections {
    /// Connects and migrates.
    pub async fn open(url: &str, settings: &'static str) -> Result<Self, LedgerError> {
        sqlx::any::install_default_drivers();
        let (readers, writer, last_failed_write) = Default::default();
        let (options, reading) = (url.parse()?, Semaphore::new(READERS));
        let connections = Self { options, settings, reading, readers, writer, last_failed_write };
        let mut connection = timeout(TIMEOUT, connections.connect()).await??;
        match sqlx::migrate!().run_direct(None, &mut connection, false).await {
            Err(sqlx::migrate::MigrateError::Execute(error)) => Err(error),
            migrated => migrated.map_err(sqlx::Error::from),
        }?;
        *connections.writer.lock().await = Some(Idle { connection, since: Instant::now() });
        Ok(connections)
    }

    /// Closes the connections, which folds SQLite's write-ahead log into the ledger's file.
    pub async fn close(&self) {
        let readers = std::mem::take(&mut *self.readers.lock());
        for idle in readers.into_iter().chain(self.writer.lock().await.take()) {
            // Everything is committed, so a failure here loses nothing.
            let _ = idle.connection.close().await;
        }
    }

    pub async fn read(&self, query: Query<'_>) -> Result<Vec<AnyRow>, LedgerError> {
        let turn = async {
            let _permit = self.reading.acquire().await;
            let idle = self.readers.lock().pop();
            let mut connection = self.reuse(idle).await?;
            let rows = query.fetch_all(&mut connection).await?;
            self.readers.lock().push(Idle { connection, since: Instant::now() });
            Ok(rows)
        };
        timeout(TIMEOUT, turn).await?
    }

    /// The first column of the first row, which must be there.
    pub async fn read_value<T>(&self, query: Query<'_>) -> Result<T, LedgerError>
    where
        T: sqlx::Type<sqlx::Any> + for<'a> sqlx::Decode<'a, sqlx::Any>,
    {
        Ok(self.read(query).await?.first().ok_or(sqlx::Error::RowNotFound)?.try_get(0)?)
    }

    /// Runs a job on the writing connection. If the job fails, the connection is closed, which rolls it back.
    pub async fn write<T>(
        &self,
        job: impl AsyncFnOnce(&mut AnyConnection) -> Result<T, LedgerError>,
    ) -> Result<T, LedgerError> {
        let turn = async {
            let mut slot = self.writer.lock().await;
            let mut connection = self.reuse(slot.take()).await?;
            let result = job(&mut connection).await?;
            *slot = Some(Idle { connection, since: Instant::now() });
            Ok(result)
        };
        let result = timeout(TIMEOUT, turn).await.unwrap_or(Err(LedgerError::Timeout));
        if let Err(error @ (LedgerError::Database(_) | LedgerError::Timeout | LedgerError::Damaged(_))) =
            &result
        {
            *self.last_failed_write.lock() = Some((Instant::now(), error.clone()));
        }
        result
    }

    /// The error of a write that failed no longer ago than this.
    pub fn failed_write(&self, within: Duration) -> Option<LedgerError> {
        self.last_failed_write.lock().clone().filter(|(at, _)| at.elapsed() < within).map(|(_, error)| error)
    }

    async fn reuse(&self, idle: Option<Idle>) -> Result<AnyConnection, LedgerError> {
        if let Some(Idle { mut connection, since }) = idle {
            if since.elapsed() < TRUSTED_IDLE
                || matches!(timeout(PING_TIMEOUT, connection.ping()).await, Ok(Ok(())))
            {
                return Ok(connection);
            }
            // The other idle connections lead to the same server.
            self.readers.lock().clear();
        }
        self.connect().await
    }

    async fn connect(&self) -> Result<AnyConnection, LedgerError> {
        let start = Instant::now();
        let mut connection = loop {
            match AnyConnection::connect_with(&self.options).await {
                Err(error) if is_starting(&error) && start.elapsed() < STARTING => {}
                connected => break connected?,
            }
            tokio::time::sleep(Duration::from_millis(100)).await;
        };
        sqlx::raw_sql(self.settings).execute(&mut connection).await?;
        Ok(connection)
    }
}

fn is_starting(error: &sqlx::Error) -> bool {
    match error {
        sqlx::Error::Io(error) => error.kind() == ErrorKind::ConnectionRefused,
        sqlx::Error::Database(error) => error.is_transient_in_connect_phase(),
        _ => false,
    }
}
