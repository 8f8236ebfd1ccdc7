//! A pool of connections for reading, and one connection for writing.

use std::time::Duration;

use sqlx::any::{AnyPoolOptions, AnyRow};
use sqlx::{AnyConnection, AnyPool};
use tokio::sync::Mutex;

use crate::ledger::LedgerError;

/// How long a caller waits for the database before it is told to try again.
pub const TIMEOUT: Duration = Duration::from_secs(10);
const READERS: u32 = 8;

type Query<'a> = sqlx::query::Query<'a, sqlx::Any, sqlx::any::AnyArguments>;

pub struct Connections {
    pub readers: AnyPool,
    /// Writers take turns here, since SQLite's own lock is not fair.
    writer: Mutex<Option<AnyConnection>>,
}

impl Connections {
    /// Connects and migrates. Each new connection runs `settings` first.
    pub async fn open(url: &str, settings: &'static str) -> Result<Self, LedgerError> {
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
        Ok(Self { readers, writer: Mutex::default() })
    }

    /// Closes the connections, which folds SQLite's write-ahead log into the ledger's file.
    pub async fn close(&self) {
        if let Some(writer) = self.writer.lock().await.take() {
            // Everything is committed, so a failure here loses nothing.
            let _ = sqlx::Connection::close(writer).await;
        }
        self.readers.close().await;
    }

    pub async fn read(&self, query: Query<'_>) -> Result<Vec<AnyRow>, LedgerError> {
        Ok(tokio::time::timeout(TIMEOUT, query.fetch_all(&self.readers)).await??)
    }

    /// The first row, which must be there.
    pub async fn read_one(&self, query: Query<'_>) -> Result<AnyRow, LedgerError> {
        Ok(self.read(query).await?.into_iter().next().ok_or(sqlx::Error::RowNotFound)?)
    }

    /// The first column of that row.
    pub async fn read_value<T>(&self, query: Query<'_>) -> Result<T, LedgerError>
    where
        T: sqlx::Type<sqlx::Any> + for<'a> sqlx::Decode<'a, sqlx::Any>,
    {
        Ok(sqlx::Row::try_get(&self.read_one(query).await?, 0)?)
    }

    /// Runs a job on the writing connection. If the job fails, the connection is closed, which rolls it back.
    pub async fn write<T>(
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
