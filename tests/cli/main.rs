//! The real binary, end to end.

mod bench;
mod counts;
mod files;
mod host;
mod learn;
mod manual;
mod meddler;
mod remote;
mod session;
mod support;
