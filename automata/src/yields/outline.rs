//! A yield as plain parents and children, for drawings made elsewhere.

use super::tree::Yield;
use crate::format;
use crate::tree::Link;

/// A node of a yield's [outline](Yield::outline).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OutlineNode {
    /// The node's name and marks, as in a term.
    pub name: String,
    /// The position of its parent in the outline.
    pub parent: Option<usize>,
}

impl Yield<'_> {
    /// The nodes in level order.
    pub fn outline(&self) -> Vec<OutlineNode> {
        let mut outline: Vec<OutlineNode> = Vec::new();
        for (node, link) in self.nodes.level_order(self.nodes.root, self.dimension) {
            // A link of a lower dimension leads from one child to another.
            let parent = link.and_then(|Link { from, dimension }| {
                if dimension == self.dimension { Some(from as usize) } else { outline[from as usize].parent }
            });
            outline.push(OutlineNode { name: format::write_atom(self.label(node)).into(), parent });
        }
        outline
    }
}

#[cfg(test)]
mod tests {
    use crate::{Forest, format, yields};

    #[test]
    fn each_node_names_its_parent() {
        let mut forest = Forest::new();
        let (alphabet, tree) = format::parse_lone_term("f(3: s(a,f(c)(3: s(b,z^3))))", &mut forest).unwrap();
        let outline = yields::of(&alphabet, &forest, tree, 2).unwrap().outline();
        let expected =
            [("s", None), ("a", Some(0)), ("s", Some(0)), ("b", Some(2)), ("z^3", Some(2)), ("c", Some(4))];
        assert!(outline.iter().map(|node| (node.name.as_str(), node.parent)).eq(expected));
    }
}
