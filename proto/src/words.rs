//! The protocol's enumerations as lower-case words, for people and for files.

use crate::v1::{EntryKind, RunStatus};

impl RunStatus {
    /// Such as `solved`.
    pub fn word(self) -> String {
        self.as_str_name().trim_start_matches("RUN_STATUS_").to_lowercase()
    }
}

impl EntryKind {
    /// Such as `membership`.
    pub fn word(self) -> String {
        self.as_str_name().trim_start_matches("ENTRY_KIND_").to_lowercase()
    }
}
