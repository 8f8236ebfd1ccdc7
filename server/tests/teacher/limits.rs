//! Limits for each team, and what operators watch.

use arboracle_proto::Reason;
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::health_client::HealthClient;

use crate::support::{ADMIN_TOKEN, Ledger, Teacher, eventually, refusal, word};

#[tokio::test]
async fn a_team_that_sends_too_fast_is_told_to_slow_down_and_others_are_not() {
    let teacher = Ledger::new().await.serve_with(|config| config.limits.rate = 10).await;
    let (red, blue) = (teacher.team("red").await.start("thirds").await, teacher.team("blue").await);
    let answers =
        futures::future::join_all((0..100).map(async |number| red.member(&[&word(number)]).await)).await;
    let (answered, refused): (Vec<_>, Vec<_>) = answers.into_iter().partition(Result::is_ok);
    assert!(!refused.is_empty() && refused.into_iter().all(|answer| refusal(answer) == Reason::SlowDown));
    blue.start("thirds").await.member(&["a"]).await.unwrap();
    let counts = eventually(async || red.get().await.ok()).await.counts.unwrap();
    assert_eq!(counts.mq, answered.len() as u64);
}

#[tokio::test]
async fn a_call_that_its_caller_abandons_keeps_its_place_in_the_quota_and_is_charged_once() {
    let ledger = Ledger::sqlite();
    let teacher = ledger.serve_with(|config| config.limits.concurrency = 1).await;
    let run = teacher.anonymous().start("thirds").await;
    let mut lock = ledger.connect().await;
    sqlx::raw_sql("BEGIN IMMEDIATE").execute(&mut lock).await.unwrap();
    // Of two calls, one is let in and waits for the ledger. It is dropped when the other is refused.
    let refused = tokio::select! {
        answer = run.member(&["a"]) => answer,
        answer = run.member(&["a"]) => answer,
    };
    assert_eq!([refusal(refused), refusal(run.get().await)], [Reason::SlowDown; 2]);
    sqlx::raw_sql("COMMIT").execute(&mut lock).await.unwrap();
    eventually(async || run.get().await.ok()).await;
    assert_eq!(run.counts().await.mq, 1);
}

#[tokio::test]
async fn plain_http_gives_health_and_metrics_under_the_access_rules() {
    let teacher = Ledger::new().await.serve_with(|config| config.anonymous = Some(false)).await;
    let run = teacher.team("red").await.start("thirds").await;
    for term in ["a", "a", "x"] {
        drop(run.member(&[term]).await);
    }
    for (line, code) in [
        ("GET /healthz", 200),
        ("GET /helthz", 404),
        ("GET /metrics", 401),
        ("POST /arboracle.v1.Admin/AddTeams", 415),
    ] {
        assert!(teacher.http(line, None).await.starts_with(&format!("HTTP/1.0 {code}")), "{line}");
    }
    let metrics = teacher.http("GET /metrics", Some(ADMIN_TOKEN)).await;
    for line in [
        r#"arboracle_calls_total{method="Membership",outcome="OK"} 2"#,
        r#"arboracle_calls_total{method="Membership",outcome="MALFORMED"} 1"#,
        "arboracle_replays_total 1",
        "arboracle_ledger_up 1",
    ] {
        assert!(metrics.contains(line), "{line} in {metrics}");
    }
}

#[tokio::test]
async fn a_stop_is_announced_and_ends_even_with_a_stream_open() {
    let teacher = Teacher::durable().await;
    let channel = tonic::transport::Channel::from_shared(teacher.server.url()).unwrap().connect_lazy();
    let mut watch =
        HealthClient::new(channel).watch(HealthCheckRequest::default()).await.unwrap().into_inner();
    assert_eq!(watch.message().await.unwrap().unwrap().status(), ServingStatus::Serving);
    teacher.server.stop().await;
    assert_eq!(watch.message().await.unwrap().unwrap().status(), ServingStatus::NotServing);
}

/// A call whose body is these bytes, and which ends only if `ends`.
async fn raw_call(teacher: &Teacher, body: &[u8], ends: bool) -> String {
    use tokio::io::{AsyncReadExt, AsyncWriteExt};
    let mut stream = tokio::net::TcpStream::connect(teacher.server.local_addr()).await.unwrap();
    let length = body.len() + usize::from(!ends);
    let head = format!(
        "POST /arboracle.v1.Teacher/ListTargets HTTP/1.0\r\ncontent-type: application/grpc\r\ngrpc-encoding: gzip\r\ncontent-length: {length}\r\n\r\n"
    );
    stream.write_all(&[head.as_bytes(), body].concat()).await.unwrap();
    let mut reply = Vec::new();
    tokio::time::timeout(std::time::Duration::from_secs(60), stream.read_to_end(&mut reply))
        .await
        .unwrap()
        .unwrap();
    String::from_utf8_lossy(&reply).into()
}

#[tokio::test]
async fn a_compressed_request_is_unimplemented() {
    let reply = raw_call(&Teacher::durable().await, &[1, 0, 0, 0, 2, 0x1f, 0x8b], true).await;
    assert!(reply.contains("grpc-status: 12") && reply.contains("grpc-accept-encoding: identity"), "{reply}");
}

#[tokio::test]
async fn a_body_that_never_arrives_hides_no_page_and_soon_loses_its_place() {
    let teacher = Ledger::new().await.serve_with(|config| config.limits.concurrency = 1).await;
    let meanwhile = async {
        tokio::time::sleep(std::time::Duration::from_millis(200)).await;
        assert_eq!(refusal(teacher.anonymous().try_start("thirds", "").await), Reason::SlowDown);
        for line in ["GET /", "GET /metrics"] {
            assert!(teacher.http(line, None).await.starts_with("HTTP/1.0 200"));
        }
    };
    let (reply, ()) = tokio::join!(raw_call(&teacher, &[0, 0, 0], false), meanwhile);
    assert!(reply.contains("grpc-status: 8"), "{reply}");
    teacher.anonymous().start("thirds").await;
}

#[tokio::test]
async fn health_follows_commits() {
    let ledger = Ledger::sqlite();
    let teacher = ledger.serve().await;
    let run = teacher.anonymous().start("thirds").await;
    let health_is = async |code: &str| {
        eventually(async || teacher.http("GET /healthz", None).await.contains(code).then_some(())).await
    };
    ledger.tamper("CREATE TRIGGER fail BEFORE INSERT ON entries BEGIN SELECT RAISE(FAIL, 'full'); END").await;
    assert_eq!(refusal(run.member(&["a"]).await), Reason::LedgerUnavailable);
    health_is(" 503 ").await;
    ledger.tamper("DROP TRIGGER fail").await;
    health_is(" 200 ").await;
}
