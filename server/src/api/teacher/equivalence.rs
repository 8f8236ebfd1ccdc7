//! Equivalence queries.

use arboracle_automata::Reference;
use arboracle_proto::Reason;
use arboracle_proto::v1::{self, EntryKind, RunStatus, Source};

use crate::ledger::{Effect, Totals};
use crate::limits::{HYPOTHESES, HYPOTHESIS_TRANSITIONS, check_limit};
use crate::request::{Call, Load, PendingCharge, Reply, RunCall};
use crate::targets::hypothesis::{CachedHypothesis, CheckedHypothesis};
use crate::targets::verdicts::{compare, compared, solves, with_terms};

/// A comparison is light if the product of the two automata's sizes, which bounds its work, is at most this.
const LIGHT_PRODUCT: usize = 1 << 14;
/// It may be huge if the request changes so many transitions, and their product with the target's size is this large.
const HUGE_CHANGES: usize = 2048;
const HUGE_PRODUCT: usize = 1 << 22;

pub(super) async fn answer(call: Call, request: v1::EquivalenceRequest) -> Reply<v1::EquivalenceResponse> {
    let mut run_call = RunCall::own(call, &request.run).await?;
    run_call.target.check_allows(Source::Eq)?;
    if request.hypotheses.is_empty() {
        return Err(Reason::Malformed.status("the request holds no hypothesis"));
    }
    check_limit(request.hypotheses.len(), HYPOTHESES, "hypotheses")?;

    // The run's last hypothesis is taken out of the cache while it is in use. It goes back even after a refusal.
    let mut cached = run_call.call.service.hypotheses.take(run_call.run.id);
    let response = settle(&mut run_call, request.hypotheses, &mut cached).await;
    // Removed transitions still take memory, so a hypothesis with too many of them is not cached.
    let worth_caching =
        |cached: &CachedHypothesis| cached.comparison.hypothesis().lhs_count() <= 2 * HYPOTHESIS_TRANSITIONS;
    let is_over = response.as_ref().is_ok_and(|response| solves(&response.verdicts));
    if let Some(cached) = cached.filter(|cached| worth_caching(cached) && !is_over) {
        let bytes = cached.comparison.footprint();
        run_call.call.service.hypotheses.insert(run_call.run.id, cached, bytes);
    }
    Ok(v1::EquivalenceResponse { counts: run_call.counts(), ..response? })
}

async fn settle(
    run_call: &mut RunCall,
    hypotheses: Vec<v1::Hypothesis>,
    cached: &mut Option<CachedHypothesis>,
) -> Reply<v1::EquivalenceResponse> {
    let (alphabet, secret, base) =
        (run_call.target.alphabet.clone(), run_call.call.service.secret, cached.take());
    let read = move || {
        let drafts =
            hypotheses.iter().map(|wire| CheckedHypothesis::read(wire, base.as_ref(), &alphabet, &secret));
        (drafts.collect::<Result<Vec<_>, _>>(), base)
    };
    let drafts;
    (drafts, *cached) = run_call.call.ticket.work(run_call.call.size, read).await;
    let drafts = drafts?;

    let (kind, eq) = (EntryKind::Equivalence, drafts.len() as u64);
    let mut hasher = run_call.hasher(kind);
    drafts.iter().for_each(|draft| _ = hasher.update(&draft.identity.digest));
    let pending =
        PendingCharge { request: hasher.finalize().into(), kind, cost: eq * run_call.target.listing.eq_cost };
    let stored: Option<v1::EquivalenceResponse> = run_call.check(pending).await?;

    // A paid request is not compared again. Its hypothesis is still cached, since the next request may build on it.
    let policy = stored.is_none().then(|| run_call.target.listing.policy().seeded(run_call.target.seed));
    let as_text: Vec<bool> = drafts.iter().map(|draft| draft.as_text).collect();
    let (reference, base) = (run_call.language().await?.reference.clone(), cached.take());
    let load = if policy.is_some() { load(&reference, &drafts, base.as_ref()) } else { run_call.call.size };
    let verdicts;
    (verdicts, *cached) =
        run_call.call.ticket.work(load, move || compare(&reference, drafts, base, policy)).await;

    let response = match stored {
        Some(stored) => stored,
        None => {
            let status = if solves(&verdicts) { RunStatus::Solved } else { RunStatus::Open };
            let eq = compared(&verdicts);
            let counts =
                Totals { eq, requests: 1, cost: eq * run_call.target.listing.eq_cost, ..Totals::default() };
            let response = v1::EquivalenceResponse { verdicts, counts: None };
            run_call.charge(pending, Effect { counts, ..Effect::free(status) }, response).await?
        }
    };
    let (alphabet, load) =
        (run_call.target.alphabet.clone(), if as_text.contains(&true) { Load::Heavy } else { Load::Light });
    Ok(run_call.call.ticket.work(load, move || with_terms(response, &as_text, &alphabet)).await)
}

fn load(reference: &Reference, drafts: &[CheckedHypothesis], base: Option<&CachedHypothesis>) -> Load {
    let cached = base.map(|cached| cached.comparison.hypothesis().lhs_count()).unwrap_or_default();
    let changes: usize = drafts.iter().map(|draft| draft.changes.rules.len()).sum();
    let sizes = changes + drafts.iter().map(|draft| cached + draft.changes.states).sum::<usize>();
    let product = |size: usize| (reference.dfta().rule_count() + 1).saturating_mul(size + 1);
    if changes > HUGE_CHANGES && product(changes) > HUGE_PRODUCT {
        Load::Huge
    } else {
        Load::of(product(sizes), LIGHT_PRODUCT, usize::MAX)
    }
}
