//! The messages of a gRPC request or reply, within the caller's room for bytes.

use std::time::Duration;

use arboracle_proto::Reason;
use axum::body::{Body, BodyDataStream};
use axum::http::{HeaderMap, header};
use axum::response::{IntoResponse, Response};
use bytes::{Buf, BufMut, Bytes, BytesMut};
use futures::{Stream, StreamExt, stream};
use http_body::Frame;
use http_body_util::StreamBody;
use prost::Message;
use tokio::time::{Instant, timeout_at};
use tonic::Status;

use super::quota::{HeldBytes, Ticket};

/// Before a message stand a flag for compression and its length.
const PREFIX_BYTES: usize = 5;
/// A request has this long to arrive, and one more second for every so many bytes that do, up to a limit.
const GRACE: Duration = Duration::from_secs(5);
const LEAST_BYTES_A_SECOND: usize = 8 << 10;
const LONGEST_ARRIVAL: Duration = Duration::from_secs(300);
const ACCEPTED_ENCODING: (&str, &str) = ("grpc-accept-encoding", "identity");

/// An encoded message with the room that it takes.
pub(super) struct Encoded {
    pub bytes: Bytes,
    pub room: Option<HeldBytes>,
}

impl AsRef<[u8]> for Encoded {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

/// The messages of a request's body.
pub(super) struct Incoming {
    chunks: BodyDataStream,
    /// What has arrived and is not read yet.
    unread: Bytes,
    unread_room: Option<HeldBytes>,
}

impl Incoming {
    pub fn new(body: Body) -> Self {
        Self { chunks: body.into_data_stream(), unread: Bytes::new(), unread_room: None }
    }

    /// Waits for one more byte, or for the end.
    pub async fn has_more(&mut self) -> Result<bool, Status> {
        while self.unread.is_empty() {
            let Some(chunk) = self.chunks.next().await else { return Ok(false) };
            self.unread = chunk.map_err(|error| Status::from_error(error.into_inner()))?;
        }
        Ok(true)
    }

    /// The message of a call that takes exactly one.
    pub async fn only(mut self, ticket: &Ticket, limit: usize) -> Result<Encoded, Status> {
        let start = Instant::now();
        let message = self.next(ticket, limit).await?;
        if self.has_more_in_time(start, message.bytes.len()).await? {
            return Err(Reason::Malformed.status("a call takes exactly one message"));
        }
        Ok(message)
    }

    /// Room for the whole message is taken as soon as its length is known, so that half-received ones never fill it.
    pub async fn next(&mut self, ticket: &Ticket, limit: usize) -> Result<Encoded, Status> {
        let start = Instant::now();
        let length = declared_length(&self.read(PREFIX_BYTES, start).await?, limit)?;
        self.unread_room = None;
        let room = Some(ticket.hold(length)?);
        let bytes = self.read(length, start).await?;
        // A caller may send its next messages before it has the reply.
        self.unread_room = (!self.unread.is_empty()).then(|| ticket.hold(self.unread.len())).transpose()?;
        Ok(Encoded { bytes, room })
    }

    async fn read(&mut self, length: usize, start: Instant) -> Result<Bytes, Status> {
        let mut buffer = BytesMut::with_capacity(length);
        while buffer.len() < length {
            if !self.has_more_in_time(start, buffer.len()).await? {
                return Err(Reason::Malformed.status("the request ends before its message does"));
            }
            buffer.put(self.unread.split_to(self.unread.len().min(length - buffer.len())));
        }
        Ok(buffer.freeze())
    }

    async fn has_more_in_time(&mut self, start: Instant, arrived: usize) -> Result<bool, Status> {
        let earned = Duration::from_secs((arrived / LEAST_BYTES_A_SECOND) as u64);
        let more = timeout_at(start + LONGEST_ARRIVAL.min(GRACE + earned), self.has_more()).await;
        more.map_err(|_| Reason::SlowDown.status("the request took too long to arrive: send fewer at once"))?
    }
}

fn declared_length(mut prefix: &[u8], limit: usize) -> Result<usize, Status> {
    match (prefix.get_u8(), prefix.get_u32() as usize) {
        (0, length) if length <= limit => Ok(length),
        (0, _) => {
            Err(Reason::TooLarge.status(format!("the request is larger than the limit of {limit} bytes")))
        }
        (1, _) => Err(Status::unimplemented("this teacher takes no compressed requests")),
        (flag, _) => Err(Reason::Malformed.status(format!("{flag} is not a flag for compression"))),
    }
}

/// A reply keeps its room until the caller has read it. Without room it is refused, and the caller gets it for free
/// when it asks again. A reply without a `ticket` is never refused.
pub(super) fn encode(message: &impl Message, ticket: Option<&Ticket>) -> Result<Encoded, Status> {
    let length = message.encoded_len();
    let room = ticket.map(|ticket| ticket.hold(length)).transpose()?;
    let mut bytes = BytesMut::with_capacity(PREFIX_BYTES + length);
    bytes.put_u8(0);
    bytes.put_u32(length as u32);
    message.encode(&mut bytes).expect("the buffer grows");
    Ok(Encoded { bytes: bytes.freeze(), room })
}

/// The response of a call that has one reply.
pub(super) fn respond(reply: Result<Encoded, Status>) -> Response {
    match reply {
        Err(status) => ([ACCEPTED_ENCODING], status.into_http::<Body>()).into_response(),
        reply => respond_with_all(stream::iter([reply])),
    }
}

/// The response that sends these replies, up to the first refusal.
pub(super) fn respond_with_all(
    replies: impl Stream<Item = Result<Encoded, Status>> + Send + 'static,
) -> Response {
    let frames = replies.chain(stream::iter([Err(Status::ok(""))])).map(|reply| match reply {
        Ok(encoded) => Ok(Frame::data(Bytes::from_owner(encoded))),
        // hyper reads no further than the first trailers.
        Err(status) => {
            let mut trailers = HeaderMap::new();
            status.add_header(&mut trailers).map(|()| Frame::trailers(trailers))
        }
    });
    let content_type = [(header::CONTENT_TYPE, tonic::metadata::GRPC_CONTENT_TYPE)];
    (content_type, [ACCEPTED_ENCODING], Body::new(StreamBody::new(frames))).into_response()
}
