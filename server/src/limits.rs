//! The limits on what callers send, get and store.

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

/// The text of one term.
pub(crate) const TERM_BYTES: usize = 4 << 20;

/// A reply to an equivalence request ends with the verdict that passes this size. Later hypotheses are not compared.
pub(crate) const VERDICTS_BYTES: usize = 4 << 20;
/// One counterexample, or one page of a sample.
pub(crate) const TREES_BYTES: usize = 24 << 20;
/// All the counterexamples of one reply that are spelled out as text.
pub(crate) const REPLY_TEXT_BYTES: usize = 16 << 20;
/// A page of a transcript ends with the entry that passes this size.
pub(crate) const TRANSCRIPT_PAGE_BYTES: usize = 1 << 20;
/// The largest answer that a page of a transcript holds. Only version 0.1.0 stored larger ones.
pub(crate) const STORED_ANSWER_BYTES: usize = 62 << 20;
/// The room that one ranked run may take in the ledger: about four million requests.
pub(crate) const RANKED_RUN_BYTES: u64 = 1 << 30;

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
    /// The room that its practice runs may take in the ledger, on all replicas together.
    pub practice_bytes: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self { request_bytes: 16 << 20, concurrency: 128, rate: 50_000, practice_bytes: 220_000_000 }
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
