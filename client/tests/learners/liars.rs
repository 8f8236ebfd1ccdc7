//! A teacher that lies stops the learner with an error.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use arboracle_automata::generate::{Spec, generate};
use arboracle_automata::{Alphabet, Counterexample, Dfta, Forest, Policy, Query};
use arboracle_client::{Genmulti, LearnError, Learner, Oracle, OracleError, Progress, Settings};
use futures::executor::block_on;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use crate::contract::METHODS;
use crate::local::Local;
use crate::support::{same_language, targets};

#[derive(Clone, Copy, PartialEq)]
enum Lie {
    /// The counterexample is one that the hypothesis gets right.
    FalseCounterexample,
    /// Every membership answer is the opposite of the truth.
    Inverted,
    /// One membership answer is wrong.
    Slip(u64),
    /// A batch lacks its last answer.
    ShortBatch,
    /// Random counterexamples pass for smallest ones.
    NotSmallest,
}

struct Liar {
    honest: Local,
    lie: Lie,
    answered: AtomicU64,
}

impl Oracle for Liar {
    fn alphabet(&self) -> &Arc<Alphabet> {
        self.honest.alphabet()
    }

    fn gives_smallest(&self) -> bool {
        self.lie == Lie::NotSmallest
    }

    async fn member(&self, forest: &Forest, queries: &[Query]) -> Result<Vec<bool>, OracleError> {
        let mut answers = self.honest.member(forest, queries).await?;
        for answer in &mut answers {
            *answer ^=
                [Lie::Inverted, Lie::Slip(self.answered.fetch_add(1, Ordering::Relaxed))].contains(&self.lie);
        }
        answers.truncate(answers.len() - usize::from(self.lie == Lie::ShortBatch));
        Ok(answers)
    }

    async fn equivalent(&self, hypothesis: &Dfta) -> Result<Option<Counterexample>, OracleError> {
        let found = self.honest.equivalent(hypothesis).await?;
        Ok(found.map(|found| Counterexample {
            member: found.member ^ (self.lie == Lie::FalseCounterexample),
            ..found
        }))
    }
}

/// What each form of GENMULTI makes of a liar, within a bound on its steps.
fn results(target: &Dfta, lie: Lie) -> impl Iterator<Item = Result<Dfta, LearnError>> {
    METHODS.map(Some).into_iter().chain([None]).map(move |method| {
        let liar =
            Liar { honest: Local::new(target, Policy::Random { seed: 1 }, 1), lie, answered: 0.into() };
        let mut settings = Settings::default();
        settings.full_table = method;
        let mut learner = Genmulti::new(&liar, settings);
        for _ in 0..2000 {
            if block_on(learner.step())? != Progress::Learning {
                return Ok(learner.hypothesis().clone());
            }
        }
        panic!("{method:?} does not stop");
    })
}

#[test]
fn plain_lies_are_errors() {
    let target = generate(&Spec::words(12, 2), &mut ChaCha8Rng::seed_from_u64(1)).unwrap();
    for lie in [Lie::FalseCounterexample, Lie::Inverted, Lie::ShortBatch] {
        assert!(results(&target, lie).all(|result| matches!(result, Err(LearnError::Contradiction(_)))));
    }
}

#[test]
fn subtle_lies_give_an_error_or_the_right_language() {
    for lie in [Lie::Slip, |_| Lie::NotSmallest] {
        let (mut right, mut refused) = (0, 0);
        for (number, target) in targets(160).enumerate().step_by(4) {
            for result in results(&target, lie(number as u64 % 13)) {
                match result {
                    Ok(learned) if same_language(&target, &learned) => right += 1,
                    Err(LearnError::Contradiction(_)) => refused += 1,
                    other => panic!("{other:?}"),
                }
            }
        }
        // A lie that does no harm goes unnoticed, and others are caught. Both must happen.
        assert!(right > 0 && refused > 0, "{right} right, {refused} refused");
    }
}
