//! Asking a program about one text after another.

use std::ffi::OsStr;
use std::io::{self, Write};

use tempfile::TempPath;
use tokio::process::Command;

use super::answers::Answer;
use super::process::{Input, Process};
use super::{Fault, ProgramError, ProgramOptions};
use crate::process::Watchdog;

/// Runs one process at a time.
pub struct Worker {
    options: ProgramOptions,
    input: Input,
    /// A process that reads lines, between two texts. It is declared before the watchdog so that it ends first.
    idle: Option<Process>,
    watchdog: Option<Watchdog>,
    /// The standard error of the last process that ended.
    message: String,
}

impl Worker {
    /// A worker that starts no process before it is asked.
    pub fn new(options: &ProgramOptions) -> Result<Self, ProgramError> {
        let wants_file = options.arguments.iter().any(|argument| file_suffix(argument).is_some());
        let input = match (options.lines, wants_file) {
            (true, true) => return Err(ProgramError::FileWithLines),
            (true, false) => Input::Lines,
            (false, true) => Input::File,
            (false, false) => Input::Stdin,
        };
        Ok(Self { options: options.clone(), input, idle: None, watchdog: None, message: String::new() })
    }

    /// Whether the program accepts the text. Dropping the future kills the process, whose answer would come too late.
    pub async fn ask(&mut self, text: &str) -> Result<bool, ProgramError> {
        self.message.clear();
        let answer = self.run(text).await;
        answer.map_err(|fault| ProgramError::NoAnswer {
            text: text.into(),
            fault,
            stderr: self.message.clone(),
        })
    }

    /// Fails if the program no longer gives this answer.
    pub async fn confirm(&mut self, Answer { text, accepted }: &Answer) -> Result<(), ProgramError> {
        if self.ask(text).await? == *accepted {
            Ok(())
        } else {
            Err(ProgramError::ChangedAnswer { text: text.clone(), first: *accepted })
        }
    }

    pub fn last_message(&self) -> String {
        self.idle.as_ref().map_or_else(|| self.message.clone(), Process::message)
    }

    async fn run(&mut self, text: &str) -> Result<bool, Fault> {
        let mut files = Vec::new();
        let mut process = match self.idle.take() {
            Some(process) => process,
            None => self.spawn(text, &mut files)?,
        };
        let answer = process.ask(text, self.options.timeout).await;
        if self.input == Input::Lines && answer.is_ok() {
            self.idle = Some(process);
        } else {
            self.message = process.end().await;
        }
        answer
    }

    /// Starts a process. The files that hold the text for it are added to `files`, and deleted when they are dropped.
    fn spawn(&mut self, text: &str, files: &mut Vec<TempPath>) -> io::Result<Process> {
        let mut command = Command::new(&self.options.program);
        for argument in &self.options.arguments {
            let Some(suffix) = file_suffix(argument) else {
                command.arg(argument);
                continue;
            };
            let mut file = tempfile::Builder::new().prefix("arboracle").suffix(suffix).tempfile()?;
            file.write_all(text.as_bytes())?;
            command.arg(file.path());
            files.push(file.into_temp_path());
        }
        let watchdog = match &mut self.watchdog {
            Some(watchdog) => watchdog,
            none => none.insert(Watchdog::start()?),
        };
        Process::spawn(&mut command, self.input, watchdog)
    }
}

/// If the argument is `{}` or `{}.EXTENSION`, what follows the braces.
fn file_suffix(argument: &OsStr) -> Option<&str> {
    let suffix = argument.to_str()?.strip_prefix("{}")?;
    let is_extension = suffix.strip_prefix('.').is_some_and(|name| name.chars().all(char::is_alphanumeric));
    (suffix.is_empty() || is_extension).then_some(suffix)
}
