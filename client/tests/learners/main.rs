//! The learners, against a teacher in the same process.

mod contract;
mod liars;
mod local;
mod settings;
mod support;
mod thrift;
