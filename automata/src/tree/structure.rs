//! Trees of any dimension as they are written: each node has at most one successor in each dimension.

/// How a node hangs in a structure: it is the successor of the node `from` in `dimension`. A root has no link.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Link {
    pub from: u32,
    pub dimension: u8,
}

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
    pub fn push(&mut self, value: T, link: Option<Link>) -> usize {
        let node = self.nodes.len();
        self.nodes.push(Node { value, dimension: 0, first: None, next: None });
        if let Some(Link { from, dimension }) = link {
            self.attach(from as usize, dimension, node);
        }
        node
    }

    /// Adds the children of `parent` in a tree of this dimension, each linked as `shape` says.
    pub fn push_children(
        &mut self,
        parent: usize,
        dimension: u8,
        shape: &[Option<Link>],
        children: impl IntoIterator<Item = T>,
    ) {
        let first = self.len() as u32;
        for (link, child) in shape.iter().zip(children) {
            let to_sibling = link.map(|link| Link { from: first + link.from, ..link });
            self.push(child, to_sibling.or(Some(Link { from: parent as u32, dimension })));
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
    pub fn least_successor_dimension(&self, node: usize, dimension: u8) -> u8 {
        if node == self.root { dimension } else { self.nodes[node].dimension - 1 }
    }

    /// The structure of this dimension at `root`, in level order. The links count positions in that order.
    pub fn level_order(&self, root: usize, dimension: u8) -> Vec<(usize, Option<Link>)> {
        let mut order = Vec::new();
        if root < self.len() {
            self.append_levels(root, None, dimension, &mut order);
        }
        order
    }

    /// A node's children in a tree of this dimension, as [`level_order`](Self::level_order) lists them.
    pub fn children(&self, node: usize, dimension: u8) -> Vec<(usize, Option<Link>)> {
        self.successor(node, dimension).map_or_else(Vec::new, |first| self.level_order(first, dimension - 1))
    }

    // Each call lowers the dimension, so the size of the tree does not set the depth of the stack.
    fn append_levels(
        &self,
        root: usize,
        link: Option<Link>,
        dimension: u8,
        order: &mut Vec<(usize, Option<Link>)>,
    ) {
        let mut next = order.len();
        order.push((root, link));
        while dimension > 0 && next < order.len() {
            if let Some(successor) = self.successor(order[next].0, dimension) {
                self.append_levels(
                    successor,
                    Some(Link { from: next as u32, dimension }),
                    dimension - 1,
                    order,
                );
            }
            next += 1;
        }
    }

    /// The same structure over other values.
    pub fn map<U>(self, convert: impl Fn(T) -> U) -> Structure<U> {
        let node =
            |Node { value, dimension, first, next }| Node { value: convert(value), dimension, first, next };
        Structure { nodes: self.nodes.into_iter().map(node).collect(), root: self.root }
    }

    /// The text of the structure, with each node as `atom` writes it.
    pub fn write<S: AsRef<str>>(&self, atom: impl Fn(&T) -> S) -> String {
        const CLOSE: Option<(u8, usize)> = None;
        let mut pending = Vec::from_iter((self.len() > 0).then_some(Some((0, self.root))));
        let (mut text, mut successors) = (String::new(), Vec::new());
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
            text.push_str(atom(self.value(node)).as_ref());
            pending.extend((dimension > 1).then_some(CLOSE));
            // Groups are written by rising dimension, and the comma last.
            successors.extend(self.successors(node));
            successors.sort_unstable_by_key(|&(k, _)| (k != 1, std::cmp::Reverse(k)));
            pending.extend(successors.drain(..).map(Some));
        }
        text
    }
}
