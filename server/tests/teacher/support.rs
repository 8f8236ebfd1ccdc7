//! A teacher on loopback, and callers of it.

use std::sync::Arc;

use arboracle_automata::{Dfta, format};
use arboracle_proto::v1::add_target_request::Language;
use arboracle_proto::v1::{self, Counts};
use arboracle_proto::{MAX_MESSAGE_BYTES, Reason};
use arboracle_server::{Config, Offer, Server, Storage};
use prost::Message;
use sqlx::{AnyConnection, AssertSqlSafe, Connection};
use tempfile::TempDir;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tonic::Status;
use tonic::transport::Channel;

pub const ADMIN_TOKEN: &str = "the-admin-token";
/// Words with a multiple of three `a`.
pub const THIRDS: &str =
    "symbols: a b\naccepting: P\nε -> P\nP,a -> Q\nQ,a -> R\nR,a -> P\nP,b -> P\nQ,b -> Q\nR,b -> R";
/// Words that do not hold `bb` and end in `a`.
pub const SECRET: &str =
    "symbols: a b\naccepting: Q\nε -> P\nP,a -> Q\nQ,a -> Q\nP,b -> R\nQ,b -> R\nR,a -> Q";
/// Only the empty word.
pub const WRONG: &str = "accepting: P\nε -> P";

pub fn automaton(text: &str) -> Dfta {
    format::parse_automaton("test.fta", text, None).unwrap()
}

pub fn offer(name: &str, text: &str) -> Offer {
    Offer::new(name, automaton(text))
}

/// A durable ledger, which several servers may use.
#[derive(Clone)]
pub struct Ledger {
    pub folder: Arc<TempDir>,
    pub postgres: Option<String>,
}

impl Ledger {
    pub fn sqlite() -> Self {
        sqlx::any::install_default_drivers();
        Self { folder: Arc::new(TempDir::with_prefix("ledger ?%#").unwrap()), postgres: None }
    }

    pub async fn new() -> Self {
        let ledger = Self::sqlite();
        let Ok(url) = std::env::var("ARBORACLE_TEST_POSTGRES") else { return ledger };
        let name = format!("test_{}", rand::random::<u64>());
        let mut connection = AnyConnection::connect(&url).await.unwrap();
        sqlx::raw_sql(AssertSqlSafe(format!("CREATE DATABASE {name}")))
            .execute(&mut connection)
            .await
            .unwrap();
        Self { postgres: Some(format!("{}/{name}", url.rsplit_once('/').unwrap().0)), ..ledger }
    }

    /// A server that hosts `thirds` for practice.
    pub fn config(&self) -> Config {
        let sqlite = Storage::Sqlite(self.folder.path().into());
        let mut config = Config::new(self.postgres.clone().map_or(sqlite, Storage::Postgres));
        config.offers = vec![offer("thirds", THIRDS)];
        config.admin_token = Some(ADMIN_TOKEN.into());
        config
    }

    pub async fn serve(&self) -> Teacher {
        self.serve_with(|_| {}).await
    }

    pub async fn serve_with(&self, adjust: impl FnOnce(&mut Config)) -> Teacher {
        let mut config = self.config();
        adjust(&mut config);
        Teacher { server: Server::start(config).await.unwrap(), _ledger: Some(self.clone()) }
    }

    /// Connects to an SQLite ledger, behind its server's back.
    pub async fn connect(&self) -> sqlx::SqliteConnection {
        let file = self.folder.path().join("ledger.sqlite");
        sqlx::SqliteConnection::connect_with(&sqlx::sqlite::SqliteConnectOptions::new().filename(file))
            .await
            .unwrap()
    }

    pub async fn tamper(&self, sql: &'static str) {
        let mut connection = self.connect().await;
        sqlx::raw_sql(sql).execute(&mut connection).await.unwrap();
        connection.close().await.unwrap();
    }
}

pub struct Teacher {
    pub server: Server,
    _ledger: Option<Ledger>,
}

impl Teacher {
    pub async fn durable() -> Self {
        Ledger::new().await.serve().await
    }

    pub async fn embedded(offer: Offer) -> Self {
        Self { server: Server::start(Config::embedded(vec![offer])).await.unwrap(), _ledger: None }
    }

    /// One teacher with each kind of ledger.
    pub async fn both(offer: Offer) -> [Self; 2] {
        let durable = Ledger::new().await.serve_with(|config| config.offers = vec![offer.clone()]).await;
        [Self::embedded(offer).await, durable]
    }

    pub fn anonymous(&self) -> Caller {
        Caller { channel: Channel::from_shared(self.server.url()).unwrap().connect_lazy(), token: None }
    }

    pub fn with_token(&self, token: &str) -> Caller {
        Caller { token: Some(token.into()), ..self.anonymous() }
    }

    pub fn host(&self) -> Caller {
        self.with_token(ADMIN_TOKEN)
    }

