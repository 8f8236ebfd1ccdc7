//! Starting and reading single runs.

use arboracle_proto::v1::RunStatus;
use sqlx::any::AnyRow;
use sqlx::{Connection, Row, query};

use super::Database;
use crate::clock;
use crate::ledger::{LedgerError, Lookup, RequestHash, Run, RunState, Totals};

impl Database {
    pub async fn insert_run(&self, run: &Run, instance: Option<Vec<u8>>) -> Result<(), LedgerError> {
        let insert = query(
            "INSERT INTO runs (id, owner, target, started_ms) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING",
        );
        let insert = insert.bind(run.id).bind(run.owner).bind(run.target).bind(clock::now_ms());
        let job = self.connections.write(async |connection| {
            let mut transaction = connection.begin().await?;
            let is_new = insert.execute(&mut *transaction).await?.rows_affected() == 1;
            if let Some(instance) = instance.filter(|_| is_new) {
                let insert = query("INSERT INTO instances (run, automaton) VALUES ($1, $2)");
                insert.bind(run.id).bind(instance).execute(&mut *transaction).await?;
            }
            Ok(transaction.commit().await?)
        });
        job.await
    }

    pub async fn run(&self, id: i64) -> Result<Option<Run>, LedgerError> {
        let rows =
            self.connections.read(query("SELECT owner, target FROM runs WHERE id = $1").bind(id)).await?;
        rows.first().map(|row| Ok(Run::new(id, row.try_get(0)?, row.try_get(1)?))).transpose()
    }

    /// The encoded automaton of a run in a family.
    pub async fn instance(&self, run: i64) -> Result<Vec<u8>, LedgerError> {
        self.connections.read_value(query("SELECT automaton FROM instances WHERE run = $1").bind(run)).await
    }

    pub async fn look_up(&self, run: i64, request: RequestHash) -> Result<Lookup, LedgerError> {
        let select = query(
            "SELECT number, status, mq, mq_nodes, eq, samples, requests, cost,
                    (SELECT epoch FROM server WHERE id = 1) AS epoch,
                    (SELECT answer FROM entries WHERE request = $2) AS answer
             FROM standings WHERE id = $1",
        );
        let row = self.connections.read_one(select.bind(run).bind(&request[..])).await?;
        Ok(Lookup { state: run_state(&row)?, epoch: row.try_get("epoch")?, answer: row.try_get("answer")? })
    }
}

/// Reads the columns of an entry, or of `standings`.
pub(super) fn run_state(row: &AnyRow) -> Result<RunState, LedgerError> {
    let Some(entries) = row.try_get("number")? else { return Ok(RunState::default()) };
    let count = |column| row.try_get(column).map(i64::cast_unsigned);
    let counts = Totals {
        mq: count("mq")?,
        mq_nodes: count("mq_nodes")?,
        eq: count("eq")?,
        samples: count("samples")?,
        requests: count("requests")?,
        cost: count("cost")?,
    };
    let status = RunStatus::try_from(count("status")? as i32).map_err(LedgerError::damaged)?;
    Ok(RunState { entries, status, counts })
}
