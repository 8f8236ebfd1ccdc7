//! Equivalence queries.

use std::sync::Arc;

use arboracle_automata::{Alphabet, Comparison, Policy, Reference, WorkLimit, format};
use arboracle_proto::Reason;
use arboracle_proto::v1::{self, Counts, EntryKind, RunStatus, Source, verdict};
use tonic::Status;

use super::check_limit;
use super::hypothesis::{Draft, Held};
use crate::config::{HYPOTHESES, HYPOTHESIS_TRANSITIONS};
use crate::quota::Load;
use crate::runs::{Order, RunCall};
use crate::service::Call;

/// A comparison is light if the product of the two automata's sizes, which bounds its work, is at most this.
const LIGHT_PRODUCT: usize = 1 << 14;

pub(super) async fn answer(
    call: Call,
    request: v1::EquivalenceRequest,
) -> Result<v1::EquivalenceResponse, Status> {
    let mut on = call.on_own_run(&request.run).await?;
    on.target.check_allows(Source::Eq)?;
    if request.hypotheses.is_empty() {
        return Err(Reason::Malformed.status("the request holds no hypothesis"));
    }
    check_limit(request.hypotheses.len(), HYPOTHESES, "hypotheses")?;

    // The held hypothesis is out of the cache while it is in use, and goes back even after a refusal.
    let mut held = on.call.service.hypotheses.take(on.run.id);
    let response = settle(&mut on, request.hypotheses, &mut held).await;
    // A left-hand side that is removed still takes memory, so a hypothesis that has shed too many is let go.
    let worth_holding = |held: &Held| held.comparison.hypothesis().lhs_count() <= 2 * HYPOTHESIS_TRANSITIONS;
    let is_over = response.as_ref().is_ok_and(|response| solves(&response.verdicts));
    if let Some(held) = held.filter(|held| worth_holding(held) && !is_over) {
        let bytes = held.comparison.footprint();
        on.call.service.hypotheses.insert(on.run.id, held, bytes);
    }
    Ok(v1::EquivalenceResponse { counts: on.counts(), ..response? })
}

async fn settle(
    on: &mut RunCall,
    hypotheses: Vec<v1::Hypothesis>,
    held: &mut Option<Held>,
) -> Result<v1::EquivalenceResponse, Status> {
    let (alphabet, secret, base) = (on.target.alphabet.clone(), on.call.service.secret, held.take());
    let read = move || {
        let drafts = hypotheses.iter().map(|wire| Draft::read(wire, base.as_ref(), &alphabet, &secret));
        (drafts.collect::<Result<Vec<_>, _>>(), base)
    };
    let drafts;
    (drafts, *held) = on.call.ticket.work(on.call.size, read).await;
    let drafts = drafts?;

    let (kind, eq) = (EntryKind::Equivalence, drafts.len() as u64);
    let mut hasher = on.hasher(kind);
    drafts.iter().for_each(|draft| _ = hasher.update(&draft.identity.digest));
    let order = Order { request: hasher.finalize().into(), kind, cost: eq * on.target.listing.eq_cost };
    let stored: Option<v1::EquivalenceResponse> = on.check(order).await?;

    // A replay is not compared again, but the next request builds on its hypothesis all the same.
    let policy = stored.is_none().then(|| match on.target.listing.policy() {
        v1::Policy::Random => Policy::Random { seed: on.target.seed },
        _ => Policy::Smallest,
    });
    let as_text: Vec<bool> = drafts.iter().map(|draft| draft.as_text).collect();
    let (reference, base) = (on.language().await?.reference.clone(), held.take());
    let load = if policy.is_some() { load(&reference, &drafts, base.as_ref()) } else { on.call.size };
    let verdicts;
    (verdicts, *held) = on.call.ticket.work(load, move || compare(&reference, drafts, base, policy)).await;

    let response = match stored {
        Some(stored) => stored,
        None => {
            let status = if solves(&verdicts) { RunStatus::Solved } else { RunStatus::Open };
            let counts = Counts { eq, requests: 1, ..Counts::default() };
            on.charge(order, counts, status, v1::EquivalenceResponse { verdicts, counts: None }).await?
        }
    };
    let (alphabet, load) = (on.target.alphabet.clone(), Load::heavy_if(as_text.contains(&true)));
    Ok(on.call.ticket.work(load, move || with_terms(response, &as_text, &alphabet)).await)
}

fn load(reference: &Reference, drafts: &[Draft], base: Option<&Held>) -> Load {
    let held = base.map(|held| held.comparison.hypothesis().lhs_count()).unwrap_or_default();
    let hypotheses: usize =
        drafts.iter().map(|draft| held + draft.changes.states + draft.changes.rules.len()).sum();
    Load::heavy_if((reference.dfta().rule_count() + 1).saturating_mul(hypotheses + 1) > LIGHT_PRODUCT)
}

/// Gives the last hypothesis to hold and, under a policy, the verdicts on all.
fn compare(
    reference: &Arc<Reference>,
    mut drafts: Vec<Draft>,
    base: Option<Held>,
    policy: Option<Policy>,
) -> (Vec<v1::Verdict>, Option<Held>) {
    let Some(last) = drafts.pop() else { return (Vec::new(), base) };
    let hold = |draft: &Draft, base: Option<Comparison>| {
        let mut comparison = base.unwrap_or_else(|| Comparison::new(reference.clone()));
        comparison.apply(&draft.changes);
        Held { comparison, identity: draft.identity }
    };
    let base = base.map(|held| held.comparison);
    let copy = |draft: &Draft| base.as_ref().filter(|_| draft.builds_on_held).cloned();
    let judge_early = |draft| policy.map(|policy| judge(&mut hold(draft, copy(draft)), policy));
    let mut verdicts: Vec<_> = drafts.iter().filter_map(judge_early).collect();
    let mut held = hold(&last, base.filter(|_| last.builds_on_held));
    verdicts.extend(policy.map(|policy| judge(&mut held, policy)));
    (verdicts, Some(held))
}

fn judge(held: &mut Held, policy: Policy) -> v1::Verdict {
    let result = match held.comparison.counterexample(policy) {
        Ok(None) => verdict::Result::Equivalent(v1::Equivalent {}),
        Ok(Some(example)) => verdict::Result::Counterexample((&example).into()),
        Err(WorkLimit) => verdict::Result::WorkLimit(v1::WorkLimit {}),
    };
    v1::Verdict { result: Some(result), digest: held.identity.digest.into() }
}

fn solves(verdicts: &[v1::Verdict]) -> bool {
    verdicts.iter().any(|verdict| matches!(verdict.result, Some(verdict::Result::Equivalent(_))))
}

/// Spells out the counterexamples to hypotheses that came as text, as far as they are small enough.
fn with_terms(
    mut response: v1::EquivalenceResponse,
    as_text: &[bool],
    alphabet: &Alphabet,
) -> v1::EquivalenceResponse {
    for (verdict, _) in response.verdicts.iter_mut().zip(as_text).filter(|&(_, &as_text)| as_text) {
        if let Some(verdict::Result::Counterexample(wire)) = &mut verdict.result
            && let Ok(example) = wire.clone().into_counterexample(alphabet)
        {
            wire.term = format::write_term(alphabet, &example.forest, example.tree).ok();
        }
    }
    response
}
