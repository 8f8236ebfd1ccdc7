//! The cells of the states in one column.

use arboracle_automata::State;
use fixedbitset::{Block, FixedBitSet};

const BITS: usize = Block::BITS as usize;

/// Two bit sets: the states with a 0, and those with a 1. They store nothing below their least state. Many columns know
/// only a few late states, and with plain bit sets a long chain would take quadratic memory.
#[derive(Default)]
pub struct RedCells {
    /// The empty blocks that come before `blocks`.
    skipped: usize,
    /// A block of each set, side by side, so that one read from memory gives a cell.
    blocks: Vec<[Block; 2]>,
}

impl RedCells {
    #[inline]
    pub fn get(&self, state: State) -> Option<bool> {
        let blocks = self.blocks.get((state.index() / BITS).wrapping_sub(self.skipped))?;
        let [is_zero, is_one] = blocks.map(|block| block >> (state.index() % BITS) & 1 == 1);
        (is_zero | is_one).then_some(is_one)
    }

    /// Fills in a cell that is unknown.
    pub fn fill(&mut self, state: State, value: bool) {
        let block = state.index() / BITS;
        if self.blocks.is_empty() {
            self.skipped = block;
        } else if block < self.skipped {
            self.blocks.splice(..0, std::iter::repeat_n([0; 2], self.skipped - block));
            self.skipped = block;
        }
        self.blocks.resize(self.blocks.len().max(block - self.skipped + 1), [0; 2]);
        self.blocks[block - self.skipped][usize::from(value)] |= 1 << (state.index() % BITS);
    }

    pub fn clear(&mut self) {
        self.blocks.clear();
    }

    /// How many of `states` have a 0, and how many a 1.
    pub fn count_among(&self, states: &FixedBitSet) -> [usize; 2] {
        let pairs = self.blocks.iter().zip(states.as_slice().iter().skip(self.skipped));
        [0, 1].map(|value| pairs.clone().map(|(own, other)| (own[value] & other).count_ones() as usize).sum())
    }

    /// Takes the states that have `value` out of `states`.
    pub fn remove_from(&self, states: &mut FixedBitSet, value: bool) {
        let pairs = self.blocks.iter().zip(states.as_mut_slice().iter_mut().skip(self.skipped));
        pairs.for_each(|(own, other)| *other &= !own[usize::from(value)]);
    }

    /// Keeps only the cells of `states`.
    pub fn keep_among(&mut self, states: &FixedBitSet) {
        for (number, blocks) in (self.skipped..).zip(&mut self.blocks) {
            *blocks = blocks.map(|block| block & states.as_slice().get(number).unwrap_or(&0));
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::*;

    #[test]
    fn it_agrees_with_a_plain_list() {
        let mut random = ChaCha8Rng::seed_from_u64(1);
        for size in 0..200 {
            let (mut cells, mut plain) = (RedCells::default(), vec![None; 600]);
            for _ in 0..size % 24 {
                let state = random.random_range(0..500);
                cells.fill(State::at(state), *plain[state].get_or_insert(random.random()));
            }
            let list = |cells: &RedCells| Vec::from_iter((0..600).map(|at| cells.get(State::at(at))));
            assert_eq!(list(&cells), plain);

            let states: FixedBitSet = (0..3 * size).filter(|_| random.random()).collect();
            let count = |value| states.ones().filter(|&at| plain[at] == Some(value)).count();
            assert_eq!(cells.count_among(&states), [false, true].map(count));
            for value in [false, true] {
                let mut rest = states.clone();
                cells.remove_from(&mut rest, value);
                assert!(rest.ones().eq(states.ones().filter(|&at| plain[at] != Some(value))));
            }
            cells.keep_among(&states);
            assert_eq!(
                list(&cells),
                Vec::from_iter((0..600).map(|at| plain[at].filter(|_| states.contains(at))))
            );
        }
    }
}
