//! The shortest string yields of an automaton.
//!
//! Each rule has a weight, which adds up to the length of the yield, so a best-first search meets trees by rising length.
//! Up to dimension 2 the weight counts letters. Above that it counts links of dimension 1: taking a yield keeps every link
//! below the top dimension, so a string yield has one leaf more than its tree has such links.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

use super::by_grammar;
use super::listing::{Letters, Listing, MAX_LETTERS, STEP_WORK, Work};
use crate::automaton::{Dfta, Rule, State};
use crate::grammar::Grammar;
use crate::tree::{Forest, Label, Tree};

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
    names: Letters<'a>,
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
    work: Work,
    skipped_long: bool,
    skipped_idle: bool,
}

/// The first `count` string yields of the accepted trees; in dimension 1, the first words.
///
/// Trees whose yield is undefined are passed over. The search is bounded, and says so if that may have cost it yields.
pub fn shortest(dfta: &Dfta, count: usize) -> Listing<'_> {
    let has_grammar = dfta.alphabet().dimension() > 1 && Grammar::exists_for(dfta.alphabet());
    // In dimension 2 the search over rules starts sooner, but an ambiguous automaton can make it run out of work.
    let by_rules = (!has_grammar || dfta.alphabet().dimension() == 2).then(|| search_rules(dfta, count));
    by_rules
        .filter(|listing| listing.is_exact || !has_grammar)
        .unwrap_or_else(|| by_grammar::shortest(dfta, count))
}

fn search_rules(dfta: &Dfta, count: usize) -> Listing<'_> {
    let mut search = Search::new(dfta, count);
    let mut best: BTreeSet<(u64, Vec<u32>)> = BTreeSet::new();
    // An empty leaf shortens a yield without lowering a weight that counts links.
    let mut is_exact = search.concatenates || !dfta.alphabet().labels().iter().any(Label::is_empty_leaf);
    while let Some(Reverse(candidate)) = search.queue.pop() {
        let length = candidate.weight + u64::from(!search.concatenates);
        let is_past = |(last, letters): &(u64, Vec<u32>)| (length, &candidate.letters) > (*last, letters);
        if best.len() == count && best.last().is_none_or(is_past) {
            break;
        } else if search.work.is_spent() {
            is_exact = false;
            break;
        }
        best.extend(search.take(candidate).map(|letters| (letters.len() as u64, letters)));
        if best.len() > count {
            best.pop_last();
        }
    }
    is_exact &= !(search.skipped_idle || search.skipped_long && best.len() < count);
    search.names.listing(best, is_exact)
}

impl<'a> Search<'a> {
    fn new(dfta: &'a Dfta, count: usize) -> Self {
        let alphabet = dfta.alphabet();
        let mut search = Self {
            dfta,
            rules: dfta.rules().collect(),
            names: Letters::new(alphabet),
            concatenates: alphabet.dimension() <= 2
                && alphabet.labels().iter().all(|label| label.marks.is_empty()),
            count,
            forest: Forest::new(),
            found: dfta.states().map(|_| Vec::new()).collect(),
            waiting: vec![Vec::new(); dfta.state_count()],
            queue: BinaryHeap::new(),
            work: Work::new(dfta, count),
            skipped_long: false,
            skipped_idle: false,
        };
        for rule in 0..search.rules.len() {
            search.offer(rule, vec![0; search.rules[rule].children.len()]);
        }
        search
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
            self.work.spend(STEP_WORK + picks.len() as u64);
            return self.waiting[children[missing].index()].push((rule, picks));
        }
        let parts = || picked().flatten().map(|(part, _)| part);
        let (label, is_word) = (self.dfta.alphabet().label(symbol), self.dfta.alphabet().dimension() == 1);
        let commas = label.shape.links().iter().flatten().filter(|link| link.dimension == 1).count();
        let letter = self.names.of(symbol).filter(|_| self.concatenates && (is_word || children.is_empty()));
        let own = if self.concatenates { letter.iter().len() } else { commas };
        let weight = own as u64 + parts().map(|part| part.weight).sum::<u64>();
        let idle = parts().filter(|part| part.weight == weight).map(|part| part.idle + 1).max().unwrap_or(0);
        if weight + u64::from(!self.concatenates) > MAX_LETTERS {
            self.skipped_long = true;
        } else if !self.concatenates && idle > self.dfta.state_count() {
            // A cycle without weight makes endless trees of one length, which would hide all longer yields.
            self.skipped_idle = true;
        } else {
            let letters: Vec<u32> = parts().flat_map(|part| &part.letters).copied().chain(letter).collect();
            self.work.spend(STEP_WORK + (letters.len() + picks.len()) as u64);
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
        let is_affordable = work < self.work.left;
        self.work.spend(work);
        self.skipped_long |= !is_affordable;
        let string =
            is_affordable.then(|| super::tree::of(self.dfta.alphabet(), &self.forest, tree, 1))?.ok()?;
        Some(string.names().into_iter().map(|name| self.names.number(name)).collect())
    }
}
