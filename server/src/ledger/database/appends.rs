//! Group commits: the charges that arrive during one commit share the next.

use std::sync::Arc;

use arboracle_proto::v1::{EntryKind, RunStatus};
use hashbrown::{HashMap, HashSet};
use prometheus_client::metrics::histogram::Histogram;
use sqlx::{AssertSqlSafe, Row};
use tokio::sync::{Mutex, mpsc, oneshot};

use super::connections::Connections;
use crate::clock;
use crate::ledger::{Charge, LedgerError, Run, RunState, Totals};

const MAX_GROUP: usize = 96;
const COLUMNS: &str = "run, number, request, kind, time_ms, status, mq, mq_nodes, eq, samples, requests, cost, \
                       bytes, reopens, credit, sample_kind, sample_end, target, owner, answer";

struct Append {
    run: Arc<Run>,
    charge: Charge,
    done: oneshot::Sender<Result<bool, LedgerError>>,
}

/// Commits one group of charges at a time.
struct Committer {
    connections: Arc<Connections>,
    group_sizes: Histogram,
}

pub(super) struct Appends {
    committer: Arc<Mutex<Committer>>,
    /// The callers' quotas bound its length.
    queue: mpsc::UnboundedSender<Append>,
}

impl Appends {
    /// Starts the task that serves the queue until this is dropped.
    pub fn new(connections: Arc<Connections>, group_sizes: Histogram) -> Self {
        let committer = Arc::new(Mutex::new(Committer { connections, group_sizes }));
        let ((queue, mut waiting), shared) = (mpsc::unbounded_channel(), committer.clone());
        tokio::spawn(async move {
            while let Some(first) = waiting.recv().await {
                let committer = shared.lock().await;
                let others = std::iter::from_fn(|| waiting.try_recv().ok());
                committer.commit(std::iter::once(first).chain(others).take(MAX_GROUP).collect()).await;
            }
        });
        Self { committer, queue }
    }

    pub async fn append(&self, run: Arc<Run>, charge: Charge) -> Result<bool, LedgerError> {
        let (done, outcome) = oneshot::channel();
        let append = Append { run, charge, done };
        match self.committer.try_lock() {
            // No commit is in progress, so commit on this task and save the queue's two wake-ups.
            Ok(idle) => idle.commit(vec![append]).await,
            Err(_) => self.queue.send(append).map_err(|_| LedgerError::Timeout)?,
        }
        outcome.await.map_err(|_| LedgerError::Timeout)?
    }
}

impl Committer {
    async fn commit(&self, mut group: Vec<Append>) {
        self.group_sizes.observe(group.len() as f64);
        // Replicas that take runs in the same order cannot deadlock.
        group.sort_by_key(|append| append.run.id);
        let epoch = group.iter().map(|append| append.charge.epoch).max().unwrap_or_default();
        let states = plan(&group, epoch);
        let entries = group.iter().zip(&states).filter_map(|(append, state)| Some((append, (*state)?)));
        let written = insert(&self.connections, entries.collect(), epoch).await;
        for (append, state) in group.into_iter().zip(states) {
            let committed = written.as_ref().map(|runs| state.filter(|_| runs.contains(&append.run.id)));
            if let Ok(Some(state)) = committed {
                append.run.advance(state);
            }
            // A caller that has left finds its answer stored when it asks again.
            let _ = append.done.send(committed.map(|state| state.is_some()).map_err(LedgerError::clone));
        }
    }
}

/// The run's state after each charge, or `None` for a charge that is stale, repeated or not admitted.
fn plan(group: &[Append], epoch: i64) -> Vec<Option<RunState>> {
    let mut states = HashMap::new();
    let mut requests = HashSet::new();
    let after = |Append { run, charge, .. }: &Append| {
        let state = states.entry(run.id).or_insert_with(|| run.state());
        let fresh = charge.epoch == epoch && requests.insert(charge.request);
        *state = state.after(charge).filter(|_| fresh)?;
        Some(*state)
    };
    group.iter().map(after).collect()
}

/// Inserts all of each run's entries or none, in one commit, and gives the runs that took theirs.
async fn insert(
    connections: &Connections,
    entries: Vec<(&Append, RunState)>,
    epoch: i64,
) -> Result<HashSet<i64>, LedgerError> {
    if entries.is_empty() {
        return Ok(HashSet::new());
    }
    let time = clock::now_ms();
    let mut query = sqlx::query(AssertSqlSafe(statement(entries.len()))).bind(epoch);
    for (Append { run, charge, .. }, state) in entries.iter().copied() {
        query = query.bind(run.id).bind(state.entries).bind(&charge.request[..]);
        query = query.bind(charge.kind as i64).bind(time).bind(state.status as i64);
        let Totals { mq, mq_nodes, eq, samples, requests, cost } = state.counts;
        for count in [mq, mq_nodes, eq, samples, requests, cost, state.bytes, state.reopens] {
            query = query.bind(count.cast_signed());
        }
        let page = charge.effect.page;
        query = query.bind(state.credit.map(u64::cast_signed));
        query = query.bind(page.map(|page| page.kind as i64)).bind(page.map(|page| page.end.cast_signed()));
        let is_outcome = state.status != RunStatus::Open || charge.kind == EntryKind::Reopen;
        query = query.bind(is_outcome.then_some(run.target)).bind(is_outcome.then_some(run.owner));
        query = query.bind(&charge.answer[..]);
    }
    if let [(only, _)] = entries[..] {
        let done = connections.write(async |connection| Ok(query.execute(connection).await?)).await?;
        return Ok((done.rows_affected() == 1).then_some(only.run.id).into_iter().collect());
    }
    // SQLite returns rows before it commits. Only reading to the end shows whether the commit failed.
    let rows = connections.write(async |connection| match query.fetch_all(connection).await {
        // Another replica was extending one of the runs at this very moment.
        Err(sqlx::Error::Database(error)) if error.is_unique_violation() => Ok(Vec::new()),
        rows => Ok(rows?),
    });
    rows.await?.iter().map(|row| Ok(row.try_get(0)?)).collect()
}

/// The unique keys of `entries` are what prevents double charges. A violation would fail the whole statement, so a
/// group also filters out the runs that would cause one. A single entry needs no filter.
fn statement(entries: usize) -> String {
    let width = COLUMNS.split(',').count();
    let parameters: Vec<String> = (0..entries * width).map(|index| format!("${}", index + 2)).collect();
    if entries == 1 {
        return format!(
            "INSERT INTO entries ({COLUMNS}) SELECT {} WHERE $1 = (SELECT epoch FROM server WHERE id = 1)
             ON CONFLICT DO NOTHING",
            parameters.join(",")
        );
    }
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
