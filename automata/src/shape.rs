//! The structure that a node's children form: nothing, a point, a string, a tree, and so on.

use std::fmt;

use crate::structure::{Link, Structure};

/// The unlabelled structure of a node's children, one dimension below the node's own.
///
/// Nodes are listed in level order, which is also the order of a symbol's children. As text, a shape has a dot
/// for each node, and a leaf's is empty.
///
/// ```
/// let shape: arboracle_automata::Shape = ".(.,.(.))".parse()?;
/// assert_eq!((shape.rank(), shape.fits(3), shape.fits(2)), (4, true, false));
/// # Ok::<(), arboracle_automata::format::FormatError>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Shape {
    links: Vec<Link>,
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

    /// The shape of nodes that are listed in level order.
    pub(crate) fn of(order: &[(usize, Link)]) -> Self {
        Self { links: order.iter().map(|&(_, link)| link).collect() }
    }

    /// The number of children.
    pub fn rank(&self) -> usize {
        self.links.len()
    }

    /// For each node in level order: the node that it succeeds, and in which dimension.
    pub fn links(&self) -> &[Link] {
        &self.links
    }

    /// Whether children of this shape fit into a tree of this dimension. A leaf and a point fit into any.
    pub fn fits(&self, dimension: u8) -> bool {
        // The second node succeeds the root, whose only successor lies in the shape's own dimension.
        self.links.get(1).copied().flatten().is_none_or(|(_, own)| dimension.checked_sub(1) == Some(own))
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut structure = Structure::new([]);
        for &link in &self.links {
            structure.push((), link);
        }
        let mut text = String::new();
        if self.rank() > 0 {
            structure.write(&mut text, |text, ()| text.push('.'));
        }
        formatter.pad(&text)
    }
}
