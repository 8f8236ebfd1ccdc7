//! What running another program takes, be it an oracle or a learner: ending it whole, and keeping its last words.

#[cfg_attr(not(unix), path = "no_group.rs")]
mod group;
mod tail;

pub use group::{Group, Watchdog};
pub use tail::Tail;
