//! Containers on a network of their own, with their ports published on loopback only.

use std::collections::HashMap;
use std::time::Duration;

use arboracle_client::{Channel, Connection};
use arboracle_proto::v1::admin_client::AdminClient;
use arboracle_proto::v1::teacher_client::TeacherClient;
use arboracle_proto::v1::{self, Counts};
use testcontainers::bollard::models::{HostConfig, Mount, MountType, PortBinding};
use testcontainers::core::{CmdWaitFor, ExecCommand, Healthcheck, IntoContainerPort, WaitFor};
use testcontainers::runners::AsyncRunner;
use testcontainers::{ContainerAsync, ContainerRequest, GenericImage, ImageExt};
use tonic::Status;

pub const ADMIN_TOKEN: &str = "the-admin-token";
const PORT: u16 = 50051;

pub type Container = ContainerAsync<GenericImage>;

/// The image that a variable names.
pub fn image(variable: &str, default: &str) -> GenericImage {
    let image = std::env::var(variable).unwrap_or_else(|_| default.to_owned());
    let (name, tag) = image.rsplit_once(':').unwrap_or((&image, "latest"));
    GenericImage::new(name, tag)
}

pub struct Network(String);

/// A container that answers gRPC. Its address survives a restart.
pub struct Node {
    pub container: Container,
    pub url: String,
}

impl Network {
    pub fn new() -> Self {
        Self(format!("arboracle-test-{:x}", rand::random::<u64>()))
    }

    fn join(&self, image: GenericImage, alias: &str) -> ContainerRequest<GenericImage> {
        let label = std::env::var("ARBORACLE_TEST_LABEL").unwrap_or_default();
        image.with_network((self.0.as_str(), [alias])).with_label("arboracle.test", label)
    }

    pub async fn postgres(&self) -> Container {
        self.postgres_after(None).await
    }

    /// A database that takes over the files of one that has ended.
    pub async fn postgres_after(&self, earlier: Option<&Container>) -> Container {
        let ready =
            Healthcheck::cmd(["pg_isready", "-h", "127.0.0.1"]).with_interval(Duration::from_millis(500));
        let image = image("POSTGRES_IMAGE", "postgres:17").with_wait_for(WaitFor::healthcheck());
        let request = self.join(image, "database").with_env_var("POSTGRES_PASSWORD", "test");
        let request = request.with_health_check(ready.with_retries(100));
        let earlier = earlier.map(|earlier| vec![earlier.id().to_owned()]);
        let request = request.with_host_config_modifier(move |host| {
            let files = Mount {
                target: Some("/var/lib/postgresql/data".into()),
                typ: Some(MountType::VOLUME),
                ..Default::default()
            };
            (host.mounts, host.volumes_from) = (earlier.is_none().then(|| vec![files]), earlier.clone());
            host.publish_all_ports = Some(false);
        });
        request.start().await.unwrap()
    }

    /// Runs `docker network connect` or `disconnect` on a container.
    pub async fn plug(&self, verb: &str, container: &Container) {
        let status =
            tokio::process::Command::new("docker").args(["network", verb, &self.0, container.id()]).status();
        assert!(status.await.unwrap().success());
    }

    /// A teacher with its ledger in SQLite, or in a database of this network's PostgreSQL.
    pub async fn teacher(&self, alias: &str, database: Option<&str>) -> Node {
        self.teacher_with(alias, database, |_| {}).await
    }

    pub async fn teacher_with(
        &self,
        alias: &str,
        database: Option<&str>,
        adjust: fn(&mut HostConfig),
    ) -> Node {
        let image =
            image("ARBORACLE_IMAGE", "arboracle").with_wait_for(WaitFor::message_on_stdout("listening on"));
        let url = database.map(|name| format!("postgres://postgres:test@database/{name}"));
        let request = self.join(image, alias).with_env_var("ARBORACLE_DATABASE", url.unwrap_or_default());
        publish(request.with_env_var("ARBORACLE_ADMIN_TOKEN", ADMIN_TOKEN), adjust).await
    }

