//! When to send a request again. The teacher charges a repeated request nothing, so every call may be repeated.

use std::error::Error;
use std::time::Duration;

use arboracle_proto::{Reason, transport_cause};
use tokio::time::{Instant, Sleep};
use tonic::{Code, Status};
use tower::retry::Policy;

use crate::OracleError;

const FIRST_WAIT: Duration = Duration::from_millis(5);
const LONGEST_WAIT: Duration = Duration::from_secs(1);

/// Waits twice as long after each failure that may pass, until its patience ends.
#[derive(Clone)]
pub struct Backoff {
    patience: Duration,
    wait: Duration,
    first_failure: Option<Instant>,
}

impl Backoff {
    pub fn new(patience: Duration) -> Self {
        Self { patience, wait: FIRST_WAIT, first_failure: None }
    }
}

impl<Request: Clone, Response> Policy<Request, Response, Status> for Backoff {
    type Future = Sleep;

    fn retry(&mut self, _: &mut Request, result: &mut Result<Response, Status>) -> Option<Sleep> {
        let status = result.as_ref().err().filter(|status| may_pass(status))?;
        let waited = self.first_failure.get_or_insert_with(Instant::now).elapsed();
        let left = self.patience.checked_sub(waited).filter(|left| !left.is_zero())?;
        if (LONGEST_WAIT / 2..LONGEST_WAIT).contains(&self.wait) && left > LONGEST_WAIT {
            tracing::warn!("no answer from the teacher ({}); trying for another {left:.0?}", cause(status));
        }
        // Jitter keeps the clients of a restarted server from all coming back at once.
        let wait = self.wait.mul_f64(rand::random_range(0.5..1.0)).min(left);
        self.wait = LONGEST_WAIT.min(self.wait * 2);
        Some(tokio::time::sleep(wait))
    }

    fn clone_request(&mut self, request: &Request) -> Option<Request> {
        Some(request.clone())
    }
}

/// Whether the same request may succeed later. Only a status that the transport made has a source.
fn may_pass(status: &Status) -> bool {
    Reason::of(status).map_or_else(
        || {
            !is_too_large_for_a_proxy(status)
                && (status.source().is_some()
                    || matches!(
                        status.code(),
                        Code::Unavailable | Code::Unknown | Code::Cancelled | Code::DeadlineExceeded
                    ))
        },
        Reason::is_transient,
    )
}

/// A proxy answers with the HTTP status 413, which gRPC turns into `UNKNOWN`. Only the message tells.
fn is_too_large_for_a_proxy(status: &Status) -> bool {
    status.message().contains("HTTP status code 413") || status.message().contains("status: 413")
}

fn cause(status: &Status) -> String {
    transport_cause(status).unwrap_or_else(|| status.message().to_owned())
}

/// What a call's last failure means to a learner.
pub fn give_up(url: &str, status: &Status) -> OracleError {
    let message = status.message().to_owned();
    match Reason::of(status) {
        _ if may_pass(status) => OracleError::Unreachable { url: url.to_owned(), cause: cause(status) },
        Some(Reason::BudgetSpent) => OracleError::OutOfBudget,
        Some(Reason::SourceForbidden) => OracleError::Forbidden(message),
        Some(reason) => OracleError::Refused { reason, message },
        None if is_too_large_for_a_proxy(status) => {
            let message = format!("a proxy before {url} refuses the request as too large (HTTP 413)");
            OracleError::Refused { reason: Reason::TooLarge, message }
        }
        None => OracleError::other(format!("the call to {url} failed with {:?}: {message}", status.code())),
    }
}
