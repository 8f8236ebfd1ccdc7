//! The membership stack: cache, batcher, retry, gRPC.

use std::sync::Arc;

use arboracle_automata::{Alphabet, Batch};
use arboracle_proto::{bits, v1};
use tower::ServiceBuilder;
use tower::util::BoxCloneSyncService;

use super::Teacher;
use super::batcher::Batcher;
use super::retry::give_up;
use super::tally::{Sent, Tally};
use crate::OracleError;
use crate::cache::{Cache, Memory};

pub type Membership = BoxCloneSyncService<Arc<Batch>, Vec<bool>, OracleError>;

/// What the layers of one run share.
pub struct Run {
    pub teacher: Teacher,
    pub id: String,
    pub target: v1::Target,
    pub alphabet: Arc<Alphabet>,
    pub memory: Arc<Memory>,
    pub tally: Tally,
}

pub fn stack(run: &Arc<Run>, limits: v1::Limits, in_flight: usize) -> Membership {
    let (url, caller) = (run.teacher.url.clone(), run.clone());
    let budgeted = run.target.budget.is_some();
    let layers = ServiceBuilder::new()
        .layer_fn(|inner| Cache { inner, memory: run.memory.clone(), alphabet: run.alphabet.clone() })
        .layer_fn(|inner| Batcher::new(inner, run.alphabet.clone(), limits, in_flight, budgeted))
        .map_err(move |status| give_up(&url, &status))
        .retry(run.teacher.backoff())
        .service_fn(move |batch| ask(caller.clone(), batch));
    Membership::new(layers)
}

async fn ask(run: Arc<Run>, batch: Arc<Batch>) -> Result<Vec<bool>, tonic::Status> {
    let request = v1::MembershipRequest::new(&run.id, Batch::clone(&batch));
    let reply = run.teacher.client.clone().membership(request).await?.into_inner();
    let answers = bits::unpack(&reply.members, batch.len())?;
    run.tally.add(Sent { mq: answers.len() as u64, ..Sent::REQUEST }, reply.counts);
    Ok(answers)
}
