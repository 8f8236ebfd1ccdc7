//! The Arboracle teacher: it hosts target languages, answers queries about them over gRPC, and counts the queries.
//!
//! ```
//! use arboracle_server::{Config, Server, bundled};
//!
//! # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let server = Server::start(Config::embedded(bundled::offers())).await?;
//! println!("listening on {}", server.url());
//! server.stop().await;
//! # Ok(()) }
//! ```

pub mod bundled;
pub mod export;

mod access;
mod admin;
mod catalogue;
mod clock;
mod config;
mod family;
mod language;
mod ledger;
mod lru;
mod metrics;
mod offer;
mod pages;
mod private;
mod quota;
mod reports;
mod rpc;
mod runs;
mod secret;
mod server;
mod service;
mod teacher;

pub use access::admin_token_file;
pub use config::{Config, Limits, Storage, Tls};
pub use ledger::{LedgerError, back_up};
pub use offer::{Offer, OfferError};
pub use server::{Server, StartError};
