//! Samples, page by page.

use std::ops::Range;

use arboracle_automata::samples::{self, Labels, SampleError};
use arboracle_automata::{Forest, Sample};
use arboracle_proto::Reason;
use arboracle_proto::v1::{self, Counts, EntryKind, RunStatus, SampleKind, Source};
use tonic::Status;

use crate::catalogue::Target;
use crate::config::PAGE_TREES;
use crate::language::Language;
use crate::quota::Load;
use crate::runs::{Order, RunCall};
use crate::secret::{HashNumbers, first_word};
use crate::service::Call;

pub(super) async fn answer(call: Call, request: v1::SampleRequest) -> Result<v1::SampleResponse, Status> {
    let mut on = call.on_own_run(&request.run).await?;
    let (kind, offset) = (request.kind(), request.offset);
    let labels = labels(kind, &on.target)?;
    let limit = if request.limit == 0 { PAGE_TREES } else { request.limit.min(PAGE_TREES) };
    let seed = if kind == SampleKind::Random { request.seed } else { 0 };
    let mut hasher = on.hasher(EntryKind::Sample);
    [kind as u64, offset, limit, seed].iter().for_each(|number| _ = hasher.number(number.cast_signed()));
    let first_tree = Order { request: hasher.finalize().into(), kind: EntryKind::Sample, cost: 1 };

    on.catch_up().await?;
    // Otherwise empty pages, which cost nothing, would give away the sample's size.
    if offset > on.run.head().counts.samples {
        return Err(
            Reason::Malformed.status("the offset is above the run's count of samples: fetch pages in order")
        );
    }
    let seed = dice(seed, &on.target);
    let response = loop {
        if let Some(stored) = on.check(first_tree).await? {
            break stored;
        }
        let positions = offset..offset + limit.min(on.run.head().left(on.target.listing.budget)).max(1);
        let language = on.language().await?;
        let page =
            on.call.ticket.work(Load::Heavy, move || page(&language, kind, positions, seed, labels)).await;
        match charge(&mut on, first_tree, page).await {
            // Another request spent some of the budget meanwhile, so the page must end earlier.
            Err(status) if Reason::of(&status) == Some(Reason::BudgetSpent) => {}
            charged => break charged?,
        }
    };
    if response.roots.is_empty() && !response.last {
        return Err(Reason::NoSample.status("this sample of the target is too large for the teacher to make"));
    }
    Ok(v1::SampleResponse { counts: on.counts(), ..response })
}

async fn charge(
    on: &mut RunCall,
    order: Order,
    page: v1::SampleResponse,
) -> Result<v1::SampleResponse, Status> {
    let samples = page.roots.len() as u64;
    let counts = Counts { samples, requests: 1, ..Counts::default() };
    on.charge(Order { cost: samples, ..order }, counts, RunStatus::Open, page).await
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

/// A team that knew the dice behind a ranked target's random trees could read the automaton's shape off them.
fn dice(seed: u64, target: &Target) -> u64 {
    if !target.listing.ranked {
        return seed;
    }
    first_word(blake3::Hasher::new().number(target.seed.cast_signed()).number(seed.cast_signed()).finalize())
}

/// A sample that cannot be made gives a page that is empty but not the last. It depends on the target, so it is
/// recorded like any other.
fn page(
    language: &Language,
    kind: SampleKind,
    positions: Range<u64>,
    seed: u64,
    labels: Labels,
) -> v1::SampleResponse {
    let page = match language.sample(kind) {
        Some(whole) => whole.as_ref().map_err(|&error| error).map(|Sample { forest, examples }| {
            let [start, end] = [positions.start, positions.end].map(|at| examples.len().min(at as usize));
            v1::SampleResponse::new(forest, &examples[start..end], end == examples.len())
        }),
        None => samples::random(&language.reference, seed, positions, labels)
            .map(|page| v1::SampleResponse::new(&page.forest, &page.examples, false)),
    };
    page.unwrap_or_else(|error| {
        v1::SampleResponse::new(&Forest::new(), &[], error == SampleError::NoSuchTree)
    })
}
