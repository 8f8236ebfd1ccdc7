//! The server under measurement.

use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use arboracle_automata::Dfta;
use arboracle_automata::generate::{Spec, generate};
use arboracle_client::{Channel, Connection};
use arboracle_proto::v1::add_target_request::Language;
use arboracle_proto::v1::admin_client::AdminClient;
use arboracle_proto::v1::teacher_client::TeacherClient;
use arboracle_proto::{MAX_MESSAGE_BYTES, v1};
use arboracle_server::{Config, Server, Storage};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use tempfile::TempDir;

/// Makes this program the server.
pub const FLAG: &str = "--serve";
const ADMIN_TOKEN: &str = "benchmark";

/// What `arboracle serve` does by default.
#[tokio::main]
pub async fn serve(folder: PathBuf) -> Result<()> {
    tracing_subscriber::fmt().with_env_filter("warn").with_writer(std::io::stderr).init();
    let mut config = Config::new(Storage::Sqlite(folder));
    config.admin_token = Some(ADMIN_TOKEN.into());
    let server = Server::start(config).await?;
    println!("{}", server.url());
    std::future::pending().await
}

pub struct Served {
    server: Child,
    pub url: String,
    pub folder: TempDir,
}

#[derive(Clone)]
pub struct Run {
    pub client: TeacherClient<Channel>,
    pub id: String,
}

impl Served {
    pub fn start() -> Result<Self> {
        // The system's temporary folder may be in memory, where a commit costs nothing.
        let folder = TempDir::new_in(env!("CARGO_TARGET_TMPDIR"))?;
        let mut server = Command::new(std::env::current_exe()?)
            .arg(FLAG)
            .arg(folder.path())
            .stdout(Stdio::piped())
            .spawn()?;
        let line = BufReader::new(server.stdout.take().context("no output")?)
            .lines()
            .next()
            .context("no output")??;
        Ok(Self { server, url: line, folder })
    }

    pub fn host(&self) -> Connection {
        Connection::new(&self.url).token(ADMIN_TOKEN)
    }

    pub fn admin(&self) -> Result<AdminClient<Channel>> {
        Ok(AdminClient::new(self.host().channel()?))
    }

    pub async fn teams(&self, teams: usize) -> Result<Vec<Connection>> {
        let names = (0..teams).map(|number| format!("team {number}")).collect();
        let added = self.admin()?.add_teams(v1::AddTeamsRequest { names }).await?.into_inner().teams;
        Ok(added.into_iter().map(|team| Connection::new(&self.url).token(team.token)).collect())
    }

    /// Adds a ranked target.
    pub async fn add(&self, name: &str, target: &Dfta) -> Result<()> {
        self.add_as(true, name, target).await
    }

    pub async fn add_as(&self, ranked: bool, name: &str, target: &Dfta) -> Result<()> {
        let automaton =
            v1::Automaton { alphabet: Some((&**target.alphabet()).into()), hypothesis: Some(target.into()) };
        let language = Some(Language::Automaton(automaton));
        self.admin()?
            .add_target(v1::AddTargetRequest {
                name: name.into(),
                language,
                ranked,
                eq_cost: Some(1),
                policy: v1::Policy::Smallest.into(),
                ..Default::default()
            })
            .await?;
        Ok(())
    }

    pub fn peak_memory(&self) -> Result<u64> {
        peak_memory(self.server.id())
    }
}

/// The most memory that a process has held, in MiB.
pub fn peak_memory(process: u32) -> Result<u64> {
    let status = std::fs::read_to_string(format!("/proc/{process}/status"))?;
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).context("no peak")?;
    Ok(peak.trim_end_matches("kB").trim().parse::<u64>()? >> 10)
}

impl Drop for Served {
    fn drop(&mut self) {
        let _ = self.server.kill().and_then(|()| self.server.wait());
    }
}

impl Run {
    pub async fn start(channel: Channel, target: &str) -> Result<Self> {
        let mut client = TeacherClient::new(channel).max_decoding_message_size(MAX_MESSAGE_BYTES);
        let request = v1::StartRunRequest {
            target: target.into(),
            key: String::new(),
            ranked: true,
            ..Default::default()
        };
        let id = client.start_run(request).await?.into_inner().run.context("no run")?.id;
        Ok(Self { client, id })
    }

    /// Asks about a different word over two letters for each number.
    pub async fn ask(&mut self, number: usize) -> Result<()> {
        let symbols = std::iter::once(0).chain((0..20).map(|bit| 1 + (number >> bit & 1) as u32)).collect();
        let forest = Some(v1::Forest { symbols, children: (0..20).collect() });
        self.client
            .membership(v1::MembershipRequest {
                run: self.id.clone(),
                forest,
                roots: vec![20],
                ..Default::default()
            })
            .await?;
        Ok(())
    }

    pub async fn propose(&mut self, hypotheses: Vec<v1::Hypothesis>) -> Result<v1::Verdict> {
        let request = v1::EquivalenceRequest { run: self.id.clone(), hypotheses };
        self.client.equivalence(request).await?.into_inner().verdicts.pop().context("no verdict")
    }
}

pub fn random(spec: &Spec, seed: u64) -> Result<Dfta> {
    Ok(generate(spec, &mut ChaCha8Rng::seed_from_u64(seed))?)
}

pub async fn time<T>(job: impl Future<Output = Result<T>>) -> Result<Duration> {
    let start = Instant::now();
    job.await?;
    Ok(start.elapsed())
}

pub fn median(mut times: Vec<Duration>) -> Duration {
    times.sort();
    times[times.len() / 2]
}
