//! Ctrl-C: the first asks a command to stop, and the second ends the process.

use std::io;
use std::time::{Duration, Instant};

use tokio::sync::oneshot;

/// What a shell reports for a process that Ctrl-C killed.
const KILLED: i32 = 130;
/// A signal that comes this soon after the first does not count as a second one. The `timeout` command, for
/// example, sends its signal twice: to the process and to the process's group.
const ECHO: Duration = Duration::from_millis(300);

/// Starts to handle Ctrl-C, and returns a future that is ready after the first one.
///
/// It listens on a separate thread, because a learner may compute for a long time without yielding to its runtime.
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
