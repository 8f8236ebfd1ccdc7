//! Reading results: the board, runs and transcripts.

use std::sync::Arc;
use std::time::Instant;

use arboracle_proto::v1::{EntryKind, RunStatus};
use hashbrown::HashMap;
use sqlx::any::AnyRow;
use sqlx::{Row, query};

use super::Database;
use super::connections::Query;
use crate::ledger::{LedgerError, RunState, Totals};
use crate::limits::{STORED_ANSWER_BYTES, TRANSCRIPT_PAGE_BYTES};

/// A run with its last entry.
pub(crate) struct RunSummary {
    pub id: i64,
    pub owner: i64,
    pub target: i64,
    pub learner: String,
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
    /// `None` if it was not read.
    pub answer: Option<Vec<u8>>,
}

/// A ranked run that is solved or has credit.
pub(crate) struct Outcome {
    pub owner: i64,
    pub target: i64,
    pub state: RunState,
}

pub(super) struct Outcomes {
    read_at: Instant,
    until_ms: i64,
    outcomes: Arc<[Outcome]>,
}

impl Database {
    /// The runs that scored, as they stood at some time.
    ///
    /// Callers that arrive during one reading share the next. So many viewers take one connection, and none sees a
    /// score from before it asked.
    pub async fn outcomes(&self, until_ms: i64) -> Result<Arc<[Outcome]>, LedgerError> {
        let asked_at = Instant::now();
        let mut last = self.last_outcomes.lock().await;
        if let Some(last) = last.as_ref().filter(|last| last.read_at > asked_at && last.until_ms == until_ms)
        {
            return Ok(last.outcomes.clone());
        }
        let select = query(
            "SELECT run, owner, target, number, status, mq, mq_nodes, eq, samples, requests, cost, bytes, reopens, credit
             FROM entries WHERE target IN (SELECT id FROM targets WHERE ranked = 1) AND time_ms <= $1",
        );
        let (read_at, mut latest) = (Instant::now(), HashMap::<i64, Outcome>::new());
        for row in self.connections.read(select.bind(until_ms)).await? {
            let (run, state) = (row.try_get("run")?, run_state(&row)?);
            if latest.get(&run).is_none_or(|earlier| earlier.state.entries < state.entries) {
                latest.insert(
                    run,
                    Outcome { owner: row.try_get("owner")?, target: row.try_get("target")?, state },
                );
            }
        }
        let outcomes = latest.into_values().filter(|outcome| outcome.state.score() > 0).collect();
        Ok(last.insert(Outcomes { read_at, until_ms, outcomes }).outcomes.clone())
    }

    /// The next page of all runs, or of one target's, in the order of their ids.
    pub async fn summaries(&self, target: Option<i64>, after: i64) -> Result<Vec<RunSummary>, LedgerError> {
        let select = match target {
            None => query("SELECT * FROM standings WHERE id > $1 ORDER BY id LIMIT 2000"),
            Some(_) => query("SELECT * FROM standings WHERE id > $1 AND target = $2 ORDER BY id LIMIT 2000"),
        };
        self.select_runs(target.into_iter().fold(select.bind(after), |select, target| select.bind(target)))
            .await
    }

    pub async fn summary(&self, run: i64) -> Result<Option<RunSummary>, LedgerError> {
        Ok(self.select_runs(query("SELECT * FROM standings WHERE id = $1").bind(run)).await?.pop())
    }

