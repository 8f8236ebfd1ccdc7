//! The server's own row, and the transaction in which the host changes anything.

use sqlx::{AnyConnection, Connection, Row, query};

use super::Database;
use crate::clock;
use crate::ledger::LedgerError;

/// One change that the host makes.
pub(crate) struct Act {
    pub what: String,
    pub reason: String,
}

/// An act as the ledger has it.
pub(crate) struct StoredAct {
    pub epoch: i64,
    pub time_ms: i64,
    pub act: Act,
}

impl Act {
    /// Both texts are cut to a length that a page of acts can hold, and lose the zeros that PostgreSQL refuses.
    pub fn new(what: &str, reason: &str) -> Self {
        let [what, reason] =
            [what, reason].map(|text| text.chars().filter(|&c| c != '\0').take(2000).collect());
        Self { what, reason }
    }
}

impl Database {
    /// The secret that all replicas share. The first to ask gives its `proposal`.
    pub async fn secret(&self, proposal: [u8; 32]) -> Result<[u8; 32], LedgerError> {
        let insert = query("INSERT INTO server (id, epoch, secret) VALUES (1, 0, $1) ON CONFLICT DO NOTHING");
        let insert = insert.bind(&proposal[..]);
        self.connections.write(async |connection| Ok(insert.execute(connection).await?)).await?;
        let secret: Vec<u8> = self.connections.read_value(query("SELECT secret FROM server")).await?;
        secret.as_slice().try_into().map_err(LedgerError::damaged)
    }

    /// How many changes there have been.
    pub async fn epoch(&self) -> Result<i64, LedgerError> {
        self.connections.read_value(query("SELECT epoch FROM server WHERE id = 1")).await
    }

    pub async fn frozen_at(&self) -> Result<Option<i64>, LedgerError> {
        self.connections.read_value(query("SELECT frozen_at FROM server WHERE id = 1")).await
    }

    pub async fn freeze_board(&self, at: Option<i64>, act: Act) -> Result<(), LedgerError> {
        let update = query("UPDATE server SET frozen_at = $1").bind(at);
        self.amend(Some(act), async |connection, _| Ok(update.execute(connection).await.map(drop)?)).await
    }

    /// Records an act whose change is in a run's entries.
    pub async fn record(&self, act: Act) -> Result<(), LedgerError> {
        self.amend(Some(act), async |_, _| Ok(())).await
    }

    /// The next page of acts.
    pub async fn acts(&self, after: i64) -> Result<Vec<StoredAct>, LedgerError> {
        let select = query("SELECT * FROM acts WHERE epoch > $1 ORDER BY epoch LIMIT 1000").bind(after);
        let stored = |row: &sqlx::any::AnyRow| {
            let act = Act { what: row.try_get("what")?, reason: row.try_get("reason")? };
            Ok(StoredAct { epoch: row.try_get("epoch")?, time_ms: row.try_get("time_ms")?, act })
        };
        self.connections.read(select).await?.iter().map(stored).collect()
    }

    /// Makes a change and records its act in one transaction. The change gets the new epoch. Raising that first locks
    /// its row, so replicas take turns.
    pub(super) async fn amend<T>(
        &self,
        act: Option<Act>,
        change: impl AsyncFnOnce(&mut AnyConnection, i64) -> Result<T, LedgerError>,
    ) -> Result<T, LedgerError> {
        let job = self.connections.write(async |connection| {
            let mut transaction = connection.begin().await?;
            let raise = query("UPDATE server SET epoch = epoch + 1 RETURNING epoch");
            let epoch: i64 = raise.fetch_one(&mut *transaction).await?.try_get(0)?;
            let result = change(&mut transaction, epoch).await?;
            if let Some(Act { what, reason }) = &act {
                let insert = query("INSERT INTO acts (epoch, time_ms, what, reason) VALUES ($1, $2, $3, $4)");
                insert
                    .bind(epoch)
                    .bind(clock::now_ms())
                    .bind(what)
                    .bind(reason)
                    .execute(&mut *transaction)
                    .await?;
            }
            transaction.commit().await?;
            if let Some(Act { what, reason }) = &act {
                tracing::info!(reason, "{what}");
            }
            Ok(result)
        });
        job.await
    }
}
