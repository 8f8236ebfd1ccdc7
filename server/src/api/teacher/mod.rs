//! The `Teacher` service.

mod equivalence;
mod finish;
mod membership;
mod sample;

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use arboracle_proto::{Reason, v1};
use tonic::Status;

use crate::ledger::{Caller, LedgerError, Run};
use crate::request::{Call, Load, Methods, Reply, Routes, RunCall};
use crate::targets::catalogue::Target;
use crate::targets::{family, language};

pub(crate) fn router() -> Routes {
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

async fn list_targets(mut call: Call, _: v1::ListTargetsRequest) -> Reply<v1::ListTargetsResponse> {
    call.refresh().await?;
    let targets = call.catalogue.visible(call.caller).map(|target| call.service.publish(target));
    Ok(v1::ListTargetsResponse { targets: targets.collect() })
}

async fn start_run(mut call: Call, request: v1::StartRunRequest) -> Reply<v1::StartRunResponse> {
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
    let mut run_call = RunCall::new(call, run).await?;
    run_call.catch_up().await?;
    run_call.run.replaying.store(run_call.run.state().entries > 0, Relaxed);
    Ok(v1::StartRunResponse {
        run: run_call.describe(),
        target: Some(run_call.call.service.publish(&run_call.target)),
    })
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

async fn get_run(call: Call, request: v1::GetRunRequest) -> Reply<v1::GetRunResponse> {
    let mut run_call = RunCall::own(call, &request.run).await?;
    run_call.catch_up().await?;
    Ok(v1::GetRunResponse { run: run_call.describe() })
}
