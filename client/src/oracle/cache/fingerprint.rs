//! Names a tree by a hash of its structure, without unfolding it.

use arboracle_automata::{Alphabet, Batch, Forest, Symbol};
use xxhash_rust::xxh3::xxh3_128;

/// The hash of a root's symbol and its children's fingerprints.
///
/// It depends on the whole tree alone: not on a forest's numbering, nor on a split into context and subtree.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fingerprint(pub u128);

/// The bytes that one node is hashed from: its symbol, then its children, in slots of equal width.
#[derive(Default)]
struct Node(Vec<[u8; 16]>);

impl Node {
    #[inline]
    fn fill(&mut self, symbol: Symbol, children: impl Iterator<Item = Fingerprint>) -> &mut Self {
        self.0.clear();
        self.0.push(u128::from(symbol.0).to_le_bytes());
        self.0.extend(children.map(|child| child.0.to_le_bytes()));
        self
    }

    #[inline]
    fn fingerprint(&self) -> Fingerprint {
        Fingerprint(xxh3_128(self.0.as_flattened()))
    }
}

/// The fingerprint of every tree of a forest, by number.
pub fn of_forest(forest: &Forest) -> Vec<Fingerprint> {
    let mut prints: Vec<Fingerprint> = Vec::with_capacity(forest.len());
    let mut node = Node::default();
    for tree in forest.trees() {
        let children = forest.children(tree).iter().map(|child| prints[child.index()]);
        prints.push(node.fill(forest.symbol(tree), children).fingerprint());
    }
    prints
}

/// The fingerprint of each question of a well-formed batch, in order.
pub fn of_batch(batch: &Batch, alphabet: &Alphabet) -> Vec<Fingerprint> {
    let mut prints: Vec<Fingerprint> = Vec::with_capacity(batch.symbols.len());
    let mut node = Node::default();
    for (symbol, children) in batch.nodes(alphabet) {
        prints.push(node.fill(symbol, children.iter().map(|&child| prints[child as usize])).fingerprint());
    }
    let print = |&position: &u32| prints[position as usize];
    let mut questions = Vec::with_capacity(batch.len());
    for column in &batch.columns {
        let first = questions.len();
        questions.extend(column.trees.iter().map(print));
        for (symbol, hole, siblings) in column.frames(alphabet) {
            node.fill(symbol, siblings.iter().map(print)).0.insert(1 + hole, [0; 16]);
            for question in &mut questions[first..] {
                node.0[1 + hole] = question.0.to_le_bytes();
                *question = node.fingerprint();
            }
        }
    }
    questions
}