    pub async fn team(&self, name: &str) -> Caller {
        let request = v1::AddTeamsRequest { names: vec![name.into()] };
        let added: v1::AddTeamsResponse = self.host().call("Admin/AddTeams", request).await.unwrap();
        self.with_token(&added.teams[0].token)
    }

    pub async fn add(&self, request: v1::AddTargetRequest) -> Result<v1::AddTargetResponse, Status> {
        self.host().call("Admin/AddTarget", request).await
    }

    /// Each row as `rank team solved cost`.
    pub async fn board(&self) -> Vec<String> {
        self.host().board().await
    }

    /// The reply to a request over plain HTTP, such as `GET /healthz`.
    pub async fn http(&self, line: &str, token: Option<&str>) -> String {
        let mut stream = tokio::net::TcpStream::connect(self.server.local_addr()).await.unwrap();
        let authorization =
            token.map(|token| format!("authorization: Bearer {token}\r\n")).unwrap_or_default();
        stream.write_all(format!("{line} HTTP/1.0\r\n{authorization}\r\n").as_bytes()).await.unwrap();
        let mut reply = String::new();
        stream.read_to_string(&mut reply).await.unwrap();
        reply
    }
}

impl Caller {
    pub async fn board(&self) -> Vec<String> {
        let board: v1::GetBoardResponse = self.call("Board/GetBoard", ()).await.unwrap();
        board
            .rows
            .iter()
            .map(|row| format!("{} {} {} {}", row.rank, row.team, row.solved, row.cost))
            .collect()
    }
}

pub fn practice(name: &str, text: &str) -> v1::AddTargetRequest {
    let automaton = automaton(text);
    let wire = v1::Automaton {
        alphabet: Some((&**automaton.alphabet()).into()),
        hypothesis: Some((&automaton).into()),
    };
    v1::AddTargetRequest {
        name: name.into(),
        language: Some(Language::Automaton(wire)),
        ..Default::default()
    }
}

/// With the terms of practice, so that costs are small and counterexamples known.
pub fn ranked(name: &str, text: &str) -> v1::AddTargetRequest {
    v1::AddTargetRequest {
        ranked: true,
        eq_cost: Some(1),
        policy: v1::Policy::Smallest.into(),
        ..practice(name, text)
    }
}

#[derive(Clone)]
pub struct Caller {
    channel: Channel,
    pub token: Option<String>,
}

impl Caller {
    /// Calls a method such as `Teacher/GetRun`.
    pub async fn call<R: Message + Default + 'static>(
        &self,
        method: &str,
        message: impl Message + 'static,
    ) -> Result<R, Status> {
        let (path, request) = (format!("/arboracle.v1.{method}").parse().unwrap(), self.request(message));
        Ok(self.grpc().await.unary(request, path, tonic_prost::ProstCodec::default()).await?.into_inner())
    }

    /// Opens a stream of queries.
    pub async fn stream(
        &self,
        messages: impl futures::Stream<Item: Message> + Send + 'static,
    ) -> Result<tonic::Streaming<v1::QueriesResponse>, Status> {
        let (path, request) = ("/arboracle.v1.Teacher/Queries".parse().unwrap(), self.request(messages));
        Ok(self.grpc().await.streaming(request, path, tonic_prost::ProstCodec::default()).await?.into_inner())
    }

    fn request<T>(&self, content: T) -> tonic::Request<T> {
        let mut request = tonic::Request::new(content);
        if let Some(token) = &self.token {
            request.metadata_mut().insert("authorization", format!("Bearer {token}").parse().unwrap());
        }
        request
    }

    async fn grpc(&self) -> tonic::client::Grpc<Channel> {
        let mut grpc =
            tonic::client::Grpc::new(self.channel.clone()).max_decoding_message_size(MAX_MESSAGE_BYTES);
        grpc.ready().await.unwrap();
        grpc
    }

    /// Calls a method whose reply does not matter.
    pub async fn send(&self, method: &str, message: impl Message + 'static) -> Result<(), Status> {
        self.call(method, message).await
    }

    pub async fn targets(&self) -> Vec<v1::Target> {
        self.call::<v1::ListTargetsResponse>("Teacher/ListTargets", ()).await.unwrap().targets
    }

    pub async fn try_start(&self, target: &str, key: &str) -> Result<Run, Status> {
        let request = v1::StartRunRequest {
            target: target.into(),
            key: key.into(),
            ranked: true,
            ..Default::default()
        };
        let started: v1::StartRunResponse = self.call("Teacher/StartRun", request).await?;
        Ok(Run { caller: self.clone(), id: started.run.unwrap().id })
    }

    pub async fn start(&self, target: &str) -> Run {
        self.try_start(target, "").await.unwrap()
    }
}

#[derive(Clone)]
pub struct Run {
    pub caller: Caller,
    pub id: String,
}

