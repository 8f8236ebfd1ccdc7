//! The end of what a process writes.

use std::time::Duration;

use tokio::io::{AsyncRead, AsyncReadExt};

/// How much is kept.
const KEPT_BYTES: usize = 2000;
/// How long an ended process's pipe may stay open. Something that left its group could hold it for ever.
const PATIENCE: Duration = Duration::from_millis(100);

/// A pipe of which only the last bytes are kept.
pub struct Tail<Pipe> {
    pipe: Pipe,
    bytes: Vec<u8>,
}

impl<Pipe: AsyncRead + Unpin> Tail<Pipe> {
    pub fn new(pipe: Pipe) -> Self {
        Self { pipe, bytes: Vec::new() }
    }

    /// Reads for as long as it is awaited, so that the process never waits for room in the pipe.
    pub async fn drain<Never>(&mut self) -> Never {
        self.read_to_end().await;
        std::future::pending().await
    }

    /// The text, once the process has ended.
    pub async fn finish(mut self) -> String {
        let _ = tokio::time::timeout(PATIENCE, self.read_to_end()).await;
        self.text()
    }

    /// The text so far. It goes to the user's terminal, which would obey control characters.
    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.bytes)
            .replace(|c: char| c.is_control() && c != '\n', " ")
            .trim()
            .to_owned()
    }

    async fn read_to_end(&mut self) {
        self.bytes.reserve(2 * KEPT_BYTES - self.bytes.len());
        while let Ok(1..) = self.pipe.read_buf(&mut self.bytes).await {
            self.bytes.drain(..self.bytes.len().saturating_sub(KEPT_BYTES));
        }
    }
}
