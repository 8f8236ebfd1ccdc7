//! Targets: how they are specified and listed, and how their languages answer queries.

pub mod batch;
pub mod bundled;
pub mod catalogue;
pub mod family;
pub mod hypothesis;
pub mod language;
mod offer;
pub mod samples;
pub mod spec;
pub mod verdicts;

pub use offer::Offer;
pub use spec::OfferError;
