//! Learners whose counts are held against those of an undisturbed run on an embedded teacher.

use std::cell::Cell;
use std::time::Duration;

use arboracle_automata::generate::{Spec, generate};
use arboracle_client::{Attempt, Connection, Counts, Outcome, RunOptions, Teacher};
use arboracle_proto::v1::add_target_request::Language;
use arboracle_proto::v1::{self, Policy};
use arboracle_server::{Config, Offer, Server};
use futures::future::join_all;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use crate::docker::{Node, eventually};

const LEARNERS: u64 = 8;

/// A team with a practice target of its own.
pub struct Learner {
    pub target: String,
    pub token: String,
    pub undisturbed: Counts,
    /// The rounds of all its runs so far.
    rounds: Cell<usize>,
}

/// Words or trees, with cheap or dear equivalence queries and either kind of counterexample.
pub fn offer(number: u64) -> Offer {
    let trees = Spec { dimension: 2, states: 8, ranks: vec![0, 0, 1, 2], transitions: None };
    let spec = if number & 1 == 0 { Spec::words(60, 3) } else { trees };
    let automaton = generate(&spec, &mut ChaCha8Rng::seed_from_u64(number)).unwrap();
    let eq_cost = if number & 2 == 0 { 100 } else { 1 };
    let policy = if number & 4 == 0 { Policy::Random } else { Policy::Smallest };
    Offer { eq_cost, policy, ..Offer::new(format!("target-{number}"), automaton) }
}

/// The request that adds a practice target.
pub fn terms(offer: &Offer) -> v1::AddTargetRequest {
    let alphabet = Some((&**offer.automaton.alphabet()).into());
    v1::AddTargetRequest {
        name: offer.name.clone(),
        language: Some(Language::Automaton(v1::Automaton {
            alphabet,
            hypothesis: Some((&offer.automaton).into()),
        })),
        eq_cost: Some(offer.eq_cost),
        budget: offer.budget,
        policy: offer.policy.into(),
        ..Default::default()
    }
}

async fn learn(connection: &Connection, target: &str, rounds: &Cell<usize>) -> Counts {
    let teacher = Teacher::new(connection).unwrap().patience(Duration::from_secs(120));
    let session = teacher.start(target, RunOptions::default()).await.unwrap();
    let watch = |_: &_| rounds.set(rounds.get() + 1);
    let report = Attempt::default().run(&session, watch, std::future::pending()).await.unwrap();
    assert_eq!(report.outcome, Outcome::Equivalent);
    report.counts
}

impl Learner {
    pub async fn enrol(node: &Node, number: u64) -> Self {
        let offer = offer(number);
        let target = offer.name.clone();
        node.admin().add_target(terms(&offer)).await.unwrap();
        let embedded = Server::start(Config::embedded(vec![offer])).await.unwrap();
        let undisturbed = learn(&Connection::new(embedded.url()), &target, &Cell::new(0)).await;
        Self { token: node.team(&target).await, target, undisturbed, rounds: Cell::new(0) }
    }

    /// Makes one run, which must have the counts of an undisturbed one.
    pub async fn learn(&self, node: &Node) {
        assert_eq!(learn(&node.connection(&self.token), &self.target, &self.rounds).await, self.undisturbed);
    }
}

/// Eight learners at one teacher.
pub struct Class<'a> {
    node: &'a Node,
    learners: Vec<Learner>,
}

impl<'a> Class<'a> {
    pub async fn enrol(node: &'a Node) -> Self {
        Self { node, learners: join_all((0..LEARNERS).map(|number| Learner::enrol(node, number))).await }
    }

    /// Waits until each learner has got further.
    pub async fn all_advance(&self) {
        let rounds = || self.learners.iter().map(|learner| learner.rounds.get());
        let before: Vec<usize> = rounds().collect();
        eventually(async || rounds().zip(&before).all(|(now, before)| now > *before)).await;
    }

    /// Has all learners make run after run for as long as the faults last, then checks the ledger's record of each.
    pub async fn learn_through(&self, faults: impl Future<Output = ()>) {
        let (over, runs) = (Cell::new(false), Cell::new(0));
        let learning = self.learners.iter().map(async |learner| {
            while !over.get() {
                learner.learn(self.node).await;
                runs.set(runs.get() + 1);
            }
        });
        tokio::join!(join_all(learning), async {
            faults.await;
            over.set(true);
        });
        let records =
            self.node.admin().list_runs(v1::ListRunsRequest::default()).await.unwrap().into_inner().runs;
        assert_eq!(records.len(), runs.get());
        for run in records.into_iter().filter_map(|record| record.run) {
            let learner = self.learners.iter().find(|learner| learner.target == run.target).unwrap();
            assert_eq!((run.status(), run.counts), (v1::RunStatus::Solved, Some(learner.undisturbed)));
        }
    }
}
