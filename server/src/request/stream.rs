//! A stream of requests, each of which takes the way of a call of its own: token, quota, limits and handler.
//!
//! A message on the stream is an envelope with one field. The field's number names the method, and its value is that
//! method's request.

use std::sync::Arc;
use std::time::{Duration, Instant};

use arboracle_proto::Reason;
use axum::http::request::Parts;
use bytes::Bytes;
use futures::stream;
use prost::encoding::{WireType, decode_key, decode_varint};
use tokio_util::sync::CancellationToken;

use super::body::{self, Encoded, Incoming};
use super::call::Call;
use super::listener::Connection;
use super::quota::{Account, Ticket};
use super::service::Service;
use super::transport::{Method, Methods, Reply, conclude};

/// A stream on which no request starts for this long is ended.
const IDLE: Duration = Duration::from_secs(5);

/// The methods that a stream takes, each under the number of its field.
type Fields = Arc<[(u32, Method)]>;

struct Stream {
    name: &'static str,
    fields: Fields,
    service: Arc<Service>,
    head: Parts,
    incoming: Incoming,
    stop: CancellationToken,
    _place: Arc<Ticket>,
}

impl Methods {
    /// Adds a method that takes a stream of the requests of others.
    pub fn add_stream(self, name: &'static str, fields: Fields) -> Self {
        self.route(name, async move |service: Arc<Service>, head: Parts, incoming| {
            let start = Instant::now();
            let admitted = Call::admit(service.clone(), &head, Account::Streams).await;
            conclude(&service, name, admitted.as_ref().err(), start).await;
            let _place = match admitted {
                Ok(call) => call.ticket,
                Err(refusal) => return body::respond(Err(refusal)),
            };
            let connection = head.extensions.get::<Arc<Connection>>();
            let stop = connection.map(|connection| connection.stop.clone()).unwrap_or_default();
            let stream = Stream { name, fields, service, head, incoming, stop, _place };
            body::respond_with_all(stream::try_unfold(stream, async |mut stream| {
                Ok(stream.next_reply().await?.map(|reply| (reply, stream)))
            }))
        })
    }
}

impl Stream {
    async fn next_reply(&mut self) -> Reply<Option<Encoded>> {
        let waiting = tokio::time::timeout(IDLE, self.incoming.has_more());
        let Some(Ok(Ok(true))) = self.stop.run_until_cancelled(waiting).await else { return Ok(None) };
        let (start, mut name) = (Instant::now(), self.name);
        let reply = async {
            let call = Call::admit(self.service.clone(), &self.head, Account::Calls).await?;
            let mut message = self.incoming.next(&call.ticket, self.service.limits.request_bytes).await?;
            let method = open_envelope(&mut message.bytes, &self.fields)
                .ok_or_else(|| Reason::Malformed.status("a message on a stream holds exactly one request"))?;
            name = method.name;
            method.answer(call, message).await
        };
        let reply = reply.await;
        conclude(&self.service, name, reply.as_ref().err(), start).await;
        reply.map(Some)
    }
}

/// Leaves the request in `bytes` and gives its method. The request is decoded later, within that method's limits.
fn open_envelope<'f>(bytes: &mut Bytes, fields: &'f Fields) -> Option<&'f Method> {
    let (number, wire_type) = decode_key(bytes).ok()?;
    let is_all = wire_type == WireType::LengthDelimited && decode_varint(bytes).ok()? == bytes.len() as u64;
    fields.iter().find(|(field, _)| is_all && *field == number).map(|(_, method)| method)
}
