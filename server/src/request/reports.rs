//! What a caller may read about targets and results. The gRPC services and the web pages both go through here.

use arboracle_proto::v1;
use tonic::Status;

use super::call::Call;
use super::run_call::unknown_run;
use crate::clock;
use crate::ledger::{Caller, Entry, RunSummary};
use crate::targets::catalogue::Target;

/// The most entries that a run's history holds.
const HISTORY_POINTS: i64 = 500;

/// The runs that a target's page chooses from, as far as the caller may see them.
pub async fn notable_runs(call: &Call, target: &Target, most: usize) -> Result<Vec<v1::RunRecord>, Status> {
    let runs = call.service.ledger.database()?.notable_runs(target.id, most).await?;
    Ok(runs
        .iter()
        .filter(|run| may_see(call, run.owner, target))
        .map(|run| record(call, run, target))
        .collect())
}

/// All runs at a target that the caller may see.
pub async fn results(call: &Call, target: &Target) -> Result<Vec<v1::RunRecord>, Status> {
    let _turn = call.ticket.turn_to_scan().await;
    let (mut records, mut after) = (Vec::new(), 0);
    loop {
        let page = call.service.ledger.database()?.summaries(Some(target.id), after).await?;
        let Some(last) = page.last() else { return Ok(records) };
        after = last.id;
        let seen = page.iter().filter(|summary| may_see(call, summary.owner, target));
        records.extend(seen.map(|summary| record(call, summary, target)));
    }
}

/// A run by its public number, if the caller may see it.
pub async fn summary(call: &Call, number: i64) -> Result<(RunSummary, &Target), Status> {
    let summary = call.service.ledger.database()?.summary(number).await?.ok_or_else(unknown_run)?;
    let target = call.catalogue.target(summary.target).ok();
    let target = target.filter(|target| may_see(call, summary.owner, target)).ok_or_else(unknown_run)?;
    Ok((summary, target))
}

/// Evenly spaced entries of a run, up to its last. They hold counts and times, but no requests or answers.
pub async fn history(call: &Call, run: &RunSummary) -> Result<Vec<Entry>, Status> {
    let last = run.state.entries;
    Ok(call.service.ledger.database()?.history(run.id, last, last / HISTORY_POINTS + 1).await?)
}

/// Some entries of a run with their answers, if the caller may read those.
pub async fn transcript(
    call: &Call,
    run: &RunSummary,
    after: i64,
    most: usize,
) -> Result<Option<Vec<Entry>>, Status> {
    if !sees_details(call, run) {
        return Ok(None);
    }
    Ok(Some(call.service.ledger.database()?.transcript(run.id, after, most).await?))
}

/// The time at which the board stands still for this caller, once it has come. The host always sees it live.
pub fn frozen_at(call: &Call) -> Option<i64> {
    call.catalogue.frozen_at.filter(|&at| at <= clock::now() && call.caller != Caller::Host)
}

/// Only the host sees other teams' counts at a ranked target until it has closed for all, and while the board is frozen.
pub fn sees_all_runs(call: &Call, target: &Target) -> bool {
    let is_public = !target.listing.ranked || target.has_closed() && frozen_at(call).is_none();
    call.caller == Caller::Host || is_public && target.is_visible_to(call.caller)
}

/// Whether the caller may see the counts of an owner's runs at a target.
pub(super) fn may_see(call: &Call, owner: i64, target: &Target) -> bool {
    let is_hidden =
        call.caller != Caller::Host && call.catalogue.teams.get(&owner).is_some_and(|team| team.hidden);
    owner == call.caller.id() || !is_hidden && sees_all_runs(call, target)
}

/// A run's id and answers are for its team and the host. Anonymous callers could spend each other's runs by their ids.
fn sees_details(call: &Call, run: &RunSummary) -> bool {
    call.caller == Caller::Host || call.caller == Caller::Team(run.owner)
}

pub fn record(call: &Call, summary: &RunSummary, target: &Target) -> v1::RunRecord {
    let mut run = call.service.describe(summary.id, target, summary.state);
    if !sees_details(call, summary) {
        run.id.clear();
    }
    v1::RunRecord {
        run: Some(run),
        number: summary.id,
        team: call.catalogue.team_name(summary.owner).into(),
        learner: summary.learner.clone(),
        ranked: target.listing.ranked,
        started_ms: summary.started_ms,
        updated_ms: summary.updated_ms,
    }
}
