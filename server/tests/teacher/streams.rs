//! A stream of queries keeps every promise that the calls make.

use std::time::Duration;

use arboracle_proto::Reason;
use arboracle_proto::v1::queries_request::Query;
use arboracle_proto::v1::queries_response::Answer;
use arboracle_proto::v1::{self, QueriesRequest, QueriesResponse};
use futures::channel::mpsc;
use futures::{TryStreamExt, stream};
use prost::Message;
use tonic::{Status, Streaming};

use crate::support::{Caller, Ledger, Run, THIRDS, Teacher, WRONG, eventually, offer, refusal, text, word};

struct Stream {
    queries: mpsc::UnboundedSender<QueriesRequest>,
    answers: Streaming<QueriesResponse>,
}

impl Stream {
    async fn open(caller: &Caller) -> Result<Self, Status> {
        let (queries, sent) = mpsc::unbounded();
        Ok(Self { queries, answers: caller.stream(sent).await? })
    }

    async fn ask(&mut self, query: QueriesRequest) -> Result<Answer, Status> {
        self.queries.unbounded_send(query).unwrap();
        Ok(self.answers.message().await?.unwrap().answer.unwrap())
    }

    async fn assert_ends_well(mut self) {
        let end = tokio::time::timeout(Duration::from_secs(60), self.answers.message()).await;
        assert_eq!(end.unwrap().unwrap(), None);
    }
}

fn membership(run: &Run, term: &str) -> v1::MembershipRequest {
    v1::MembershipRequest { run: run.id.clone(), terms: vec![term.into()], ..Default::default() }
}

fn mq(run: &Run, term: &str) -> QueriesRequest {
    QueriesRequest { query: Some(Query::Membership(membership(run, term))) }
}

fn eq(run: &Run, hypothesis: &str) -> QueriesRequest {
    let request = v1::EquivalenceRequest { run: run.id.clone(), hypotheses: vec![text(hypothesis)] };
    QueriesRequest { query: Some(Query::Equivalence(request)) }
}

#[tokio::test]
async fn a_request_is_the_same_on_a_stream_and_as_a_call_and_is_paid_for_once() {
    for teacher in Teacher::both(offer("thirds", THIRDS)).await {
        let run = teacher.anonymous().start("thirds").await;
        let mut stream = Stream::open(&run.caller).await.unwrap();
        let streamed = stream.ask(mq(&run, "aaa")).await.unwrap();
        assert_eq!(streamed, Answer::Membership(run.batch(membership(&run, "aaa")).await.unwrap()));
        let verdicts = run.verdicts(vec![text(WRONG)]).await.unwrap();
        let counts = run.counts().await;
        let streamed = stream.ask(eq(&run, WRONG)).await.unwrap();
        assert_eq!(streamed, Answer::Equivalence(v1::EquivalenceResponse { verdicts, counts: Some(counts) }));
        assert_eq!((counts.mq, counts.eq, counts.requests), (1, 1, 2));
    }
}

#[tokio::test]
async fn requests_that_do_not_wait_are_answered_in_order() {
    let teacher = Teacher::durable().await;
    let run = teacher.anonymous().start("thirds").await;
    // The long ones span several frames of HTTP/2, and the short ones share a frame.
    let lengths = [1, 2, 3, 1_200_000, 4, 6, 1_200_001, 9];
    let queries = lengths.map(|length| mq(&run, &"a".repeat(length)));
    let replies: Vec<_> =
        run.caller.stream(stream::iter(queries)).await.unwrap().try_collect().await.unwrap();
    let answers = replies.into_iter().map(|reply| match reply.answer {
        Some(Answer::Membership(reply)) => reply.answers[0],
        other => panic!("{other:?}"),
    });
    assert_eq!(Vec::from_iter(answers), lengths.map(|length| length % 3 == 0));
}

