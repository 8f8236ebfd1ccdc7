//! Hypotheses as they arrive, their identity, and the one that is cached for a run.

use std::sync::Arc;

use arboracle_automata::{Alphabet, Changes, Comparison, Dfta, State, Symbol, format};
use arboracle_proto::{Reason, v1};
use tonic::Status;

use crate::ledger::secret::{HashNumbers, Purpose, Secret};
use crate::limits::{HYPOTHESIS_STATES, HYPOTHESIS_TRANSITIONS, check_limit};

/// A state costs memory even if nothing leads to it, and a request of a few bytes could declare a million.
const SPARE_STATES: usize = 4096;

/// A run's last hypothesis, with what comparing it has found so far.
pub(crate) struct CachedHypothesis {
    pub comparison: Comparison,
    pub identity: Identity,
}

/// A checked hypothesis that has not been compared with the target yet.
pub(crate) struct CheckedHypothesis {
    /// They apply to the cached hypothesis if `builds_on_cached`, or else to the automaton without states.
    pub changes: Changes,
    pub builds_on_cached: bool,
    pub as_text: bool,
    pub identity: Identity,
}

/// The hash of a numbered hypothesis, which can be updated in constant time for each change.
#[derive(Clone, Copy, Default)]
pub(crate) struct Identity {
    /// The exclusive or of the keyed hashes of all transitions and accepting states. Collisions can be computed only
    /// from the key or from such sums, and neither ever leaves the server.
    sum: [u8; 32],
    pub digest: [u8; 32],
}

impl CheckedHypothesis {
    pub fn read(
        wire: &v1::Hypothesis,
        cached: Option<&CachedHypothesis>,
        alphabet: &Arc<Alphabet>,
        secret: &Secret,
    ) -> Result<Self, Status> {
        let changes = changes(wire, alphabet)?;
        let (base, identity) = match cached {
            _ if wire.base.is_empty() => (&Dfta::new(alphabet.clone()), Identity::default()),
            Some(cached) if wire.base == cached.identity.digest => {
                (cached.comparison.hypothesis(), cached.identity)
            }
            _ => return Err(Reason::UnknownBase.status("the teacher does not hold the base: send it whole")),
        };
        if changes.states < base.state_count() {
            let message =
                format!("the hypothesis has fewer states than the {} of its base", base.state_count());
            return Err(Reason::Malformed.status(message));
        }
        let identity = identity.after(base, &changes, secret)?;
        Ok(Self {
            changes,
            builds_on_cached: !wire.base.is_empty(),
            as_text: !wire.text.is_empty(),
            identity,
        })
    }
}

/// The automaton of a hypothesis that has no base.
pub(crate) fn whole_automaton(wire: &v1::Hypothesis, alphabet: &Arc<Alphabet>) -> Result<Dfta, Status> {
    if !wire.base.is_empty() {
        return Err(Reason::Malformed.status("this automaton must come whole, without a `base`"));
    }
    let mut automaton = Dfta::new(alphabet.clone());
    automaton.apply(&changes(wire, alphabet)?);
    Ok(automaton)
}

/// The checked changes, from either form.
fn changes(wire: &v1::Hypothesis, alphabet: &Arc<Alphabet>) -> Result<Changes, Status> {
    if !wire.text.is_empty() {
        if *wire != (v1::Hypothesis { text: wire.text.clone(), ..Default::default() }) {
            return Err(Reason::Malformed.status("a hypothesis with `text` has no other field"));
        }
        let parsed = format::parse_hypothesis(&wire.text, alphabet);
        let parsed = parsed.map_err(|error| Reason::Malformed.status(format!("hypothesis: {error}")))?;
        return changes(&v1::Hypothesis::from(&parsed), alphabet);
    }
    check_limit(wire.states as usize, HYPOTHESIS_STATES, "states")?;
    Ok(wire.to_changes(alphabet)?)
}

impl Identity {
    /// Updates the identity of `base` for some changes to it. No state or left-hand side may change twice.
    fn after(mut self, base: &Dfta, changes: &Changes, secret: &Secret) -> Result<Self, Status> {
        let mut numbers = Vec::new();
        let mut toggle = |symbol: Option<Symbol>, children: &[State], state: State| {
            numbers.clear();
            numbers.push(state.0);
            numbers.extend(symbol.map(|symbol| symbol.0));
            numbers.extend(children.iter().map(|child| child.0));
            let part = secret.hasher(Purpose::HypothesisPart).list(&numbers).finalize();
            self.sum.iter_mut().zip(part.as_bytes()).for_each(|(sum, byte)| *sum ^= byte);
        };
        for &(state, accepts) in &changes.accepting {
            if accepts != (state.index() < base.state_count() && base.is_accepting(state)) {
                toggle(None, &[], state);
            }
        }
        let mut transitions = base.rule_count();
        for (symbol, children, new) in &changes.rules {
            let old = base.step(*symbol, children);
            transitions = transitions + usize::from(new.is_some()) - usize::from(old.is_some());
            old.into_iter().chain(*new).for_each(|destination| toggle(Some(*symbol), children, destination));
        }
        check_limit(transitions, HYPOTHESIS_TRANSITIONS, "transitions")?;
        let spare = changes.states.saturating_sub(transitions);
        check_limit(spare, SPARE_STATES, "more states than transitions")?;
        let mut hasher = secret.hasher(Purpose::HypothesisDigest);
        self.digest = hasher.number(changes.states as i64).update(&self.sum).finalize().into();
        Ok(self)
    }
}
