//! A real teacher behind a go-between that counts what passes, and may lie, lose replies or stall.
//!
//! Like version 0.1.0 it has no stream of queries, so clients must fall back on calls.

use std::sync::{Arc, Mutex};

use arboracle_proto::v1::teacher_client::TeacherClient;
use arboracle_proto::v1::teacher_server::{Teacher, TeacherServer};
use arboracle_proto::v1::verdict::Result::{Counterexample, Equivalent, WorkLimit};
use arboracle_proto::{Reason, v1};
use arboracle_server::{Config, Offer, Server, bundled};
use tokio::runtime::Runtime;
use tokio::sync::Notify;
use tonic::codegen::BoxStream;
use tonic::transport::Channel;
use tonic::transport::server::TcpIncoming;
use tonic::{Request, Response, Status, Streaming};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mischief {
    None,
    /// Publishes a limit of three trees a batch.
    SmallBatches,
    /// Loses every third reply after the teacher has charged for it.
    LosesReplies,
    /// Holds no hypothesis to apply changes to.
    Forgets,
    /// Waits for a stream to end before it passes anything on, as a proxy that buffers requests does.
    HoldsStreams,
    /// Never passes on the query with this number.
    Stalls(u64),
    /// Says that the deadline has passed, at the query with this number.
    Closes(u64),
    /// Reports its work limit instead of confirming the right hypothesis.
    GivesUp,
    FlipsCounterexamples,
    RepeatsCounterexample,
    FlipsMembership,
}

/// What the go-between has seen.
#[derive(Clone, Debug, Default)]
pub struct Seen {
    pub queries: u64,
    pub trees: u64,
    pub whole_hypotheses: u64,
    pub changed_hypotheses: u64,
    pub finishes: u64,
    pub streams: u64,
    first_verdicts: Option<Vec<v1::Verdict>>,
}

pub struct Meddler {
    mischief: Mischief,
    teacher: TeacherClient<Channel>,
    seen: Mutex<Seen>,
    stalled: Notify,
    pub url: String,
    _server: Server,
}

/// A go-between that serves on threads of its own, so that a test can wait for the binary.
pub struct Running {
    pub meddler: Arc<Meddler>,
    runtime: Runtime,
}

impl Running {
    /// Over the bundled targets, with a price for equivalence queries that makes learners ask both kinds.
    pub fn start(mischief: Mischief) -> Self {
        let runtime = Runtime::new().unwrap();
        let offers = bundled::offers().into_iter().map(|offer| Offer { eq_cost: 100, ..offer });
        let meddler = runtime.block_on(async {
            let server = Server::start(Config::embedded(offers.collect())).await.unwrap();
            let teacher = TeacherClient::connect(server.url()).await.unwrap();
            let incoming = TcpIncoming::bind(([127, 0, 0, 1], 0).into()).unwrap().with_nodelay(Some(true));
            let (url, seen) = (format!("http://{}", incoming.local_addr().unwrap()), Mutex::default());
            let meddler =
                Arc::new(Meddler { mischief, teacher, seen, stalled: Notify::new(), url, _server: server });
            let service = TeacherServer::from_arc(meddler.clone());
            tokio::spawn(tonic::transport::Server::builder().serve_with_incoming(service, incoming));
            meddler
        });
        Self { meddler, runtime }
    }

    pub fn seen(&self) -> Seen {
        self.meddler.seen.lock().unwrap().clone()
    }

    pub fn wait_until_stalled(&self) {
        let stalled = async {
            tokio::time::timeout(std::time::Duration::from_secs(60), self.meddler.stalled.notified()).await
        };
        self.runtime.block_on(stalled).expect("the learner asks that many queries");
    }
}

