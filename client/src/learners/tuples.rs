//! Tuples of states: counted first, and listed only where they are few.

use arboracle_automata::Alphabet;

use crate::LearnError;

/// The most rows of a table that holds every one-symbol extension.
const ROW_LIMIT: u64 = 1_000_000;

/// A table that cannot even hold this many states is refused before the first query.
const LEAST_STATES: usize = 5;

/// The number of tuples of length `rank` over `items` items. It saturates.
pub fn count(items: usize, rank: usize) -> u64 {
    (items as u64).saturating_pow(rank as u32)
}

/// Refuses a table with every one-symbol extension of this many states if it would be too large.
pub fn check_rows(alphabet: &Alphabet, states: usize) -> Result<(), LearnError> {
    let rows = alphabet.symbols().map(|symbol| count(states.max(LEAST_STATES), alphabet.rank(symbol)));
    LearnError::check_size("rows in a full table", rows.fold(0, u64::saturating_add), ROW_LIMIT)
}

/// The tuples of length `rank` over `older` and `newest` that hold `newest` at least once.
pub fn with_newest<T: Copy>(older: &[T], newest: T, rank: usize) -> impl Iterator<Item = Vec<T>> {
    (0..rank).flat_map(move |first| {
        // Left of the first `newest` stand only older items.
        let choices = move |position: usize| older.len() + usize::from(position > first);
        let tuples: usize = (0..rank).filter(|&position| position != first).map(choices).product();
        (0..tuples).map(move |mut number| {
            let mut tuple = vec![newest; rank];
            for position in (0..rank).rev().filter(|&position| position != first) {
                tuple[position] = older.get(number % choices(position)).copied().unwrap_or(newest);
                number /= choices(position);
            }
            tuple
        })
    })
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn lists_each_tuple_with_the_newest_item_once() {
        for (older, rank) in [(0, 0), (0, 3), (1, 1), (2, 0), (2, 3), (3, 4)] {
            let items: Vec<usize> = (0..older).collect();
            let tuples: Vec<_> = with_newest(&items, older, rank).collect();
            assert!(tuples.iter().all(|tuple| tuple.len() == rank && tuple.contains(&older)));
            assert_eq!(tuples.len() as u64, count(older + 1, rank) - count(older, rank));
            assert_eq!(tuples.iter().collect::<BTreeSet<_>>().len(), tuples.len());
        }
    }
}
