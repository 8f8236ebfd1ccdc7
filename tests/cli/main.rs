//! The real binary, end to end.

mod bench;
mod files;
mod host;
mod learn;
mod meddler;
mod remote;
mod session;
mod support;
