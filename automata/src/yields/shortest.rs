//! The shortest string yields of an automaton.
//!
//! Taking a yield keeps every link below the top dimension, so a string yield has one letter more than its tree has
//! links of dimension 1. That weight adds up over the rules, and a best-first search meets trees by rising length.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

use crate::automaton::{Dfta, Rule, State};
use crate::format::{EMPTY_WORD, write_name};
use crate::tree::{Forest, Tree};

/// The most letters that a listed yield has.
const MAX_LETTERS: u64 = 10_000;
/// The work that a search may do, in letters copied: to begin with, and for each yield or rule.
const BASE_WORK: u64 = 4_000_000;
const WORK_PER_YIELD: u64 = 20_000;
/// What handling a candidate, or one node of a tree, counts as.
const STEP_WORK: u64 = 16;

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

/// A rule over one found tree for each child. Candidates are ordered by their first fields.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Candidate {
    weight: u64,
    /// The yield where it is a concatenation, else nothing.
    letters: Vec<u32>,
    /// The longest chain of nodes, from the root down, that adds no weight. It exposes cycles that add no letter.
    idle: usize,
    rule: usize,
    /// For each child, the position of its tree among those found for its state.
    picks: Vec<usize>,
}

struct Search<'a> {
    dfta: &'a Dfta,
    rules: Vec<Rule<'a>>,
    /// The distinct names in order. A letter is a position in this list.
    names: Vec<&'a str>,
    /// Whether a tree's yield is the concatenation of its children's. Then only the first `count` yields of each state
    /// can be part of the first `count` of the language, and no tree need be built.
    concatenates: bool,
    count: usize,
    forest: Forest,
    /// For each state, the trees found so far, in order.
    found: Vec<Vec<(Candidate, Option<Tree>)>>,
    /// For each state, the rules and picks that need its next tree.
    waiting: Vec<Vec<(usize, Vec<usize>)>>,
    queue: BinaryHeap<Reverse<Candidate>>,
    work_left: u64,
    skipped_long: bool,
    skipped_idle: bool,
}

/// The first `count` string yields of the accepted trees; in dimension 1, the first words.
///
/// Trees whose yield is undefined are passed over. The search is bounded, and says so if that may have cost it yields.
pub fn shortest(dfta: &Dfta, count: usize) -> Listing<'_> {
    let mut search = Search::new(dfta, count);
    let mut best: BTreeSet<(u64, Vec<u32>)> = BTreeSet::new();
    let mut is_exact = true;
    while let Some(Reverse(candidate)) = search.queue.pop() {
        let is_past =
            |(weight, letters): &(u64, Vec<u32>)| (candidate.weight, &candidate.letters) > (*weight, letters);
        if best.len() == count && best.last().is_none_or(is_past) {
            break;
        } else if search.work_left == 0 {
            is_exact = false;
            break;
        }
        let weight = candidate.weight;
        best.extend(search.take(candidate).map(|letters| (weight, letters)));
        if best.len() > count {
            best.pop_last();
        }
    }
    is_exact &= !(search.skipped_idle || search.skipped_long && best.len() < count);
    let spell = |(_, letters): (u64, Vec<u32>)| letters.iter().map(|&l| search.names[l as usize]).collect();
    Listing { yields: best.into_iter().map(spell).collect(), is_exact }
}

impl<'a> Search<'a> {
    fn new(dfta: &'a Dfta, count: usize) -> Self {
        let alphabet = dfta.alphabet();
        let labels = || alphabet.labels().iter();
        let rules: Vec<Rule<'_>> = dfta.rules().collect();
        let slots: u64 = rules.iter().map(|rule| 1 + rule.children.len() as u64).sum();
        let base_work = BASE_WORK + slots * STEP_WORK * 8;
        let mut search = Self {
            dfta,
            rules,
            names: labels().map(|label| label.name.as_str()).collect::<BTreeSet<_>>().into_iter().collect(),
            concatenates: alphabet.dimension() <= 2 && labels().all(|label| label.marks.is_empty()),
            count,
            forest: Forest::new(),
            found: dfta.states().map(|_| Vec::new()).collect(),
            waiting: vec![Vec::new(); dfta.state_count()],
            queue: BinaryHeap::new(),
            work_left: WORK_PER_YIELD.saturating_mul(count as u64).saturating_add(base_work),
            skipped_long: false,
            skipped_idle: false,
        };
        for rule in 0..search.rules.len() {
            search.offer(rule, vec![0; search.rules[rule].children.len()]);
        }
        search
    }

