//! A remote teacher, before any run.

use std::sync::Arc;
use std::time::Duration;

use arboracle_proto::v1::teacher_client::TeacherClient;
use arboracle_proto::{MAX_MESSAGE_BYTES, v1};
use tonic::{Response, Status};
use tower::ServiceExt;
use tower::retry::Retry;

use super::retry::{Backoff, give_up};
use super::{Channel, Connection, ConnectionError};
use crate::OracleError;

/// A server that is away from the start is most likely a wrong address.
const FIRST_PATIENCE: Duration = Duration::from_secs(1);
/// Once a run has started, work is at stake: this outlasts a restart or a database failover.
const RUN_PATIENCE: Duration = Duration::from_secs(120);

/// A teacher behind gRPC. Clones share one connection.
#[derive(Clone)]
pub struct Teacher {
    pub(super) client: TeacherClient<Channel>,
    url: Arc<str>,
    patience: Option<Duration>,
    pub(super) learner: Arc<str>,
}

impl Teacher {
    /// The teacher at a connection's address. It must be called inside a tokio runtime, and sends nothing yet.
    pub fn new(connection: &Connection) -> Result<Self, ConnectionError> {
        let client = TeacherClient::new(connection.channel()?).max_decoding_message_size(MAX_MESSAGE_BYTES);
        Ok(Self { client, url: connection.url().into(), patience: None, learner: Arc::default() })
    }

    /// How long to retry while the teacher is away or busy. The default is a second, and two minutes within a run.
    pub fn patience(self, patience: Duration) -> Self {
        Self { patience: Some(patience), ..self }
    }

    /// The name of the learner, which the teacher records with each run that this starts.
    pub fn learner(self, name: &str) -> Self {
        Self { learner: name.into(), ..self }
    }

    /// Its address.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// The targets that the caller may learn, by name.
    pub async fn targets(&self) -> Result<Vec<v1::Target>, OracleError> {
        let request = v1::ListTargetsRequest {};
        Ok(self
            .call(request, |mut client, request| async move { client.list_targets(request).await })
            .await?
            .targets)
    }

    /// The same teacher, with the patience that a run which has started deserves.
    pub(super) fn for_a_run(&self) -> Self {
        self.clone().patience(self.patience.unwrap_or(RUN_PATIENCE))
    }

    fn backoff(&self) -> Backoff {
        Backoff::new(self.patience.unwrap_or(FIRST_PATIENCE))
    }

    /// Makes one call of the generated client, with retries.
    pub(super) async fn call<Request: Clone, Reply, F: Future<Output = Result<Response<Reply>, Status>>>(
        &self,
        request: Request,
        method: fn(TeacherClient<Channel>, Request) -> F,
    ) -> Result<Reply, OracleError> {
        let client = self.client.clone();
        let once = tower::service_fn(move |request| method(client.clone(), request));
        let reply = Retry::new(self.backoff(), once).oneshot(request).await;
        reply.map(Response::into_inner).map_err(|status| give_up(&self.url, &status))
    }
}