impl Meddler {
    /// Passes a charged call on, as far as the mischief allows.
    async fn query<T>(
        &self,
        call: impl Future<Output = Result<Response<T>, Status>>,
        note: impl FnOnce(&mut Seen),
    ) -> Result<T, Status> {
        let number = {
            let mut seen = self.seen.lock().unwrap();
            note(&mut seen);
            seen.queries += 1;
            seen.queries
        };
        if self.mischief == Mischief::Stalls(number) {
            self.stalled.notify_one();
            std::future::pending::<()>().await;
        }
        if self.mischief == Mischief::Closes(number) {
            return Err(Reason::TargetClosed.status("the target has closed"));
        }
        let reply = call.await?.into_inner();
        if self.mischief == Mischief::LosesReplies && number.is_multiple_of(3) {
            return Err(Status::unavailable("lost"));
        }
        Ok(reply)
    }
}

type Reply<T> = Result<Response<T>, Status>;

#[tonic::async_trait]
impl Teacher for Meddler {
    async fn list_targets(&self, request: Request<v1::ListTargetsRequest>) -> Reply<v1::ListTargetsResponse> {
        self.teacher.clone().list_targets(request.into_inner()).await
    }

    async fn start_run(&self, request: Request<v1::StartRunRequest>) -> Reply<v1::StartRunResponse> {
        let mut reply = self.teacher.clone().start_run(request.into_inner()).await?.into_inner();
        if self.mischief == Mischief::SmallBatches {
            reply.target.as_mut().unwrap().limits.as_mut().unwrap().batch_trees = 3;
        }
        Ok(reply.into())
    }

    async fn get_run(&self, request: Request<v1::GetRunRequest>) -> Reply<v1::GetRunResponse> {
        self.teacher.clone().get_run(request.into_inner()).await
    }

    async fn membership(&self, request: Request<v1::MembershipRequest>) -> Reply<v1::MembershipResponse> {
        let request = request.into_inner();
        let trees = request.columns.iter().map(|column| column.trees.len() as u64).sum::<u64>();
        let mut reply =
            self.query(self.teacher.clone().membership(request), |seen| seen.trees += trees).await?;
        if self.mischief == Mischief::FlipsMembership {
            reply.members.iter_mut().for_each(|byte| *byte = !*byte);
        }
        Ok(reply.into())
    }

    async fn equivalence(&self, request: Request<v1::EquivalenceRequest>) -> Reply<v1::EquivalenceResponse> {
        let request = request.into_inner();
        let is_whole = request.hypotheses[0].base.is_empty();
        if self.mischief == Mischief::Forgets && !is_whole {
            return Err(Reason::UnknownBase.status("forgotten"));
        }
        let note = |seen: &mut Seen| {
            *if is_whole { &mut seen.whole_hypotheses } else { &mut seen.changed_hypotheses } += 1
        };
        let mut reply = self.query(self.teacher.clone().equivalence(request), note).await?;
        let first = self.seen.lock().unwrap().first_verdicts.get_or_insert(reply.verdicts.clone()).clone();
        match (self.mischief, &mut reply.verdicts[0].result) {
            (Mischief::FlipsCounterexamples, Some(Counterexample(example))) => example.member ^= true,
            (Mischief::RepeatsCounterexample, result) => result.clone_from(&first[0].result),
            (Mischief::GivesUp, Some(result @ Equivalent(_))) => *result = WorkLimit(v1::WorkLimit {}),
            _ => {}
        }
        Ok(reply.into())
    }

    async fn queries(
        &self,
        _: Request<Streaming<v1::QueriesRequest>>,
    ) -> Reply<BoxStream<v1::QueriesResponse>> {
        self.seen.lock().unwrap().streams += 1;
        if self.mischief == Mischief::HoldsStreams {
            std::future::pending::<()>().await;
        }
        Err(Status::unimplemented("this teacher has no such method"))
    }

    async fn sample(&self, request: Request<v1::SampleRequest>) -> Reply<v1::SampleResponse> {
        let mut request = request.into_inner();
        if self.mischief == Mischief::SmallBatches {
            request.limit = 3;
        }
        Ok(self.query(self.teacher.clone().sample(request), |_| {}).await?.into())
    }

    async fn finish(&self, request: Request<v1::FinishRequest>) -> Reply<v1::FinishResponse> {
        self.seen.lock().unwrap().finishes += 1;
        self.teacher.clone().finish(request.into_inner()).await
    }
}
