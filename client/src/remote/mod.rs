//! A teacher behind gRPC.
//!
//! A membership query goes from the [`Session`] through its cache to the `Run`, and there through the batcher to
//! `Queries`. That sends it on the run's stream, or else as a call under the retry policy.

mod batcher;
mod connection;
mod limits;
mod queries;
mod retry;
mod run;
mod session;
mod tally;
mod teacher;
#[cfg(test)]
mod tests;

pub use connection::{Bearer, Channel, Connection, ConnectionError};
pub use session::{RunOptions, Session};
pub use tally::Sent;
pub use teacher::Teacher;