impl Run {
    /// The same run and token at another server.
    pub fn at(&self, teacher: &Teacher) -> Self {
        Self {
            caller: Caller { token: self.caller.token.clone(), ..teacher.anonymous() },
            id: self.id.clone(),
        }
    }

    pub async fn batch(&self, request: v1::MembershipRequest) -> Result<v1::MembershipResponse, Status> {
        self.caller
            .call("Teacher/Membership", v1::MembershipRequest { run: self.id.clone(), ..request })
            .await
    }

    pub async fn member(&self, terms: &[&str]) -> Result<Vec<bool>, Status> {
        let terms = terms.iter().map(|&term| term.into()).collect();
        Ok(self.batch(v1::MembershipRequest { terms, ..Default::default() }).await?.answers)
    }

    pub async fn verdicts(&self, hypotheses: Vec<v1::Hypothesis>) -> Result<Vec<v1::Verdict>, Status> {
        let request = v1::EquivalenceRequest { run: self.id.clone(), hypotheses };
        Ok(self.caller.call::<v1::EquivalenceResponse>("Teacher/Equivalence", request).await?.verdicts)
    }

    pub async fn verdict(&self, hypothesis: v1::Hypothesis) -> Result<v1::Verdict, Status> {
        Ok(self.verdicts(vec![hypothesis]).await?.remove(0))
    }

    /// The counterexample to a hypothesis in text, or `None` if it is right.
    pub async fn equivalent(&self, hypothesis: &str) -> Result<Option<String>, Status> {
        Ok(counterexample(&self.verdict(text(hypothesis)).await?)
            .map(|example| example.term.clone().unwrap()))
    }

    pub async fn sample(
        &self,
        kind: v1::SampleKind,
        offset: u64,
        limit: u64,
    ) -> Result<v1::SampleResponse, Status> {
        let request = v1::SampleRequest { run: self.id.clone(), kind: kind.into(), offset, limit, seed: 7 };
        self.caller.call("Teacher/Sample", request).await
    }

    pub async fn finish(&self, hypothesis: &str) -> Result<bool, Status> {
        let request = v1::FinishRequest { run: self.id.clone(), hypothesis: Some(text(hypothesis)) };
        Ok(self.caller.call::<v1::FinishResponse>("Teacher/Finish", request).await?.correct)
    }

    pub async fn get(&self) -> Result<v1::Run, Status> {
        let request = v1::GetRunRequest { run: self.id.clone() };
        Ok(self.caller.call::<v1::GetRunResponse>("Teacher/GetRun", request).await?.run.unwrap())
    }

    /// Every entry, as the host reads them.
    pub async fn transcript(&self, teacher: &Teacher) -> Vec<v1::Entry> {
        let mut entries: Vec<v1::Entry> = Vec::new();
        loop {
            let request = v1::GetTranscriptRequest { run: self.id.clone(), after: entries.len() as i64 };
            let page: v1::GetTranscriptResponse =
                teacher.host().call("Admin/GetTranscript", request).await.unwrap();
            if page.entries.is_empty() {
                return entries;
            }
            entries.extend(page.entries);
        }
    }

    pub async fn counts(&self) -> Counts {
        self.get().await.unwrap().counts.unwrap()
    }

    pub async fn status(&self) -> v1::RunStatus {
        self.get().await.unwrap().status()
    }
}

pub fn text(text: &str) -> v1::Hypothesis {
    v1::Hypothesis { text: text.into(), ..Default::default() }
}

/// `None` for a right hypothesis.
pub fn counterexample(verdict: &v1::Verdict) -> Option<&v1::Counterexample> {
    match verdict.result.as_ref().unwrap() {
        v1::verdict::Result::Counterexample(example) => Some(example),
        v1::verdict::Result::Equivalent(_) => None,
        other => panic!("no verdict: {other:?}"),
    }
}

/// A different word for each number.
pub fn word(number: usize) -> String {
    let letters: Vec<_> =
        format!("{number:b}").chars().map(|bit| if bit == '1' { "a" } else { "b" }).collect();
    letters.join(",")
}

/// The reason of a call that must have been refused.
#[track_caller]
pub fn refusal<T>(result: Result<T, Status>) -> Reason {
    let status = result.err().expect("the call was answered");
    Reason::of(&status).unwrap_or_else(|| panic!("no reason in {status:?}"))
}

/// Repeats an attempt until it gives something, and fails after 20 seconds.
pub async fn eventually<T>(mut attempt: impl AsyncFnMut() -> Option<T>) -> T {
    let repeat = async {
        loop {
            if let Some(found) = attempt().await {
                return found;
            }
            tokio::time::sleep(std::time::Duration::from_millis(10)).await;
        }
    };
    tokio::time::timeout(std::time::Duration::from_secs(20), repeat).await.expect("it never happened")
}
