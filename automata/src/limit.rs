//! The one check of a stated limit.

/// An operation needed more of something than it is allowed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the limit of {limit} {what}")]
pub struct LimitError {
    /// What is counted, in the plural.
    pub what: &'static str,
    /// The most that is allowed.
    pub limit: usize,
}

pub(crate) fn check_limit(amount: usize, limit: usize, what: &'static str) -> Result<(), LimitError> {
    if amount <= limit { Ok(()) } else { Err(LimitError { what, limit }) }
}
