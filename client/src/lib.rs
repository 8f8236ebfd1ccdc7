//! Oracles and learners for tree automata.

mod oracle;

pub use oracle::{Oracle, OracleError, SampleKind};
