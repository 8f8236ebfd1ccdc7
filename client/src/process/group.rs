//! Ending a process together with all that it has started.
//!
//! Each process leads a process group of its own, which is killed as a whole. That also keeps a terminal's Ctrl-C
//! from reaching the process, where it would look like a crash.

use std::io::{self, PipeWriter, Write};
use std::os::unix::process::CommandExt;
use std::process::Stdio;
use std::sync::Arc;

use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, kill_process_group, waitid};
use tokio::process::{Child, Command};

/// Remembers the last line of its input, and kills the group with that number when the input ends.
const WATCHDOG: &str =
    r#"while read -r line; do group=$line; done; [ -z "$group" ] || kill -s KILL -- "-$group""#;

/// Makes sure that the latest process group does not outlive this process.
///
/// No destructor runs when this process is killed. So a helper is told each group's number through a pipe, and kills
/// the group when the system closes that pipe. The helper sees nothing but these numbers.
pub struct Watchdog {
    helper: std::process::Child,
    pipe: Arc<PipeWriter>,
}

/// A running process group. Dropping it kills the group.
pub struct Group {
    leader: Pid,
    watchdog: Arc<PipeWriter>,
}

impl Watchdog {
    pub fn start() -> io::Result<Self> {
        let (reader, writer) = io::pipe()?;
        let mut helper = std::process::Command::new("/bin/sh");
        helper.args(["-c", WATCHDOG]).stdin(reader).stdout(Stdio::null()).stderr(Stdio::null());
        Ok(Self { helper: helper.process_group(0).spawn()?, pipe: Arc::new(writer) })
    }

    /// Starts a command as the leader of a new group. The group before it must have been dropped.
    pub fn spawn(&self, command: &mut Command) -> io::Result<(Child, Group)> {
        let child = command.process_group(0).spawn()?;
        let leader = child.id().and_then(|id| Pid::from_raw(id as i32)).expect("a new process has an id");
        let group = Group { leader, watchdog: self.pipe.clone() };
        (&*self.pipe).write_all(format!("{}\n", leader.as_raw_nonzero()).as_bytes())?;
        Ok((child, group))
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        let _ = self.helper.kill();
        let _ = self.helper.wait();
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        // The kill fails if the group is empty already. The wait leaves the leader's status for its `Child` to collect.
        if kill_process_group(self.leader, Signal::KILL).is_ok() {
            let _ = waitid(WaitId::Pid(self.leader), WaitIdOptions::EXITED | WaitIdOptions::NOWAIT);
        }
        // The system may now give the number to another group, so the helper must forget it.
        let _ = (&*self.watchdog).write_all(b"\n");
    }
}
