//! Labelled trees.

use super::forest::{Forest, Tree};

/// Trees with their membership: a counterexample, a page from a teacher or a user's file.
///
/// ```
/// use arboracle_automata::{Sample, Symbol};
///
/// let mut sample = Sample::default();
/// let word = sample.forest.word([Symbol(1), Symbol(2)]);
/// sample.examples.push((word, true));
/// ```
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
