//! Learning with membership queries alone, where tests stand in for equivalence queries.

use std::future::pending;
use std::sync::Arc;

use arboracle_automata::generate::{Spec, generate};
use arboracle_automata::{Alphabet, Dfta, Forest, Query, Sample, Symbol};
use arboracle_client::{Algorithm, Attempt, Cached, Failure, Oracle, OracleError, Outcome, Report, Tests};
use futures::executor::block_on;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use crate::support::{same_language, targets};

/// A function as an oracle. It has no equivalence queries to give.
struct Function<F>(Arc<Alphabet>, F);

impl<F: Fn(&Forest, Query) -> bool + Sync> Oracle for Function<F> {
    fn alphabet(&self) -> &Arc<Alphabet> {
        &self.0
    }

    async fn member(&self, forest: &Forest, queries: &[Query]) -> Result<Vec<bool>, OracleError> {
        Ok(queries.iter().map(|&query| self.1(forest, query)).collect())
    }
}

fn with_tests(tests: Tests) -> Attempt {
    let mut attempt = Attempt::default();
    attempt.settings.tests = Some(tests);
    attempt
}

fn streak(tests: u64) -> Tests {
    Tests { streak: Some(tests), ..Tests::default() }
}

fn learn(target: &Dfta, attempt: Attempt) -> Result<Report, Failure> {
    let accepts = |forest: &Forest, Query { context, tree }| {
        let mut state = target.run(forest, tree);
        for frame in forest.frames(context) {
            let children = frame.around(state, |sibling| target.run(forest, sibling));
            state = target.step_over(frame.symbol, children, &mut Vec::new());
        }
        target.is_accepting(state)
    };
    let oracle = Cached::new(Function(target.alphabet().clone(), accepts));
    block_on(attempt.run_on("target", &oracle, |_| {}, pending()))
}

#[test]
fn tests_find_small_targets_of_every_dimension_and_claim_no_proof() {
    for target in targets(48) {
        let report = learn(&target, with_tests(streak(1500))).unwrap();
        assert!(same_language(&target, &report.automaton));
        assert_eq!(
            (report.outcome, report.states, report.counts.eq),
            (Outcome::Tested, target.state_count(), 0)
        );
        assert!(report.tests <= report.counts.mq && report.settled_at <= report.counts.mq);
    }
}

#[test]
fn the_reference_learners_can_be_tested_too() {
    let target = generate(&Spec::words(8, 2), &mut ChaCha8Rng::seed_from_u64(3)).unwrap();
    for algorithm in [Algorithm::GenmultiTable, Algorithm::DrewesHoegberg] {
        let report = learn(&target, Attempt { algorithm, ..with_tests(streak(500)) }).unwrap();
        assert!(report.outcome == Outcome::Tested && same_language(&target, &report.automaton));
    }
}

#[test]
fn a_budget_at_the_settling_point_gives_the_same_automaton_and_a_smaller_one_does_not() {
    for seed in 0..6 {
        let spec = Spec { dimension: 2, states: 8, ranks: vec![0, 0, 1, 2], transitions: Some(40) };
        let target = generate(&spec, &mut ChaCha8Rng::seed_from_u64(seed)).unwrap();
        let run = |budget| learn(&target, with_tests(Tests { seed, budget, ..streak(800) })).unwrap();
        let whole = run(None);
        assert_eq!(whole.counts.mq - whole.settled_at, 800, "the streak follows the last change");
        let [enough, short] = [whole.settled_at, whole.settled_at - 1].map(|budget| run(Some(budget)));
        assert!(same_language(&whole.automaton, &enough.automaton) && enough.counts.mq == whole.settled_at);
        assert!(!same_language(&whole.automaton, &short.automaton) && short.outcome == Outcome::Tested);
    }
}

#[test]
fn a_language_that_is_not_regular_ends_at_the_most_states() {
    let is_square = |forest: &Forest, Query { context, tree }| {
        let length = forest.context_size(context) + forest.size(tree) - 1;
        length.isqrt().pow(2) == length
    };
    let oracle = Cached::new(Function(Alphabet::words(["a"]).into(), is_square));
    let mut attempt = with_tests(Tests::default());
    attempt.settings.max_states = Some(20);
    let report = block_on(attempt.run_on("squares", &oracle, |_| {}, pending())).unwrap();
    assert!(report.outcome == Outcome::TooLarge && (1..=20).contains(&report.states), "{report:?}");
}

#[test]
fn an_example_with_the_wrong_label_is_named() {
    let mut nothing = Dfta::new(Alphabet::words(["a"]));
    nothing.add_state(false);
    let mut forest = Forest::new();
    let examples = vec![(forest.word([]), false), (forest.word([Symbol(1)]), true)];
    let mut attempt = with_tests(Tests::default());
    attempt.settings.sample = Some(Sample { forest, examples });
    let failure = learn(&nothing, attempt).unwrap_err();
    assert_eq!(failure.to_string(), "example 2, `a`, is labelled as a member, but the oracle rejects it");
    assert_eq!((failure.report.outcome, failure.report.counts.mq), (Outcome::Failed, 2));
}

#[cfg(unix)]
#[tokio::test]
async fn a_higher_limit_lets_a_cache_and_a_program_go_on() {
    use arboracle_automata::texts::Templates;
    use arboracle_client::{Counted, Program, ProgramOptions};

    async fn check(oracle: impl Counted) {
        let mut forest = Forest::new();
        let queries = [forest.word([]).into(), forest.word([Symbol(1)]).into()];
        oracle.limit(1);
        assert!(matches!(oracle.member(&forest, &queries).await, Err(OracleError::OutOfBudget)));
        oracle.limit(2);
        assert_eq!(oracle.member(&forest, &queries).await.unwrap(), [true, true]);
    }
    check(Cached::new(Function(Alphabet::words(["a"]).into(), |_: &Forest, _| true))).await;
    let letters = Templates::letters(&["a"], "").unwrap();
    check(Program::start(letters, ProgramOptions::new("true", [""; 0])).await.unwrap()).await;
}
