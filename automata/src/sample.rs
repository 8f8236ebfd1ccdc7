//! Labelled trees.

use crate::{Forest, Tree};

/// Trees with their membership: a counterexample, a page from a teacher or a user's file.
#[derive(Clone, Debug, Default)]
pub struct Sample {
    /// The trees and their parts.
    pub forest: Forest,
    /// Each example, and whether it is in the language.
    pub examples: Vec<(Tree, bool)>,
}

/// A tree on which two automata disagree.
#[derive(Clone, Debug)]
pub struct Counterexample {
    /// The tree's parts.
    pub forest: Forest,
    /// The tree.
    pub tree: Tree,
    /// Whether the target accepts it.
    pub member: bool,
}
