//! The protocol's enumerations as lower-case words, for people and for files.

use crate::v1::{EntryKind, Policy, RunStatus, Source};

macro_rules! words {
    ($($name:ident: $prefix:literal),*) => {$(
        impl $name {
            /// The value's name in lower case, without its prefix: `solved` for `RUN_STATUS_SOLVED`.
            pub fn word(self) -> String {
                self.as_str_name().trim_start_matches($prefix).to_lowercase()
            }

            /// Every value except `Unspecified`, in order.
            pub fn all() -> impl Iterator<Item = Self> {
                (1..).map_while(|number| Self::try_from(number).ok())
            }
        }
    )*};
}

words!(RunStatus: "RUN_STATUS_", Source: "SOURCE_", Policy: "POLICY_", EntryKind: "ENTRY_KIND_");

impl Policy {
    /// The policy as a comparison takes it. A new policy does not compile until it is listed here.
    pub fn seeded(self, seed: u64) -> arboracle_automata::Policy {
        match self {
            Self::Unspecified | Self::Smallest => arboracle_automata::Policy::Smallest,
            Self::Random => arboracle_automata::Policy::Random { seed },
        }
    }
}
