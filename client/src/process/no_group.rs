//! Stands in for `group.rs` on systems without process groups. Only the process itself is ended, not its children.

use std::io;

use tokio::process::{Child, Command};

pub struct Watchdog;

pub struct Group;

impl Watchdog {
    pub fn start() -> io::Result<Self> {
        Ok(Self)
    }

    pub fn spawn(&self, command: &mut Command) -> io::Result<(Child, Group)> {
        Ok((command.kill_on_drop(true).spawn()?, Group))
    }
}
