//! Membership questions, packed so that they travel and are answered without a forest.

use super::alphabet::{Alphabet, Symbol};
use super::forest::{Context, Forest, Frame, Tree};

/// A membership question: is `tree`, put in the hole of `context`, in the language?
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Query {
    /// What surrounds the tree.
    pub context: Context,
    /// What fills the hole.
    pub tree: Tree,
}

impl From<Tree> for Query {
    fn from(tree: Tree) -> Self {
        Self { context: Context::HOLE, tree }
    }
}

/// A flat list of nodes, and the questions asked about them. Answers come column by column.
///
/// The fields are plain numbers, as on the wire: [`check`](Self::check) a batch that came from outside.
///
/// ```
/// use arboracle_automata::{Alphabet, Batch, Forest, Query, Symbol};
///
/// let mut forest = Forest::new();
/// let word = forest.word([Symbol(1), Symbol(1)]);
/// let batch = Batch::pack(&forest, &[Query::from(word)]);
/// assert_eq!((batch.len(), batch.symbols.as_slice()), (1, [0, 1, 1].as_slice()));
/// assert!(batch.check(&Alphabet::words(["a"])).is_ok());
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Batch {
    /// The symbol of each node. Children precede their parents.
    pub symbols: Vec<u32>,
    /// The children of each node in turn, as positions in `symbols`.
    pub children: Vec<u32>,
    /// The questions.
    pub columns: Vec<Column>,
}

/// One context around each of some nodes. Without frames, it asks about the nodes themselves.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Column {
    /// From the hole up to the root, for each frame: its symbol, the hole's position, then the other children.
    pub frames: Vec<u32>,
    /// The nodes that fill the hole, one question each.
    pub trees: Vec<u32>,
}

/// Why a batch is not well formed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages explain the fields")]
#[non_exhaustive]
pub enum BatchError {
    #[error("node {node} has the unknown symbol {symbol}: the alphabet has {symbols} symbols")]
    UnknownSymbol { node: usize, symbol: u32, symbols: usize },
    #[error("wrong rank: the nodes' symbols take {expected} children in all, but {given} are listed")]
    WrongRank { expected: usize, given: usize },
    #[error("node {node} has child {child}, which does not precede it")]
    ForwardChild { node: usize, child: u32 },
    #[error("column {column} names node {node}, but the batch has {nodes} nodes")]
    UnknownNode { column: usize, node: u32, nodes: usize },
    #[error(
        "frame {frame} of column {column} needs a known symbol, a hole below its rank and its other children"
    )]
    BadFrame { column: usize, frame: usize },
}

/// A frame of a [`Column`]: its symbol, the position of the hole and the other children.
type PackedFrame<'a> = (Symbol, usize, &'a [u32]);

impl Batch {
    /// Packs questions about a forest. Neighbours with the same context share a column, so answers keep their order.
    pub fn pack(forest: &Forest, queries: &[Query]) -> Self {
        let runs = || queries.chunk_by(|a, b| a.context == b.context);
        let siblings = runs().flat_map(|run| forest.frames(run[0].context)).flat_map(|frame| frame.siblings);
        let trees = forest.subtrees(queries.iter().map(|query| query.tree).chain(siblings.copied()));
        let position = forest.positions(&trees);
        let mut children = Vec::with_capacity(trees.len());
        trees.iter().for_each(|&tree| children.extend(forest.children(tree).iter().map(&position)));
        let column = |run: &[Query]| {
            let mut frames = Vec::new();
            for Frame { symbol, hole, siblings } in forest.frames(run[0].context) {
                frames.extend([symbol.0, hole as u32]);
                frames.extend(siblings.iter().map(&position));
            }
            Column { frames, trees: run.iter().map(|query| position(&query.tree)).collect() }
        };
        let symbols = trees.iter().map(|&tree| forest.symbol(tree).0).collect();
        Self { symbols, children, columns: runs().map(column).collect() }
    }

