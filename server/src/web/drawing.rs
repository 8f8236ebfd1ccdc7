//! Small trees as SVG: each node above its children, which stand in their order.

use arboracle_automata::yields::{OutlineNode, Yield};
use maud::{Markup, html};

/// Sizes, in tenths of the font's size.
const CHARACTER: f64 = 6.1;
const NODE_HEIGHT: f64 = 17.0;
const LEVEL: f64 = 30.0;
const GAP: f64 = 6.0;

#[derive(Default)]
struct Node {
    name: String,
    parent: Option<usize>,
    /// The room of the whole subtree, and of the children's subtrees within it.
    width: f64,
    children_width: f64,
    /// Where the next child's room begins.
    free: f64,
    /// The middle of the label's upper edge.
    x: f64,
    y: f64,
}

impl Node {
    fn label_width(&self) -> f64 {
        NODE_HEIGHT.max(CHARACTER * self.name.chars().count() as f64 + 10.0)
    }
}

pub fn tree(tree: &Yield<'_>) -> Markup {
    let node = |OutlineNode { name, parent }| Node { name, parent, y: 1.0, ..Node::default() };
    let mut nodes: Vec<Node> = tree.outline().into_iter().map(node).collect();
    lay_out(&mut nodes);
    let width = nodes.first().map_or(0.0, |root| root.width);
    let height = nodes.last().map_or(0.0, |deepest| deepest.y + NODE_HEIGHT + 1.0);
    let round = |length: f64| format!("{length:.1}");
    html! {
        svg.tree viewBox={ "0 0 " (round(width)) " " (height) } width={ (round(width / 10.0)) "em" } {
            @for node in &nodes {
                @if let Some(parent) = node.parent.map(|parent| &nodes[parent]) {
                    line x1=(round(parent.x)) y1=(parent.y + NODE_HEIGHT) x2=(round(node.x)) y2=(node.y) {}
                }
                @let label = node.label_width();
                g.leaf[node.children_width == 0.0] {
                    rect x=(round(node.x - label / 2.0)) y=(node.y) width=(round(label)) height=(NODE_HEIGHT) {}
                    text x=(round(node.x)) y=(node.y + NODE_HEIGHT / 2.0) dy="0.35em" { (node.name) }
                }
            }
        }
    }
}

/// Gives each subtree a room of its own. Parents must precede their children.
fn lay_out(nodes: &mut [Node]) {
    for number in (0..nodes.len()).rev() {
        nodes[number].width = nodes[number].children_width.max(nodes[number].label_width() + GAP);
        if let Some(parent) = nodes[number].parent {
            nodes[parent].children_width += nodes[number].width;
        }
    }
    for number in 0..nodes.len() {
        let Node { parent, width, children_width, .. } = nodes[number];
        let mut left = 0.0;
        if let Some(parent) = parent {
            (left, nodes[number].y) = (nodes[parent].free, nodes[parent].y + LEVEL);
            nodes[parent].free += width;
        }
        (nodes[number].x, nodes[number].free) = (left + width / 2.0, left + (width - children_width) / 2.0);
    }
    // A parent looks best midway between its outer children, as far as its own room allows.
    for number in (0..nodes.len()).rev() {
        let mut children = nodes.iter().filter(|node| node.parent == Some(number)).map(|child| child.x);
        if let Some(first) = children.next() {
            let middle = (first + children.next_back().unwrap_or(first)) / 2.0;
            let Node { x, width, .. } = nodes[number];
            let slack = (width - nodes[number].label_width() - GAP) / 2.0;
            nodes[number].x = middle.max(x - slack).min(x + slack);
        }
    }
}
