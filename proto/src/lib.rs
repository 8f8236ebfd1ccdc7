//! The Arboracle gRPC protocol: generated code, and checked conversions to and from the types of
//! [`arboracle_automata`].

mod alphabet;
pub mod bits;
mod counts;
mod error;
mod forest;
mod hypothesis;
mod reason;
mod trees;
mod words;

pub use error::WireError;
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
