//! Samples, page by page.

use arboracle_automata::samples::Labels;
use arboracle_proto::Reason;
use arboracle_proto::v1::{self, EntryKind, RunStatus, SampleKind, Source};
use tonic::Status;

use crate::ledger::Totals;
use crate::ledger::secret::{HashNumbers, first_word};
use crate::limits::PAGE_TREES;
use crate::request::{Call, Load, PendingCharge, Reply, RunCall};
use crate::targets::catalogue::Target;

pub(super) async fn answer(call: Call, request: v1::SampleRequest) -> Reply<v1::SampleResponse> {
    let mut run_call = RunCall::own(call, &request.run).await?;
    let (kind, offset) = (request.kind(), request.offset);
    let labels = labels(kind, &run_call.target)?;
    let limit = if request.limit == 0 { PAGE_TREES } else { request.limit.min(PAGE_TREES) };
    let seed = if kind == SampleKind::Random { request.seed } else { 0 };
    let mut hasher = run_call.hasher(EntryKind::Sample);
    [kind as u64, offset, limit, seed].iter().for_each(|number| _ = hasher.number(number.cast_signed()));
    let first_tree = PendingCharge { request: hasher.finalize().into(), kind: EntryKind::Sample, cost: 1 };

    run_call.catch_up().await?;
    // Otherwise empty pages, which cost nothing, would give away the sample's size.
    if offset > run_call.run.state().counts.samples {
        return Err(
            Reason::Malformed.status("the offset is above the run's count of samples: fetch pages in order")
        );
    }
    let seed = effective_seed(seed, &run_call.target);
    let response = loop {
        if let Some(stored) = run_call.check(first_tree).await? {
            break stored;
        }
        let positions =
            offset..offset + limit.min(run_call.run.state().left(run_call.target.listing.budget)).max(1);
        let language = run_call.language().await?;
        let page = run_call
            .call
            .ticket
            .work(Load::Heavy, move || language.page(kind, positions, seed, labels))
            .await;
        match charge(&mut run_call, first_tree, page).await {
            // Another request spent some of the budget meanwhile, so the page must end earlier.
            Err(status) if Reason::of(&status) == Some(Reason::BudgetSpent) => {}
            charged => break charged?,
        }
    };
    if response.roots.is_empty() && !response.last {
        return Err(Reason::NoSample.status("this sample of the target is too large for the teacher to make"));
    }
    Ok(v1::SampleResponse { counts: run_call.counts(), ..response })
}

async fn charge(
    run_call: &mut RunCall,
    pending: PendingCharge,
    page: v1::SampleResponse,
) -> Reply<v1::SampleResponse> {
    let samples = page.roots.len() as u64;
    let counts = Totals { samples, requests: 1, ..Totals::default() };
    run_call.charge(PendingCharge { cost: samples, ..pending }, counts, RunStatus::Open, page).await
}

/// The labels that a sample holds, if the target allows them.
fn labels(kind: SampleKind, target: &Target) -> Result<Labels, Status> {
    let (positive, negative) = (target.check_allows(Source::Positive), target.check_allows(Source::Negative));
    match kind {
        SampleKind::Unspecified => Err(Reason::Malformed.status("the request names no kind of sample")),
        SampleKind::Representative => positive.and(Ok(Labels::Members)),
        SampleKind::Separative => negative.and(Ok(Labels::NonMembers)),
        SampleKind::Random if negative.is_err() => positive.and(Ok(Labels::Members)),
        SampleKind::Random if positive.is_err() => Ok(Labels::NonMembers),
        SampleKind::Random | SampleKind::Characteristic => positive.and(negative).and(Ok(Labels::Both)),
    }
}

/// A ranked target mixes its secret into the seed. A team that knew the random choices behind the trees could infer
/// the automaton's shape from them.
fn effective_seed(seed: u64, target: &Target) -> u64 {
    if !target.listing.ranked {
        return seed;
    }
    first_word(blake3::Hasher::new().number(target.seed.cast_signed()).number(seed.cast_signed()).finalize())
}
