//! What fits in one membership request, and how more queries are split.

use std::ops::Add;

use arboracle_automata::{Alphabet, Batch, Forest, Query};
use arboracle_proto::v1::Limits;

/// Upper bounds on the tags and lengths around a request's lists and around each column's.
const REQUEST_OVERHEAD: u64 = 128;
const COLUMN_OVERHEAD: u64 = 18;
/// The most bytes that the wire takes for one number.
const NUMBER_BYTES: u64 = 5;

/// What the teacher's limits measure. The sum of two loads bounds that of the merged batch.
#[derive(Clone, Copy, Default)]
pub struct Load {
    bytes: u64,
    trees: u64,
    work: u64,
}

impl Load {
    pub fn of(batch: &Batch, alphabet: &Alphabet) -> Self {
        let symbol_bytes = u64::from(alphabet.len().max(1).ilog2() / 7 + 1);
        let bytes = symbol_bytes * batch.symbols.len() as u64 + 4 * batch.children.len() as u64;
        batch.columns.iter().fold(Self { bytes, trees: 0, work: 0 }, |load, column| {
            let (frames, trees) = (column.frames.len() as u64, column.trees.len() as u64);
            load + Self {
                bytes: COLUMN_OVERHEAD + NUMBER_BYTES * (frames + trees),
                trees,
                work: frames * trees,
            }
        })
    }

    pub fn fits(self, limits: &Limits) -> bool {
        self.requests(limits) <= 1
    }

    /// The fewest requests that could carry this load.
    fn requests(self, limits: &Limits) -> u64 {
        let room = limits.request_bytes.saturating_sub(REQUEST_OVERHEAD);
        let needed = |load: u64, limit: u64| load.div_ceil(limit.max(1));
        needed(self.bytes, room)
            .max(needed(self.trees, limits.batch_trees))
            .max(needed(self.work, limits.batch_work))
    }
}

impl Add for Load {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            bytes: self.bytes + other.bytes,
            trees: self.trees + other.trees,
            work: self.work + other.work,
        }
    }
}

/// Packs queries of this load into parts that fit, in order. The split depends on the queries and the limits alone.
///
/// A single query that is too large comes out as it is, for the teacher to refuse.
pub fn split<'a>(
    forest: &'a Forest,
    queries: &'a [Query],
    load: Load,
    alphabet: &'a Alphabet,
    limits: &'a Limits,
) -> impl Iterator<Item = Batch> + 'a {
    let mut waiting: Vec<_> = shares(queries, load.requests(limits)).rev().collect();
    std::iter::from_fn(move || {
        loop {
            let share = waiting.pop()?;
            let part = Batch::pack(forest, share);
            match Load::of(&part, alphabet).requests(limits) {
                requests if requests > 1 && share.len() > 1 => waiting.extend(shares(share, requests).rev()),
                _ => return Some(part),
            }
        }
    })
}

/// The queries in at most so many nearly equal shares.
fn shares(queries: &[Query], shares: u64) -> impl DoubleEndedIterator<Item = &[Query]> {
    queries.chunks((queries.len() as u64).div_ceil(shares.max(1)).max(1) as usize)
}
