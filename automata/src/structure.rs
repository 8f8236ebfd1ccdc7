//! Trees of any dimension as they are written: each node has at most one successor in each dimension.

/// The node that a node succeeds, and in which dimension. A root succeeds none.
pub type Link = Option<(u32, u8)>;

/// An unfolded tree. A node's successor in dimension k is the root of its (k-1)-dimensional child structure.
#[derive(Clone, Debug)]
pub(crate) struct Structure<T> {
    nodes: Vec<Node<T>>,
    pub root: usize,
}

/// The successors of a node form a list through `first` and `next`.
#[derive(Clone, Debug)]
struct Node<T> {
    value: T,
    dimension: u8,
    first: Option<u32>,
    next: Option<u32>,
}

impl<T> Structure<T> {
    /// Nodes without links. The first is the root.
    pub fn new(values: impl IntoIterator<Item = T>) -> Self {
        let mut structure = Self { nodes: Vec::new(), root: 0 };
        for value in values {
            structure.push(value, None);
        }
        structure
    }

    /// A string, read from its root.
    pub fn chain(values: impl IntoIterator<Item = T>) -> Self {
        let mut structure = Self::new(values);
        for node in 1..structure.len() {
            structure.attach(node - 1, 1, node);
        }
        structure
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    pub fn value(&self, node: usize) -> &T {
        &self.nodes[node].value
    }

    /// Adds a node.
    pub fn push(&mut self, value: T, link: Link) -> usize {
        let node = self.nodes.len();
        self.nodes.push(Node { value, dimension: 0, first: None, next: None });
        if let Some((predecessor, dimension)) = link {
            self.attach(predecessor as usize, dimension, node);
        }
        node
    }

    /// Adds the children of `parent` in a tree of this dimension, each linked as `shape` says.
    pub fn push_children(
        &mut self,
        parent: usize,
        dimension: u8,
        shape: &[Link],
        children: impl IntoIterator<Item = T>,
    ) {
        let first = self.len() as u32;
        for (link, child) in shape.iter().zip(children) {
            self.push(child, Some(link.map_or((parent as u32, dimension), |(node, k)| (first + node, k))));
        }
    }

    /// Makes `successor`, which succeeds no node yet, succeed `node`.
    pub fn attach(&mut self, node: usize, dimension: u8, successor: usize) {
        self.nodes[successor].dimension = dimension;
        self.nodes[successor].next = self.nodes[node].first.replace(successor as u32);
    }

    /// A node's successors, each with its dimension, in no particular order.
    pub fn successors(&self, node: usize) -> impl Iterator<Item = (u8, usize)> {
        std::iter::successors(self.nodes[node].first, |&successor| self.nodes[successor as usize].next)
            .map(|successor| (self.nodes[successor as usize].dimension, successor as usize))
    }

    pub fn successor(&self, node: usize, dimension: u8) -> Option<usize> {
        self.successors(node).find(|&(k, _)| k == dimension).map(|(_, successor)| successor)
    }

    /// The least dimension in which a node may have a successor, in a tree of this dimension.
    pub fn floor(&self, node: usize, dimension: u8) -> u8 {
        if node == self.root { dimension } else { self.nodes[node].dimension - 1 }
    }

    /// The structure of this dimension at `root`, in level order. The links count positions in that order.
    pub fn level_order(&self, root: usize, dimension: u8) -> Vec<(usize, Link)> {
        let mut order = Vec::new();
        self.append_levels(root, None, dimension, &mut order);
        order
    }

    /// A node's children in a tree of this dimension, as [`level_order`](Self::level_order) lists them.
    pub fn children(&self, node: usize, dimension: u8) -> Vec<(usize, Link)> {
        self.successor(node, dimension).map_or_else(Vec::new, |first| self.level_order(first, dimension - 1))
    }

    // Each call lowers the dimension, so the size of the tree does not set the depth of the stack.
    fn append_levels(&self, root: usize, link: Link, dimension: u8, order: &mut Vec<(usize, Link)>) {
        let mut next = order.len();
        order.push((root, link));
        while dimension > 0 && next < order.len() {
            if let Some(successor) = self.successor(order[next].0, dimension) {
                self.append_levels(successor, Some((next as u32, dimension)), dimension - 1, order);
            }
            next += 1;
        }
    }

    /// The same structure over other values.
    pub fn map<U>(&self, mut convert: impl FnMut(&T) -> U) -> Structure<U> {
        let node = |&Node { ref value, dimension, first, next }| Node {
            value: convert(value),
            dimension,
            first,
            next,
        };
        Structure { nodes: self.nodes.iter().map(node).collect(), root: self.root }
    }

    /// Appends the text of the structure, with each node as `atom` writes it.
    pub fn write(&self, text: &mut String, mut atom: impl FnMut(&mut String, &T)) {
        const CLOSE: Option<(u8, usize)> = None;
        let mut pending = vec![Some((0, self.root))];
        let mut successors = Vec::new();
        while let Some(step) = pending.pop() {
            let Some((dimension, node)) = step else {
                text.push(')');
                continue;
            };
            match dimension {
                0 => {}
                1 => text.push(','),
                2 => text.push('('),
                _ => text.push_str(&format!("({dimension}: ")),
            }
            atom(text, self.value(node));
            pending.extend((dimension > 1).then_some(CLOSE));
            // Groups are written by rising dimension, and the comma last.
            successors.extend(self.successors(node));
            successors.sort_unstable_by_key(|&(k, _)| (k != 1, std::cmp::Reverse(k)));
            pending.extend(successors.drain(..).map(Some));
        }
    }
}
