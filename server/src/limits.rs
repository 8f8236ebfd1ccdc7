//! The limits on what callers send.

use arboracle_proto::{Reason, v1};
use tonic::Status;

/// The trees in one membership batch.
pub(crate) const BATCH_TREES: usize = 1 << 18;
/// In one batch, the sum over its columns of the context's length times the number of trees.
pub(crate) const BATCH_WORK: usize = 1 << 26;
/// The hypotheses in one request.
pub(crate) const HYPOTHESES: usize = 16;
pub(crate) const HYPOTHESIS_STATES: usize = 1 << 20;
pub(crate) const HYPOTHESIS_TRANSITIONS: usize = 1 << 20;
/// The trees in one page of a sample.
pub(crate) const PAGE_TREES: u64 = 1 << 14;

/// What each team may send to one server. Anonymous callers share one allowance.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Limits {
    /// The size of one encoded request. All of a team's requests in progress may have four times as much.
    pub request_bytes: usize,
    /// The requests in progress.
    pub concurrency: usize,
    /// The requests in a second.
    pub rate: u32,
}

impl Default for Limits {
    fn default() -> Self {
        Self { request_bytes: 16 << 20, concurrency: 128, rate: 50_000 }
    }
}

impl Limits {
    pub(crate) fn published(&self) -> v1::Limits {
        v1::Limits {
            request_bytes: self.request_bytes as u64,
            batch_trees: BATCH_TREES as u64,
            batch_work: BATCH_WORK as u64,
            hypotheses: HYPOTHESES as u64,
            hypothesis_states: HYPOTHESIS_STATES as u64,
            hypothesis_transitions: HYPOTHESIS_TRANSITIONS as u64,
            page_trees: PAGE_TREES,
        }
    }
}

/// Refuses a request that holds more of something than is allowed.
pub(crate) fn check_limit(given: usize, most: usize, what: &str) -> Result<(), Status> {
    if given > most {
        return Err(
            Reason::TooLarge.status(format!("the request has {given} {what}, above the limit of {most}"))
        );
    }
    Ok(())
}
