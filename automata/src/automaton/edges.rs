//! A tree automaton seen as a word automaton whose letters are contexts of one node.

use hashbrown::HashMap;

use super::dfta::{ChildSlot, Rule};
use super::index::State;

/// A rule with one child singled out.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Edge {
    /// The child.
    pub source: State,
    /// Equal for edges with the same symbol, position and other children.
    pub letter: u32,
    pub destination: State,
    pub slot: ChildSlot,
}

/// The edges of these rules, and a bound on their letters. The time is linear even where ranks are high,
/// since the children to the left and to the right of a position are each numbered as a list that grows by one.
pub(crate) fn edges<'a>(rules: impl Iterator<Item = Rule<'a>>) -> (Vec<Edge>, usize) {
    let (mut prefixes, mut suffixes, mut letters) = (HashMap::new(), HashMap::new(), HashMap::new());
    let (mut edges, mut rights) = (Vec::new(), Vec::new());
    for rule in rules {
        rights.push(0);
        for child in rule.children.iter().skip(1).rev() {
            rights.push(number(&mut suffixes, [rights[rights.len() - 1], child.0]));
        }
        let mut left = number(&mut prefixes, [0, rule.symbol.0]);
        for ((position, &source), right) in (0..).zip(rule.children).zip(rights.drain(..).rev()) {
            if position > 0 {
                left = number(&mut prefixes, [left, rule.children[position as usize - 1].0]);
            }
            let letter = number(&mut letters, [left, right]);
            let slot = ChildSlot { rule: rule.id, position };
            edges.push(Edge { source, letter, destination: rule.destination, slot });
        }
    }
    (edges, letters.len() + 1)
}

/// Numbers pairs from 1, so that 0 can stand for an empty list.
fn number(numbers: &mut HashMap<[u32; 2], u32>, pair: [u32; 2]) -> u32 {
    let next = numbers.len() as u32 + 1;
    *numbers.entry(pair).or_insert(next)
}
