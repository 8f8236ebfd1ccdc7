//! The protocol's enumerations as lower-case words, for people and for files.

use crate::v1::{EntryKind, Policy, RunStatus, Source};

impl RunStatus {
    /// Such as `solved`.
    pub fn word(self) -> String {
        self.as_str_name().trim_start_matches("RUN_STATUS_").to_lowercase()
    }
}

impl Source {
    /// Such as `mq`.
    pub fn word(self) -> String {
        self.as_str_name().trim_start_matches("SOURCE_").to_lowercase()
    }
}

impl Policy {
    /// Such as `smallest`.
    pub fn word(self) -> String {
        self.as_str_name().trim_start_matches("POLICY_").to_lowercase()
    }
}

impl EntryKind {
    /// Such as `membership`.
    pub fn word(self) -> String {
        self.as_str_name().trim_start_matches("ENTRY_KIND_").to_lowercase()
    }
}