    /// Adds the nodes and contexts of a well-formed batch to a forest, and gives its questions in order.
    ///
    /// # Panics
    /// It may panic if the batch fails [`check`](Self::check).
    pub fn unpack(&self, alphabet: &Alphabet, forest: &mut Forest) -> Vec<Query> {
        let mut trees: Vec<Tree> = Vec::with_capacity(self.symbols.len());
        let mut buffer = Vec::new();
        for (symbol, children) in self.nodes(alphabet) {
            buffer.clear();
            buffer.extend(children.iter().map(|&child| trees[child as usize]));
            trees.push(forest.add(symbol, &buffer));
        }
        let mut queries = Vec::with_capacity(self.len());
        for column in &self.columns {
            let mut context = Context::HOLE;
            for (symbol, hole, siblings) in column.frames(alphabet).collect::<Vec<_>>().into_iter().rev() {
                buffer.clear();
                buffer.extend(siblings.iter().map(|&sibling| trees[sibling as usize]));
                context = forest.extend(context, Frame { symbol, hole, siblings: &buffer });
            }
            queries.extend(column.trees.iter().map(|&node| Query { context, tree: trees[node as usize] }));
        }
        queries
    }

    /// The number of questions.
    pub fn len(&self) -> usize {
        self.columns.iter().map(|column| column.trees.len()).sum()
    }

    /// Whether nothing is asked.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The nodes of a well-formed batch: each symbol with the positions of its children.
    #[inline]
    pub fn nodes<'a>(&'a self, alphabet: &'a Alphabet) -> impl Iterator<Item = (Symbol, &'a [u32])> {
        let mut rest = self.children.as_slice();
        self.symbols.iter().map_while(move |&symbol| {
            let rank = *alphabet.ranks().get(symbol as usize)?;
            Some((Symbol(symbol), rest.split_off(..rank as usize)?))
        })
    }

    /// Checks every symbol, rank and position.
    pub fn check(&self, alphabet: &Alphabet) -> Result<(), BatchError> {
        self.check_nodes(alphabet)?;
        let nodes = self.symbols.len();
        for (number, column) in self.columns.iter().enumerate() {
            let (frames, read) =
                column.frames(alphabet).fold((0, 0), |(n, read), frame| (n + 1, read + 2 + frame.2.len()));
            if read != column.frames.len() {
                return Err(BatchError::BadFrame { column: number, frame: frames });
            }
            let siblings = column.frames(alphabet).flat_map(|(_, _, siblings)| siblings);
            if let Some(&node) = siblings.chain(&column.trees).find(|&&node| node as usize >= nodes) {
                return Err(BatchError::UnknownNode { column: number, node, nodes });
            }
        }
        Ok(())
    }

    fn check_nodes(&self, alphabet: &Alphabet) -> Result<(), BatchError> {
        let (ranks, mut expected, mut forward) = (alphabet.ranks(), 0, None);
        for (node, &symbol) in self.symbols.iter().enumerate() {
            let unknown = || BatchError::UnknownSymbol { node, symbol, symbols: ranks.len() };
            let rank = *ranks.get(symbol as usize).ok_or_else(unknown)? as usize;
            expected += rank;
            let last = match self.children.get(..expected) {
                // Looking again at an earlier node's children is harmless, and spares a branch on the rank.
                Some(&[.., left, right]) if rank <= 2 => Some(left.max(right)),
                listed => listed.and_then(|listed| listed[expected - rank..].iter().copied().max()),
            };
            if let Some(child) = last.filter(|&child| child as usize >= node) {
                forward.get_or_insert(BatchError::ForwardChild { node, child });
            }
        }
        // A wrong rank shifts all later children, so it is the cause to name.
        if expected != self.children.len() {
            return Err(BatchError::WrongRank { expected, given: self.children.len() });
        }
        forward.map_or(Ok(()), Err)
    }
}

impl Column {
    /// The frames from the hole up to the root, as far as they are well formed: for each, its symbol, the position
    /// of the hole and the other children.
    #[inline]
    pub fn frames<'a>(&'a self, alphabet: &'a Alphabet) -> impl Iterator<Item = PackedFrame<'a>> + Clone {
        let mut rest = self.frames.as_slice();
        std::iter::from_fn(move || {
            let (&symbol, &hole) = (rest.split_off_first()?, rest.split_off_first()?);
            let rank = *alphabet.ranks().get(symbol as usize).filter(|&&rank| hole < rank)?;
            Some((Symbol(symbol), hole as usize, rest.split_off(..rank as usize - 1)?))
        })
    }
}
