//! The `Teacher` service.

mod equivalence;
mod finish;
mod membership;
mod sample;

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use arboracle_proto::v1::queries_response::Answer;
use arboracle_proto::{Reason, v1};
use tonic::Status;

use crate::ledger::{Caller, LedgerError, NewRun, Run};
use crate::request::transport::HUGE_BYTES;
use crate::request::{Call, Load, Method, Methods, Reply, Routes, RunCall};
use crate::targets::catalogue::Target;
use crate::targets::{family, language};

/// A batch of numbers decodes to a few times its size, and a hypothesis to far more.
const HUGE_BATCH_BYTES: usize = 2 << 20;
const LEARNER_CHARS: usize = 100;

pub(crate) fn router() -> Routes {
    // The fields of `QueriesRequest`.
    let queries = [
        (1, Method::new("Membership", HUGE_BATCH_BYTES, streamed_membership)),
        (2, Method::new("Equivalence", HUGE_BYTES, streamed_equivalence)),
    ];
    Methods::for_all(v1::teacher_server::SERVICE_NAME)
        .add("ListTargets", list_targets)
        .add("StartRun", start_run)
        .add("GetRun", get_run)
        .add_method(Method::new("Membership", HUGE_BATCH_BYTES, membership::answer))
        .add("Equivalence", equivalence::answer)
        .add_stream("Queries", queries.into())
        .add("Sample", sample::answer)
        .add("Finish", finish::answer)
        .into_router()
}

async fn streamed_membership(call: Call, request: v1::MembershipRequest) -> Reply<v1::QueriesResponse> {
    Ok(v1::QueriesResponse { answer: Some(Answer::Membership(membership::answer(call, request).await?)) })
}

async fn streamed_equivalence(call: Call, request: v1::EquivalenceRequest) -> Reply<v1::QueriesResponse> {
    Ok(v1::QueriesResponse { answer: Some(Answer::Equivalence(equivalence::answer(call, request).await?)) })
}

async fn list_targets(mut call: Call, _: v1::ListTargetsRequest) -> Reply<v1::ListTargetsResponse> {
    call.refresh().await?;
    let targets =
        call.catalogue.visible(call.caller).map(|target| call.service.publish(target, call.caller.id()));
    Ok(v1::ListTargetsResponse { targets: targets.collect() })
}

async fn start_run(mut call: Call, request: v1::StartRunRequest) -> Reply<v1::StartRunResponse> {
    call.refresh().await?;
    let target = call.catalogue.named(&request.target, call.caller)?.clone();
    let mut key = match (target.listing.ranked, request.key) {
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
    let learner: String = request.learner.chars().filter(|c| !c.is_control()).take(LEARNER_CHARS).collect();
    let owner = call.caller.id();
    loop {
        let number = call.service.secret.run_number(owner, target.id, &key);
        let run = match call.run(number).await? {
            Some(run) => run,
            None => create_run(&call, number, &target, &learner).await?,
        };
        if (run.owner, run.target) != (owner, target.id) {
            return Err(Reason::Conflict.status("another run has this key's hash: choose another key"));
        }
        let mut run_call = RunCall::new(call, run).await?;
        run_call.catch_up().await?;
        let state = run_call.run.state();
        if state.reopens == 0 || target.family.is_none() {
            run_call.run.replaying.store(state.entries > 0, Relaxed);
            let target = Some(run_call.call.service.publish(&run_call.target, owner));
            return Ok(v1::StartRunResponse { run: run_call.describe(), target });
        }
        // In a family, a reopened run gives way to the one whose key is its number.
        (call, key) = (run_call.call, number.to_le_bytes().into());
    }
}

async fn create_run(call: &Call, id: i64, target: &Target, learner: &str) -> Result<Arc<Run>, Status> {
    let owner = call.caller.id();
    target.check_open(owner)?;
    let instance = match target.family.clone() {
        None => None,
        Some(family) => {
            let rng = call.service.secret.instance_rng(id);
            let draw = move || family::draw(&family, rng).map(|instance| language::encode(&instance));
            Some(call.ticket.work(Load::Heavy, draw).await?)
        }
    };
    let run = NewRun { id, owner, target: target.id, learner: learner.into(), instance };
    if !target.listing.ranked {
        call.take_practice_room(run.bytes()).await?;
    }
    call.service.ledger.insert_run(&run).await?;
    Ok(call.run(id).await?.ok_or(LedgerError::Pruned)?)
}

async fn get_run(call: Call, request: v1::GetRunRequest) -> Reply<v1::GetRunResponse> {
    let mut run_call = RunCall::own(call, &request.run).await?;
    run_call.catch_up().await?;
    Ok(v1::GetRunResponse { run: run_call.describe() })
}
