//! Comparing hypotheses with a target.

use std::sync::Arc;

use arboracle_automata::{Alphabet, Comparison, Forest, Policy, Reference, Tree, WorkLimit, format};
use arboracle_proto::v1::{self, verdict};
use hashbrown::HashMap;

use super::hypothesis::{CachedHypothesis, CheckedHypothesis};
use crate::limits::{REPLY_TEXT_BYTES, TREES_BYTES, VERDICTS_BYTES};

/// Gives the verdicts on all hypotheses, and the last one for the cache. Without a policy nothing is compared.
///
/// Once the reply is full, the rest are not looked at. So their verdicts tell nothing, and are free.
pub fn compare(
    reference: &Arc<Reference>,
    mut drafts: Vec<CheckedHypothesis>,
    base: Option<CachedHypothesis>,
    policy: Option<Policy>,
) -> (Vec<v1::Verdict>, Option<CachedHypothesis>) {
    let Some(last) = drafts.pop() else { return (Vec::new(), base) };
    let apply = |draft: &CheckedHypothesis, base: Option<Comparison>| {
        let mut comparison = base.unwrap_or_else(|| Comparison::new(reference.clone()));
        comparison.apply(&draft.changes);
        comparison
    };
    let base = base.map(|cached| cached.comparison);
    let (mut verdicts, mut bytes) = (Vec::new(), 0);
    for draft in &drafts {
        let result = match policy {
            Some(policy) if bytes < VERDICTS_BYTES => {
                let copy = base.as_ref().filter(|_| draft.builds_on_cached).cloned();
                judge(&mut apply(draft, copy), policy)
            }
            _ => verdict::Result::NotCompared(v1::NotCompared {}),
        };
        bytes += result.encoded_len();
        verdicts.push(v1::Verdict { result: Some(result), digest: draft.identity.digest.into() });
    }
    let mut comparison = apply(&last, base.filter(|_| last.builds_on_cached));
    let result = policy.filter(|_| bytes < VERDICTS_BYTES).map(|policy| judge(&mut comparison, policy));
    let result = result.or(Some(verdict::Result::NotCompared(v1::NotCompared {})));
    verdicts.push(v1::Verdict { result, digest: last.identity.digest.into() });
    (verdicts, Some(CachedHypothesis { comparison, identity: last.identity }))
}

fn judge(comparison: &mut Comparison, policy: Policy) -> verdict::Result {
    let result = match comparison.counterexample(policy) {
        Ok(None) => Some(verdict::Result::Equivalent(v1::Equivalent {})),
        Ok(Some(example)) => Some(verdict::Result::Counterexample((&example).into())),
        Err(WorkLimit) => None,
    };
    result
        .filter(|result| result.encoded_len() <= TREES_BYTES)
        .unwrap_or(verdict::Result::WorkLimit(v1::WorkLimit {}))
}

/// How many hypotheses were compared, and so are charged.
pub fn compared(verdicts: &[v1::Verdict]) -> u64 {
    verdicts.iter().filter(|verdict| !matches!(verdict.result, Some(verdict::Result::NotCompared(_)))).count()
        as u64
}

pub fn solves(verdicts: &[v1::Verdict]) -> bool {
    verdicts.iter().any(|verdict| matches!(verdict.result, Some(verdict::Result::Equivalent(_))))
}

/// Spells out the counterexamples to hypotheses that came as text, as far as the reply has room.
pub fn with_terms(
    mut response: v1::EquivalenceResponse,
    as_text: &[bool],
    alphabet: &Alphabet,
) -> v1::EquivalenceResponse {
    let mut room = REPLY_TEXT_BYTES;
    for (verdict, _) in response.verdicts.iter_mut().zip(as_text).filter(|&(_, &as_text)| as_text) {
        if let Some(verdict::Result::Counterexample(wire)) = &mut verdict.result
            && let Ok(example) = wire.clone().into_counterexample(alphabet)
        {
            wire.term = term_within(room, alphabet, &example.forest, example.tree);
            room -= wire.term.as_ref().map_or(0, String::len);
        }
    }
    response
}

/// A tree as text, if that takes at most so many bytes. A shared tree that is far larger is never unfolded.
pub fn term_within(bytes: usize, alphabet: &Alphabet, forest: &Forest, tree: Tree) -> Option<String> {
    let mut least: HashMap<Tree, usize> = HashMap::new();
    for part in forest.subtrees([tree]) {
        let own = alphabet.label(forest.symbol(part)).name.len() + forest.children(part).len();
        least.insert(
            part,
            forest.children(part).iter().map(|child| least[child]).fold(own, usize::saturating_add),
        );
    }
    let term = (least[&tree] <= bytes + 1).then(|| format::write_term(alphabet, forest, tree).ok())?;
    term.filter(|term| term.len() <= bytes)
}
