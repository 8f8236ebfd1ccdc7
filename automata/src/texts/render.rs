//! Writing a tree's text, without recursion and within a limit.

use super::{Part, Templates};
use crate::format::quote;
use crate::{Forest, Frame, Query, Tree};

/// The most bytes that a text may have. It is also the most holes that may be filled, since their texts may be empty.
pub const MAX_TEXT_BYTES: usize = 1 << 20;

/// A tree's text would pass [`MAX_TEXT_BYTES`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a text is longer than the limit of {} MiB. It starts with {}", MAX_TEXT_BYTES >> 20, quote(start))]
pub struct TextTooLong {
    /// The first characters of the text.
    pub start: String,
}

/// A node of the tree that a query stands for.
#[derive(Clone, Copy)]
enum Node {
    Subtree(Tree),
    /// A node on the path from the context's hole to the root, counted from the hole.
    OnPath(usize),
}

/// A node whose template is partly written.
struct Open<'a> {
    node: Node,
    rest: std::slice::Iter<'a, Part>,
    /// The length of the indentation that held before this node.
    outer_indentation: usize,
}

/// A text whose new lines are indented by the holes around them.
#[derive(Default)]
struct Writer {
    text: String,
    indentation: String,
    /// After a line end: how much of `indentation` the next line gets. That is the share of the holes that hold both
    /// lines, so a child that ends with a line end does not indent what follows it.
    pending: Option<usize>,
    has_letter: bool,
}

impl Templates {
    /// The text of a tree, or of a tree in a context.
    ///
    /// # Panics
    /// If the tree has a symbol or a rank that does not fit [`alphabet`](Self::alphabet).
    pub fn text(&self, forest: &Forest, query: impl Into<Query>) -> Result<String, TextTooLong> {
        let Query { context, tree } = query.into();
        let path: Vec<Frame<'_>> = forest.frames(context).collect();
        let below = |level: usize| level.checked_sub(1).map_or(Node::Subtree(tree), Node::OnPath);
        let child_of = |node, child: usize| match node {
            Node::Subtree(tree) => Node::Subtree(forest.children(tree)[child]),
            Node::OnPath(level) if child == path[level].hole => below(level),
            Node::OnPath(level) => {
                Node::Subtree(path[level].siblings[child - usize::from(child > path[level].hole)])
            }
        };
        let open = |node, outer_indentation| {
            let symbol = match node {
                Node::Subtree(tree) => forest.symbol(tree),
                Node::OnPath(level) => path[level].symbol,
            };
            Open { node, rest: self.templates[symbol.index()].iter(), outer_indentation }
        };

        let (mut writer, mut holes) = (Writer::default(), 0);
        let mut stack = vec![open(below(path.len()), 0)];
        while let Some(top) = stack.last_mut() {
            match top.rest.next() {
                Some(Part::Literal(literal)) => writer.write(literal),
                Some(Part::Separator(separator)) => writer.separate(separator),
                Some(Part::Hole { child, indentation }) => {
                    let child = child_of(top.node, *child);
                    stack.push(open(child, writer.indentation.len()));
                    writer.indentation += indentation;
                    holes += 1;
                }
                None => {
                    writer.dedent(top.outer_indentation);
                    stack.pop();
                }
            }
            if writer.text.len().max(holes) > MAX_TEXT_BYTES {
                return Err(TextTooLong { start: writer.text.chars().take(60).collect() });
            }
        }
        Ok(writer.text)
    }
}

impl Writer {
    fn write(&mut self, literal: &str) {
        for line in literal.split_inclusive('\n') {
            if self.text.len() > MAX_TEXT_BYTES {
                return;
            }
            self.text += &self.indentation[..self.pending.unwrap_or(0)];
            self.text += line;
            self.pending = line.ends_with('\n').then_some(self.indentation.len());
        }
    }

    fn separate(&mut self, separator: &str) {
        if std::mem::replace(&mut self.has_letter, true) {
            self.write(separator);
        }
    }

    fn dedent(&mut self, length: usize) {
        self.indentation.truncate(length);
        self.pending = self.pending.map(|pending| pending.min(length));
    }
}
