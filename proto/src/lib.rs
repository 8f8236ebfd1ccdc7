//! The Arboracle gRPC protocol: generated code, and checked conversions to and from the types of
//! [`arboracle_automata`].
//!
//! ```
//! use arboracle_automata::{Alphabet, Batch, Forest, Query, format};
//! use arboracle_proto::{Reason, v1};
//!
//! // A client packs the tree `f(a,a)` into a request, and a server checks it against the alphabet.
//! let (alphabet, mut forest) = (Alphabet::terms([("a", 0), ("f", 2)]), Forest::new());
//! let tree = format::parse_term("f(a,a)", &alphabet, &mut forest)?;
//! let request = v1::MembershipRequest::new("a run's id", Batch::pack(&forest, &[Query::from(tree)]));
//! assert_eq!(request.into_batch(&alphabet)?.len(), 1);
//!
//! // A refusal carries its reason.
//! let refusal = Reason::BudgetSpent.status("the budget is spent");
//! assert_eq!(Reason::of(&refusal), Some(Reason::BudgetSpent));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod alphabet;
pub mod bits;
mod error;
mod forest;
mod hypothesis;
mod reason;
mod trees;
mod words;

pub use error::WireError;
pub use reason::transport_cause;
pub use v1::Reason;

/// The messages, clients and servers of the package `arboracle.v1`.
#[allow(missing_docs, reason = "the generator does not comment its own modules and methods")]
pub mod v1 {
    pub use crate::forest::Forest;

    tonic::include_proto!("arboracle.v1");
}

/// The encoded descriptors of the package, for server reflection.
pub const DESCRIPTORS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/descriptors.bin"));

/// The size of the largest message that either side decodes.
pub const MAX_MESSAGE_BYTES: usize = 64 << 20;

/// The binary metadata in which a call to `Admin` gives the host's reason for it.
pub const REASON_KEY: &str = "arboracle-reason-bin";
