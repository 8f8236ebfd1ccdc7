//! The choices that a file leaves to its reader.

/// How to read a file of an automaton. A choice that does not concern its format has no effect.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ReadOptions {
    /// In a `.y` grammar, name each node after its nonterminal, and not `_`.
    pub labelled: bool,
    /// In a drawing or a JFLAP file, take each label whole as one letter.
    pub whole_labels: bool,
}
