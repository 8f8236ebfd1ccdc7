//! Reading results: the board, runs and transcripts.

use std::cmp::Reverse;
use std::time::Instant;

use arboracle_proto::v1;
use futures::TryStreamExt;
use hashbrown::HashMap;
use sqlx::any::AnyRow;
use sqlx::{Row, query, query_as};

use super::{Database, StoredTeam, TIMEOUT, head};
use crate::ledger::{Head, LedgerError};

/// A page of a transcript ends with the entry that passes this size.
const PAGE_BYTES: usize = 1 << 20;

/// A run with its last entry.
pub(crate) struct Standing {
    pub id: i64,
    pub owner: i64,
    pub target: i64,
    pub started_ms: i64,
    pub updated_ms: i64,
    pub head: Head,
}

impl Database {
    /// Every team, by ranked runs solved and then by their cost.
    ///
    /// Callers that come during one reading share the next, so many viewers take one connection and none sees a stale board.
    pub async fn board(&self) -> Result<Vec<v1::BoardRow>, LedgerError> {
        let asked = Instant::now();
        let mut last = self.last_board.lock().await;
        if let Some((_, rows)) = last.as_ref().filter(|(read, _)| *read > asked) {
            return Ok(rows.clone());
        }
        Ok(last.insert((Instant::now(), self.read_board().await?)).1.clone())
    }

    async fn read_board(&self) -> Result<Vec<v1::BoardRow>, LedgerError> {
        // PostgreSQL sums integers into a decimal type.
        let select = query_as::<_, (i64, i64, i64, i64, i64)>(
            "SELECT owner, COUNT(*), CAST(SUM(cost) AS BIGINT), CAST(SUM(mq) AS BIGINT), CAST(SUM(eq) AS BIGINT)
             FROM solved_runs WHERE target IN (SELECT id FROM targets WHERE ranked = 1) GROUP BY owner",
        );
        let sums = select.fetch_all(&self.connections.readers);
        let sums = tokio::time::timeout(TIMEOUT, sums).await??.into_iter();
        let sums: HashMap<_, _> =
            sums.map(|(team, solved, cost, mq, eq)| (team, [solved, cost, mq, eq])).collect();
        let row = |team: StoredTeam| {
            let [solved, cost, mq, eq] = sums.get(&team.id).unwrap_or(&[0; 4]).map(i64::cast_unsigned);
            v1::BoardRow { rank: 0, team: team.name, solved, cost, mq, eq }
        };
        let mut rows: Vec<_> = self.teams().await?.into_iter().map(row).collect();
        let score = |row: &v1::BoardRow| (Reverse(row.solved), row.cost);
        rows.sort_by(|a, b| (score(a), &a.team).cmp(&(score(b), &b.team)));
        let mut rank = 1;
        for tie in rows.chunk_by_mut(|a, b| score(a) == score(b)) {
            tie.iter_mut().for_each(|row| row.rank = rank);
            rank += tie.len() as u64;
        }
        Ok(rows)
    }

    /// The next page of all runs, or of one target's, in the order of their ids.
    pub async fn standings(&self, target: Option<i64>, after: i64) -> Result<Vec<Standing>, LedgerError> {
        let select = match target {
            None => query("SELECT * FROM standings WHERE id > $1 ORDER BY id LIMIT 2000").bind(after),
            Some(target) => {
                query("SELECT * FROM standings WHERE id > $1 AND target = $2 ORDER BY id LIMIT 2000")
                    .bind(after)
                    .bind(target)
            }
        };
        self.read(select).await?.iter().map(standing).collect()
    }

    pub async fn standing(&self, run: i64) -> Result<Option<Standing>, LedgerError> {
        self.read(query("SELECT * FROM standings WHERE id = $1").bind(run))
            .await?
            .first()
            .map(standing)
            .transpose()
    }

    /// The next page of a run's entries.
    pub async fn transcript(&self, run: i64, after: i64) -> Result<Vec<v1::Entry>, LedgerError> {
        let select = query("SELECT * FROM entries WHERE run = $1 AND number > $2 ORDER BY number LIMIT 2000");
        let mut rows = select.bind(run).bind(after).fetch(&self.connections.readers);
        let (mut entries, mut bytes) = (Vec::new(), 0);
        while bytes < PAGE_BYTES
            && let Some(row) = tokio::time::timeout(TIMEOUT, rows.try_next()).await??
        {
            let (request, answer) = (row.try_get("request")?, row.try_get::<Vec<u8>, _>("answer")?);
            bytes += answer.len();
            entries.push(v1::Entry { request, answer, ..entry(&row)? });
        }
        Ok(entries)
    }

    /// Entry number `last` of a run and every `stride`-th before it, in order, without requests and answers.
    pub async fn history(&self, run: i64, last: i64, stride: i64) -> Result<Vec<v1::Entry>, LedgerError> {
        let select = query(
            "WITH RECURSIVE wanted (number) AS (
                 SELECT CAST($2 AS BIGINT) UNION ALL SELECT number - $3 FROM wanted WHERE number > $3)
             SELECT number, kind, time_ms, status, mq, mq_nodes, eq, samples, requests, cost
             FROM entries WHERE run = $1 AND number IN (SELECT number FROM wanted) ORDER BY number",
        );
        self.read(select.bind(run).bind(last).bind(stride)).await?.iter().map(entry).collect()
    }
}

fn standing(row: &AnyRow) -> Result<Standing, LedgerError> {
    let started_ms = row.try_get("started_ms")?;
    Ok(Standing {
        id: row.try_get("id")?,
        owner: row.try_get("owner")?,
        target: row.try_get("target")?,
        started_ms,
        updated_ms: row.try_get::<Option<i64>, _>("time_ms")?.unwrap_or(started_ms),
        head: head(row)?,
    })
}

fn entry(row: &AnyRow) -> Result<v1::Entry, LedgerError> {
    let Head { entries: number, status, counts } = head(row)?;
    Ok(v1::Entry {
        number,
        kind: row.try_get::<i64, _>("kind")? as i32,
        time_ms: row.try_get("time_ms")?,
        counts: Some(counts),
        status: status.into(),
        ..v1::Entry::default()
    })
}
