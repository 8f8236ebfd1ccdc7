//! A list of string yields, and what the searches for one share.

use std::collections::BTreeSet;

use crate::automaton::Dfta;
use crate::format::{EMPTY_WORD, write_name};
use crate::tree::{Alphabet, Symbol};

/// The most letters that a listed yield has.
pub(super) const MAX_LETTERS: u64 = 10_000;
/// The work that a search may do, in letters copied: to begin with, and for each yield or rule.
const BASE_WORK: u64 = 4_000_000;
const WORK_PER_YIELD: u64 = 20_000;
/// What handling a candidate, or one node of a tree, counts as.
pub(super) const STEP_WORK: u64 = 16;

/// String yields: the shorter first, and equally long ones by the names of their letters.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Listing<'a> {
    /// Each yield, as the names of its letters.
    pub yields: Vec<Vec<&'a str>>,
    /// False if the search met one of its bounds, so that yields may be missing.
    pub is_exact: bool,
}

impl Listing<'_> {
    /// Each yield as text: `abab` if all letters are single characters, else with blanks between them.
    pub fn strings(&self) -> Vec<String> {
        let is_character =
            |letter: &&str| letter.chars().count() == 1 && !letter.contains(char::is_whitespace);
        let are_characters = self.yields.iter().flatten().all(is_character);
        let string = |letters: &Vec<&str>| match letters.as_slice() {
            [] => EMPTY_WORD.to_owned(),
            _ if are_characters => letters.concat(),
            _ => letters.iter().map(|letter| write_name(letter)).collect::<Vec<_>>().join(" "),
        };
        self.yields.iter().map(string).collect()
    }
}

/// Numbers the names of an alphabet in their order, so that lists of numbers compare as yields do.
pub(super) struct Letters<'a> {
    alphabet: &'a Alphabet,
    names: Vec<&'a str>,
}

impl<'a> Letters<'a> {
    pub fn new(alphabet: &'a Alphabet) -> Self {
        let names: BTreeSet<&str> = alphabet.labels().iter().map(|label| label.name.as_str()).collect();
        Self { alphabet, names: names.into_iter().collect() }
    }

    pub fn number(&self, name: &str) -> u32 {
        self.names.partition_point(|&earlier| earlier < name) as u32
    }

    /// The letter that a symbol stands for. The empty leaf has none.
    pub fn of(&self, symbol: Symbol) -> Option<u32> {
        let label = self.alphabet.label(symbol);
        (!label.is_empty_leaf()).then(|| self.number(&label.name))
    }

    /// Spells out yields, each of which is given with its length.
    pub fn listing(&self, yields: BTreeSet<(u64, Vec<u32>)>, is_exact: bool) -> Listing<'a> {
        let spell = |(_, letters): (u64, Vec<u32>)| letters.iter().map(|&l| self.names[l as usize]).collect();
        Listing { yields: yields.into_iter().map(spell).collect(), is_exact }
    }
}

/// The work that a search may still do.
pub(super) struct Work {
    pub left: u64,
}

impl Work {
    pub fn new(dfta: &Dfta, count: usize) -> Self {
        let slots: u64 = dfta.rules().map(|rule| 1 + rule.children.len() as u64).sum();
        Self {
            left: WORK_PER_YIELD
                .saturating_mul(count as u64)
                .saturating_add(BASE_WORK + slots * STEP_WORK * 8),
        }
    }

    pub fn spend(&mut self, work: u64) {
        self.left = self.left.saturating_sub(work);
    }

    pub fn is_spent(&self) -> bool {
        self.left == 0
    }
}
