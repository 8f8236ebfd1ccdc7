//! The structure that a node's children form: nothing, a point, a string, a tree, and so on.

use std::fmt;

use super::structure::{Link, Structure};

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
    links: Vec<Option<Link>>,
}

impl Shape {
    /// Children side by side, as in an ordinary term. One child is a point, the shape of a letter.
    pub fn row(rank: u32) -> Self {
        Self::of((0..rank).map(|node| Some(Link { from: node.checked_sub(1)?, dimension: 1 })))
    }

    /// The shape whose nodes, in level order, have these links.
    pub(crate) fn of(links: impl Iterator<Item = Option<Link>>) -> Self {
        Self { links: links.collect() }
    }

    /// The shape of an ordinary tree whose root is node 0, and its nodes in level order.
    pub(crate) fn of_tree<'a>(children: impl Fn(usize) -> &'a [usize]) -> (Vec<usize>, Self) {
        let (mut order, mut links, mut next) = (vec![0], vec![None], 0);
        while let Some(&parent) = order.get(next) {
            let mut link = Link { from: next as u32, dimension: 2 };
            for &child in children(parent) {
                links.push(Some(std::mem::replace(
                    &mut link,
                    Link { from: order.len() as u32, dimension: 1 },
                )));
                order.push(child);
            }
            next += 1;
        }
        (order, Self { links })
    }

    /// The number of children.
    pub fn rank(&self) -> usize {
        self.links.len()
    }

    /// For each node in level order: the node that it succeeds, and in which dimension.
    pub(crate) fn links(&self) -> &[Option<Link>] {
        &self.links
    }

    /// For each node of a shape that is an ordinary tree, its parent.
    pub(crate) fn parents(&self) -> Vec<Option<usize>> {
        let mut parents: Vec<Option<usize>> = Vec::with_capacity(self.rank());
        for link in &self.links {
            parents.push(link.and_then(|Link { from, dimension }| {
                if dimension == 1 { parents[from as usize] } else { Some(from as usize) }
            }));
        }
        parents
    }

    /// For each node of a shape that is an ordinary tree, its children from the left.
    pub(crate) fn children(&self) -> Vec<Vec<usize>> {
        let mut children = vec![Vec::new(); self.rank()];
        for (node, parent) in self.parents().into_iter().enumerate() {
            parent.into_iter().for_each(|parent| children[parent].push(node));
        }
        children
    }

    /// The nodes of a shape that is an ordinary tree, each before its children.
    pub(crate) fn preorder(&self) -> Vec<usize> {
        let (children, mut stack) = (self.children(), vec![0]);
        std::iter::from_fn(|| {
            stack.pop().inspect(|&node| stack.extend(children.get(node).into_iter().flatten().rev()))
        })
        .take(self.rank())
        .collect()
    }

    /// Whether children of this shape fit into a tree of this dimension. A leaf and a point fit into any.
    pub fn fits(&self, dimension: u8) -> bool {
        // The second node succeeds the root, whose only successor lies in the shape's own dimension.
        self.links.get(1).copied().flatten().is_none_or(|link| link.dimension + 1 == dimension)
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut structure = Structure::new([]);
        for &link in &self.links {
            structure.push((), link);
        }
        formatter.pad(&structure.write(|()| "."))
    }
}
