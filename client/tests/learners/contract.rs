//! What every learner with membership and equivalence queries must do.

use arboracle_automata::Dfta;
use arboracle_client::{
    Cached, Counted, DrewesHoegberg, Genmulti, Learner, Method, Progress, Settings, Trace,
};
use futures::executor::block_on;

use crate::local::{Asked, Local};
use crate::support::{POLICIES, index, same_language, targets};

pub const METHODS: [Method; 4] =
    [Method::Subtrees, Method::Contexts, Method::OuterContexts, Method::Minimize];

/// Runs a learner to its end within a bound on its steps, and checks after each that the cache counts as the teacher does.
fn drive(mut learner: impl Learner, oracle: &Cached<Local>, target: &Dfta) -> Dfta {
    for _ in 0..4 * (target.rule_count() + 2) * index(target) {
        let progress = block_on(learner.step()).unwrap();
        let (counts, asked) = (oracle.counts(), oracle.inner().asked());
        assert_eq!((counts.mq, counts.eq, counts.requests), (asked.mq, asked.eq, asked.requests));
        let hypothesis = learner.hypothesis().clone();
        if progress != Progress::Learning {
            assert_eq!(progress, Progress::Equivalent);
            return hypothesis;
        }
    }
    panic!("the learner makes no progress");
}

/// Holds a learner to the contract: it ends with the target's language, the same way each time.
fn contract(cases: u64, learn: impl Fn(&Cached<Local>, &Dfta) -> Dfta, check: impl Fn(&Dfta, &Dfta)) {
    for target in targets(cases) {
        for (policy, eq_cost) in POLICIES.into_iter().flat_map(|policy| [(policy, 1), (policy, 100)]) {
            let run = || -> (Dfta, Asked) {
                let oracle = Cached::new(Local::new(&target, policy, eq_cost));
                (learn(&oracle, &target), oracle.inner().asked())
            };
            let ((learned, asked), (again, asked_again)) = (run(), run());
            assert!(same_language(&target, &learned));
            assert_eq!(asked, asked_again);
            assert!(learned.rules().eq(again.rules()));
            check(&target, &learned);
        }
    }
}

#[test]
fn the_default_learner_ends_with_the_minimal_automaton() {
    contract(
        160,
        |oracle, target| drive(Genmulti::new(oracle, Settings::default()), oracle, target),
        |target, learned| {
            assert_eq!(
                (learned.state_count(), learned.rule_count()),
                (target.state_count(), target.rule_count())
            );
        },
    );
}

#[test]
fn the_full_table_ends_with_the_total_automaton_by_every_method() {
    for method in METHODS {
        let mut settings = Settings::default();
        settings.full_table = Some(method);
        contract(
            if method == Method::Subtrees { 24 } else { 60 },
            |oracle, target| drive(Genmulti::new(oracle, settings.clone()), oracle, target),
            // Method (a) keeps RED trees with equal rows.
            |target, learned| assert!(method == Method::Subtrees || learned.state_count() == index(target)),
        );
    }
}

#[test]
fn drewes_hoegberg_ends_with_the_total_automaton() {
    contract(
        60,
        |oracle, target| drive(DrewesHoegberg::new(oracle, Trace::default()), oracle, target),
        |target, learned| assert_eq!(learned.state_count(), index(target)),
    );
}
