//! The teacher through gRPC, in this process.
//!
//! The durable ledger is SQLite or, if `ARBORACLE_TEST_POSTGRES` holds a superuser's URL, a new database there.

mod access;
mod bad_input;
mod contests;
mod counting;
mod equivalence;
mod hosting;
mod ledger;
mod limits;
mod ranking;
mod released;
mod room;
mod samples;
mod streams;
mod support;
