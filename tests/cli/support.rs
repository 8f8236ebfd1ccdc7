//! Running the binary.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, Command, Output, Stdio};
use std::sync::mpsc;

use serde_json::Value;
use tempfile::TempDir;

/// The binary with these blank-separated arguments, and without the user's `ARBORACLE_` variables.
pub fn arboracle(arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_arboracle"));
    for (name, _) in std::env::vars_os().filter(|(name, _)| name.to_string_lossy().starts_with("ARBORACLE_"))
    {
        command.env_remove(name);
    }
    command
        .args(arguments.split_whitespace())
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    command
}

/// A command that has ended.
#[derive(Debug)]
pub struct Ran {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Ran {
    fn from(Output { status, stdout, stderr }: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { code: status.code(), stdout: text(stdout), stderr: text(stderr) }
    }
}

pub fn run(command: &mut Command) -> Ran {
    command.output().unwrap().into()
}

pub fn run_with_input(command: &mut Command, input: &str) -> Ran {
    let mut child = command.stdin(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    child.wait_with_output().unwrap().into()
}

impl Ran {
    /// The output of a command that must have ended with this status.
    #[track_caller]
    pub fn text(self, code: i32) -> String {
        assert_eq!(self.code, Some(code), "{self:#?}");
        self.stdout
    }

    /// Likewise as JSON, without `seconds`, so that results compare.
    #[track_caller]
    pub fn json(self, code: i32) -> Value {
        let mut value: Value = serde_json::from_str(&self.text(code)).unwrap();
        value.as_object_mut().map(|fields| fields.remove("seconds"));
        value
    }

    /// Asserts a failure whose message holds `cause`.
    #[track_caller]
    pub fn fails_with(self, cause: &str) {
        assert!(self.code == Some(2) && self.stderr.contains(cause), "expected {cause:?} in {self:#?}");
    }
}

/// Sends a signal such as `INT` to a command that is running.
#[cfg(unix)]
pub fn send_signal(signal: &str, child: &Child) {
    run(Command::new("sh").arg("-c").arg(format!("kill -{signal} {}", child.id()))).text(0);
}

/// Makes a named pipe, and passes on its lines until the last process that writes to it has ended.
#[cfg(unix)]
pub fn lines_of_pipe(path: PathBuf) -> mpsc::Receiver<String> {
    run(Command::new("mkfifo").arg(&path)).text(0);
    let (say, said) = mpsc::channel();
    std::thread::spawn(move || {
        BufReader::new(fs::File::open(path).unwrap()).lines().try_for_each(|line| say.send(line.unwrap()))
    });
    said
}

/// A folder with some files, in which commands run.
pub struct Folder(TempDir);

impl Folder {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(TempDir::new().unwrap());
        files.iter().for_each(|(name, text)| folder.write(name, text));
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.path(name), content).unwrap();
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = arboracle(arguments);
        command.current_dir(self.0.path());
        command
    }

    pub fn run(&self, arguments: &str) -> Ran {
        run(&mut self.command(arguments))
    }
}
