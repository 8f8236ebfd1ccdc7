//! Shortcuts for large alphabets, where many symbols lead from one pair to the same other pair.
//!
//! Of those symbols only the least can be part of a smallest tree. Which that is does not depend on the pair's own
//! tree, so a pair that is settled again and again reads all its symbols only once.

use std::collections::{BTreeMap, BTreeSet};

use hashbrown::HashMap;

use super::curried::{Curried, Item};
use super::product::{HYPOTHESIS, Pair, TARGET};

/// The steps that read one pair.
#[derive(Clone, Debug, Default)]
pub(super) struct Fan {
    /// For each result, the bare symbols that lead to it when the pair is their first child.
    symbols: BTreeMap<[Item; 2], BTreeSet<Item>>,
    /// For each automaton, the steps that read the pair in another place.
    pub others: [Vec<u32>; 2],
    /// For each automaton, how many of its steps have been sorted into the above.
    sorted: [usize; 2],
}

#[derive(Clone, Debug, Default)]
pub(super) struct Fans {
    pub of: HashMap<Pair, Fan>,
    /// For each item of the hypothesis, the pairs that hold it and have a fan.
    holders: HashMap<Item, Vec<Pair>>,
}

impl Fans {
    /// The fan of a pair with this item of the hypothesis. It is empty if it is new.
    pub fn get_or_add(&mut self, pair: Pair, item: Item) -> &mut Fan {
        self.of.entry(pair).or_insert_with(|| {
            self.holders.entry(item).or_default().push(pair);
            Fan::default()
        })
    }

    pub fn holders(&self, item: Item) -> Vec<Pair> {
        self.holders.get(&item).cloned().unwrap_or_default()
    }
}

impl Fan {
    /// Sorts in the new ones among the steps that read a pair's items, and gives their number.
    pub fn catch_up(&mut self, items: [Item; 2], automata: [&Curried; 2], uses: [&[u32]; 2]) -> usize {
        let mut new = 0;
        for automaton in [TARGET, HYPOTHESIS] {
            let from = std::mem::replace(&mut self.sorted[automaton], uses[automaton].len());
            for &step in &uses[automaton][from..] {
                let first = automata[automaton].steps[step as usize].inputs[0];
                if automata[automaton].is_bare(first) {
                    self.insert(first, [TARGET, HYPOTHESIS].map(|a| automata[a].next([first, items[a]])));
                } else {
                    self.others[automaton].push(step);
                }
                new += 1;
            }
        }
        new
    }

    /// Each result, with the least symbol that leads to it.
    pub fn least(&self) -> impl Iterator<Item = (Item, [Item; 2])> {
        self.symbols.iter().filter_map(|(&results, symbols)| Some((*symbols.first()?, results)))
    }

    pub fn insert(&mut self, symbol: Item, results: [Item; 2]) {
        self.symbols.entry(results).or_default().insert(symbol);
    }

    /// Takes a symbol from its results. If it was their least, this gives the one that is now.
    pub fn remove(&mut self, symbol: Item, results: [Item; 2]) -> Option<Item> {
        let symbols = self.symbols.get_mut(&results)?;
        symbols.remove(&symbol);
        let least = symbols.first().copied();
        if least.is_none() {
            self.symbols.remove(&results);
        }
        least.filter(|&least| least > symbol)
    }
}
