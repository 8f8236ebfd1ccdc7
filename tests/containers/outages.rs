//! Replicas, and a ledger that is full, frozen, away or restored.

use std::time::Duration;

use arboracle_proto::{Reason, v1};
use arboracle_server::{Offer, bundled};
use futures::future::join_all;
use tonic::Status;
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::health_client::HealthClient;

use crate::docker::{Network, Node, Run, eventually, exec};
use crate::learners::{Class, terms};

fn reason<T>(result: &Result<T, Status>) -> Option<Reason> {
    result.as_ref().err().and_then(Reason::of)
}

async fn replicas(network: &Network) -> [Node; 2] {
    tokio::join!(
        network.teacher("teacher-1", Some("postgres")),
        network.teacher("teacher-2", Some("postgres"))
    )
    .into()
}

#[tokio::test]
#[ignore = "needs Docker and the images of tests/containers/run.sh"]
async fn learners_outlast_a_killed_replica_and_a_paused_database() {
    let network = Network::new();
    let database = network.postgres().await;
    let [one, _two] = replicas(&network).await;
    let balancer = network.balancer().await;
    let class = Class::enrol(&balancer).await;
    let faults = async {
        class.all_advance().await;
        one.kill().await;
        class.all_advance().await;
        database.pause().await.unwrap();
        // Longer than a server waits for its database, so that commits end with an unknown outcome.
        tokio::time::sleep(Duration::from_secs(13)).await;
        database.unpause().await.unwrap();
        class.all_advance().await;
    };
    class.learn_through(faults).await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs Docker and the images of tests/containers/run.sh"]
async fn sixty_four_callers_on_two_replicas_never_pass_the_budget() {
    const BUDGET: usize = 3001;
    let network = Network::new();
    let _database = network.postgres().await;
    let nodes = replicas(&network).await;
    let offer =
        Offer { name: "tight".into(), budget: Some(BUDGET as u64), ..bundled::offer("tomita-3").unwrap() };
    nodes[0].admin().add_target(terms(&offer)).await.unwrap();
    let token = nodes[0].team("red").await;
    let runs = join_all((0..64).map(|caller| nodes[caller % 2].run(&token, "tight"))).await;

    let spend = async |caller: usize, run: Run| {
        let (copies, mut answered) = (1 + caller % 3, 0);
        loop {
            let answer = run.ask(caller + 64 * answered, copies).await;
            match reason(&answer) {
                Some(Reason::BudgetSpent) => return answered * copies,
                Some(Reason::SlowDown) => {}
                _ => answered += answer.map(|()| 1).unwrap(),
            }
        }
    };
    let callers = runs.iter().enumerate().map(|(caller, run)| tokio::spawn(spend(caller, run.clone())));
    let answered: usize = join_all(callers).await.into_iter().map(Result::unwrap).sum();
    assert_eq!((answered, runs[0].counts().await.unwrap().cost as usize), (BUDGET, BUDGET));
}

#[tokio::test]
#[ignore = "needs Docker and the images of tests/containers/run.sh"]
async fn practice_leaves_room_on_the_disk_and_with_it_full_no_answer_leaves_uncharged() {
    let small_disk = |host: &mut testcontainers::bollard::models::HostConfig| {
        host.tmpfs = Some([("/data".into(), "size=2m,uid=65532".into())].into());
    };
    let node = Network::new().teacher_with("teacher", None, small_disk).await;
    let (token, secret) =
        (node.team("red").await, v1::AddTargetRequest { ranked: true, ..terms(&crate::learners::offer(0)) });
    node.admin().add_target(secret).await.unwrap();
    let (practice, run) = (node.run(&token, "tomita-3").await, node.run(&token, "target-0").await);
    for number in 0.. {
        if let refused @ Err(_) = practice.ask(number, 1000).await {
            assert_eq!(reason(&refused), Some(Reason::NoRoom));
            break;
        }
    }
    let (mut answered, mut refused) = (0, 0);
    for round in 0..10_000 {
        for answer in join_all((0..4).map(|call| run.ask(4 * round + call, 1000))).await {
            assert!(answer.is_ok() || reason(&answer) == Some(Reason::LedgerUnavailable), "{answer:?}");
            *if answer.is_ok() { &mut answered } else { &mut refused } += 1;
        }
        if refused >= 100 {
            break;
        }
    }
    assert!(answered > 0 && refused >= 100);
    let mut health = HealthClient::new(node.connection(&token).channel().unwrap());
    eventually(async || {
        health.check(HealthCheckRequest::default()).await.unwrap().into_inner().status()
            == ServingStatus::NotServing
    })
    .await;
    assert!((1..5).contains(&node.log().await.matches("disk is full").count()));
    assert_eq!(run.counts().await.unwrap().mq, 1000 * answered);
}

#[tokio::test]
#[ignore = "needs Docker and the images of tests/containers/run.sh"]
async fn with_the_database_away_no_answer_leaves_and_the_server_says_so() {
    let network = Network::new();
    let database = network.postgres().await;
    let node = network.teacher("teacher", Some("postgres")).await;
    let token = node.team("red").await;
    let run = node.run(&token, "tomita-3").await;
    run.ask(0, 1).await.unwrap();
    let mut health = HealthClient::new(node.connection(&token).channel().unwrap());
    let mut health =
        async || health.check(HealthCheckRequest::default()).await.unwrap().into_inner().status();

    database.stop_with_timeout(Some(0)).await.unwrap();
    for answer in join_all((1..9).map(|number| run.ask(number, 1))).await {
        assert_eq!(reason(&answer), Some(Reason::LedgerUnavailable));
    }
    eventually(async || health().await == ServingStatus::NotServing).await;
    database.start().await.unwrap();
    eventually(async || health().await == ServingStatus::Serving && run.ask(1, 1).await.is_ok()).await;
    eventually(async || run.counts().await.is_ok_and(|counts| counts.mq == 2)).await;
}

#[tokio::test]
#[ignore = "needs Docker and the images of tests/containers/run.sh"]
async fn a_dump_of_postgres_restores_teams_and_runs() {
    let network = Network::new();
    let database = network.postgres().await;
    let node = network.teacher("teacher", Some("postgres")).await;
    let token = node.team("red").await;
    let run = node.run(&token, "tomita-3").await;
    run.ask(1, 5).await.unwrap();
    exec(&database, "pg_dump --username postgres --format custom --file /tmp/ledger.dump postgres").await;
    run.ask(2, 5).await.unwrap();
    exec(&database, "createdb --username postgres restored").await;
    exec(&database, "pg_restore --username postgres --dbname restored /tmp/ledger.dump").await;

    let node = network.teacher("restored", Some("restored")).await;
    let restored = node.run(&token, "tomita-3").await;
    restored.ask(1, 5).await.unwrap();
    restored.ask(3, 1).await.unwrap();
    assert_eq!((&restored.id, restored.counts().await.unwrap().mq), (&run.id, 6));
}

#[tokio::test]
#[ignore = "needs Docker and the images of tests/containers/run.sh"]
async fn learners_outlast_a_failover_whose_old_primary_falls_silent() {
    let (network, elsewhere) = (Network::new(), Network::new());
    let old = network.postgres().await;
    let node = network.teacher("teacher", Some("postgres")).await;
    let (class, mut new) = (Class::enrol(&node).await, None);
    let faults = async {
        class.all_advance().await;
        // Off the network first, so that its end resets no connection. Nothing takes its address.
        network.plug("disconnect", &old).await;
        old.stop_with_timeout(Some(0)).await.unwrap();
        let start = std::time::Instant::now();
        new = Some(elsewhere.postgres_after(Some(&old)).await);
        elsewhere.plug("connect", &node.container).await;
        class.all_advance().await;
        println!("all learners were served again {:.0?} after the old primary fell silent", start.elapsed());
    };
    class.learn_through(faults).await;
    elsewhere.plug("disconnect", &node.container).await;
}
