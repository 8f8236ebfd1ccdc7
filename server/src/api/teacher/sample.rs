//! Samples, page by page.

use arboracle_automata::samples::Labels;
use arboracle_proto::Reason;
use arboracle_proto::v1::{self, EntryKind, RunStatus, SampleKind, Source};
use tonic::Status;

use crate::ledger::secret::{HashNumbers, first_word};
use crate::ledger::{Effect, PageEnd, RequestHash, Totals};
use crate::limits::PAGE_TREES;
use crate::request::{Call, Load, PendingCharge, Reply, RunCall};
use crate::targets::catalogue::Target;
use crate::targets::samples::PageSpec;

/// A page is huge work above so many random trees, or so many transitions of a target whose sample is made whole.
const HUGE_SIZE: usize = 2048;

pub(super) async fn answer(call: Call, request: v1::SampleRequest) -> Reply<v1::SampleResponse> {
    let mut run_call = RunCall::own(call, &request.run).await?;
    let (kind, offset) = (request.kind(), request.offset);
    let labels = labels(kind, &run_call.target)?;
    let limit = if request.limit == 0 { PAGE_TREES } else { request.limit.min(PAGE_TREES) };
    let seed = if kind == SampleKind::Random { request.seed } else { 0 };
    let mut hasher = run_call.hasher(EntryKind::Sample);
    [kind as u64, offset, limit, seed].iter().for_each(|number| _ = hasher.number(number.cast_signed()));
    let request = hasher.finalize().into();

    run_call.catch_up().await?;
    // Otherwise empty pages, which cost nothing, would give away the sample's size. A random one has none to hide.
    let open_to = if kind == SampleKind::Random { run_call.run.state().counts.samples } else { 0 };
    if offset > open_to
        && !run_call.call.service.ledger.has_reached(run_call.run.id, PageEnd { kind, end: offset }).await?
    {
        return Err(Reason::Malformed.status(
            "the offset is past the trees that the run has fetched of this sample: fetch pages in order",
        ));
    }
    let seed = effective_seed(seed, &run_call.target);
    let left = |run_call: &RunCall| run_call.run.state().left(run_call.budget());
    let response = loop {
        let positions = offset..offset + limit.min(left(&run_call)).max(1);
        match fetch(&mut run_call, request, PageSpec { kind, positions, seed, labels }).await {
            // Another request spent some of the budget meanwhile, so the page must end earlier.
            Err(status) if Reason::of(&status) == Some(Reason::BudgetSpent) && left(&run_call) > 0 => {}
            fetched => break fetched?,
        }
    };
    if response.roots.is_empty() && !response.last {
        return Err(Reason::NoSample.status("this sample of the target is too large for the teacher to make"));
    }
    Ok(v1::SampleResponse { counts: run_call.counts(), ..response })
}

async fn fetch(run_call: &mut RunCall, request: RequestHash, spec: PageSpec) -> Reply<v1::SampleResponse> {
    let (kind, start, cost) = (spec.kind, spec.positions.start, spec.positions.end - spec.positions.start);
    let pending = PendingCharge { request, kind: EntryKind::Sample, cost };
    if let Some(stored) = run_call.check(pending).await? {
        return Ok(stored);
    }
    let (language, service) = (run_call.language().await?, run_call.call.service.clone());
    let size = if kind == SampleKind::Random { cost as usize } else { language.automaton().rule_count() };
    let load = Load::of(size, 0, HUGE_SIZE).max(Load::Heavy);
    let page = run_call.call.ticket.work(load, move || service.samples.page(&language, spec)).await;
    let samples = page.roots.len() as u64;
    let counts = Totals { samples, requests: 1, cost: samples, ..Totals::default() };
    let effect = Effect {
        counts,
        page: Some(PageEnd { kind, end: start + samples }),
        ..Effect::free(RunStatus::Open)
    };
    run_call.charge(pending, effect, page).await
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