    /// The load balancer of the Compose file, before `teacher-1` and `teacher-2`.
    pub async fn balancer(&self) -> Node {
        let request =
            self.join(image("HAPROXY_IMAGE", "haproxy:lts").with_exposed_port(PORT.tcp()), "balancer");
        let settings = include_bytes!("../../deploy/haproxy.cfg").to_vec();
        let balancer =
            publish(request.with_copy_to("/usr/local/etc/haproxy/haproxy.cfg", settings), |_| {}).await;
        eventually(async || balancer.admin().list_teams(v1::ListTeamsRequest {}).await.is_ok()).await;
        balancer
    }
}

async fn publish(request: ContainerRequest<GenericImage>, adjust: fn(&mut HostConfig)) -> Node {
    // Below the ports that the system hands out, so that no outgoing connection takes it during a restart.
    let is_free = |&port: &u16| std::net::TcpListener::bind(("127.0.0.1", port)).is_ok();
    let port = std::iter::repeat_with(|| rand::random_range(20_000..32_000)).find(is_free).unwrap();
    let request = request.with_host_config_modifier(move |host| {
        let binding = PortBinding { host_ip: Some("127.0.0.1".into()), host_port: Some(port.to_string()) };
        host.publish_all_ports = Some(false);
        host.port_bindings = Some(HashMap::from([(format!("{PORT}/tcp"), Some(vec![binding]))]));
        adjust(host);
    });
    Node { container: request.start().await.unwrap(), url: format!("http://127.0.0.1:{port}") }
}

impl Node {
    pub fn admin(&self) -> AdminClient<Channel> {
        AdminClient::new(self.connection(ADMIN_TOKEN).channel().unwrap())
    }

    pub fn connection(&self, token: &str) -> Connection {
        Connection::new(&self.url).token(token)
    }

    /// Adds a team and gives its token.
    pub async fn team(&self, name: &str) -> String {
        let added = self.admin().add_teams(v1::AddTeamsRequest { names: vec![name.into()] }).await;
        added.unwrap().into_inner().teams.remove(0).token
    }

    /// Starts or resumes a team's run at a target.
    pub async fn run(&self, token: &str, target: &str) -> Run {
        let mut client = TeacherClient::new(self.connection(token).channel().unwrap());
        let request = v1::StartRunRequest {
            target: target.into(),
            key: "key".into(),
            ranked: true,
            ..Default::default()
        };
        let id = client.start_run(request).await.unwrap().into_inner().run.unwrap().id;
        Run { client, id }
    }

    /// Ends the server with SIGKILL.
    pub async fn kill(&self) {
        let docker = testcontainers::core::client::docker_client_instance().await.unwrap();
        docker.kill_container(self.container.id(), None).await.unwrap();
        eventually(async || self.container.exit_code().await.unwrap() == Some(137)).await;
    }

    pub async fn log(&self) -> String {
        String::from_utf8(self.container.stderr_to_vec().await.unwrap()).unwrap()
    }
}

/// A run on a target over words, whose calls are made once and never repeated.
#[derive(Clone)]
pub struct Run {
    pub client: TeacherClient<Channel>,
    pub id: String,
}

impl Run {
    /// Asks about a different word over the first two letters for each number, `copies` times in one batch.
    pub async fn ask(&self, number: usize, copies: usize) -> Result<(), Status> {
        let letters: Vec<u32> = format!("{number:b}").bytes().map(|bit| u32::from(bit - b'0') + 1).collect();
        let length = letters.len() as u32;
        let forest =
            Some(v1::Forest { symbols: [vec![0], letters].concat(), children: (0..length).collect() });
        let request = v1::MembershipRequest {
            run: self.id.clone(),
            forest,
            roots: vec![length; copies],
            ..Default::default()
        };
        self.client.clone().membership(request).await.map(drop)
    }

    pub async fn counts(&self) -> Result<Counts, Status> {
        let reply = self.client.clone().get_run(v1::GetRunRequest { run: self.id.clone() }).await?;
        Ok(reply.into_inner().run.unwrap().counts.unwrap())
    }
}

/// Runs a command that must succeed in a container.
pub async fn exec(container: &Container, command: &str) {
    let command = ExecCommand::new(command.split(' ')).with_cmd_ready_condition(CmdWaitFor::exit_code(0));
    container.exec(command).await.unwrap();
}

/// Waits for something that must come true. The deadline only keeps a failure from hanging.
pub async fn eventually(mut holds: impl AsyncFnMut() -> bool) {
    let waiting = async {
        while !holds().await {
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
    };
    tokio::time::timeout(Duration::from_secs(120), waiting).await.expect("waited in vain");
}
