//! The `Admin` service.

use std::sync::Arc;

use arboracle_automata::Alphabet;
use arboracle_proto::Reason;
use arboracle_proto::v1::add_target_request::Language;
use arboracle_proto::v1::{self, Counts, EntryKind, RunStatus};
use axum::Router;
use rand::SeedableRng;
use rand_chacha::ChaCha20Rng;
use tonic::Status;

use crate::access::{hash_token, new_token};
use crate::language::language_hash;
use crate::ledger::{LedgerError, NewTarget};
use crate::offer::{self, check_name};
use crate::quota::Load;
use crate::rpc::Methods;
use crate::runs::Order;
use crate::service::{Call, Service};
use crate::{Limits, OfferError, bundled, family, teacher};

const MAX_INSTANCES: u32 = 1000;
const MAX_NEW_TEAMS: usize = 10_000;

pub(crate) fn router() -> Router<Arc<Service>> {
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

async fn add_target(mut call: Call, request: v1::AddTargetRequest) -> Result<v1::AddTargetResponse, Status> {
    let (name, limits) = (request.name.clone(), call.service.limits);
    let targets = call.ticket.work(Load::Heavy, move || new_targets(request, &limits)).await?;
    let listings =
        targets.iter().map(|new| v1::Target { limits: Some(limits.published()), ..new.listing.clone() });
    let response = v1::AddTargetResponse { targets: listings.collect() };
    call.service.ledger.database()?.add_targets(targets).await?;
    tracing::info!(name, "added a target");
    call.publish_change().await;
    Ok(response)
}

fn new_targets(mut terms: v1::AddTargetRequest, limits: &Limits) -> Result<Vec<NewTarget>, Status> {
    if terms.sources().count() != terms.sources.len() || terms.sources().any(|s| s == v1::Source::Unspecified)
    {
        return Err(Reason::Malformed.status("`sources` holds an unknown source"));
    }
    if terms.closes.is_some() && terms.opens > terms.closes {
        return Err(LedgerError::ClosesBeforeOpening.into());
    }
    match terms.language.take() {
        Some(Language::Automaton(wire)) => Ok(vec![single(&terms, wire, limits)?]),
        Some(Language::Family(family)) => members(terms, &family, limits),
        None => Err(Reason::Malformed.status("the request holds neither an automaton nor a family")),
    }
}

fn single(terms: &v1::AddTargetRequest, wire: v1::Automaton, limits: &Limits) -> Result<NewTarget, Status> {
    let alphabet = Arc::new(Alphabet::try_from(wire.alphabet.unwrap_or_default())?);
    let automaton = teacher::whole_automaton(&wire.hypothesis.unwrap_or_default(), &alphabet)?;
    let (listing, minimal) = offer::list_automaton(terms, &automaton)?;
    let seed = if terms.ranked { rand::random() } else { terms.seed };
    let target = NewTarget::single(listing, seed, &minimal, limits)?;
    // Anyone can practise the bundled targets, whether or not this server hosts them.
    let is_twin = |offer: &offer::Offer| Some(language_hash(&offer.automaton)) == target.language;
    if terms.ranked
        && let Some(twin) = bundled::offers().into_iter().find(is_twin)
    {
        return Err(LedgerError::LanguageTaken(twin.name).into());
    }
    Ok(target)
}

fn members(
    terms: v1::AddTargetRequest,
    family: &v1::Family,
    limits: &Limits,
) -> Result<Vec<NewTarget>, Status> {
    check_name(&terms.name)?;
    if !(1..=MAX_INSTANCES).contains(&family.instances) {
        return Err(Reason::Malformed.status(format!("a family has 1 to {MAX_INSTANCES} instances")));
    }
    let trial = family::draw(family, ChaCha20Rng::from_seed(rand::random()))?;
    offer::check_solvable(&terms.name, &trial, limits)?;
    let member = |number| {
        let name = format!("{}-{number}", terms.name);
        let member = v1::AddTargetRequest { name, ranked: true, publish_states: true, ..terms.clone() };
        let listing = offer::list(&member, trial.alphabet(), trial.state_count())?;
        Ok(NewTarget::in_family(listing, &terms.name, family))
    };
    (1..=family.instances).map(member).collect()
}

async fn schedule_target(
    mut call: Call,
    request: v1::ScheduleTargetRequest,
) -> Result<v1::ScheduleTargetResponse, Status> {
    let v1::ScheduleTargetRequest { name, opens, closes } = request;
    check_name(&name)?;
    call.service.ledger.database()?.schedule_target(&name, opens, closes).await?;
    tracing::info!(name, opens, closes, "scheduled a target");
    call.publish_change().await;
    Ok(v1::ScheduleTargetResponse {})
}

async fn retire_target(
    mut call: Call,
    request: v1::RetireTargetRequest,
) -> Result<v1::RetireTargetResponse, Status> {
    check_name(&request.name)?;
    call.service.ledger.database()?.retire_target(&request.name).await?;
    tracing::info!(name = request.name, "retired a target");
    call.publish_change().await;
    Ok(v1::RetireTargetResponse {})
}

async fn add_teams(mut call: Call, request: v1::AddTeamsRequest) -> Result<v1::AddTeamsResponse, Status> {
    teacher::check_limit(request.names.len(), MAX_NEW_TEAMS, "teams")?;
    request.names.iter().try_for_each(|name| check_name(name))?;
    let teams: Vec<_> =
        request.names.into_iter().map(|team| v1::TeamToken { team, token: new_token() }).collect();
    let hashes = teams.iter().map(|new| (new.team.clone(), hash_token(&new.token))).collect();
    call.service.ledger.database()?.add_teams(hashes).await?;
    tracing::info!(teams = teams.len(), "added teams");
    call.publish_change().await;
    Ok(v1::AddTeamsResponse { teams })
}

async fn list_teams(mut call: Call, _: v1::ListTeamsRequest) -> Result<v1::ListTeamsResponse, Status> {
    call.refresh().await?;
    let teams = call.catalogue.teams.values();
    let mut teams: Vec<_> =
        teams.map(|team| v1::Team { name: team.name.clone(), revoked: team.token_hash.is_none() }).collect();
    teams.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(v1::ListTeamsResponse { teams })
}

async fn replace_token(
    call: Call,
    request: v1::ReplaceTokenRequest,
) -> Result<v1::ReplaceTokenResponse, Status> {
    let token = new_token();
    set_token(call, &request.team, Some(&token)).await?;
    tracing::info!(team = request.team, "replaced a token");
    Ok(v1::ReplaceTokenResponse { team: Some(v1::TeamToken { team: request.team, token }) })
}

async fn revoke_token(
    call: Call,
    request: v1::RevokeTokenRequest,
) -> Result<v1::RevokeTokenResponse, Status> {
    set_token(call, &request.team, None).await?;
    tracing::info!(team = request.team, "revoked a token");
    Ok(v1::RevokeTokenResponse {})
}

async fn set_token(mut call: Call, team: &str, token: Option<&str>) -> Result<(), Status> {
    check_name(team)?;
    call.service.ledger.database()?.set_token(team, token.map(hash_token)).await?;
    call.publish_change().await;
    Ok(())
}

async fn list_runs(mut call: Call, request: v1::ListRunsRequest) -> Result<v1::ListRunsResponse, Status> {
    let page = call.service.ledger.database()?.standings(None, request.after).await?;
    call.refresh().await?;
    let runs = page.iter().map(|standing| Ok(call.record(standing, call.catalogue.target(standing.target)?)));
    Ok(v1::ListRunsResponse { runs: runs.collect::<Result<_, LedgerError>>()? })
}

async fn get_transcript(
    call: Call,
    request: v1::GetTranscriptRequest,
) -> Result<v1::GetTranscriptResponse, Status> {
    let on = call.on_run(&request.run, |_| true).await?;
    let entries = on.call.service.ledger.database()?.transcript(on.run.id, request.after).await?;
    Ok(v1::GetTranscriptResponse { entries, alphabet: on.target.listing.alphabet.clone() })
}

async fn void_run(call: Call, request: v1::VoidRunRequest) -> Result<v1::VoidRunResponse, Status> {
    let v1::VoidRunRequest { run, reason } = request;
    if reason.trim().is_empty() {
        return Err(Reason::Malformed.status("voiding a run needs a reason"));
    }
    let mut on = call.on_run(&run, |_| true).await?;
    let kind = EntryKind::Void;
    let order = Order { request: on.hasher(kind).update(reason.as_bytes()).finalize().into(), kind, cost: 0 };
    on.append(order, Counts::default(), RunStatus::Void, reason.clone().into()).await?;
    tracing::info!(run = on.run.id, reason, "voided a run");
    Ok(v1::VoidRunResponse { run: on.describe() })
}

impl Call {
    /// Lets this replica know of a committed change at once. A failure must not lose the reply, which may hold tokens:
    /// the replica then catches up with its next charge.
    async fn publish_change(&mut self) {
        let _ = self.refresh().await;
    }
}

impl From<OfferError> for Status {
    fn from(error: OfferError) -> Self {
        let reason =
            if matches!(error, OfferError::TooLarge { .. }) { Reason::TooLarge } else { Reason::Malformed };
        reason.status(error.to_string())
    }
}
