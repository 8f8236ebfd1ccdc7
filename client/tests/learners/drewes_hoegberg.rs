//! What report 08-2 promises of its learner, and where it stops.

use std::sync::Arc;

use arboracle_automata::{Alphabet, Counterexample, Dfta, Forest, Policy, Query, format};
use arboracle_client::{Cached, DrewesHoegberg, LearnError, Learner, Oracle, OracleError, Progress, Trace};
use futures::executor::block_on;

use crate::local::{Asked, Local};
use crate::support::{POLICIES, index, targets};

#[test]
fn it_needs_fewer_rounds_than_twice_the_index() {
    for target in targets(200) {
        for policy in POLICIES {
            let oracle = Cached::new(Local::new(&target, policy, 1));
            let mut learner = DrewesHoegberg::new(&oracle, Trace::default());
            // The first step makes the first table, and is no round. The last one confirms the result.
            let mut rounds = 0;
            while block_on(learner.step()).unwrap() == Progress::Learning {
                rounds += 1;
                assert!(rounds < 2 * index(&target));
            }
        }
    }
}

#[test]
fn a_table_that_cannot_fit_is_refused_before_the_first_query() {
    let target = format::parse_automaton("wide", "a -> A; f(A,A,A,A,A,A,A,A,A,A,A) -> F", None).unwrap();
    let oracle = Local::new(&target, Policy::Smallest, 1);
    let error = block_on(DrewesHoegberg::new(&oracle, Trace::default()).learn()).unwrap_err();
    assert!(matches!(error, LearnError::TooLarge { .. }) && error.to_string().contains("genmulti"));
    assert_eq!(oracle.asked(), Asked::default());
}

/// Answers membership queries about one language, and equivalence queries about another.
struct TwoFaced(Local, Local);

impl Oracle for TwoFaced {
    fn alphabet(&self) -> &Arc<Alphabet> {
        self.0.alphabet()
    }

    async fn member(&self, forest: &Forest, queries: &[Query]) -> Result<Vec<bool>, OracleError> {
        self.0.member(forest, queries).await
    }

    async fn equivalent(&self, hypothesis: &Dfta) -> Result<Option<Counterexample>, OracleError> {
        self.1.equivalent(hypothesis).await
    }
}

#[test]
fn a_teacher_that_contradicts_itself_is_an_error() {
    let teacher = |accepting: &str| {
        let text = format!("accepting: {accepting}; a -> P; g(P) -> Q; g(Q) -> R; g(R) -> P");
        Local::new(&format::parse_automaton("thirds", &text, None).unwrap(), Policy::Random { seed: 1 }, 1)
    };
    for (asked, compared) in [("P", "Q R"), ("R", "Q R"), ("P Q R", "P Q")] {
        let liar = TwoFaced(teacher(asked), teacher(compared));
        let result = block_on(DrewesHoegberg::new(&liar, Trace::default()).learn());
        assert!(matches!(result, Err(LearnError::Contradiction(_))), "{asked}: {result:?}");
    }
}
