//! The real binary, end to end.

mod bench;
mod counts;
mod endings;
mod files;
mod grammars;
mod host;
mod learn;
mod manual;
mod meddler;
mod outside;
mod programs;
mod remote;
mod session;
mod support;