#[tokio::test]
async fn each_request_needs_the_run_s_own_token_unrevoked() {
    let ledger = Ledger::new().await;
    let (teacher, replica) = (ledger.serve().await, ledger.serve().await);
    let run = teacher.team("red").await.start("thirds").await;
    let mut foreign = Stream::open(&teacher.team("blue").await).await.unwrap();
    assert_eq!(refusal(foreign.ask(mq(&run, "a")).await), Reason::UnknownRun);

    let mut streams = Vec::new();
    for server in [&teacher, &replica] {
        let mut stream = Stream::open(&run.at(server).caller).await.unwrap();
        stream.ask(mq(&run, "a")).await.unwrap();
        streams.push(stream);
    }
    teacher.host().send("Admin/RevokeToken", v1::RevokeTokenRequest { team: "red".into() }).await.unwrap();
    for mut stream in streams {
        assert_eq!(refusal(stream.ask(mq(&run, "b")).await), Reason::BadToken);
    }
}

#[tokio::test]
async fn no_answer_leaves_without_its_commit() {
    let ledger = Ledger::sqlite();
    let teacher = ledger.serve().await;
    let run = teacher.anonymous().start("thirds").await;
    let mut stream = Stream::open(&run.caller).await.unwrap();
    stream.ask(mq(&run, "a")).await.unwrap();
    ledger.tamper("CREATE TRIGGER fail BEFORE INSERT ON entries BEGIN SELECT RAISE(FAIL, 'full'); END").await;
    assert_eq!(refusal(stream.ask(mq(&run, "b")).await), Reason::LedgerUnavailable);
}

#[tokio::test]
async fn each_request_counts_against_the_rate() {
    let teacher = Ledger::new().await.serve_with(|config| config.limits.rate = 3).await;
    let run = teacher.anonymous().start("thirds").await;
    let queries: Vec<_> = (0..1000).map(|number| mq(&run, &word(number))).collect();
    let replies = run.caller.stream(stream::iter(queries)).await.unwrap();
    assert_eq!(refusal(replies.try_collect::<Vec<_>>().await), Reason::SlowDown);
}

/// A message of any two fields.
#[derive(Message)]
struct Envelope {
    #[prost(bytes, repeated, tag = 1)]
    membership: Vec<Vec<u8>>,
    #[prost(bytes, repeated, tag = 9)]
    unknown: Vec<Vec<u8>>,
}

#[tokio::test]
async fn a_message_holds_one_request_within_the_limits() {
    let teacher = Ledger::new().await.serve_with(|config| config.limits.request_bytes = 1 << 20).await;
    let run = teacher.anonymous().start("thirds").await;
    let good = membership(&run, "a").encode_to_vec();
    let too_long = membership(&run, &"a".repeat(1 << 20)).encode_to_vec();
    // Unknown fields are skipped, so only the limit on the number of fields refuses this one.
    let too_many = [good.clone(), [15 << 3, 0].repeat(300_000)].concat();
    for (membership, unknown, reason) in [
        (vec![], vec![], Reason::Malformed),
        (vec![], vec![good.clone()], Reason::Malformed),
        (vec![good.clone(), good], vec![], Reason::Malformed),
        (vec![too_long], vec![], Reason::TooLarge),
        (vec![too_many], vec![], Reason::TooLarge),
    ] {
        let mut replies = run.caller.stream(stream::iter([Envelope { membership, unknown }])).await.unwrap();
        assert_eq!(refusal(replies.message().await), reason);
    }
    assert_eq!(run.counts().await.requests, 0);
}

#[tokio::test]
async fn idle_streams_are_few_hold_up_no_call_and_are_ended() {
    let teacher = Ledger::new().await.serve_with(|config| config.limits.concurrency = 1).await;
    let caller = teacher.anonymous();
    let idle = Stream::open(&caller).await.unwrap();
    assert_eq!(refusal(Stream::open(&caller).await), Reason::SlowDown);
    caller.start("thirds").await;
    idle.assert_ends_well().await;
    eventually(async || Stream::open(&caller).await.ok()).await;
}

#[tokio::test]
async fn a_stop_ends_a_stream_in_good_order() {
    let teacher = Teacher::durable().await;
    let stream = Stream::open(&teacher.anonymous()).await.unwrap();
    // A stop that had to wait for the stream would break the connection before the stream is idle for too long.
    tokio::join!(teacher.server.stop(), stream.assert_ends_well());
}
