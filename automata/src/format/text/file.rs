//! The text of a file, whatever its format.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use super::error::{ErrorKind, FormatError, Result};

/// The most bytes that a file may have.
const MAX_FILE_BYTES: u64 = 256 << 20;

/// What messages call the file at `path`.
pub fn file_name(path: &Path) -> String {
    if path == "-" { "standard input".to_owned() } else { path.display().to_string() }
}

/// The text of a file, or of standard input for `-`: UTF-8, or UTF-16 with a byte-order mark.
pub fn read_text(path: impl AsRef<Path>) -> Result<String> {
    let path = path.as_ref();
    let fail = |kind, message: String| FormatError::new(kind, message).in_file(&file_name(path));
    let mut bytes = Vec::new();
    let mut read = |source: &mut dyn Read| source.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes);
    let length =
        if path == "-" { read(&mut io::stdin()) } else { File::open(path).and_then(|mut f| read(&mut f)) };
    if length.map_err(|error| fail(ErrorKind::Io, error.to_string()))? as u64 > MAX_FILE_BYTES {
        return Err(fail(ErrorKind::Limit, format!("larger than the limit of {} MiB", MAX_FILE_BYTES >> 20)));
    }
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    match text.find(|c| c == '\0' || is_malformed && c == char::REPLACEMENT_CHARACTER) {
        Some(at) => Err(fail(ErrorKind::Syntax, "not UTF-8 text: save it as such".into()).at(&text, at)),
        None => Ok(text.into_owned()),
    }
}
