//! Membership queries.

use arboracle_proto::bits;
use arboracle_proto::v1::{self, EntryKind, RunStatus, Source};

use crate::ledger::Totals;
use crate::request::{Call, Load, PendingCharge, Reply, RunCall};
use crate::targets::batch::{column_work, identity, read};

/// The steps of evaluation that take well under a millisecond.
const LIGHT_STEPS: usize = 1 << 15;

pub(super) async fn answer(call: Call, request: v1::MembershipRequest) -> Reply<v1::MembershipResponse> {
    let mut run_call = RunCall::own(call, &request.run).await?;
    run_call.target.check_allows(Source::Mq)?;
    let as_text = !request.terms.is_empty();
    let (alphabet, hasher) = (run_call.target.alphabet.clone(), run_call.hasher(EntryKind::Membership));
    let read = move || read(request, &alphabet).map(|batch| (identity(&batch, hasher), batch));
    let (request, batch) = run_call.call.ticket.work(run_call.call.size, read).await?;

    let trees = batch.len();
    let pending = PendingCharge { request, kind: EntryKind::Membership, cost: trees as u64 };
    let mut response = match run_call.check(pending).await? {
        Some(stored) => stored,
        None => {
            let language = run_call.language().await?;
            let steps = batch.symbols.len() + batch.children.len() + trees + column_work(&batch);
            let load = Load::heavy_if(steps > LIGHT_STEPS);
            let answers = run_call.call.ticket.work(load, move || language.reference.answer(&batch)).await;
            let counts =
                Totals { mq: pending.cost, mq_nodes: answers.nodes, requests: 1, ..Totals::default() };
            let response =
                v1::MembershipResponse { members: bits::pack(&answers.members), ..Default::default() };
            run_call.charge(pending, counts, RunStatus::Open, response).await?
        }
    };
    if as_text {
        response.answers = bits::unpack(&response.members, trees)?;
    }
    Ok(v1::MembershipResponse { counts: run_call.counts(), ..response })
}
