//! Starting, reading and deleting runs.

use sqlx::{Connection, Row, query};

use super::Database;
use super::records::{RunSummary, run_state};
use crate::clock;
use crate::ledger::{LedgerError, Lookup, NewRun, PageEnd, RequestHash, Run};

/// The most entries that one transaction deletes, so that charges never wait long for it.
const PRUNED_AT_ONCE: i64 = 5000;

impl Database {
    pub async fn insert_run(&self, run: &NewRun) -> Result<(), LedgerError> {
        let insert = query(
            "INSERT INTO runs (id, owner, target, started_ms, learner, start_bytes) VALUES ($1, $2, $3, $4, $5, $6)
             ON CONFLICT DO NOTHING",
        );
        let insert = insert.bind(run.id).bind(run.owner).bind(run.target).bind(clock::now_ms());
        let insert = insert.bind(&run.learner).bind(run.bytes().cast_signed());
        let job = self.connections.write(async |connection| {
            let mut transaction = connection.begin().await?;
            let is_new = insert.execute(&mut *transaction).await?.rows_affected() == 1;
            if let Some(instance) = run.instance.as_deref().filter(|_| is_new) {
                let insert = query("INSERT INTO instances (run, automaton) VALUES ($1, $2)");
                insert.bind(run.id).bind(instance).execute(&mut *transaction).await?;
            }
            Ok(transaction.commit().await?)
        });
        job.await
    }

    pub async fn run(&self, id: i64, epoch: i64) -> Result<Option<Run>, LedgerError> {
        let rows =
            self.connections.read(query("SELECT owner, target FROM runs WHERE id = $1").bind(id)).await?;
        rows.first().map(|row| Ok(Run::new(id, row.try_get(0)?, row.try_get(1)?, epoch))).transpose()
    }

    /// The encoded automaton of a run in a family.
    pub async fn instance(&self, run: i64) -> Result<Vec<u8>, LedgerError> {
        self.connections.read_value(query("SELECT automaton FROM instances WHERE run = $1").bind(run)).await
    }

    pub async fn look_up(&self, run: i64, request: RequestHash) -> Result<Lookup, LedgerError> {
        let select = query(
            "SELECT standings.*, (SELECT epoch FROM server WHERE id = 1) AS epoch,
                    (SELECT answer FROM entries WHERE request = $2) AS answer
             FROM standings WHERE id = $1",
        );
        let row = self
            .connections
            .read(select.bind(run).bind(&request[..]))
            .await?
            .pop()
            .ok_or(LedgerError::Pruned)?;
        Ok(Lookup { state: run_state(&row)?, epoch: row.try_get("epoch")?, answer: row.try_get("answer")? })
    }

    pub async fn has_reached(&self, run: i64, PageEnd { kind, end }: PageEnd) -> Result<bool, LedgerError> {
        let select = query(
            "SELECT run FROM entries WHERE run = $1 AND sample_kind IN (0, $2) AND sample_end >= $3 LIMIT 1",
        );
        let select = select.bind(run).bind(kind as i64).bind(i64::try_from(end).unwrap_or(i64::MAX));
        Ok(!self.connections.read(select).await?.is_empty())
    }

    /// Whether a run was ever solved, even if it is void now.
    pub async fn was_solved(&self, run: &Run) -> Result<bool, LedgerError> {
        let select = query("SELECT run FROM entries WHERE target = $1 AND owner = $2 AND status = 2");
        let rows = self.connections.read(select.bind(run.target).bind(run.owner)).await?;
        Ok(rows.iter().any(|row| row.try_get(0).is_ok_and(|solved: i64| solved == run.id)))
    }

    /// The room that an owner's practice runs take.
    pub async fn practice_bytes(&self, owner: i64) -> Result<u64, LedgerError> {
        // PostgreSQL sums integers into a decimal type.
        let select = query(
            "SELECT CAST(COALESCE(SUM(start_bytes + COALESCE(bytes, 0)), 0) AS BIGINT) FROM standings
             WHERE owner = $1 AND (SELECT ranked FROM targets WHERE id = standings.target) = 0",
        );
        self.connections.read_value(select.bind(owner)).await.map(i64::cast_unsigned)
    }

    /// Deletes runs, a few at a time. A long run first loses its earlier entries, which leaves its counts as they are.
    pub async fn delete_runs(&self, runs: &[RunSummary]) -> Result<(), LedgerError> {
        let (mut group, mut entries) = (Vec::new(), 0);
        for run in runs {
            for end in (PRUNED_AT_ONCE..run.state.entries).step_by(PRUNED_AT_ONCE as usize) {
                let delete =
                    query("DELETE FROM entries WHERE run = $1 AND number <= $2").bind(run.id).bind(end);
                self.connections.write(async |connection| Ok(delete.execute(connection).await?)).await?;
            }
            group.push(run.id);
            entries += 20 + run.state.entries;
            if entries >= PRUNED_AT_ONCE {
                self.delete_group(std::mem::take(&mut group)).await?;
                entries = 0;
            }
        }
        if group.is_empty() { Ok(()) } else { self.delete_group(group).await }
    }

    /// The new epoch makes every replica forget what it has cached of these runs.
    async fn delete_group(&self, runs: Vec<i64>) -> Result<(), LedgerError> {
        self.amend(None, async |connection, _| {
            for run in runs {
                query("DELETE FROM entries WHERE run = $1").bind(run).execute(&mut *connection).await?;
                query("DELETE FROM instances WHERE run = $1").bind(run).execute(&mut *connection).await?;
                query("DELETE FROM runs WHERE id = $1").bind(run).execute(&mut *connection).await?;
            }
            Ok(())
        })
        .await
    }
}
