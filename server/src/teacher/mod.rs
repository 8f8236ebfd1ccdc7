//! The `Teacher` service.

mod equivalence;
mod finish;
mod hypothesis;
mod membership;
mod sample;

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use arboracle_proto::{Reason, v1};
use axum::Router;
use tonic::Status;

pub(crate) use hypothesis::{Held, whole_automaton};

use crate::access::Caller;
use crate::catalogue::Target;
use crate::ledger::{LedgerError, Run};
use crate::quota::Load;
use crate::rpc::Methods;
use crate::service::{Call, Service};
use crate::{family, language};

pub(crate) fn router() -> Router<Arc<Service>> {
    Methods::for_all(v1::teacher_server::SERVICE_NAME)
        .add("ListTargets", list_targets)
        .add("StartRun", start_run)
        .add("GetRun", get_run)
        .add("Membership", membership::answer)
        .add("Equivalence", equivalence::answer)
        .add("Sample", sample::answer)
        .add("Finish", finish::answer)
        .into_router()
}

async fn list_targets(mut call: Call, _: v1::ListTargetsRequest) -> Result<v1::ListTargetsResponse, Status> {
    call.refresh().await?;
    Ok(v1::ListTargetsResponse { targets: call.targets() })
}

async fn start_run(mut call: Call, request: v1::StartRunRequest) -> Result<v1::StartRunResponse, Status> {
    call.refresh().await?;
    let target = call.catalogue.named(&request.target, call.caller)?.clone();
    let key = match (target.listing.ranked, request.key) {
        (true, _) if call.caller == Caller::Host => {
            return Err(Reason::Forbidden.status("a ranked target needs a team's token, not the admin token"));
        }
        (true, _) if !request.ranked => {
            let message =
                format!("`{}` is ranked, and starting it spends the team's one run", request.target);
            return Err(Reason::RankedTarget.status(message));
        }
        (true, _) => Vec::new(),
        (false, key) if key.is_empty() => rand::random::<[u8; 32]>().into(),
        (false, key) => key.into(),
    };
    let number = call.service.secret.run_number(call.caller.id(), target.id, &key);
    let run = match call.service.run(number).await? {
        Some(run) => run,
        None => create_run(&call, number, &target).await?,
    };
    if (run.owner, run.target) != (call.caller.id(), target.id) {
        return Err(Reason::Conflict.status("another run has this key's hash: choose another key"));
    }
    let mut on = call.on(run).await?;
    on.catch_up().await?;
    on.run.replaying.store(on.run.head().entries > 0, Relaxed);
    Ok(v1::StartRunResponse { run: on.describe(), target: Some(on.call.service.publish(&on.target)) })
}

async fn create_run(call: &Call, number: i64, target: &Target) -> Result<Arc<Run>, Status> {
    target.check_open()?;
    let instance = match target.family.clone() {
        None => None,
        Some(family) => {
            let rng = call.service.secret.instance_rng(number);
            let draw = move || family::draw(&family, rng).map(|instance| language::encode(&instance));
            Some(call.ticket.work(Load::Heavy, draw).await?)
        }
    };
    call.service.ledger.insert_run(&Run::new(number, call.caller.id(), target.id), instance).await?;
    Ok(call.service.run(number).await?.ok_or_else(|| LedgerError::damaged("a new run is missing"))?)
}

async fn get_run(call: Call, request: v1::GetRunRequest) -> Result<v1::GetRunResponse, Status> {
    let mut on = call.on_own_run(&request.run).await?;
    on.catch_up().await?;
    Ok(v1::GetRunResponse { run: on.describe() })
}

/// Refuses a request that holds more of something than is allowed.
pub(crate) fn check_limit(given: usize, most: usize, what: &str) -> Result<(), Status> {
    if given > most {
        return Err(
            Reason::TooLarge.status(format!("the request has {given} {what}, above the limit of {most}"))
        );
    }
    Ok(())
}
