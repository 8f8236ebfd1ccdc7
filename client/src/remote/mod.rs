//! A teacher behind gRPC.

mod batcher;
mod connection;
mod limits;
mod membership;
mod retry;
mod session;
mod tally;
mod teacher;
#[cfg(test)]
mod tests;

pub use connection::{Bearer, Channel, Connection, ConnectionError};
pub use session::Session;
pub use tally::Sent;
pub use teacher::{RunOptions, Teacher};
