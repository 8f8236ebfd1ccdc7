//! Oracles and learners for tree automata.

mod cache;
mod oracle;
mod remote;
mod selection;

pub use arboracle_proto::Reason;
pub use arboracle_proto::v1::Counts;
pub use cache::Cached;
pub use oracle::{Oracle, OracleError, SampleKind};
pub use remote::{Bearer, Channel, Connection, ConnectionError, RunOptions, Sent, Session, Teacher};
