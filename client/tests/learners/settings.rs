//! GENMULTI's sixteen mixes of sources, and the report's bounds.

use std::collections::BTreeSet;

use arboracle_automata::samples::{self, Labels};
use arboracle_automata::{Dfta, Policy, Reference, format};
use arboracle_client::{Cached, Genmulti, LearnError, Learner, Method, Progress};
use futures::executor::block_on;

use crate::contract::METHODS;
use crate::local::{Asked, Local};
use crate::support::{POLICIES, index, learn, learn_from, same_language, targets, using};

#[test]
fn queries_of_both_kinds_identify_the_target_and_fetch_no_sample() {
    for target in targets(40) {
        for sources in ["me", "mep", "men", "mepn"] {
            let learned = learn(&target, using(sources));
            assert!(learned.end == Progress::Equivalent && same_language(&target, &learned.automaton));
            assert_eq!(learned.asked.samples, 0);
        }
    }
}

#[test]
fn membership_queries_and_one_good_sample_identify_the_target_within_the_bound_on_rounds() {
    for target in targets(600) {
        for sources in ["mp", "mn", "mpn"] {
            let learned = learn(&target, using(sources));
            assert!(same_language(&target, &learned.automaton), "{sources}");
            assert_eq!((learned.end, learned.asked.eq), (Progress::Unverified, 0));
            let states = if sources == "mn" { index(&target) } else { target.state_count() };
            assert_eq!(learned.automaton.state_count(), states, "{sources}");
            assert!(learned.rounds < 2 * index(&target), "{sources}");
        }
    }
}

#[test]
fn the_full_table_learns_from_samples_by_every_method() {
    for target in targets(60) {
        for (sources, method) in
            ["mp", "mn"].into_iter().flat_map(|sources| METHODS.map(|method| (sources, method)))
        {
            let mut settings = using(sources);
            settings.full_table = Some(method);
            assert!(same_language(&target, &learn(&target, settings).automaton), "{sources} {method:?}");
        }
    }
}

#[test]
fn either_good_sample_makes_up_for_a_poor_other_one() {
    for (seed, target) in targets(200).enumerate() {
        let reference = Reference::new(target.clone());
        let halves = [
            (samples::representative(&reference), Labels::NonMembers),
            (samples::separative(&reference), Labels::Members),
        ];
        for (good, poor_labels) in halves {
            let mut sample = good.unwrap();
            // An empty sample is no source, even where it is separative because there is nothing to tell apart.
            if sample.examples.is_empty() {
                continue;
            }
            if let Ok(poor) = samples::random(&reference, seed as u64, 0..1, poor_labels) {
                for (tree, member) in poor.examples {
                    sample.examples.push((sample.forest.import(&poor.forest, tree), member));
                }
            }
            let mut settings = using("mpn");
            settings.sample = Some(sample);
            assert!(same_language(&target, &learn(&target, settings).automaton));
        }
    }
}

#[test]
fn membership_queries_alone_give_a_total_automaton_of_at_most_two_states() {
    for target in targets(100) {
        let learned = learn(&target, using("m")).automaton;
        let alphabet = target.alphabet();
        let tuples = alphabet.symbols().map(|symbol| learned.state_count().pow(alphabet.rank(symbol) as u32));
        assert!(learned.state_count() <= 2 && learned.rule_count() == tuples.sum::<usize>());
    }
}

#[test]
fn two_samples_identify_the_target_within_the_bound_on_rounds() {
    for target in targets(300) {
        for sources in ["pn", "epn"] {
            let learned = learn(&target, using(sources));
            assert!(same_language(&target, &learned.automaton));
            assert_eq!((learned.end, learned.asked.mq, learned.asked.eq), (Progress::Unverified, 0, 0));
            assert!(learned.automaton.state_count() <= target.state_count().max(1));
            assert!(learned.rounds < 2 * index(&target));
        }
    }
}

#[test]
fn without_members_or_membership_queries_it_resigns_at_once() {
    for target in targets(40) {
        for sources in ["", "n", "e", "en"] {
            let learned = learn(&target, using(sources));
            assert_eq!(learned.automaton.minimise().state_count(), 0);
            assert_eq!((learned.rounds, learned.asked), (1, Asked::default()));
        }
    }
}

#[test]
fn members_alone_give_one_accepting_state_over_their_symbols() {
    for target in targets(60).filter(|target| target.state_count() > 0) {
        let symbols = |dfta: &Dfta| dfta.rules().map(|rule| rule.symbol).collect::<BTreeSet<_>>();
        for sources in ["p", "ep"] {
            let learned = learn(&target, using(sources)).automaton;
            assert!(learned.state_count() == 1 && learned.states().all(|state| learned.is_accepting(state)));
            assert_eq!(symbols(&learned), symbols(&target));
        }
    }
}

#[test]
fn every_mix_stops_on_arbitrary_correct_samples_and_agrees_with_them() {
    for (seed, target) in targets(120).enumerate() {
        let sample = samples::random(
            &Reference::new(target.clone()),
            seed as u64,
            0..1 + seed as u64 % 7,
            Labels::Both,
        )
        .unwrap();
        for sources in ["p", "n", "pn", "ep", "en", "epn", "mp", "mn", "mpn", "mepn"] {
            let mut settings = using(sources);
            settings.sample = Some(sample.clone());
            let learned = learn(&target, settings).automaton;
            for &(tree, member) in &sample.examples {
                if sources.contains(if member { 'p' } else { 'n' }) {
                    assert_eq!(learned.accepts(&sample.forest, tree), member, "{sources}");
                }
            }
        }
    }
}

#[test]
fn the_full_table_keeps_the_bounds_of_the_report() {
    for (target, policy) in targets(300).zip(POLICIES.into_iter().cycle().flat_map(|policy| [policy; 4])) {
        let index = index(&target);
        for method in [Method::Contexts, Method::OuterContexts, Method::Minimize] {
            let mut settings = using("me");
            settings.full_table = Some(method);
            let learned = learn_from(Local::new(&target, policy, 1), settings);
            assert!(learned.rounds < 2 * index && learned.asked.eq <= index as u64, "{method:?}");
            if method == Method::Minimize {
                // Section 3.7: the table's cells, and the subtrees of a counterexample for each state.
                let alphabet = target.alphabet();
                let rows: usize =
                    alphabet.symbols().map(|symbol| index.pow(alphabet.rank(symbol) as u32)).sum();
                let bound = (rows * index) as u64 + learned.asked.largest_counterexample * index as u64;
                assert!(learned.asked.mq <= bound, "{} > {bound}", learned.asked.mq);
            }
        }
    }
}

fn bundled(name: &str) -> Dfta {
    format::read_automaton(format!("{}/../server/targets/{name}.fta", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

#[test]
fn a_total_table_of_high_rank_is_refused_before_any_query() {
    let mut table = using("me");
    table.full_table = Some(Method::Minimize);
    for settings in [table, using("mn")] {
        let oracle = Cached::new(Local::new(&bundled("www"), Policy::Smallest, 1));
        let error = block_on(Genmulti::new(&oracle, settings).learn()).unwrap_err();
        assert!(
            matches!(error, LearnError::TooLarge { .. }) && error.to_string().contains("default learner")
        );
        assert_eq!(oracle.inner().asked(), Asked::default());
    }
}
