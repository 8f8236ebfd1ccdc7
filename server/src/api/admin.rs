//! The `Admin` service.

use arboracle_proto::v1::{self, *};
use tonic::Status;

use crate::ledger::{LedgerError, Totals};
use crate::limits::check_limit;
use crate::request::access::{hash_token, new_token};
use crate::request::{Call, Load, Methods, PendingCharge, Reply, Routes, RunCall, reports};
use crate::targets::bundled;
use crate::targets::spec::{check_name, new_targets};

const MAX_NEW_TEAMS: usize = 10_000;

pub(crate) fn router() -> Routes {
    Methods::for_host(v1::admin_server::SERVICE_NAME)
        .add("AddTarget", add_target)
        .add("ScheduleTarget", schedule_target)
        .add("RetireTarget", retire_target)
        .add("AddTeams", add_teams)
        .add("ListTeams", list_teams)
        .add("ReplaceToken", replace_token)
        .add("RevokeToken", revoke_token)
        .add("ListRuns", list_runs)
        .add("GetTranscript", get_transcript)
        .add("VoidRun", void_run)
        .into_router()
}

async fn add_target(mut call: Call, request: AddTargetRequest) -> Reply<AddTargetResponse> {
    let (name, limits) = (request.name.clone(), call.service.limits);
    let check = move || {
        let targets = new_targets(request, &limits)?;
        targets.iter().try_for_each(bundled::check_not_bundled)?;
        Ok::<_, Status>(targets)
    };
    let targets = call.ticket.work(Load::Heavy, check).await?;
    let listings =
        targets.iter().map(|new| v1::Target { limits: Some(limits.published()), ..new.listing.clone() });
    let response = AddTargetResponse { targets: listings.collect() };
    call.service.ledger.database()?.add_targets(targets).await?;
    tracing::info!(name, "added a target");
    call.publish_change().await;
    Ok(response)
}

async fn schedule_target(mut call: Call, request: ScheduleTargetRequest) -> Reply<ScheduleTargetResponse> {
    let ScheduleTargetRequest { name, opens, closes } = request;
    check_name(&name)?;
    call.service.ledger.database()?.schedule_target(&name, opens, closes).await?;
    tracing::info!(name, opens, closes, "scheduled a target");
    call.publish_change().await;
    Ok(ScheduleTargetResponse {})
}

async fn retire_target(mut call: Call, request: RetireTargetRequest) -> Reply<RetireTargetResponse> {
    check_name(&request.name)?;
    call.service.ledger.database()?.retire_target(&request.name).await?;
    tracing::info!(name = request.name, "retired a target");
    call.publish_change().await;
    Ok(RetireTargetResponse {})
}

async fn add_teams(mut call: Call, request: AddTeamsRequest) -> Reply<AddTeamsResponse> {
    check_limit(request.names.len(), MAX_NEW_TEAMS, "teams")?;
    request.names.iter().try_for_each(|name| check_name(name))?;
    let teams: Vec<_> =
        request.names.into_iter().map(|team| v1::TeamToken { team, token: new_token() }).collect();
    let hashes = teams.iter().map(|new| (new.team.clone(), hash_token(&new.token))).collect();
    call.service.ledger.database()?.add_teams(hashes).await?;
    tracing::info!(teams = teams.len(), "added teams");
    call.publish_change().await;
    Ok(AddTeamsResponse { teams })
}

async fn list_teams(mut call: Call, _: ListTeamsRequest) -> Reply<ListTeamsResponse> {
    call.refresh().await?;
    let teams = call.catalogue.teams.values();
    let mut teams: Vec<_> =
        teams.map(|team| v1::Team { name: team.name.clone(), revoked: team.token_hash.is_none() }).collect();
    teams.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(ListTeamsResponse { teams })
}

async fn replace_token(call: Call, request: ReplaceTokenRequest) -> Reply<ReplaceTokenResponse> {
    let token = new_token();
    set_token(call, &request.team, Some(&token)).await?;
    tracing::info!(team = request.team, "replaced a token");
    Ok(ReplaceTokenResponse { team: Some(v1::TeamToken { team: request.team, token }) })
}

async fn revoke_token(call: Call, request: RevokeTokenRequest) -> Reply<RevokeTokenResponse> {
    set_token(call, &request.team, None).await?;
    tracing::info!(team = request.team, "revoked a token");
    Ok(RevokeTokenResponse {})
}

async fn set_token(mut call: Call, team: &str, token: Option<&str>) -> Result<(), Status> {
    check_name(team)?;
    call.service.ledger.database()?.set_token(team, token.map(hash_token)).await?;
    call.publish_change().await;
    Ok(())
}

async fn list_runs(mut call: Call, request: ListRunsRequest) -> Reply<ListRunsResponse> {
    let page = call.service.ledger.database()?.summaries(None, request.after).await?;
    call.refresh().await?;
    let runs = page.iter().map(|run| Ok(reports::record(&call, run, call.catalogue.target(run.target)?)));
    Ok(ListRunsResponse { runs: runs.collect::<Result<_, LedgerError>>()? })
}

async fn get_transcript(call: Call, request: GetTranscriptRequest) -> Reply<GetTranscriptResponse> {
    let run_call = RunCall::any(call, &request.run).await?;
    let entries = run_call.call.service.ledger.database()?.transcript(run_call.run.id, request.after).await?;
    let entries = entries.into_iter().map(v1::Entry::from).collect();
    Ok(GetTranscriptResponse { entries, alphabet: run_call.target.listing.alphabet.clone() })
}

async fn void_run(call: Call, request: VoidRunRequest) -> Reply<VoidRunResponse> {
    let VoidRunRequest { run, reason } = request;
    if reason.trim().is_empty() {
        return Err(Reason::Malformed.status("voiding a run needs a reason"));
    }
    let mut run_call = RunCall::any(call, &run).await?;
    let kind = EntryKind::Void;
    let pending = PendingCharge {
        request: run_call.hasher(kind).update(reason.as_bytes()).finalize().into(),
        kind,
        cost: 0,
    };
    run_call.append(pending, Totals::default(), RunStatus::Void, reason.clone().into()).await?;
    tracing::info!(run = run_call.run.id, reason, "voided a run");
    Ok(VoidRunResponse { run: run_call.describe() })
}
