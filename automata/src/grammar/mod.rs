//! An automaton seen as a grammar of its string yields: context-free in dimension 2, tree-adjoining in dimension 3.

mod binary;
mod categories;

pub(crate) use binary::{BinaryGrammar, Operation, Step};
pub(crate) use categories::{Category, Grammar, Production};
