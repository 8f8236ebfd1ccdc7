//! The numbers of states and rules.

use crate::index_type;

index_type! {
    /// A state of an automaton.
    pub State
}

index_type! {
    /// A left-hand side that a [`Dfta`](crate::Dfta) has met. It keeps its number when its destination changes.
    pub RuleId
}

/// The name that files and drawings give a state, such as `q0`.
impl std::fmt::Display for State {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "q{}", self.0)
    }
}
