//! Starting and reading single runs.

use sqlx::{Connection, Row, query};

use super::{Database, head};
use crate::clock;
use crate::ledger::{LedgerError, Recall, RequestHash, Run};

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
        let rows = self.read(query("SELECT owner, target FROM runs WHERE id = $1").bind(id)).await?;
        rows.first().map(|row| Ok(Run::new(id, row.try_get(0)?, row.try_get(1)?))).transpose()
    }

    /// The encoded automaton of a run in a family.
    pub async fn instance(&self, run: i64) -> Result<Vec<u8>, LedgerError> {
        Ok(self
            .read_one(query("SELECT automaton FROM instances WHERE run = $1").bind(run))
            .await?
            .try_get(0)?)
    }

    pub async fn recall(&self, run: i64, request: RequestHash) -> Result<Recall, LedgerError> {
        let select = query(
            "SELECT number, status, mq, mq_nodes, eq, samples, requests, cost,
                    (SELECT epoch FROM server WHERE id = 1) AS epoch,
                    (SELECT answer FROM entries WHERE request = $2) AS answer
             FROM standings WHERE id = $1",
        );
        let row = self.read_one(select.bind(run).bind(&request[..])).await?;
        Ok(Recall { head: head(&row)?, epoch: row.try_get("epoch")?, answer: row.try_get("answer")? })
    }
}
