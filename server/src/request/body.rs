//! The one message of a gRPC request or reply, within the caller's room for bytes.

use std::convert::Infallible;
use std::time::Duration;

use arboracle_proto::Reason;
use axum::body::Body;
use axum::http::{HeaderMap, HeaderValue, header};
use axum::response::{IntoResponse, Response};
use bytes::{Buf, BufMut, Bytes, BytesMut};
use futures::StreamExt;
use http_body_util::{BodyExt, Full};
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

/// Room for the whole message is taken as soon as its length is known, so that half-received ones never fill it.
pub(super) async fn receive(body: Body, ticket: &Ticket, limit: usize) -> Result<Encoded, Status> {
    let not_one = || Reason::Malformed.status("a call takes exactly one message");
    let (start, mut chunks) = (Instant::now(), body.into_data_stream());
    let (mut buffer, mut room, mut end) = (BytesMut::new(), None, usize::MAX);
    loop {
        let earned = Duration::from_secs((buffer.len() / LEAST_BYTES_A_SECOND) as u64);
        let chunk = timeout_at(start + LONGEST_ARRIVAL.min(GRACE + earned), chunks.next()).await;
        let chunk = chunk.map_err(|_| {
            Reason::SlowDown.status("the request took too long to arrive: send fewer at once")
        })?;
        let Some(chunk) = chunk else { break };
        buffer.extend_from_slice(&chunk.map_err(|error| Status::from_error(error.into_inner()))?);
        if room.is_none() && buffer.len() >= PREFIX_BYTES {
            let length = declared_length(&buffer, limit)?;
            (room, end) = (Some(ticket.hold(length)?), PREFIX_BYTES + length);
            buffer.reserve(end.saturating_sub(buffer.len()));
        }
        if buffer.len() > end {
            return Err(not_one());
        }
    }
    if buffer.len() == end {
        Ok(Encoded { bytes: buffer.freeze().split_off(PREFIX_BYTES), room })
    } else {
        Err(not_one())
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

pub(super) fn respond(reply: Result<Encoded, Status>) -> Response {
    match reply {
        Err(status) => ([("grpc-accept-encoding", "identity")], status.into_http::<Body>()).into_response(),
        Ok(encoded) => {
            let trailers = HeaderMap::from_iter([(Status::GRPC_STATUS, HeaderValue::from_static("0"))]);
            let body = Full::new(Bytes::from_owner(encoded)).with_trailers(std::future::ready(Some(Ok::<
                _,
                Infallible,
            >(
                trailers,
            ))));
            // Mapping the frames hides the length, which gRPC's replies do not state.
            let body = Body::new(body.map_frame(std::convert::identity));
            ([(header::CONTENT_TYPE, tonic::metadata::GRPC_CONTENT_TYPE)], body).into_response()
        }
    }
}
