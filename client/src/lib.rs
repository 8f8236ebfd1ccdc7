//! Oracles and learners for tree automata.

pub mod bench;

mod asking;
mod attempt;
mod cache;
mod drewes_hoegberg;
mod genmulti;
mod learner;
mod oracle;
mod remote;
mod selection;
mod trace;
mod tuples;

pub use arboracle_proto::Reason;
pub use arboracle_proto::v1::Counts;
pub use attempt::{Algorithm, Attempt, Outcome, Report};
pub use cache::Cached;
pub use drewes_hoegberg::DrewesHoegberg;
pub use genmulti::{Genmulti, Method, Order, Settings, Sources};
pub use learner::{LearnError, Learner, Progress};
pub use oracle::{Oracle, OracleError, SampleKind};
pub use remote::{Bearer, Channel, Connection, ConnectionError, RunOptions, Sent, Session, Teacher};
pub use trace::Trace;
