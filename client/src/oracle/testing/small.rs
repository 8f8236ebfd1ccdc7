//! All trees, by size. Each is built from its number, so only those that were given out take memory.

use arboracle_automata::{Forest, Tree};

use super::atlas::Atlas;
use super::tuning::MOST_NODES;

/// A prime. Stepping by it visits the trees of one size in an order that mixes their symbols.
const STRIDE: u128 = (1 << 61) - 1;

pub struct SmallTrees {
    /// By size: the trees given out. Only the last size is incomplete.
    trees: Vec<Vec<Tree>>,
    /// By total size and then by length: the number of tuples of trees. It saturates.
    tuples: Vec<Vec<u64>>,
    /// The number of trees of the last size.
    count: u64,
    seed: u64,
}

impl SmallTrees {
    pub fn new(seed: u64) -> Self {
        Self { trees: vec![Vec::new()], tuples: Vec::new(), count: 0, seed }
    }

    pub fn next(&mut self, forest: &mut Forest, atlas: &Atlas) -> Option<Tree> {
        while self.trees.last()?.len() as u64 == self.count {
            if self.trees.len() as u64 > MOST_NODES {
                return None;
            }
            self.start_next_size(atlas);
        }
        let size = self.trees.len() - 1;
        let step = self.trees[size].len() as u128 * STRIDE + u128::from(self.seed);
        let mut number = (step % u128::from(self.count)) as u64;
        let rank = (0..size).find(|&rank| {
            let count = self.tuples(size - 1, rank).saturating_mul(atlas.symbols(rank).len() as u64);
            number.checked_sub(count).map(|rest| number = rest).is_none()
        })?;
        let symbol = *take(&mut number, atlas.symbols(rank));
        let (mut left, mut children) = (size - 1, Vec::new());
        for later in (0..rank).rev() {
            let own = (1..=left).find(|&own| {
                let count = self.tuples(left - own, later).saturating_mul(self.trees[own].len() as u64);
                number.checked_sub(count).map(|rest| number = rest).is_none()
            })?;
            children.push(*take(&mut number, &self.trees[own]));
            left -= own;
        }
        let tree = forest.add(symbol, &children);
        self.trees[size].push(tree);
        Some(tree)
    }

    fn start_next_size(&mut self, atlas: &Atlas) {
        let total = self.tuples.len();
        let tuples = |length: usize| match length.checked_sub(1) {
            None => u64::from(total == 0),
            Some(later) => (1..=total)
                .map(|first| self.tuples(total - first, later).saturating_mul(self.trees[first].len() as u64))
                .fold(0, u64::saturating_add),
        };
        self.tuples.push((0..=total).map(tuples).collect());
        let counts =
            (0..=total).map(|rank| self.tuples(total, rank).saturating_mul(atlas.symbols(rank).len() as u64));
        self.count = counts.fold(0, u64::saturating_add);
        self.trees.push(Vec::new());
    }

    fn tuples(&self, total: usize, length: usize) -> u64 {
        self.tuples[total].get(length).copied().unwrap_or(0)
    }
}

/// Reads one choice among `items` off the low end of a number.
fn take<'a, T>(number: &mut u64, items: &'a [T]) -> &'a T {
    let item = &items[(*number % items.len() as u64) as usize];
    *number /= items.len() as u64;
    item
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use arboracle_automata::{Alphabet, Symbol};

    use super::*;

    #[test]
    fn gives_each_tree_once_and_smaller_ones_first() {
        let alphabet = Alphabet::terms([("a", 0), ("b", 0), ("g", 1), ("f", 2), ("h", 3)]);
        // Brute force: apply every symbol to all trees of up to four nodes, until nothing is new.
        let mut forest = Forest::new();
        let mut all = BTreeSet::from([0, 1].map(|leaf| forest.add(Symbol(leaf), &[])));
        for _ in 0..4 {
            let lower: Vec<Tree> = all.iter().copied().filter(|&tree| forest.size(tree) < 5).collect();
            for &x in &lower {
                all.insert(forest.add(Symbol(2), &[x]));
                for &y in &lower {
                    all.insert(forest.add(Symbol(3), &[x, y]));
                    all.extend(lower.iter().map(|&z| forest.add(Symbol(4), &[x, y, z])));
                }
            }
            all.retain(|&tree| forest.size(tree) <= 5);
        }
        let (mut small, atlas) = (SmallTrees::new(3), Atlas::new(&alphabet));
        let given: Vec<Tree> = (0..all.len()).map(|_| small.next(&mut forest, &atlas).unwrap()).collect();
        assert!(given.is_sorted_by_key(|&tree| forest.size(tree)));
        assert_eq!(BTreeSet::from_iter(given), all);
    }
}
