//! The Arboracle teacher: it hosts target languages, answers queries about them over gRPC, and counts the queries.
//!
//! [`Server::start`] runs one from a [`Config`]. Its targets are [`Offer`]s, such as the [`bundled`] ones, and those
//! that a host adds while it serves.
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

// Each folder imports only those that are listed after it: `web` and `api`, `request`, `targets`, `ledger`.
mod api;
mod clock;
mod config;
mod ledger;
mod limits;
mod lru;
mod names;
mod private;
mod request;
mod server;
mod targets;
mod web;

pub use config::{Config, StartError, Storage, Tls};
pub use ledger::{LedgerError, back_up};
pub use limits::Limits;
pub use names::team_name_key;
pub use request::access::admin_token_file;
pub use server::Server;
pub use targets::catalogue::did_you_mean;
pub use targets::{Offer, OfferError, bundled};
pub use web::export;
