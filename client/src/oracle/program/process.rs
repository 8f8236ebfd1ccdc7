//! One running process, and the two ways in which it answers.

use std::io;
use std::process::Stdio;
use std::time::Duration;

use arboracle_automata::format::quote;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::process::{Child, ChildStderr, Command};

use super::Fault;
use crate::process::{Group, Tail, Watchdog};

/// The most bytes that are read as one answer.
const MAX_ANSWER_BYTES: usize = 200;

/// How a process is given its texts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Input {
    Lines,
    Stdin,
    File,
}

/// Dropping it kills the process and all that it has started.
pub struct Process {
    group: Group,
    child: Child,
    stderr: Tail<ChildStderr>,
    input: Input,
    has_answered: bool,
}

impl Process {
    pub fn spawn(command: &mut Command, input: Input, watchdog: &Watchdog) -> io::Result<Self> {
        let piped_if = |is_used| if is_used { Stdio::piped() } else { Stdio::null() };
        command.stdin(piped_if(input != Input::File)).stdout(piped_if(input == Input::Lines));
        let (mut child, group) = watchdog.spawn(command.stderr(Stdio::piped()))?;
        let stderr = Tail::new(child.stderr.take().expect("it is piped"));
        Ok(Self { group, child, stderr, input, has_answered: false })
    }

    /// Whether the program accepts the text.
    pub async fn ask(&mut self, text: &str, timeout: Duration) -> Result<bool, Fault> {
        let is_first_line = self.input == Input::Lines && !std::mem::replace(&mut self.has_answered, true);
        let answer = async {
            match self.input {
                Input::Lines => exchange_lines(&mut self.child, text).await,
                Input::Stdin | Input::File => run_to_end(&mut self.child, text).await,
            }
        };
        tokio::select! {
            answer = answer => answer,
            never = self.stderr.drain() => never,
            () = tokio::time::sleep(timeout) => {
                Err(if is_first_line { Fault::Silent(timeout) } else { Fault::TimedOut(timeout) })
            }
        }
    }

    /// The end of what the program has written to standard error, as far as that has been read.
    pub fn message(&self) -> String {
        self.stderr.text()
    }

    /// Kills what is left of the process, and returns the end of its standard error.
    pub async fn end(self) -> String {
        let Self { group, stderr, .. } = self;
        drop(group);
        stderr.finish().await
    }
}

/// Gives the text to the process, if it has a pipe for that, and takes its exit status as the answer.
async fn run_to_end(child: &mut Child, text: &str) -> Result<bool, Fault> {
    let stdin = child.stdin.take();
    let feed = async {
        if let Some(mut stdin) = stdin {
            // A program may decide without reading all of its input.
            let _ = stdin.write_all(text.as_bytes()).await;
        }
        std::future::pending().await
    };
    let status = tokio::select! {
        never = feed => never,
        status = child.wait() => status?,
    };
    status.code().map(|code| code == 0).ok_or(Fault::Ended(status))
}

/// Sends one line and reads one. Only one text is under way at a time, so a fault is always blamed on the right one.
async fn exchange_lines(child: &mut Child, text: &str) -> Result<bool, Fault> {
    // `wait` would close a pipe that is left in the child.
    let (mut stdin, mut stdout) = child.stdin.take().zip(child.stdout.take()).expect("both are piped");
    let (mut answer, mut length) = ([0; MAX_ANSWER_BYTES], 0);
    let exchange = async {
        // If the process has ended, its status says more than this error.
        let _ = stdin.write_all((quote(text) + "\n").as_bytes()).await;
        while length < answer.len() && !answer[..length].contains(&b'\n') {
            match stdout.read(&mut answer[length..]).await? {
                0 => std::future::pending().await,
                read => length += read,
            }
        }
        Ok::<(), Fault>(())
    };
    tokio::select! {
        biased;
        result = exchange => result?,
        status = child.wait() => return Err(Fault::Ended(status?)),
    }
    (child.stdin, child.stdout) = (Some(stdin), Some(stdout));
    match answer[..length].strip_suffix(b"\n").map(<[u8]>::trim_ascii) {
        Some(b"1") => Ok(true),
        Some(b"0") => Ok(false),
        _ => Err(Fault::Printed(String::from_utf8_lossy(&answer[..length]).into_owned())),
    }
}
