//! What the learner makes of counterexamples: it keeps them, searches them for the faulty row and, if they are the
//! smallest, infers answers from them.

pub mod halving;
pub mod kept;
pub mod reader;
pub mod verified;

use arboracle_automata::{Forest, Query, Tree};

use crate::LearnError;

/// The most nodes of an example that is unfolded.
const NODE_LIMIT: u64 = 100_000;

/// Every way to split a tree into a context and a subtree, each node before its children.
pub fn splits(forest: &mut Forest, root: Tree) -> Result<Vec<Query>, LearnError> {
    LearnError::check_size("nodes of an unfolded example", forest.size(root), NODE_LIMIT)?;
    let (mut splits, mut stack) = (Vec::new(), vec![Query::from(root)]);
    while let Some(split) = stack.pop() {
        splits.push(split);
        for (position, tree) in forest.children(split.tree).to_vec().into_iter().enumerate().rev() {
            stack.push(Query { context: forest.descend(split.context, split.tree, position), tree });
        }
    }
    Ok(splits)
}
