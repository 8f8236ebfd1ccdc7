//! A run's queries on the wire: on one stream where possible, since that is quicker than a call for each.
//!
//! A query that gets no answer on the stream, for whatever reason, is sent again as a call. That costs nothing, and leaves
//! refusals, retries and teachers without streams to the calls.

use std::time::Duration;

use arboracle_proto::v1;
use arboracle_proto::v1::queries_request::Query;
use arboracle_proto::v1::queries_response::Answer;
use futures::channel::mpsc;
use tokio::sync::Mutex;
use tokio::time::{Instant, timeout};
use tonic::Streaming;

use super::Teacher;
use crate::OracleError;

/// A teacher accepts a stream at once, but a proxy may hold it back until it ends.
const OPENING: Duration = Duration::from_secs(2);
/// After a stream that answered nothing, the next is tried this much later.
const PAUSE: Duration = Duration::from_secs(60);

pub struct Queries {
    teacher: Teacher,
    state: Mutex<State>,
}

struct State {
    /// A query takes it out, so one that is cancelled leaves no late answer for the next.
    open: Option<Open>,
    paused_until: Instant,
}

struct Open {
    queries: mpsc::UnboundedSender<v1::QueriesRequest>,
    answers: Streaming<v1::QueriesResponse>,
}

impl Queries {
    pub fn new(teacher: Teacher) -> Self {
        Self { teacher, state: Mutex::new(State { open: None, paused_until: Instant::now() }) }
    }

    pub async fn membership(
        &self,
        request: impl Fn() -> v1::MembershipRequest,
    ) -> Result<v1::MembershipResponse, OracleError> {
        if let Some(Answer::Membership(reply)) = self.on_stream(|| Query::Membership(request())).await {
            return Ok(reply);
        }
        let call = self
            .teacher
            .call(request(), |mut client, request| async move { client.membership(request).await });
        Box::pin(call).await
    }

    pub async fn equivalence(
        &self,
        request: impl Fn() -> v1::EquivalenceRequest,
    ) -> Result<v1::EquivalenceResponse, OracleError> {
        if let Some(Answer::Equivalence(reply)) = self.on_stream(|| Query::Equivalence(request())).await {
            return Ok(reply);
        }
        let call = self
            .teacher
            .call(request(), |mut client, request| async move { client.equivalence(request).await });
        Box::pin(call).await
    }

    /// The answer, unless the stream is in use, has ended or cannot be had.
    async fn on_stream(&self, query: impl FnOnce() -> Query) -> Option<Answer> {
        let mut state = self.state.try_lock().ok()?;
        let request = || v1::QueriesRequest { query: Some(query()) };
        let (open, is_new) = match state.open.take() {
            Some(open) => (open.queries.unbounded_send(request()).ok().map(|()| open), false),
            None if Instant::now() < state.paused_until => return None,
            None => (Box::pin(self.open(request())).await, true),
        };
        if let Some(mut open) = open
            && let Ok(Some(reply)) = open.answers.message().await
        {
            state.open = Some(open);
            return reply.answer;
        }
        if is_new {
            state.paused_until = Instant::now() + PAUSE;
        }
        None
    }

    async fn open(&self, first: v1::QueriesRequest) -> Option<Open> {
        let (queries, sent) = mpsc::unbounded();
        queries.unbounded_send(first).ok()?;
        let answers =
            timeout(OPENING, self.teacher.client.clone().queries(sent)).await.ok()?.ok()?.into_inner();
        Some(Open { queries, answers })
    }
}
