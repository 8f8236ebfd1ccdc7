//! The client library against a real teacher.

use std::sync::Arc;

use arboracle_automata::{Dfta, Forest, Query, Symbol, format};
use arboracle_client::bench::{Bench, Ending, Host, HostError, Results, Row};
use arboracle_client::{
    Algorithm, Attempt, Connection, LearnError, Learner, LearnerFactory, Oracle, Progress, RunOptions,
    SampleKind, Session, Settings, Teacher,
};
use arboracle_proto::v1::Target;
use arboracle_server::{Config, Offer, Server, bundled};
use futures::FutureExt;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

#[path = "../../client/examples/own_learner.rs"]
#[expect(dead_code, reason = "the example's main is not called here")]
mod own_learner;

async fn session(offer: Offer) -> (Server, Session) {
    let name = offer.name.clone();
    let server = Server::start(Config::embedded(vec![offer])).await.unwrap();
    let teacher = Teacher::new(&Connection::new(server.url())).unwrap();
    (server, teacher.start(&name, RunOptions::default()).await.unwrap())
}

#[track_caller]
fn assert_counts_agree(session: &Session) {
    let (sent, ledger) = (session.sent(), session.counts());
    assert_eq!(
        [sent.mq, sent.eq, sent.samples, sent.requests],
        [ledger.mq, ledger.eq, ledger.samples, ledger.requests]
    );
}

