//! Folders that only their owner can read.

use std::fs::DirBuilder;
use std::io;
use std::path::Path;

/// Makes a folder if it is missing.
pub(crate) fn create_folder(path: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}
