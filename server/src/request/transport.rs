//! The way of a gRPC call from its headers to its handler and back.
//!
//! The generated servers decode a request on an async thread before any handler sees it. Here a caller is identified
//! and admitted first, and a large message is decoded on a worker, within the caller's share.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::{Duration, Instant};

use arboracle_proto::Reason;
use axum::Router;
use axum::extract::{Request, State};
use axum::http::request::Parts;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use bytes::Bytes;
use futures::future::BoxFuture;
use prost::Message;
use prost::encoding::{DecodeContext, decode_key, skip_field};
use tonic::Status;

use super::body::{self, Encoded, Incoming};
use super::call::Call;
use super::quota::{Account, Load};
use super::service::Service;
use crate::ledger::Caller;
use crate::limits::BATCH_TREES;

/// An empty field takes two bytes on the wire but up to a hundred in memory, so the number of fields is limited too.
const MAX_FIELDS: usize = BATCH_TREES + 16;
/// The sizes up to which decoding and checking a request is light, and not huge.
const LIGHT_BYTES: usize = 16 << 10;
pub(crate) const HUGE_BYTES: usize = 256 << 10;
/// A refusal to slow down is delayed this long, which also slows a client that ignores it.
const SLOW_DOWN_PAUSE: Duration = Duration::from_millis(20);

pub(crate) type Routes = Router<Arc<Service>>;
/// What a handler gives: its message, or a refusal.
pub(crate) type Reply<R> = Result<R, Status>;

/// A handler under its name, from an encoded request to an encoded reply.
#[derive(Clone)]
pub(crate) struct Method {
    pub(super) name: &'static str,
    handle: Arc<dyn Fn(Call, Encoded) -> BoxFuture<'static, Reply<Encoded>> + Send + Sync>,
}

impl Method {
    /// Requests of more than `huge_bytes` count as huge.
    pub fn new<Q, R, F>(name: &'static str, huge_bytes: usize, handler: fn(Call, Q) -> F) -> Self
    where
        Q: Message + Default + 'static,
        R: Message + 'static,
        F: Future<Output = Reply<R>> + Send + 'static,
    {
        Self {
            name,
            handle: Arc::new(move |call, message| Box::pin(handle(call, message, huge_bytes, handler))),
        }
    }

    pub(super) async fn answer(&self, call: Call, message: Encoded) -> Reply<Encoded> {
        DetachOnDrop(Some((self.handle)(call, message))).await
    }
}

/// The methods of one gRPC service.
pub(crate) struct Methods {
    service: &'static str,
    host_only: bool,
    router: Routes,
}

impl Methods {
    pub fn for_all(service: &'static str) -> Self {
        Self { service, host_only: false, router: Router::new() }
    }

    pub fn for_host(service: &'static str) -> Self {
        Self { host_only: true, ..Self::for_all(service) }
    }

