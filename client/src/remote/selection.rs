//! Some of a batch's questions, as a batch of their own.

use arboracle_automata::{Alphabet, Batch, Column};

const UNUSED: u32 = u32::MAX;

/// Cuts parts out of one well-formed batch, each in time that grows with the part alone.
pub struct Selector<'a> {
    batch: &'a Batch,
    alphabet: &'a Alphabet,
    children: Vec<&'a [u32]>,
    /// For each column, the number of questions up to its end.
    ends: Vec<usize>,
    /// Each node's position in the part being cut.
    positions: Vec<u32>,
}

impl<'a> Selector<'a> {
    pub fn new(batch: &'a Batch, alphabet: &'a Alphabet) -> Self {
        let ends = batch.columns.iter().scan(0, |end, column| {
            *end += column.trees.len();
            Some(*end)
        });
        let children = batch.nodes(alphabet).map(|(_, children)| children).collect();
        Self { batch, alphabet, children, ends: ends.collect(), positions: vec![UNUSED; batch.symbols.len()] }
    }

    /// The batch that asks these questions, in this order, with only the nodes that they need.
    pub fn select(&mut self, questions: impl IntoIterator<Item = usize>) -> Batch {
        let mut columns = self.columns(questions);
        let mut nodes = Vec::new();
        visit_nodes(&mut columns, self.alphabet, |node| self.mark(*node, &mut nodes));
        let mut next = 0;
        while let Some(&node) = nodes.get(next) {
            self.children[node as usize].iter().for_each(|&child| self.mark(child, &mut nodes));
            next += 1;
        }
        nodes.sort_unstable();

        let (mut symbols, mut children) = (Vec::with_capacity(nodes.len()), Vec::new());
        for &node in &nodes {
            self.positions[node as usize] = symbols.len() as u32;
            symbols.push(self.batch.symbols[node as usize]);
            children.extend(self.children[node as usize].iter().map(|&child| self.positions[child as usize]));
        }
        visit_nodes(&mut columns, self.alphabet, |node| *node = self.positions[*node as usize]);
        nodes.iter().for_each(|&node| self.positions[node as usize] = UNUSED);
        Batch { symbols, children, columns }
    }

    /// The questions' columns, still over the nodes of the whole batch.
    fn columns(&self, questions: impl IntoIterator<Item = usize>) -> Vec<Column> {
        let mut columns: Vec<Column> = Vec::new();
        let (mut range, mut trees) = (0..0, &[][..]);
        for question in questions {
            if !range.contains(&question) {
                let number = self.ends.partition_point(|&end| end <= question);
                let column = &self.batch.columns[number];
                (range, trees) = (self.ends[number] - column.trees.len()..self.ends[number], &column.trees);
                columns.push(Column { frames: column.frames.clone(), trees: Vec::new() });
            }
            let last = columns.len() - 1;
            columns[last].trees.push(trees[question - range.start]);
        }
        columns
    }

    fn mark(&mut self, node: u32, marked: &mut Vec<u32>) {
        if std::mem::replace(&mut self.positions[node as usize], 0) == UNUSED {
            marked.push(node);
        }
    }
}

/// The batch that asks the questions of all these, in order.
pub fn concatenate<'a>(batches: impl IntoIterator<Item = &'a Batch>, alphabet: &Alphabet) -> Batch {
    let mut all = Batch::default();
    for batch in batches {
        let (offset, first) = (all.symbols.len() as u32, all.columns.len());
        all.symbols.extend(&batch.symbols);
        all.children.extend(batch.children.iter().map(|child| child + offset));
        all.columns.extend_from_slice(&batch.columns);
        visit_nodes(&mut all.columns[first..], alphabet, |node| *node += offset);
    }
    all
}

/// Visits each number of these columns that names a node.
fn visit_nodes(columns: &mut [Column], alphabet: &Alphabet, mut visit: impl FnMut(&mut u32)) {
    for Column { frames, trees } in columns {
        let mut rest = frames.as_mut_slice();
        while let Some(&symbol) = rest.first() {
            let (frame, outer) = rest.split_at_mut(1 + alphabet.ranks()[symbol as usize] as usize);
            frame[2..].iter_mut().for_each(&mut visit);
            rest = outer;
        }
        trees.iter_mut().for_each(&mut visit);
    }
}
