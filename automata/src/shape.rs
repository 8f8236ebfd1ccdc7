//! The structure that a node's children form: nothing, a point, a string, a tree, and so on.

/// The unlabelled structure of a node's children, one dimension below the node's own.
///
/// Nodes are listed in level order, which is also the order of a symbol's children.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Shape {
    /// For each node but the root: the node that it succeeds, and in which dimension.
    links: Vec<Option<(u32, u8)>>,
}

impl Shape {
    /// No children.
    pub fn leaf() -> Self {
        Self::default()
    }

    /// Children side by side, as in an ordinary term. One child is a point, the shape of a letter.
    pub fn row(rank: u32) -> Self {
        Self { links: (0..rank).map(|node| node.checked_sub(1).map(|left| (left, 1))).collect() }
    }

    /// The number of children.
    pub fn rank(&self) -> usize {
        self.links.len()
    }
}
