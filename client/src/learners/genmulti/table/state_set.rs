//! The states that have one value in one column.

use arboracle_automata::State;
use fixedbitset::{Block, FixedBitSet};

const BITS: usize = Block::BITS as usize;

/// A bit set that stores nothing below its least state. Many columns know only a few late states, and with plain bit sets
/// a long chain would take quadratic memory.
#[derive(Default)]
pub struct StateSet {
    /// The empty blocks that come before `blocks`.
    skipped: usize,
    blocks: Vec<Block>,
}

impl StateSet {
    pub fn contains(&self, state: State) -> bool {
        let block = self.blocks.get((state.index() / BITS).wrapping_sub(self.skipped));
        block.is_some_and(|block| block >> (state.index() % BITS) & 1 == 1)
    }

    pub fn insert(&mut self, state: State) {
        let block = state.index() / BITS;
        if self.blocks.is_empty() {
            self.skipped = block;
        } else if block < self.skipped {
            self.blocks.splice(..0, std::iter::repeat_n(0, self.skipped - block));
            self.skipped = block;
        }
        self.blocks.resize(self.blocks.len().max(block - self.skipped + 1), 0);
        self.blocks[block - self.skipped] |= 1 << (state.index() % BITS);
    }

    pub fn clear(&mut self) {
        self.blocks.clear();
    }

    /// How many of its states are among `others`.
    pub fn count_among(&self, others: &FixedBitSet) -> usize {
        let pairs = self.blocks.iter().zip(others.as_slice().iter().skip(self.skipped));
        pairs.map(|(own, other)| (own & other).count_ones() as usize).sum()
    }

    /// Takes its states out of `others`.
    pub fn remove_from(&self, others: &mut FixedBitSet) {
        let pairs = self.blocks.iter().zip(others.as_mut_slice().iter_mut().skip(self.skipped));
        pairs.for_each(|(own, other)| *other &= !own);
    }

    /// Keeps only the states that are among `others`.
    pub fn keep_among(&mut self, others: &FixedBitSet) {
        for (number, block) in (self.skipped..).zip(&mut self.blocks) {
            *block &= others.as_slice().get(number).unwrap_or(&0);
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::*;

    #[test]
    fn it_agrees_with_a_plain_bit_set() {
        let mut random = ChaCha8Rng::seed_from_u64(1);
        for size in 0..200 {
            let (mut set, mut plain) = (StateSet::default(), FixedBitSet::with_capacity(500));
            for state in (0..size % 12).map(|_| random.random_range(0..500)) {
                set.insert(State::at(state));
                plain.insert(state);
            }
            let members = |set: &StateSet| Vec::from_iter((0..600).filter(|&at| set.contains(State::at(at))));
            assert_eq!(members(&set), Vec::from_iter(plain.ones()));

            let others: FixedBitSet = (0..3 * size).filter(|_| random.random()).collect();
            assert_eq!(set.count_among(&others), plain.intersection(&others).count());
            let mut rest = others.clone();
            set.remove_from(&mut rest);
            assert!(rest.ones().eq(others.difference(&plain)));
            set.keep_among(&others);
            assert_eq!(members(&set), Vec::from_iter(plain.intersection(&others)));
        }
    }
}
