//! The host's calls about runs.

use arboracle_proto::Reason;
use arboracle_proto::v1::{self, EntryKind, RunStatus};

use crate::clock::seconds_text;
use crate::ledger::{Act, Effect, LedgerError};
use crate::limits::check_limit;
use crate::request::{Call, PendingCharge, Reply, RunCall, reports};

const PAGE_ENTRIES: usize = 2000;
const REASON_BYTES: usize = 64 << 10;

pub(super) async fn list(mut call: Call, request: v1::ListRunsRequest) -> Reply<v1::ListRunsResponse> {
    let page = call.service.ledger.database()?.summaries(None, request.after).await?;
    call.refresh().await?;
    let runs = page.iter().map(|run| Ok(reports::record(&call, run, call.catalogue.target(run.target)?)));
    Ok(v1::ListRunsResponse { runs: runs.collect::<Result<_, LedgerError>>()? })
}

pub(super) async fn transcript(
    call: Call,
    request: v1::GetTranscriptRequest,
) -> Reply<v1::GetTranscriptResponse> {
    let RunCall { call, run, target, .. } = RunCall::any(call, &request.run).await?;
    let entries = call.service.ledger.database()?.transcript(run.id, request.after, PAGE_ENTRIES).await?;
    let entries = entries.into_iter().map(v1::Entry::from).collect();
    Ok(v1::GetTranscriptResponse { entries, alphabet: target.listing.alphabet.clone() })
}

pub(super) async fn void(call: Call, request: v1::VoidRunRequest) -> Reply<v1::VoidRunResponse> {
    let mut run_call = RunCall::any(call, &request.run).await?;
    run_call.catch_up().await?;
    decide(&mut run_call, EntryKind::Void, RunStatus::Void, &request.reason).await?;
    Ok(v1::VoidRunResponse { run: run_call.describe() })
}

/// What a team has learned is either of no use afterwards, in a family, or stays paid for.
pub(super) async fn reopen(call: Call, request: v1::ReopenRunRequest) -> Reply<v1::ReopenRunResponse> {
    let mut run_call = RunCall::any(call, &request.run).await?;
    run_call.catch_up().await?;
    let (target, state) = (&run_call.target, run_call.run.state());
    let refuse = |cause: &str| Err(Reason::Conflict.status(format!("the run cannot be reopened: {cause}")));
    let status = match state.status {
        _ if !target.listing.ranked => return refuse("it is for practice, so its team can start another"),
        _ if target.family.is_some() && state.reopens > 0 => {
            return refuse("it has given way to a fresh instance");
        }
        _ if target.family.is_some() && target.retired => return refuse("its family is retired"),
        _ if target.family.is_some() => RunStatus::Void,
        RunStatus::Solved => return refuse("it is solved"),
        RunStatus::Open => return refuse("it is open; `arboracle target set` gives it more budget or time"),
        _ if run_call.call.service.ledger.database()?.was_solved(&run_call.run).await? => RunStatus::Solved,
        _ => RunStatus::Open,
    };
    decide(&mut run_call, EntryKind::Reopen, status, &request.reason).await?;
    Ok(v1::ReopenRunResponse { run: run_call.describe() })
}

/// Puts the host's decision into the run's transcript, and among the acts.
async fn decide(run_call: &mut RunCall, kind: EntryKind, status: RunStatus, reason: &str) -> Reply<()> {
    if reason.trim().is_empty() {
        return Err(Reason::Malformed.status("voiding or reopening a run needs a reason"));
    }
    check_limit(reason.len(), REASON_BYTES, "bytes in its reason")?;
    let request = run_call.hasher_since_reopening(kind).update(reason.as_bytes()).finalize().into();
    let is_new = run_call
        .append(PendingCharge { request, kind, cost: 0 }, Effect::free(status), reason.into())
        .await?
        .is_none();
    let RunCall { call, run, target, .. } = run_call;
    let (id, team) = (call.service.secret.run_id(run.id), call.catalogue.team_name(run.owner));
    let done = if kind == EntryKind::Void { "voided" } else { "reopened" };
    let act = Act::new(&format!("{done} the run {id} at {} (team: {team})", target.listing.name), reason);
    if is_new {
        call.service.ledger.database()?.record(act).await?;
    }
    Ok(())
}

pub(super) async fn prune(mut call: Call, request: v1::PruneRunsRequest) -> Reply<v1::PruneRunsResponse> {
    call.refresh().await?;
    let team = request.team.as_deref().map(|name| call.catalogue.team_named(name)).transpose()?;
    let before_ms = request.before.map_or(i64::MAX, |before| before.saturating_mul(1000));
    let whose = request.team.as_deref().unwrap_or("everyone");
    let before = request.before.map(|at| format!(" before {}", seconds_text(at))).unwrap_or_default();
    let database = call.service.ledger.database()?;
    database.record(call.act(format!("pruned the practice runs of {whose}{before}"))).await?;
    let (mut after, mut runs) = (0, 0);
    loop {
        let mut page = database.summaries(None, after).await?;
        let Some(last) = page.last() else { break };
        after = last.id;
        page.retain(|run| {
            let is_practice = call.catalogue.target(run.target).is_ok_and(|target| !target.listing.ranked);
            is_practice && run.updated_ms < before_ms && team.is_none_or(|team| team == run.owner)
        });
        database.delete_runs(&page).await?;
        runs += page.len() as u64;
    }
    call.publish_change().await;
    Ok(v1::PruneRunsResponse { runs })
}
