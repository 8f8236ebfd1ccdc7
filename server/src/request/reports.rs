//! What a caller may read about targets and results. The gRPC services and the web pages both go through here.

use std::cmp::Reverse;

use arboracle_proto::v1;
use tonic::Status;

use super::call::Call;
use super::run_call::unknown_run;
use crate::ledger::{Caller, Entry, RunSummary, StoredTeam};
use crate::targets::catalogue::Target;

/// The most entries that a run's history holds.
const HISTORY_POINTS: i64 = 500;

/// Every team, by ranked runs solved and then by their cost.
pub async fn board(call: &Call) -> Result<Vec<v1::BoardRow>, Status> {
    let scores = call.service.ledger.database()?.scores().await?;
    let row = |team: &StoredTeam| {
        let score = scores.get(&team.id).copied().unwrap_or_default();
        let team = team.name.clone();
        v1::BoardRow { rank: 0, team, solved: score.solved, cost: score.cost, mq: score.mq, eq: score.eq }
    };
    let mut rows: Vec<_> = call.catalogue.teams.values().map(row).collect();
    let score = |row: &v1::BoardRow| (Reverse(row.solved), row.cost);
    rows.sort_by(|a, b| (score(a), &a.team).cmp(&(score(b), &b.team)));
    let mut rank = 1;
    for tie in rows.chunk_by_mut(|a, b| score(a) == score(b)) {
        tie.iter_mut().for_each(|row| row.rank = rank);
        rank += tie.len() as u64;
    }
    Ok(rows)
}

/// The runs at a target that the caller may see.
pub async fn results(call: &Call, target: &Target) -> Result<Vec<v1::RunRecord>, Status> {
    let _turn = call.ticket.turn_to_scan().await;
    let (mut records, mut after) = (Vec::new(), 0);
    loop {
        let page = call.service.ledger.database()?.summaries(Some(target.id), after).await?;
        let Some(last) = page.last() else { return Ok(records) };
        after = last.id;
        let seen = page.iter().filter(|summary| may_see(call, summary, target));
        records.extend(seen.map(|summary| record(call, summary, target)));
    }
}

/// A run that the caller may see, by its public number, with evenly spaced entries up to its last.
/// They hold counts and times, but no requests or answers.
pub async fn history(call: &Call, number: i64) -> Result<(v1::RunRecord, Vec<Entry>), Status> {
    let database = call.service.ledger.database()?;
    let summary = database.summary(number).await?.ok_or_else(unknown_run)?;
    let target = call.catalogue.target(summary.target).ok();
    let target = target.filter(|target| may_see(call, &summary, target)).ok_or_else(unknown_run)?;
    let last = summary.state.entries;
    Ok((record(call, &summary, target), database.history(number, last, last / HISTORY_POINTS + 1).await?))
}

/// Until a ranked target closes, only the host sees other teams' counts at it.
pub fn sees_all_runs(call: &Call, target: &Target) -> bool {
    let is_public = !target.listing.ranked || target.has_closed();
    call.caller == Caller::Host || is_public && target.is_visible_to(call.caller)
}

fn may_see(call: &Call, summary: &RunSummary, target: &Target) -> bool {
    summary.owner == call.caller.id() || sees_all_runs(call, target)
}

pub fn record(call: &Call, summary: &RunSummary, target: &Target) -> v1::RunRecord {
    let mut run = call.service.describe(summary.id, target, summary.state);
    if call.caller != Caller::Host {
        run.id.clear();
    }
    v1::RunRecord {
        run: Some(run),
        number: summary.id,
        team: call.catalogue.teams.get(&summary.owner).map(|team| team.name.clone()).unwrap_or_default(),
        ranked: target.listing.ranked,
        started_ms: summary.started_ms,
        updated_ms: summary.updated_ms,
    }
}
