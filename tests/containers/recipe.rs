//! The recipe of docs/docker.md for using the image in one's own tests.

use arboracle_client::{Connection, Teacher};
use testcontainers::ImageExt;
use testcontainers::bollard::models::PortBinding;
use testcontainers::core::WaitFor;
use testcontainers::runners::AsyncRunner;

#[tokio::test]
#[ignore = "needs Docker and the images of tests/containers/run.sh"]
async fn a_test_gets_a_teacher_with_a_target_of_its_own() -> anyhow::Result<()> {
    let image = crate::docker::image("ARBORACLE_IMAGE", "arboracle");
    let container = image
        .with_wait_for(WaitFor::message_on_stdout("listening on"))
        .with_cmd(["serve", "--anonymous", "--targets", "/targets"])
        .with_copy_to("/targets/even.fta", b"accepting: E; a -> E; g(E) -> O; g(O) -> E".to_vec())
        .with_host_config_modifier(|host| {
            let loopback = PortBinding { host_ip: Some("127.0.0.1".into()), host_port: None };
            host.publish_all_ports = Some(false);
            host.port_bindings = Some([("50051/tcp".into(), Some(vec![loopback]))].into());
        })
        .start()
        .await?;
    let url = format!("http://127.0.0.1:{}", container.get_host_port_ipv4(50051).await?);

    let targets = Teacher::new(&Connection::new(url))?.targets().await?;
    assert!(targets.iter().any(|target| target.name == "even"));
    Ok(())
}