#[tokio::test]
async fn the_client_s_count_equals_the_ledger_s() {
    for name in ["copy", "tomita-7", "well-typed"] {
        for &algorithm in Algorithm::ALL {
            let (_server, session) = session(Offer { eq_cost: 20, ..bundled::offer(name).unwrap() }).await;
            session.sample(SampleKind::Random { seed: 1, trees: 10 }).await.unwrap();
            Attempt { algorithm, ..Attempt::default() }
                .run(&session, |_| {}, std::future::pending())
                .await
                .unwrap();
            session.refresh().await.unwrap();
            assert_counts_agree(&session);
            assert!(session.sent().eq > 0 && session.sent().samples == 10);
        }
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn repeats_in_a_batch_and_from_fifty_tasks_reach_the_teacher_once() {
    let (_server, session) = session(bundled::offer("tomita-2").unwrap()).await;
    let mut forest = Forest::new();
    let [ab, b, ba] = ["01", "1", "10"]
        .map(|word| format::parse_term(word, session.alphabet(), &mut forest).unwrap().into());
    assert_eq!(session.member(&forest, &[ab, ab, b]).await.unwrap(), [false; 3]);
    let shared = Arc::new((session, forest));
    let ask =
        |shared: Arc<(Session, Forest)>| async move { shared.0.member(&shared.1, &[ba]).await.unwrap() };
    let tasks: tokio::task::JoinSet<_> = (0..50).map(|_| ask(shared.clone())).collect();
    assert_eq!(tasks.join_all().await, vec![[true]; 50]);
    assert_eq!((shared.0.counts().mq, shared.0.cache_hits()), (3, 50));
    assert_counts_agree(&shared.0);
}

#[tokio::test]
async fn the_empty_word_is_a_counterexample_whose_label_is_free() {
    let parse = |text| format::parse_automaton("a", text, None).unwrap();
    let (_server, session) = session(Offer::new("a-star", parse("accepting: q\nε -> q\nq,a -> q"))).await;
    let hypothesis = |text| format::parse_hypothesis(text, session.alphabet()).unwrap();
    let example =
        session.equivalent(&hypothesis("accepting: q\nε -> p\np,a -> q\nq,a -> q")).await.unwrap().unwrap();
    assert!(example.member && example.forest.letters(example.tree).is_empty());
    assert_eq!(session.member(&example.forest, &[example.tree.into()]).await.unwrap(), [true]);
    session.equivalent(&hypothesis("accepting: q\nε -> p\np,a -> q\nq,a -> q")).await.unwrap().unwrap();
    assert_counts_agree(&session);
    // It has fewer states than the last, so it cannot travel as changes.
    assert!(session.equivalent(&hypothesis("accepting: q\nε -> q\nq,a -> q")).await.unwrap().is_none());
    assert_eq!((session.counts().mq, session.counts().eq), (0, 2));
}

#[tokio::test]
async fn a_batch_past_the_teacher_s_limit_is_answered_in_parts() {
    let (_server, session) = session(bundled::offer("tomita-1").unwrap()).await;
    let mut forest = Forest::new();
    let mut words = vec![forest.word([])];
    let limit = session.target().limits.unwrap().batch_trees as usize;
    for number in 0..limit {
        words.push(forest.add(Symbol::at(1 + number % 2), &[words[number / 2]]));
    }
    let answers =
        session.member(&forest, &words.iter().copied().map(Query::from).collect::<Vec<_>>()).await.unwrap();
    // In this order, the words of only ones stand at 2ⁿ - 2.
    assert!(answers.iter().enumerate().all(|(number, &member)| member == (number + 2).is_power_of_two()));
    assert_eq!((session.counts().mq, session.counts().requests), (limit as u64 + 1, 2));
}

#[tokio::test]
async fn questions_over_another_alphabet_are_refused_before_they_are_sent() {
    let (_server, session) = session(bundled::offer("tomita-1").unwrap()).await;
    let stranger = Dfta::new(bundled::offer("avl").unwrap().automaton.alphabet().clone());
    assert!(session.equivalent(&stranger).await.is_err() && session.finish(&stranger).await.is_err());
    let mut forest = Forest::new();
    let leaf = forest.add(Symbol(9), &[]);
    assert!(
        session.member(&forest, &[leaf.into()]).await.unwrap_err().to_string().contains("unknown symbol")
    );
    assert_eq!(session.refresh().await.unwrap().counts.unwrap().requests, 0);
}

/// How many streams a teacher has opened, by its metrics.
async fn streams(server: &Server) -> Option<u64> {
    let (mut socket, mut metrics) = (TcpStream::connect(server.local_addr()).await.unwrap(), String::new());
    socket.write_all(b"GET /metrics HTTP/1.0\r\n\r\n").await.unwrap();
    socket.read_to_string(&mut metrics).await.unwrap();
    let count = |line: &str| {
        line.strip_prefix(r#"arboracle_calls_total{method="Queries",outcome="OK"} "#)?.parse().ok()
    };
    metrics.lines().find_map(count)
}

#[tokio::test]
async fn queries_share_a_stream_and_a_cancelled_one_leaves_no_answer_for_the_next() {
    let (server, session) = session(bundled::offer("tomita-1").unwrap()).await;
    let mut forest = Forest::new();
    let [one, two, zero] = ["1", "11", "0"]
        .map(|word| [format::parse_term(word, session.alphabet(), &mut forest).unwrap().into()]);
    session.member(&forest, &one).await.unwrap();
    session.equivalent(&Dfta::new(session.alphabet().clone())).await.unwrap();
    assert_eq!(streams(&server).await, Some(1));
    assert!(session.member(&forest, &two).now_or_never().is_none());
    assert_eq!(session.member(&forest, &zero).await.unwrap(), [false]);
    assert_eq!(streams(&server).await, Some(2));
}

#[tokio::test]
async fn the_example_learner_solves_the_word_targets() {
    for offer in bundled::offers().into_iter().filter(|offer| offer.automaton.alphabet().dimension() == 1) {
        let (name, states) = (offer.name.clone(), offer.automaton.state_count());
        let (server, session) = session(offer).await;
        assert_eq!(own_learner::learn(&session).await.unwrap().minimise().state_count(), states);
        assert_eq!(
            own_learner::solve(&Connection::new(server.url()), &name).await.unwrap(),
            session.counts()
        );
    }
}

/// A learner from outside the crate, which gives up on the empty language without a question.
struct Idle;

struct IdleLearner(Dfta);

impl Learner for IdleLearner {
    async fn step(&mut self) -> Result<Progress, LearnError> {
        Ok(Progress::Unverified)
    }

    fn hypothesis(&self) -> &Dfta {
        &self.0
    }
}

impl LearnerFactory for Idle {
    fn name(&self) -> &str {
        "idle"
    }

    fn start<O: Oracle>(&self, oracle: &O, _: Settings) -> Result<impl Learner, LearnError> {
        Ok(IdleLearner(Dfta::new(oracle.alphabet().clone())))
    }
}

struct OneTarget;

impl Host for OneTarget {
    fn targets(&self) -> usize {
        1
    }

    async fn open(&self, _: usize, _: u64) -> Result<(Teacher, Target, impl Sized), HostError> {
        let server = Server::start(Config::embedded(Vec::from_iter(bundled::offer("tomita-1")))).await?;
        let teacher = Teacher::new(&Connection::new(server.url()))?;
        let target = teacher.targets().await?.remove(0);
        Ok((teacher, target, server))
    }
}

#[test]
fn a_benchmark_runs_a_learner_from_outside_the_crate() {
    let bench = Bench { algorithms: vec![Idle], seeds: vec![0], threads: 1, timeout: None, ranked: false };
    // The sender is dropped at once, which must not count as a request to stop.
    let (stopped, rows) = (tokio::sync::watch::channel(false).1, std::sync::Mutex::new(Vec::new()));
    let record = |row: Row| rows.lock().unwrap().push((row.algorithm, row.outcome, row.cost));
    bench.run(&OneTarget, &Results::default(), &stopped, record).unwrap();
    assert_eq!(rows.into_inner().unwrap(), [("idle".to_owned(), Ending::Wrong, 0)]);
}
