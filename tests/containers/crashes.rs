//! Servers and clients that are killed: nothing is lost, and nothing is charged twice.

use std::process::Stdio;
use std::time::Duration;

use arboracle_client::Counts;
use arboracle_proto::v1;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use tokio::process::Command;

use crate::docker::{Network, Node, eventually};
use crate::learners::{Class, Learner};

const KILLS: usize = 50;

async fn kill_the_server(node: Node) {
    let class = Class::enrol(&node).await;
    let faults = async {
        let mut rng = ChaCha8Rng::seed_from_u64(1);
        // A longer run sets ARBORACLE_KILLS.
        for _ in 0..std::env::var("ARBORACLE_KILLS").map_or(KILLS, |kills| kills.parse().unwrap()) {
            class.all_advance().await;
            tokio::time::sleep(Duration::from_millis(rng.random_range(0..100))).await;
            node.kill().await;
            node.container.start().await.unwrap();
        }
        class.all_advance().await;
    };
    class.learn_through(faults).await;
}

#[tokio::test]
#[ignore = "needs Docker and the images of tests/containers/run.sh"]
async fn fifty_kills_of_a_server_on_sqlite_change_no_count() {
    kill_the_server(Network::new().teacher("teacher", None).await).await;
}

#[tokio::test]
#[ignore = "needs Docker and the images of tests/containers/run.sh"]
async fn fifty_kills_of_a_server_on_postgres_change_no_count() {
    let network = Network::new();
    let _database = network.postgres().await;
    kill_the_server(network.teacher("teacher", Some("postgres")).await).await;
}

/// Runs `learn` again and again on one run, and kills it each time the ledger has passed a random mark.
/// It gives the number of kills that came before the run's end.
async fn learn_in_pieces(node: &Node, learner: &Learner, key: &str, rng: &mut ChaCha8Rng) -> usize {
    let mut client =
        v1::teacher_client::TeacherClient::new(node.connection(&learner.token).channel().unwrap());
    let request = v1::StartRunRequest {
        target: learner.target.clone(),
        key: key.into(),
        ranked: false,
        ..Default::default()
    };
    let mut requests = async || {
        client.start_run(request.clone()).await.unwrap().into_inner().run.unwrap().counts.unwrap().requests
    };
    let mut command = Command::new(env!("CARGO_BIN_EXE_arboracle"));
    command.env_clear().env("ARBORACLE_TOKEN", &learner.token).stdout(Stdio::piped()).kill_on_drop(true);
    command.args(["learn", &learner.target, "--json", "--server", &node.url, "--run", key]);

    let (all, mut kills) = (learner.undisturbed.requests, 0);
    while let mark = requests().await + rng.random_range(1..=all / 4)
        && mark < all
    {
        let mut child = command.spawn().unwrap();
        eventually(async || requests().await >= mark).await;
        child.kill().await.unwrap();
        kills += usize::from(requests().await < all);
    }
    let counts: Counts = serde_json::from_slice(&command.output().await.unwrap().stdout).unwrap();
    assert_eq!(counts, learner.undisturbed);
    kills
}

async fn kill_the_clients(node: Node) {
    let one_learner = async |number| {
        let (learner, mut rng) = (Learner::enrol(&node, number).await, ChaCha8Rng::seed_from_u64(number));
        let mut kills = 0;
        for run in 0..KILLS {
            kills += learn_in_pieces(&node, &learner, &format!("run-{run}"), &mut rng).await;
            if kills >= KILLS.div_ceil(8) {
                return;
            }
        }
        panic!("the learner always finished before it was killed");
    };
    futures::future::join_all((0..8).map(one_learner)).await;
}

#[tokio::test]
#[ignore = "needs Docker and the images of tests/containers/run.sh"]
async fn fifty_kills_of_clients_change_no_count_on_either_database() {
    let network = Network::new();
    kill_the_clients(network.teacher("on-sqlite", None).await).await;
    let _database = network.postgres().await;
    kill_the_clients(network.teacher("on-postgres", Some("postgres")).await).await;
}