    fn letter(&self, name: &str) -> u32 {
        self.names.partition_point(|&earlier| earlier < name) as u32
    }

    fn spend(&mut self, work: u64) {
        self.work_left = self.work_left.saturating_sub(work);
    }

    fn is_full(&self, state: State) -> bool {
        self.concatenates && self.found[state.index()].len() >= self.count
    }

    /// Queues a rule over the picked trees, as soon as they are all found.
    fn offer(&mut self, rule: usize, picks: Vec<usize>) {
        let Rule { symbol, children, destination, .. } = self.rules[rule];
        let picked = || children.iter().zip(&picks).map(|(child, &pick)| self.found[child.index()].get(pick));
        if self.is_full(destination) {
            return;
        } else if let Some(missing) = picked().position(|found| found.is_none()) {
            self.spend(STEP_WORK + picks.len() as u64);
            return self.waiting[children[missing].index()].push((rule, picks));
        }
        let parts = || picked().flatten().map(|(part, _)| part);
        let (label, is_word) = (self.dfta.alphabet().label(symbol), self.dfta.alphabet().dimension() == 1);
        let commas = label.shape.links().iter().flatten().filter(|link| link.dimension == 1).count();
        let own = if is_word { children.len() } else { commas };
        let weight = own as u64 + parts().map(|part| part.weight).sum::<u64>();
        let idle = parts().filter(|part| part.weight == weight).map(|part| part.idle + 1).max().unwrap_or(0);
        if weight >= MAX_LETTERS {
            self.skipped_long = true;
        } else if !self.concatenates && idle > self.dfta.state_count() {
            // A cycle without weight makes endless trees of one length, which would hide all longer yields.
            self.skipped_idle = true;
        } else {
            let mut letters: Vec<u32> = parts().flat_map(|part| &part.letters).copied().collect();
            if self.concatenates && children.len() == usize::from(is_word) {
                letters.push(self.letter(&label.name));
            }
            self.spend(STEP_WORK + (letters.len() + picks.len()) as u64);
            self.queue.push(Reverse(Candidate { weight, letters, idle, rule, picks }));
        }
    }

    /// Takes the least candidate, offers those that follow it, and gives its yield if its tree is accepted.
    fn take(&mut self, candidate: Candidate) -> Option<Vec<u32>> {
        let Rule { symbol, children, destination, .. } = self.rules[candidate.rule];
        // Raising only the last raised pick and those after it reaches each combination once.
        for position in candidate.picks.iter().rposition(|&pick| pick > 0).unwrap_or(0)..children.len() {
            let mut picks = candidate.picks.clone();
            picks[position] += 1;
            self.offer(candidate.rule, picks);
        }
        let is_repeat =
            self.found[destination.index()].last().is_some_and(|(last, _)| last.letters == candidate.letters);
        if self.is_full(destination) || self.concatenates && is_repeat {
            return None;
        }
        let tree = (!self.concatenates).then(|| {
            let parts =
                children.iter().zip(&candidate.picks).filter_map(|(c, &pick)| self.found[c.index()][pick].1);
            self.forest.add(symbol, &parts.collect::<Vec<_>>())
        });
        let letters = self.dfta.is_accepting(destination).then(|| self.letters(&candidate, tree)).flatten();
        self.found[destination.index()].push((candidate, tree));
        for (rule, picks) in std::mem::take(&mut self.waiting[destination.index()]) {
            self.offer(rule, picks);
        }
        letters
    }

    fn letters(&mut self, candidate: &Candidate, tree: Option<Tree>) -> Option<Vec<u32>> {
        let Some(tree) = tree else { return Some(candidate.letters.clone()) };
        let work = self.forest.size(tree).saturating_mul(STEP_WORK);
        let is_affordable = work < self.work_left;
        self.spend(work);
        self.skipped_long |= !is_affordable;
        let string =
            is_affordable.then(|| super::tree::of(self.dfta.alphabet(), &self.forest, tree, 1))?.ok()?;
        Some(string.names().into_iter().map(|name| self.letter(name)).collect())
    }
}
