//! One call's way in: transport, access, quota, and the state that its handler gets.

pub mod access;
mod body;
mod call;
pub mod listener;
pub mod metrics;
mod quota;
pub mod ranking;
pub mod reports;
mod run_call;
mod service;
mod storage;
mod stream;
pub mod transport;
mod wire;

pub(crate) use call::Call;
pub(crate) use quota::{Account, Load};
pub(crate) use run_call::{PendingCharge, RunCall};
pub(crate) use service::Service;
pub(crate) use transport::{Method, Methods, Reply, Routes};
