//! Elementary trees as they are written.

/// A tree whose nodes are spelled out.
#[derive(Default)]
pub(in crate::format) struct ElementaryTree {
    /// Each node's text and children.
    pub nodes: Vec<(String, Vec<usize>)>,
    pub root: usize,
}

impl ElementaryTree {
    /// Adds a node, and gives its number.
    pub(super) fn push(&mut self, text: String, children: Vec<usize>) -> usize {
        self.nodes.push((text, children));
        self.nodes.len() - 1
    }

    pub(super) fn text(&self) -> String {
        write_brackets(self.root, |node| self.nodes[node].clone())
    }
}

/// A tree in brackets, such as `(S NP! (VP sleeps))`. `node` gives the text and the children of each node.
pub(crate) fn write_brackets(root: usize, node: impl Fn(usize) -> (String, Vec<usize>)) -> String {
    const CLOSE: Option<usize> = None;
    let (mut text, mut pending) = (String::new(), vec![Some(root)]);
    while let Some(step) = pending.pop() {
        let Some((name, children)) = step.map(&node) else {
            text.push(')');
            continue;
        };
        text += if text.is_empty() { "" } else { " " };
        if !children.is_empty() {
            text.push('(');
            pending.push(CLOSE);
            pending.extend(children.into_iter().rev().map(Some));
        }
        text += &name;
    }
    text
}
