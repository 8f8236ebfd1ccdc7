//! Refusals as gRPC statuses.

use std::collections::HashMap;
use std::error::Error;

use tonic::{Code, Status};
use tonic_types::{ErrorDetails, StatusExt};

use crate::{Reason, WireError};

const DOMAIN: &str = "arboracle";
const PREFIX: &str = "REASON_";
/// A message may quote a request, and travels in a header that peers cap at a few kilobytes.
const MAX_MESSAGE_BYTES: usize = 1000;

impl Reason {
    /// A refusal for this reason.
    pub fn status(self, message: impl Into<String>) -> Status {
        let mut message = message.into();
        message.truncate(message.floor_char_boundary(MAX_MESSAGE_BYTES));
        let details = ErrorDetails::with_error_info(self.name(), DOMAIN, HashMap::new());
        Status::with_error_details(self.code(), message, details)
    }

    /// The reason of a teacher's refusal. A failure of the transport has none.
    pub fn of(status: &Status) -> Option<Self> {
        let info = status.get_details_error_info().filter(|info| info.domain == DOMAIN)?;
        Self::from_str_name(&format!("{PREFIX}{}", info.reason))
    }

    /// The name on the wire, such as `BUDGET_SPENT`.
    pub fn name(self) -> &'static str {
        &self.as_str_name()[PREFIX.len()..]
    }

    /// Whether the same request may succeed after a wait.
    pub fn is_transient(self) -> bool {
        matches!(self, Self::SlowDown | Self::LedgerUnavailable)
    }

    fn code(self) -> Code {
        match self {
            Self::Unspecified => Code::Internal,
            Self::Malformed | Self::TooLarge => Code::InvalidArgument,
            Self::UnknownTarget | Self::UnknownRun | Self::UnknownTeam => Code::NotFound,
            Self::UnknownBase
            | Self::RunClosed
            | Self::TargetClosed
            | Self::RankedTarget
            | Self::NoSample => Code::FailedPrecondition,
            Self::BudgetSpent | Self::SlowDown | Self::NoRoom => Code::ResourceExhausted,
            Self::SourceForbidden | Self::Forbidden => Code::PermissionDenied,
            Self::BadToken => Code::Unauthenticated,
            Self::Conflict => Code::AlreadyExists,
            Self::LedgerUnavailable => Code::Unavailable,
        }
    }
}

/// Why the transport failed, if it made this status and the teacher did not. This is the innermost error, which is
/// the one that means something to a user.
pub fn transport_cause(status: &Status) -> Option<String> {
    std::iter::successors(status.source(), |&error| error.source()).last().map(ToString::to_string)
}

impl From<WireError> for Status {
    fn from(error: WireError) -> Self {
        Reason::Malformed.status(error.to_string())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reasons_that_share_a_code_stay_apart() {
        let (spent, slow) = (Reason::BudgetSpent.status("spent"), Reason::SlowDown.status("slow"));
        assert_eq!(spent.code(), slow.code());
        assert_eq!(Reason::of(&spent), Some(Reason::BudgetSpent));
        assert_eq!(Reason::of(&slow), Some(Reason::SlowDown));
        assert_eq!(spent.get_details_error_info().unwrap().reason, "BUDGET_SPENT");
        assert_eq!(Reason::of(&Status::unavailable("connection refused")), None);
    }
}
