//! Runs learners to an outcome with counts: one run is an [`Attempt`], and many are a [`bench::Bench`].

pub mod bench;

mod algorithm;
mod attempt;
mod history;
mod report;

pub use algorithm::{Algorithm, LearnerFactory};
pub use attempt::Attempt;
pub use report::{Failure, Outcome, Report};
