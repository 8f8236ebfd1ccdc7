//! What every format needs: the text of a file, a cursor over it, and errors that name a place in it.

mod error;
mod file;
mod scanner;

pub use error::{ErrorKind, FormatError, Place};
pub use file::{file_name, read_text};
pub(crate) use {error::Result, error::excerpt, scanner::Scanner, scanner::is_line_end};
