//! The real binary, end to end.

mod files;
mod host;
mod learn;
mod meddler;
mod remote;
mod session;
mod support;
