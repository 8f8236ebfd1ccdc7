//! One call's way in: transport, access, quota, and the state that its handler gets.

pub mod access;
mod call;
pub mod metrics;
mod quota;
pub mod reports;
mod run_call;
mod service;
pub mod transport;
mod wire;

pub(crate) use call::Call;
pub(crate) use quota::Load;
pub(crate) use run_call::{PendingCharge, RunCall};
pub(crate) use service::Service;
pub(crate) use transport::{Methods, Reply, Routes};
