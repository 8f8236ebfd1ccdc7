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
use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use bytes::{Buf, Bytes};
use futures::StreamExt;
use futures::future::BoxFuture;
use prost::Message;
use prost::encoding::{DecodeContext, decode_key, skip_field};
use tonic::codec::{BufferSettings, DecodeBuf, Decoder, EncodeBody};
use tonic::{Code, Status, Streaming};
use tonic_prost::ProstEncoder;

use super::call::Call;
use super::quota::Load;
use super::service::Service;
use crate::ledger::Caller;
use crate::limits::BATCH_TREES;

/// An empty field takes two bytes on the wire but up to a hundred in memory, so the number of fields is limited too.
const MAX_FIELDS: usize = BATCH_TREES + 16;
const RECEIVE_TIMEOUT: Duration = Duration::from_secs(300);
/// A refusal to slow down is delayed this long, which also slows a client that ignores it.
const SLOW_DOWN_PAUSE: Duration = Duration::from_millis(20);

pub(crate) type Routes = Router<Arc<Service>>;
/// What a handler gives: its message, or a refusal.
pub(crate) type Reply<R> = Result<R, Status>;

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

    pub fn add<Q, R, F>(mut self, method: &'static str, handler: fn(Call, Q) -> F) -> Self
    where
        Q: Message + Default + 'static,
        R: Message + 'static,
        F: Future<Output = Reply<R>> + Send + 'static,
    {
        let host_only = self.host_only;
        let endpoint = async move |State(service): State<Arc<Service>>, request: Request| {
            let start = Instant::now();
            let (head, body) = request.into_parts();
            // This stops cross-site requests: another site can make a browser post, but not with gRPC's content type.
            if !is_grpc(&head.headers) {
                return StatusCode::UNSUPPORTED_MEDIA_TYPE.into_response();
            }
            let reply = async {
                let call = Call::admit(service.clone(), &head.headers).await?;
                if host_only && call.caller != Caller::Host {
                    return Err(needs_host(call.caller));
                }
                let bytes = receive(&call, body).await?;
                DetachOnDrop(Some(Box::pin(handle(call, bytes, handler)))).await
            };
            let reply = reply.await;
            conclude(&service, method, reply.as_ref().err(), start).await;
            respond(reply)
        };
        self.router = self.router.route(&format!("/{}/{method}", self.service), post(endpoint));
        self
    }

    pub fn into_router(self) -> Routes {
        self.router
    }
}

pub(crate) fn is_grpc(headers: &HeaderMap) -> bool {
    headers.get(header::CONTENT_TYPE).is_some_and(|kind| kind.as_bytes().starts_with(b"application/grpc"))
}

fn needs_host(caller: Caller) -> Status {
    let reason = if caller == Caller::Anonymous { Reason::BadToken } else { Reason::Forbidden };
    reason.status("this needs the admin token")
}

/// The one message of a call, still encoded.
async fn receive(call: &Call, body: Body) -> Result<Bytes, Status> {
    let (ticket, limit) = (call.ticket.clone(), call.service.limits.request_bytes);
    let metered = body.into_data_stream().map(move |chunk| {
        let chunk = chunk.map_err(|error| Status::from_error(error.into_inner()))?;
        ticket.receive(chunk.len()).map(|()| chunk)
    });
    let mut messages = Streaming::new_request(Undecoded, Body::from_stream(metered), None, Some(limit));
    let both = async { Ok::<_, Status>((messages.message().await?, messages.message().await?)) };
    match tokio::time::timeout(RECEIVE_TIMEOUT, both).await {
        Ok(Ok((Some(bytes), None))) => Ok(bytes),
        Ok(Ok(_)) => Err(Reason::Malformed.status("a call takes exactly one message")),
        Ok(Err(status)) if status.code() == Code::OutOfRange => {
            Err(Reason::TooLarge.status(format!("the request is larger than the limit of {limit} bytes")))
        }
        Ok(Err(status)) if status.code() == Code::Internal => Err(Reason::Malformed.status(status.message())),
        Ok(Err(status)) => Err(status),
        Err(_) => Err(Status::deadline_exceeded("the request took too long to arrive")),
    }
}

async fn handle<Q: Message + Default + 'static, R, F: Future<Output = Reply<R>>>(
    mut call: Call,
    bytes: Bytes,
    handler: fn(Call, Q) -> F,
) -> Reply<R> {
    call.size = Load::of_bytes(bytes.len());
    let _room = if call.size == Load::Heavy { Some(call.ticket.room_to_decode().await) } else { None };
    let request = call.ticket.work(call.size, move || decode(bytes)).await?;
    handler(call, request).await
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

async fn conclude(service: &Service, method: &'static str, refusal: Option<&Status>, start: Instant) {
    let reason = refusal.map(Reason::of);
    let outcome = reason.map_or("OK", |reason| reason.map_or("FAILED", Reason::name));
    let time = start.elapsed();
    service.metrics.record(method, outcome, time);
    tracing::debug!(method, outcome, detail = refusal.map(Status::message), ?time, "call");
    if reason == Some(Some(Reason::SlowDown)) {
        tokio::time::sleep(SLOW_DOWN_PAUSE).await;
    }
}

fn respond<R: Message + 'static>(reply: Reply<R>) -> Response {
    match reply {
        Err(status) => status.into_http(),
        Ok(message) => {
            let encoder = ProstEncoder::new(BufferSettings::new(256, 32 << 10));
            let messages = futures::stream::iter([Ok(message)]);
            let body = EncodeBody::new_server(encoder, messages, None, Default::default(), None);
            ([(header::CONTENT_TYPE, tonic::metadata::GRPC_CONTENT_TYPE)], Body::new(body)).into_response()
        }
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

/// A decoder that leaves the message as bytes.
struct Undecoded;

impl Decoder for Undecoded {
    type Item = Bytes;
    type Error = Status;

    fn decode(&mut self, buffer: &mut DecodeBuf<'_>) -> Result<Option<Bytes>, Status> {
        Ok(Some(buffer.copy_to_bytes(buffer.remaining())))
    }
}
