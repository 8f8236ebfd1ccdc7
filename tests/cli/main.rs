//! The real binary, end to end.

mod files;
mod learn;
mod meddler;
mod remote;
mod session;
mod support;
