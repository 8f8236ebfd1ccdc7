//! The learners, against a teacher in the same process.

mod contract;
mod drewes_hoegberg;
mod liars;
mod local;
mod opening;
mod settings;
mod support;
mod testing;
mod thrift;
