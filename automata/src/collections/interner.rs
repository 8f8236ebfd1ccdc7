//! One table for every "symbol over children": tree nodes, left-hand sides and context frames.

use std::hash::{BuildHasher, Hash};

use hashbrown::{DefaultHashBuilder, HashTable};

/// Numbers distinct pairs of a head and a list of children, in the order of their arrival.
///
/// ```
/// let mut table = arboracle_automata::Interner::default();
/// let numbers = [("f", [1, 2]), ("g", [1, 2]), ("f", [1, 2])].map(|(head, list)| table.intern(head, &list));
/// assert_eq!(numbers, [0, 1, 0]);
/// ```
#[derive(Clone, Debug)]
pub struct Interner<H, C> {
    heads: Vec<H>,
    starts: Vec<usize>,
    children: Vec<C>,
    numbers: HashTable<u32>,
    hasher: DefaultHashBuilder,
}

impl<H, C> Default for Interner<H, C> {
    fn default() -> Self {
        let (heads, children, numbers, hasher) = Default::default();
        Self { heads, starts: vec![0], children, numbers, hasher }
    }
}

impl<H: Copy + Eq + Hash, C: Copy + Eq + Hash> Interner<H, C> {
    /// The number of entries.
    pub fn len(&self) -> usize {
        self.heads.len()
    }

    /// Whether there is no entry.
    pub fn is_empty(&self) -> bool {
        self.heads.is_empty()
    }

    /// All entries, in order.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (H, &[C])> {
        (0..self.len()).map(|number| self.get(number))
    }

    /// The number of children in all entries together.
    pub(crate) fn child_count(&self) -> usize {
        self.children.len()
    }

    /// The entry with this number.
    ///
    /// # Panics
    /// If there is no such entry.
    #[inline]
    pub fn get(&self, number: usize) -> (H, &[C]) {
        (self.heads[number], &self.children[self.starts[number]..self.starts[number + 1]])
    }

    /// The number of an entry, if it is there.
    #[inline]
    pub fn find(&self, head: H, children: &[C]) -> Option<usize> {
        let hash = self.hasher.hash_one((head, children));
        self.numbers.find(hash, |&n| self.get(n as usize) == (head, children)).map(|&n| n as usize)
    }

    /// The number of an entry. A new entry gets the number that [`len`](Self::len) gave before.
    pub fn intern(&mut self, head: H, children: &[C]) -> usize {
        if let Some(number) = self.find(head, children) {
            return number;
        }
        let number = self.len();
        self.heads.push(head);
        self.children.extend_from_slice(children);
        self.starts.push(self.children.len());

        let mut numbers = std::mem::take(&mut self.numbers);
        let hash = |n: &u32| self.hasher.hash_one(self.get(*n as usize));
        let narrow = u32::try_from(number).expect("a collection holds fewer than 2^32 items");
        let mut first = narrow;
        // A full table would grow by reading the entries in its own random order, with cache misses for each.
        if numbers.len() == numbers.capacity() {
            (numbers, first) = (HashTable::with_capacity(number + 1), 0);
        }
        for missing in first..=narrow {
            numbers.insert_unique(hash(&missing), missing, hash);
        }
        self.numbers = numbers;
        number
    }
}
