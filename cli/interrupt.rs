//! Ctrl-C: the first asks a command to stop, and the second ends the process.

use std::io;
use std::time::{Duration, Instant};

use tokio::sync::oneshot;

/// What a shell reports for a process that Ctrl-C killed.
const KILLED: i32 = 130;
/// A signal this soon after the first is the same one: `timeout` sends it to the process and again to its group.
const ECHO: Duration = Duration::from_millis(300);

/// Takes over Ctrl-C, and gives a future that the first one makes ready.
///
/// A thread of its own listens, since a learner may compute for long without giving its runtime a turn.
pub fn first() -> io::Result<impl Future<Output = ()>> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let mut signals = {
        let _inside = runtime.enter();
        #[cfg(unix)]
        let signals = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::interrupt());
        #[cfg(windows)]
        let signals = tokio::signal::windows::ctrl_c();
        signals?
    };
    let (stop, stopped) = oneshot::channel();
    std::thread::spawn(move || {
        runtime.block_on(signals.recv());
        let _ = stop.send(());
        let first = Instant::now();
        while first.elapsed() < ECHO {
            runtime.block_on(signals.recv());
        }
        std::process::exit(KILLED);
    });
    Ok(async { drop(stopped.await) })
}