    /// What a target's page chooses from: each team's cheapest solved run and its latest, the cheapest solved runs of
    /// callers without a team, and the latest runs of all. The indexes lead to these, however many others there are.
    pub async fn notable_runs(&self, target: i64, most: usize) -> Result<Vec<RunSummary>, LedgerError> {
        let select = query(
            "WITH solved AS NOT MATERIALIZED (
                 SELECT run, owner, cost FROM entries
                 WHERE target = $1 AND status = 2 AND run NOT IN (SELECT run FROM entries WHERE status = 4))
             SELECT * FROM standings WHERE id IN (
                 SELECT (SELECT run FROM solved WHERE owner = teams.id ORDER BY cost LIMIT 1) FROM teams
                 UNION SELECT (SELECT id FROM runs WHERE target = $1 AND owner = teams.id ORDER BY started_ms DESC LIMIT 1) FROM teams
                 UNION SELECT * FROM (SELECT run FROM solved WHERE owner = 0 ORDER BY cost LIMIT $2) AS anonymous
                 UNION SELECT * FROM (SELECT run FROM solved WHERE owner = -1 ORDER BY cost LIMIT $2) AS host
                 UNION SELECT * FROM (SELECT id FROM runs WHERE target = $1 ORDER BY started_ms DESC LIMIT $2) AS latest)",
        );
        self.select_runs(select.bind(target).bind(most as i64)).await
    }

    /// What a team's page chooses from: its cheapest solved run and its latest at each target, and its latest of all.
    pub async fn runs_of(&self, team: i64, most: usize) -> Result<Vec<RunSummary>, LedgerError> {
        let select = query(
            "SELECT * FROM standings WHERE id IN (
                 SELECT (SELECT run FROM entries WHERE target = targets.id AND owner = $1 AND status = 2 ORDER BY cost LIMIT 1) FROM targets
                 UNION SELECT (SELECT id FROM runs WHERE target = targets.id AND owner = $1 ORDER BY started_ms DESC LIMIT 1) FROM targets
                 UNION SELECT * FROM (SELECT id FROM runs WHERE owner = $1 ORDER BY started_ms DESC LIMIT $2) AS latest)",
        );
        self.select_runs(select.bind(team).bind(most as i64)).await
    }

    pub async fn ranked_runs(&self) -> Result<Vec<RunSummary>, LedgerError> {
        self.select_runs(query(
            "SELECT * FROM standings WHERE target IN (SELECT id FROM targets WHERE ranked = 1)",
        ))
        .await
    }

    /// The number of runs at each target that has any.
    pub async fn run_counts(&self) -> Result<HashMap<i64, u64>, LedgerError> {
        let rows = self.connections.read(query("SELECT target, COUNT(*) FROM runs GROUP BY target")).await?;
        rows.iter().map(|row| Ok((row.try_get(0)?, row.try_get::<i64, _>(1)?.cast_unsigned()))).collect()
    }

    async fn select_runs(&self, select: Query<'_>) -> Result<Vec<RunSummary>, LedgerError> {
        self.connections.read(select).await?.iter().map(summary).collect()
    }

    /// At most so many of a run's next entries. The page ends early with the entry that passes its size in bytes.
    pub async fn transcript(&self, run: i64, after: i64, most: usize) -> Result<Vec<Entry>, LedgerError> {
        let sizes = query(
            "SELECT number, CAST(LENGTH(answer) AS BIGINT) FROM entries WHERE run = $1 AND number > $2
             ORDER BY number LIMIT $3",
        );
        let (mut last, mut bytes) = (after, 0);
        for row in self.connections.read(sizes.bind(run).bind(after).bind(most as i64)).await? {
            if bytes < TRANSCRIPT_PAGE_BYTES as i64 {
                (last, bytes) = (row.try_get(0)?, bytes + row.try_get::<i64, _>(1)?);
            }
        }
        let select = query(
            "SELECT number, kind, time_ms, status, mq, mq_nodes, eq, samples, requests, cost, bytes, reopens, credit,
                    request, CASE WHEN LENGTH(answer) <= $4 THEN answer END AS answer
             FROM entries WHERE run = $1 AND number > $2 AND number <= $3 ORDER BY number",
        );
        let rows = self
            .connections
            .read(select.bind(run).bind(after).bind(last).bind(STORED_ANSWER_BYTES as i64))
            .await?;
        rows.iter()
            .map(|row| {
                Ok(Entry { request: row.try_get("request")?, answer: row.try_get("answer")?, ..entry(row)? })
            })
            .collect()
    }

    /// Entry number `last` of a run and every `stride`-th before it, in order, without requests and answers.
    pub async fn history(&self, run: i64, last: i64, stride: i64) -> Result<Vec<Entry>, LedgerError> {
        let select = query(
            "WITH RECURSIVE wanted (number) AS (
                 SELECT CAST($2 AS BIGINT) UNION ALL SELECT number - $3 FROM wanted WHERE number > $3)
             SELECT number, kind, time_ms, status, mq, mq_nodes, eq, samples, requests, cost, bytes, reopens, credit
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
        learner: row.try_get("learner")?,
        started_ms,
        updated_ms: row.try_get::<Option<i64>, _>("time_ms")?.unwrap_or(started_ms),
        state: run_state(row)?,
    })
}

fn entry(row: &AnyRow) -> Result<Entry, LedgerError> {
    let kind = EntryKind::try_from(row.try_get::<i64, _>("kind")? as i32).map_err(LedgerError::damaged)?;
    Ok(Entry {
        kind,
        time_ms: row.try_get("time_ms")?,
        state: run_state(row)?,
        request: Vec::new(),
        answer: None,
    })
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
    let credit = row.try_get::<Option<i64>, _>("credit")?.map(i64::cast_unsigned);
    Ok(RunState { entries, status, counts, bytes: count("bytes")?, reopens: count("reopens")?, credit })
}
