//! Membership queries.

use arboracle_automata::Reference;
use arboracle_proto::bits;
use arboracle_proto::v1::{self, EntryKind, RunStatus, Source};

use crate::ledger::{Effect, Totals};
use crate::request::transport::HUGE_BYTES;
use crate::request::{Call, Load, PendingCharge, Reply, RunCall};
use crate::targets::batch::{column_work, identity, read};

/// The steps of evaluation that take well under a millisecond.
const LIGHT_STEPS: usize = 1 << 15;
/// Those that take some tens of milliseconds.
const HUGE_STEPS: usize = 1 << 22;

pub(super) async fn answer(call: Call, request: v1::MembershipRequest) -> Reply<v1::MembershipResponse> {
    let mut run_call = RunCall::own(call, &request.run).await?;
    run_call.target.check_allows(Source::Mq)?;
    let text_bytes = request.terms.iter().map(String::len).sum();
    let load = run_call.call.size.max(Load::of(text_bytes, HUGE_BYTES, HUGE_BYTES));
    let as_text = !request.terms.is_empty();
    let (alphabet, hasher) = (run_call.target.alphabet.clone(), run_call.hasher(EntryKind::Membership));
    let read = move || read(request, &alphabet).map(|batch| (identity(&batch, hasher), batch));
    let (request, batch) = run_call.call.ticket.work(load, read).await?;

    let (trees, is_ranked) = (batch.len(), run_call.target.listing.ranked);
    let steps = batch.symbols.len() + batch.children.len() + trees + column_work(&batch);
    let load = Load::of(steps, LIGHT_STEPS, HUGE_STEPS);
    if is_ranked && load > Load::Light {
        // Another replica may have spent the budget, and the work would then be free.
        run_call.catch_up().await?;
    }
    let pending = PendingCharge { request, kind: EntryKind::Membership, cost: trees as u64 };
    let mut response = match run_call.check(pending).await? {
        Some(stored) => stored,
        None => {
            let language = run_call.language().await?;
            let answer = if is_ranked { Reference::answer_without_shortcuts } else { Reference::answer };
            let answers = run_call.call.ticket.work(load, move || answer(&language.reference, &batch)).await;
            let cost = pending.cost;
            let counts = Totals { mq: cost, mq_nodes: answers.nodes, requests: 1, cost, ..Totals::default() };
            let response =
                v1::MembershipResponse { members: bits::pack(&answers.members), ..Default::default() };
            run_call.charge(pending, Effect { counts, ..Effect::free(RunStatus::Open) }, response).await?
        }
    };
    if as_text {
        response.answers = bits::unpack(&response.members, trees)?;
    }
    Ok(v1::MembershipResponse { counts: run_call.counts(), ..response })
}
