//! Every message that holds trees or automata: decoded, checked, and then used as a teacher or a client uses it.
#![no_main]

use std::sync::{Arc, LazyLock};

use arboracle_automata::{Alphabet, Comparison, Dfta, Forest, Policy, Reference, Sample, format};
use arboracle_proto::v1;
use arboracle_server::bundled;
use arboracle_server::export::Step;
use prost::Message;

/// Larger hypotheses only make the fuzzer slow.
const MAX_STATES: u32 = 200;

/// One target of each dimension.
static TARGETS: LazyLock<[Arc<Reference>; 3]> = LazyLock::new(|| {
    ["tomita-3", "boolean-formulas", "copy"]
        .map(|name| Arc::new(Reference::new(bundled::offer(name).unwrap().automaton)))
});

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some((&choice, bytes)) = data.split_first() else { return };
    let target = &TARGETS[usize::from(choice) % 3];
    let alphabet = target.dfta().alphabet();
    let _ = match choice / 3 % 6 {
        0 => membership(bytes, target),
        1 => equivalence(bytes, target),
        2 => new_target(bytes),
        3 => v1::Counterexample::decode(bytes)
            .ok()
            .and_then(|wire| wire.into_counterexample(alphabet).ok())
            .map(drop),
        4 => v1::SampleResponse::decode(bytes)
            .ok()
            .and_then(|page| page.append_to(&mut Sample::default(), alphabet).ok()),
        _ => v1::Entry::decode(bytes)
            .ok()
            .and_then(|entry| Step::read(&entry, 0, alphabet, 1000).ok())
            .map(drop),
    };
});

/// Both evaluators must agree with running the automaton on each tree.
fn membership(bytes: &[u8], target: &Reference) -> Option<()> {
    let (dfta, mut forest) = (target.dfta(), Forest::new());
    let batch = v1::MembershipRequest::decode(bytes).ok()?.into_batch(dfta.alphabet()).ok()?;
    let queries = batch.unpack(dfta.alphabet(), &mut forest);
    let trees: Vec<_> = queries.iter().map(|query| forest.plug(query.context, query.tree)).collect();
    let answers = target.answer(&batch);
    assert_eq!(answers.members, trees.iter().map(|&tree| dfta.accepts(&forest, tree)).collect::<Vec<_>>());
    assert_eq!(answers, target.answer_without_shortcuts(&batch));
    Some(())
}

/// Each hypothesis changes the one before. A counterexample must be one.
fn equivalence(bytes: &[u8], target: &Arc<Reference>) -> Option<()> {
    let (alphabet, mut comparison) = (target.dfta().alphabet(), Comparison::new(target.clone()));
    for mut wire in v1::EquivalenceRequest::decode(bytes).ok()?.hypotheses {
        if !wire.text.is_empty() {
            wire = (&format::parse_hypothesis(&wire.text, alphabet).ok()?).into();
        }
        (comparison.hypothesis().state_count() as u32..=MAX_STATES).contains(&wire.states).then_some(())?;
        comparison.apply(&wire.to_changes(alphabet).ok()?);
        for policy in [Policy::Smallest, Policy::Random { seed: 0 }] {
            let Some(example) = comparison.counterexample(policy).ok()? else { continue };
            assert_eq!(target.dfta().accepts(&example.forest, example.tree), example.member);
            assert_ne!(comparison.hypothesis().accepts(&example.forest, example.tree), example.member);
        }
    }
    Some(())
}

fn new_target(bytes: &[u8]) -> Option<()> {
    let wire = v1::Automaton::decode(bytes).ok()?;
    let mut automaton = Dfta::new(Alphabet::try_from(wire.alphabet?).ok()?);
    let hypothesis = wire.hypothesis.filter(|hypothesis| hypothesis.states <= MAX_STATES)?;
    automaton.apply(&hypothesis.to_changes(automaton.alphabet()).ok()?);
    assert!(automaton.minimise().state_count() <= automaton.state_count());
    Some(())
}
