//! Comparing hypotheses with a target.

use std::sync::Arc;

use arboracle_automata::{Alphabet, Comparison, Policy, Reference, WorkLimit, format};
use arboracle_proto::v1::{self, verdict};

use super::hypothesis::{CachedHypothesis, CheckedHypothesis};

/// Gives the verdicts on all hypotheses, and the last one for the cache. Without a policy nothing is compared.
pub fn compare(
    reference: &Arc<Reference>,
    mut drafts: Vec<CheckedHypothesis>,
    base: Option<CachedHypothesis>,
    policy: Option<Policy>,
) -> (Vec<v1::Verdict>, Option<CachedHypothesis>) {
    let Some(last) = drafts.pop() else { return (Vec::new(), base) };
    let hold = |draft: &CheckedHypothesis, base: Option<Comparison>| {
        let mut comparison = base.unwrap_or_else(|| Comparison::new(reference.clone()));
        comparison.apply(&draft.changes);
        CachedHypothesis { comparison, identity: draft.identity }
    };
    let base = base.map(|cached| cached.comparison);
    let copy = |draft: &CheckedHypothesis| base.as_ref().filter(|_| draft.builds_on_cached).cloned();
    let judge_early = |draft| policy.map(|policy| judge(&mut hold(draft, copy(draft)), policy));
    let mut verdicts: Vec<_> = drafts.iter().filter_map(judge_early).collect();
    let mut cached = hold(&last, base.filter(|_| last.builds_on_cached));
    verdicts.extend(policy.map(|policy| judge(&mut cached, policy)));
    (verdicts, Some(cached))
}

fn judge(cached: &mut CachedHypothesis, policy: Policy) -> v1::Verdict {
    let result = match cached.comparison.counterexample(policy) {
        Ok(None) => verdict::Result::Equivalent(v1::Equivalent {}),
        Ok(Some(example)) => verdict::Result::Counterexample((&example).into()),
        Err(WorkLimit) => verdict::Result::WorkLimit(v1::WorkLimit {}),
    };
    v1::Verdict { result: Some(result), digest: cached.identity.digest.into() }
}

pub fn solves(verdicts: &[v1::Verdict]) -> bool {
    verdicts.iter().any(|verdict| matches!(verdict.result, Some(verdict::Result::Equivalent(_))))
}

/// Spells out the counterexamples to hypotheses that came as text, as far as they are small enough.
pub fn with_terms(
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
