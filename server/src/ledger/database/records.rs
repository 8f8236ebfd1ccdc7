//! Reading results: the board, runs and transcripts.

use std::time::Instant;

use arboracle_proto::v1::EntryKind;
use futures::TryStreamExt;
use hashbrown::HashMap;
use sqlx::any::AnyRow;
use sqlx::{Row, query};

use super::Database;
use super::connections::TIMEOUT;
use super::runs::run_state;
use crate::ledger::{LedgerError, RunState};

/// A page of a transcript ends with the entry that passes this size.
const PAGE_BYTES: usize = 1 << 20;

/// A run with its last entry.
pub(crate) struct RunSummary {
    pub id: i64,
    pub owner: i64,
    pub target: i64,
    pub started_ms: i64,
    pub updated_ms: i64,
    pub state: RunState,
}

/// One step of a run, with the run's state after it.
pub(crate) struct Entry {
    pub kind: EntryKind,
    pub time_ms: i64,
    pub state: RunState,
    pub request: Vec<u8>,
    pub answer: Vec<u8>,
}

/// Sums over a team's solved ranked runs.
#[derive(Clone, Copy, Default)]
pub(crate) struct Score {
    pub solved: u64,
    pub cost: u64,
    pub mq: u64,
    pub eq: u64,
}

pub(super) struct Scores {
    read_at: Instant,
    by_team: HashMap<i64, Score>,
}

impl Database {
    /// The score of each team that has one.
    ///
    /// Callers that arrive during one reading share the next. So many viewers take one connection, and none sees a
    /// score from before it asked.
    pub async fn scores(&self) -> Result<HashMap<i64, Score>, LedgerError> {
        let asked_at = Instant::now();
        let mut last = self.last_scores.lock().await;
        if let Some(scores) = last.as_ref().filter(|scores| scores.read_at > asked_at) {
            return Ok(scores.by_team.clone());
        }
        // PostgreSQL sums integers into a decimal type.
        let select = query(
            "SELECT owner, COUNT(*), CAST(SUM(cost) AS BIGINT), CAST(SUM(mq) AS BIGINT), CAST(SUM(eq) AS BIGINT)
             FROM solved_runs WHERE target IN (SELECT id FROM targets WHERE ranked = 1) GROUP BY owner",
        );
        let mut scores = Scores { read_at: Instant::now(), by_team: HashMap::new() };
        for row in self.connections.read(select).await? {
            let sum = |column| row.try_get(column).map(i64::cast_unsigned);
            let score = Score { solved: sum(1)?, cost: sum(2)?, mq: sum(3)?, eq: sum(4)? };
            scores.by_team.insert(row.try_get(0)?, score);
        }
        Ok(last.insert(scores).by_team.clone())
    }

    /// The next page of all runs, or of one target's, in the order of their ids.
    pub async fn summaries(&self, target: Option<i64>, after: i64) -> Result<Vec<RunSummary>, LedgerError> {
        let select = match target {
            None => query("SELECT * FROM standings WHERE id > $1 ORDER BY id LIMIT 2000"),
            Some(_) => query("SELECT * FROM standings WHERE id > $1 AND target = $2 ORDER BY id LIMIT 2000"),
        };
        let select = target.into_iter().fold(select.bind(after), |select, target| select.bind(target));
        self.connections.read(select).await?.iter().map(summary).collect()
    }

    pub async fn summary(&self, run: i64) -> Result<Option<RunSummary>, LedgerError> {
        let rows = self.connections.read(query("SELECT * FROM standings WHERE id = $1").bind(run)).await?;
        rows.first().map(summary).transpose()
    }

    /// The next page of a run's entries.
    pub async fn transcript(&self, run: i64, after: i64) -> Result<Vec<Entry>, LedgerError> {
        let select = query("SELECT * FROM entries WHERE run = $1 AND number > $2 ORDER BY number LIMIT 2000");
        let mut rows = select.bind(run).bind(after).fetch(&self.connections.readers);
        let (mut entries, mut bytes) = (Vec::new(), 0);
        while bytes < PAGE_BYTES
            && let Some(row) = tokio::time::timeout(TIMEOUT, rows.try_next()).await??
        {
            let (request, answer) = (row.try_get("request")?, row.try_get::<Vec<u8>, _>("answer")?);
            bytes += answer.len();
            entries.push(Entry { request, answer, ..entry(&row)? });
        }
        Ok(entries)
    }

    /// Entry number `last` of a run and every `stride`-th before it, in order, without requests and answers.
    pub async fn history(&self, run: i64, last: i64, stride: i64) -> Result<Vec<Entry>, LedgerError> {
        let select = query(
            "WITH RECURSIVE wanted (number) AS (
                 SELECT CAST($2 AS BIGINT) UNION ALL SELECT number - $3 FROM wanted WHERE number > $3)
             SELECT number, kind, time_ms, status, mq, mq_nodes, eq, samples, requests, cost
             FROM entries WHERE run = $1 AND number IN (SELECT number FROM wanted) ORDER BY number",
        );
        self.connections.read(select.bind(run).bind(last).bind(stride)).await?.iter().map(entry).collect()
    }
}

fn summary(row: &AnyRow) -> Result<RunSummary, LedgerError> {
    let started_ms = row.try_get("started_ms")?;
    Ok(RunSummary {
        id: row.try_get("id")?,
        owner: row.try_get("owner")?,
        target: row.try_get("target")?,
        started_ms,
        updated_ms: row.try_get::<Option<i64>, _>("time_ms")?.unwrap_or(started_ms),
        state: run_state(row)?,
    })
}

fn entry(row: &AnyRow) -> Result<Entry, LedgerError> {
    let kind = EntryKind::try_from(row.try_get::<i64, _>("kind")? as i32).map_err(LedgerError::damaged)?;
    let (time_ms, state) = (row.try_get("time_ms")?, run_state(row)?);
    Ok(Entry { kind, time_ms, state, request: Vec::new(), answer: Vec::new() })
}
