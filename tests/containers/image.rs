//! The image on its own.

use arboracle_proto::Reason;
use arboracle_proto::v1::ListTargetsRequest;
use arboracle_proto::v1::teacher_client::TeacherClient;
use testcontainers::bollard::models::HealthStatusEnum;

use crate::docker::{ADMIN_TOKEN, Network, eventually};
use crate::learners::Learner;

#[tokio::test]
#[ignore = "needs Docker and the images of tests/containers/run.sh"]
async fn a_learner_on_the_host_gets_the_counts_of_an_embedded_run() {
    let node = Network::new().teacher("teacher", None).await;
    for number in [0, 1, 7] {
        Learner::enrol(&node, number).await.learn(&node).await;
    }
}

#[tokio::test]
#[ignore = "needs Docker and the images of tests/containers/run.sh"]
async fn it_is_healthy_unprivileged_closed_to_strangers_and_stops_cleanly() {
    let node = Network::new().teacher("teacher", None).await;
    let docker = testcontainers::core::client::docker_client_instance().await.unwrap();
    let inspect = async || docker.inspect_container(node.container.id(), None).await.unwrap();
    assert_eq!(inspect().await.config.unwrap().user.unwrap(), "65532:65532");
    eventually(async || {
        inspect().await.state.unwrap().health.unwrap().status == Some(HealthStatusEnum::HEALTHY)
    })
    .await;

    let mut anonymous = TeacherClient::connect(node.url.clone()).await.unwrap();
    let refusal = anonymous.list_targets(ListTargetsRequest {}).await.unwrap_err();
    assert_eq!(Reason::of(&refusal), Some(Reason::BadToken));

    let token = node.team("red").await;
    node.container.stop_with_timeout(Some(60)).await.unwrap();
    assert_eq!(node.container.exit_code().await.unwrap(), Some(0));
    let log = node.log().await;
    assert!(log.contains("added teams") && !log.contains(&token) && !log.contains(ADMIN_TOKEN), "{log}");
}
