//! Oracles and learners for tree automata.

mod cache;
mod connection;
mod oracle;

pub use cache::Cached;
pub use connection::{Bearer, Channel, Connection, ConnectionError};
pub use oracle::{Oracle, OracleError, SampleKind};
