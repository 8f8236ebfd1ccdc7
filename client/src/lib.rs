//! Oracles and learners for tree automata.

mod connection;
mod oracle;

pub use connection::{Bearer, Channel, Connection, ConnectionError};
pub use oracle::{Oracle, OracleError, SampleKind};