    pub fn add<Q, R, F>(self, name: &'static str, handler: fn(Call, Q) -> F) -> Self
    where
        Q: Message + Default + 'static,
        R: Message + 'static,
        F: Future<Output = Reply<R>> + Send + 'static,
    {
        self.add_method(Method::new(name, HUGE_BYTES, handler))
    }

    pub fn add_method(self, method: Method) -> Self {
        let host_only = self.host_only;
        self.route(method.name, async move |service: Arc<Service>, head, incoming: Incoming| {
            let start = Instant::now();
            let reply = async {
                let call = Call::admit(service.clone(), &head, Account::Calls).await?;
                if host_only {
                    call.check_host()?;
                }
                let message = incoming.only(&call.ticket, service.limits.request_bytes).await?;
                method.answer(call, message).await
            };
            let reply = reply.await;
            conclude(&service, method.name, reply.as_ref().err(), start).await;
            body::respond(reply)
        })
    }

    pub(super) fn route<F: Future<Output = Response> + Send>(
        mut self,
        name: &'static str,
        endpoint: impl FnOnce(Arc<Service>, Parts, Incoming) -> F + Clone + Send + Sync + 'static,
    ) -> Self {
        let endpoint = async move |State(service): State<Arc<Service>>, request: Request| {
            let (head, body) = request.into_parts();
            // This stops cross-site requests: another site can make a browser post, but not with gRPC's content type.
            if !is_grpc(&head.headers) {
                return StatusCode::UNSUPPORTED_MEDIA_TYPE.into_response();
            }
            endpoint(service, head, Incoming::new(body)).await
        };
        self.router = self.router.route(&format!("/{}/{name}", self.service), post(endpoint));
        self
    }

    pub fn into_router(self) -> Routes {
        self.router
    }
}

pub(crate) fn is_grpc(headers: &HeaderMap) -> bool {
    headers.get(header::CONTENT_TYPE).is_some_and(|kind| kind.as_bytes().starts_with(b"application/grpc"))
}

async fn handle<Q: Message + Default + 'static, R: Message, F: Future<Output = Reply<R>>>(
    mut call: Call,
    Encoded { bytes, room }: Encoded,
    huge_bytes: usize,
    handler: fn(Call, Q) -> F,
) -> Reply<Encoded> {
    // The host's replies may hold tokens, which must not be lost for want of room.
    let ticket = (call.caller != Caller::Host).then(|| call.ticket.clone());
    // The host does not wait behind the teams' huge requests either.
    call.size = Load::of(bytes.len(), LIGHT_BYTES, if ticket.is_some() { huge_bytes } else { usize::MAX });
    let _decoded = call.ticket.room_to_decode(call.size).await;
    let request = call.ticket.work(call.size, move || decode(bytes)).await?;
    let reply = handler(call, request).await?;
    drop(room);
    body::encode(&reply, ticket.as_deref())
}

fn decode<Q: Message + Default>(bytes: Bytes) -> Result<Q, Status> {
    let malformed = |error: prost::DecodeError| Reason::Malformed.status(error.to_string());
    let mut rest = &bytes[..];
    for _ in 0..MAX_FIELDS {
        if rest.is_empty() {
            return Q::decode(bytes).map_err(malformed);
        }
        let (tag, wire_type) = decode_key(&mut rest).map_err(malformed)?;
        skip_field(wire_type, tag, &mut rest, DecodeContext::default()).map_err(malformed)?;
    }
    Err(Reason::TooLarge.status(format!("the request holds more than the limit of {BATCH_TREES} items")))
}

/// Records how a request ended.
pub(super) async fn conclude(
    service: &Service,
    method: &'static str,
    refusal: Option<&Status>,
    start: Instant,
) {
    let reason = refusal.map(Reason::of);
    let outcome = reason.map_or("OK", |reason| reason.map_or("FAILED", Reason::name));
    let time = start.elapsed();
    service.metrics.record(method, outcome, time);
    tracing::debug!(method, outcome, detail = refusal.map(Status::message), ?time, "call");
    if reason == Some(Some(Reason::SlowDown)) {
        tokio::time::sleep(SLOW_DOWN_PAUSE).await;
    }
}

/// A handler that goes on as a task of its own if its caller leaves, so that its work always counts against the quota.
/// Spawning every handler would cost a small query two more wake-ups.
struct DetachOnDrop<R: Send + 'static>(Option<BoxFuture<'static, Reply<R>>>);

impl<R: Send> Future for DetachOnDrop<R> {
    type Output = Reply<R>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        // The handler is put back only while it is pending, so `drop` never spawns one that has ended or panicked.
        let Some(mut handler) = self.0.take() else { return Poll::Pending };
        let poll = catch_unwind(AssertUnwindSafe(|| handler.as_mut().poll(context)));
        let poll =
            poll.unwrap_or_else(|_| Poll::Ready(Err(Status::internal("the teacher failed on this request"))));
        self.0 = poll.is_pending().then_some(handler);
        poll
    }
}

impl<R: Send> Drop for DetachOnDrop<R> {
    fn drop(&mut self) {
        if let (Some(handler), Ok(runtime)) = (self.0.take(), tokio::runtime::Handle::try_current()) {
            runtime.spawn(handler);
        }
    }
}
