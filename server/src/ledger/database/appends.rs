//! Group commits: the charges that arrive during one commit share the next.

use std::sync::Arc;

use hashbrown::{HashMap, HashSet};
use prometheus_client::metrics::histogram::Histogram;
use sqlx::{AssertSqlSafe, Row};
use tokio::sync::{mpsc, oneshot};
use tonic::Status;

use super::{Connections, Database};
use crate::clock;
use crate::ledger::{Charge, Head, LedgerError, Run, unavailable};

const MAX_GROUP: usize = 96;
const COLUMNS: &str =
    "run, number, request, kind, time_ms, status, mq, mq_nodes, eq, samples, requests, cost, answer";

pub(super) struct Append {
    run: Arc<Run>,
    charge: Charge,
    done: oneshot::Sender<Result<bool, Status>>,
}

impl Database {
    pub async fn append(&self, run: Arc<Run>, charge: Charge) -> Result<bool, Status> {
        let (done, outcome) = oneshot::channel();
        self.appends.send(Append { run, charge, done }).map_err(|_| unavailable())?;
        outcome.await.map_err(|_| unavailable())?
    }
}

/// Serves the queue, whose length the callers' quotas bound, until the ledger is dropped.
pub(super) async fn commit_in_groups(
    connections: Arc<Connections>,
    mut queue: mpsc::UnboundedReceiver<Append>,
    group_sizes: Histogram,
) {
    let mut group = Vec::new();
    while queue.recv_many(&mut group, MAX_GROUP).await > 0 {
        group_sizes.observe(group.len() as f64);
        // Replicas that take runs in the same order cannot deadlock.
        group.sort_by_key(|append| append.run.id);
        let epoch = group.iter().map(|append| append.charge.epoch).max().unwrap_or_default();
        let heads = plan(&group, epoch);
        let entries = group.iter().zip(&heads).filter_map(|(append, head)| Some((append, (*head)?)));
        let written = insert(&connections, entries.collect(), epoch).await.map_err(Status::from);
        for (append, head) in group.drain(..).zip(heads) {
            let committed = written.as_ref().map(|runs| head.filter(|_| runs.contains(&append.run.id)));
            if let Ok(Some(head)) = committed {
                append.run.advance(head);
            }
            // A caller that has left finds its answer stored when it asks again.
            let _ = append.done.send(committed.map(|head| head.is_some()).map_err(Status::clone));
        }
    }
}

/// The head after each charge that its run admits.
fn plan(group: &[Append], epoch: i64) -> Vec<Option<Head>> {
    let mut heads = HashMap::new();
    let mut requests = HashSet::new();
    let after = |Append { run, charge, .. }: &Append| {
        let head = heads.entry(run.id).or_insert_with(|| run.head());
        let fresh = charge.epoch == epoch && requests.insert(charge.request);
        *head = head.after(charge).filter(|_| fresh)?;
        Some(*head)
    };
    group.iter().map(after).collect()
}

/// Inserts all of each run's entries or none, in one commit, and gives the runs that took theirs.
async fn insert(
    connections: &Connections,
    entries: Vec<(&Append, Head)>,
    epoch: i64,
) -> Result<HashSet<i64>, LedgerError> {
    if entries.is_empty() {
        return Ok(HashSet::new());
    }
    let time = clock::now_ms();
    let mut query = sqlx::query(AssertSqlSafe(statement(entries.len()))).bind(epoch);
    for (Append { run, charge, .. }, Head { entries: number, status, counts }) in entries {
        query = query.bind(run.id).bind(number).bind(&charge.request[..]);
        query = query.bind(charge.kind as i64).bind(time).bind(status as i64);
        for count in [counts.mq, counts.mq_nodes, counts.eq, counts.samples, counts.requests, counts.cost] {
            query = query.bind(count.cast_signed());
        }
        query = query.bind(&charge.answer[..]);
    }
    // SQLite returns rows before it commits. Only reading to the end shows whether the commit failed.
    let rows = connections.write(async |connection| match query.fetch_all(connection).await {
        // Another replica was extending one of the runs at this very moment.
        Err(sqlx::Error::Database(error)) if error.is_unique_violation() => Ok(Vec::new()),
        rows => Ok(rows?),
    });
    rows.await?.iter().map(|row| Ok(row.try_get(0)?)).collect()
}

/// The keys of `entries` keep the ledger right. The conditions keep one stale run from failing its whole group.
fn statement(entries: usize) -> String {
    let width = COLUMNS.split(',').count();
    let parameters: Vec<String> = (0..entries * width).map(|index| format!("${}", index + 2)).collect();
    let rows: Vec<String> = parameters.chunks(width).map(|row| format!("({})", row.join(","))).collect();
    format!(
        "WITH fresh ({COLUMNS}) AS (VALUES {})
         INSERT INTO entries ({COLUMNS}) SELECT * FROM fresh
         WHERE $1 = (SELECT epoch FROM server WHERE id = 1) AND run NOT IN (
             SELECT run FROM fresh
             WHERE (SELECT 1 FROM entries WHERE run = fresh.run AND number = fresh.number) = 1
                OR (SELECT 1 FROM entries WHERE request = fresh.request) = 1)
         RETURNING run",
        rows.join(",")
    )
}
