//! A yield as plain parents and children, for drawings made elsewhere.

use super::Yield;
use crate::format;

impl Yield<'_> {
    /// The nodes in level order: each one's name and marks as in a term, and the position of its parent.
    pub fn outline(&self) -> Vec<(String, Option<usize>)> {
        let mut outline: Vec<(String, Option<usize>)> = Vec::new();
        let order = if self.nodes.len() == 0 {
            Vec::new()
        } else {
            self.nodes.level_order(self.nodes.root, self.dimension)
        };
        for (node, link) in order {
            // A link of a lower dimension leads from one child to another.
            let parent = link.and_then(|(from, k)| {
                if k == self.dimension { Some(from as usize) } else { outline[from as usize].1 }
            });
            let mut atom = String::new();
            format::push_atom(&mut atom, self.alphabet.label(*self.nodes.value(node)));
            outline.push((atom, parent));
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
        assert_eq!(outline, expected.map(|(atom, parent)| (atom.to_owned(), parent)));
    }
}
