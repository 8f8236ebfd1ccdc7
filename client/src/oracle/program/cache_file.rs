//! The file that keeps a program's answers from run to run.
//!
//! Each line is JSON. The first describes the program, and each later one is an answer such as `["a+b",true]`.
//! An answer is written as soon as it comes, so a killed run loses none.

use std::collections::BTreeMap;
use std::fs::{File, TryLockError};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};

use arboracle_automata::texts::MAX_TEXT_BYTES;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3;

use super::answers::Answer;
use super::{ProgramError, ProgramOptions};

const VERSION: u32 = 1;
/// JSON writes a byte of text as six at most.
const MAX_LINE_BYTES: u64 = 8 * MAX_TEXT_BYTES as u64;

#[derive(Serialize, Deserialize)]
struct Header {
    arboracle_cache: u32,
    command: Vec<String>,
    lines: bool,
    /// The hash of the executable, and of each argument that named a file, such as a script.
    files: BTreeMap<String, String>,
}

pub struct CacheFile {
    path: PathBuf,
    file: File,
}

impl CacheFile {
    /// Opens or makes the file, locks it against other runs, and passes each answer in it to `load`.
    pub fn open(
        path: &Path,
        executable: &Path,
        options: &ProgramOptions,
        load: impl FnMut(Answer),
    ) -> Result<Self, ProgramError> {
        let failure = |error| ProgramError::cache(path, error);
        let file = File::options().read(true).append(true).create(true).open(path).map_err(failure)?;
        file.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => ProgramError::cache(path, "another run is using it"),
            TryLockError::Error(error) => failure(error),
        })?;
        let mut cache = Self { path: path.to_owned(), file };
        let header = Header::new(executable, options).map_err(failure)?;
        let length = cache.read(&header, load)?;
        cache.file.set_len(length).map_err(failure)?;
        if length == 0 {
            cache.write_line(&header)?;
        }
        Ok(cache)
    }

    pub fn append(&mut self, Answer { text, accepted }: &Answer) -> Result<(), ProgramError> {
        self.write_line(&(text, accepted))
    }

    fn write_line(&mut self, value: &impl Serialize) -> Result<(), ProgramError> {
        let line = serde_json::to_string(value).map_err(io::Error::from);
        let written = line.and_then(|line| self.file.write_all((line + "\n").as_bytes()));
        written.map_err(|error| ProgramError::cache(&self.path, error))
    }

    /// Reads the answers, and returns how many bytes to keep. That leaves out a last line that a crash has cut short,
    /// and a header without answers, which binds the file to no program.
    fn read(&self, current: &Header, mut load: impl FnMut(Answer)) -> Result<u64, ProgramError> {
        let mut reader = BufReader::new(&self.file);
        let mut next_line = || {
            let mut line = Vec::new();
            let read = reader.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line);
            read.map(|_| line).map_err(|error| ProgramError::cache(&self.path, error))
        };
        let first = next_line()?;
        if first.is_empty() {
            return Ok(0);
        }
        let header = serde_json::from_slice::<Header>(&first).ok().filter(|h| h.arboracle_cache == VERSION);
        let header =
            header.ok_or_else(|| ProgramError::cache(&self.path, "the file holds something else"))?;
        let (difference, mut answer_bytes) = (header.difference(current), 0);
        for number in 2_u64.. {
            let line = next_line()?;
            if !line.ends_with(b"\n") && (line.len() as u64) < MAX_LINE_BYTES {
                break;
            } else if let Some(difference) = &difference {
                return Err(ProgramError::stale(&self.path, difference));
            }
            let (text, accepted) = serde_json::from_slice(&line)
                .map_err(|_| ProgramError::cache(&self.path, format_args!("line {number} is damaged")))?;
            load(Answer { text, accepted });
            answer_bytes += line.len() as u64;
        }
        Ok(if answer_bytes == 0 { 0 } else { first.len() as u64 + answer_bytes })
    }
}

impl Header {
    fn new(executable: &Path, options: &ProgramOptions) -> io::Result<Self> {
        let words = [&options.program].into_iter().chain(&options.arguments);
        let command: Vec<String> = words.map(|word| word.display().to_string()).collect();
        let paths = [executable].into_iter().chain(options.arguments.iter().map(Path::new));
        let files = command.iter().zip(paths).filter(|(_, path)| path.is_file());
        let files =
            files.map(|(name, path)| Ok((name.clone(), hash_file(path)?))).collect::<io::Result<_>>()?;
        Ok(Self { arboracle_cache: VERSION, command, lines: options.lines, files })
    }

    /// Why answers stored under this header do not hold for the current program, if they do not.
    fn difference(&self, current: &Self) -> Option<String> {
        if (&self.command, self.lines) != (&current.command, current.lines) {
            let mode = if self.lines { "with" } else { "without" };
            return Some(format!("it is for another command, `{}` {mode} --lines", self.command.join(" ")));
        }
        // A file that did not exist at first, such as a log, is not part of the program.
        let (name, _) = self.files.iter().find(|&(name, hash)| current.files.get(name) != Some(hash))?;
        Some(format!("`{name}` has changed since the answers were stored"))
    }
}

fn hash_file(path: &Path) -> io::Result<String> {
    let mut hasher = Xxh3::new();
    io::copy(&mut File::open(path)?, &mut hasher)?;
    Ok(format!("{:032x}", hasher.digest128()))
}
