//! The shortest texts of an automaton.
//!
//! A node's text is at least as long as the text of each child. So a best-first search, which combines the texts
//! found so far by the automaton's rules, meets texts by rising length.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

use hashbrown::HashSet;

use super::{MAX_TEXT_BYTES, Templates};
use crate::{Dfta, Forest, Rule, State, Tree};

/// The work that a search may do, in bytes of text: to begin with, and for each rule.
const BASE_WORK: usize = 64 << 20;
const WORK_PER_RULE: usize = 1024;
/// What handling a candidate, or one of its children, counts as.
const STEP_WORK: usize = 32;

/// What [`Templates::shortest`] finds.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ShortestTexts {
    /// Distinct accepted texts: the shorter first, and equally long ones by their bytes.
    pub accepted: Vec<String>,
    /// For each state, the shortest text that leads to it, if one was found.
    pub states: Vec<Option<String>>,
    /// False if the search met a limit, so that texts may be missing.
    pub is_exact: bool,
}

/// A rule over one found tree for each child. Candidates are ordered by their first fields.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Candidate {
    length: usize,
    text: String,
    tree: Tree,
    choice: Choice,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Choice {
    rule: usize,
    /// For each child, a position among the trees found for its state.
    picks: Vec<usize>,
}

/// What the search knows about one state.
#[derive(Clone, Default)]
struct Found {
    /// One tree for each of `texts`, the shortest first.
    trees: Vec<Tree>,
    texts: HashSet<String>,
    /// The choices that need the state's next tree.
    waiting: Vec<Choice>,
}

struct Search<'a> {
    templates: &'a Templates,
    rules: Vec<Rule<'a>>,
    /// No state needs more texts than are wanted in all.
    texts_per_state: usize,
    forest: Forest,
    found: Vec<Found>,
    queue: BinaryHeap<Reverse<Candidate>>,
    work_left: usize,
    has_skipped: bool,
}

impl Templates {
    /// The `count` shortest texts that an automaton accepts, and the shortest text of each state.
    ///
    /// # Panics
    /// If the automaton has another alphabet. [`for_alphabet`](Self::for_alphabet) gives templates that fit it.
    pub fn shortest(&self, dfta: &Dfta, count: usize) -> ShortestTexts {
        assert_eq!(self.alphabet(), dfta.alphabet(), "the templates are for another alphabet");
        let mut search = Search {
            templates: self,
            rules: dfta.rules().collect(),
            texts_per_state: count.max(1),
            forest: Forest::new(),
            found: vec![Found::default(); dfta.state_count()],
            queue: BinaryHeap::new(),
            work_left: BASE_WORK + WORK_PER_RULE * dfta.rule_count(),
            has_skipped: false,
        };
        for rule in 0..search.rules.len() {
            search.offer(Choice { rule, picks: vec![0; search.rules[rule].children.len()] });
        }
        let (mut accepted, mut states) = (BTreeSet::new(), vec![None; dfta.state_count()]);
        let mut unreached = dfta.state_count();
        while (accepted.len() < count || unreached > 0)
            && let Some(Reverse(candidate)) = search.queue.pop()
        {
            let Some(state) = search.take(&candidate) else { continue };
            if states[state.index()].is_none() {
                states[state.index()] = Some(candidate.text.clone());
                unreached -= 1;
            }
            if dfta.is_accepting(state) && accepted.len() < count {
                accepted.insert((candidate.length, candidate.text));
            }
        }
        let accepted = accepted.into_iter().map(|(_, text)| text).collect();
        ShortestTexts { accepted, states, is_exact: !search.has_skipped }
    }
}

impl Search<'_> {
    fn is_full(&self, state: State) -> bool {
        self.found[state.index()].trees.len() == self.texts_per_state
    }

    /// Queues a choice, or lets it wait until the trees that it picks are found.
    fn offer(&mut self, choice: Choice) {
        let Rule { symbol, children, destination, .. } = self.rules[choice.rule];
        if self.is_full(destination) {
            return;
        } else if self.work_left == 0 {
            self.has_skipped = true;
            return;
        }
        self.work_left = self.work_left.saturating_sub(STEP_WORK * (1 + children.len()));
        let mut trees = Vec::with_capacity(children.len());
        for (child, &pick) in children.iter().zip(&choice.picks) {
            let found = &mut self.found[child.index()];
            let Some(&tree) = found.trees.get(pick) else { return found.waiting.push(choice) };
            trees.push(tree);
        }
        let tree = self.forest.add(symbol, &trees);
        let text = self.templates.text(&self.forest, tree);
        let length = text.as_ref().map_or(MAX_TEXT_BYTES, String::len);
        self.work_left = self.work_left.saturating_sub(length.max(self.forest.size(tree) as usize));
        match text {
            Ok(text) => self.queue.push(Reverse(Candidate { length, text, tree, choice })),
            Err(_) => self.has_skipped = true,
        }
    }

    /// Offers the choices that follow a candidate. If its text is new to its state, it returns that state.
    fn take(&mut self, Candidate { text, tree, choice, .. }: &Candidate) -> Option<State> {
        let state = self.rules[choice.rule].destination;
        if self.is_full(state) {
            return None;
        }
        // Raising only the last raised pick and those after it reaches each combination once.
        for position in choice.picks.iter().rposition(|&pick| pick > 0).unwrap_or(0)..choice.picks.len() {
            let mut next = choice.clone();
            next.picks[position] += 1;
            self.offer(next);
        }
        let found = &mut self.found[state.index()];
        found.texts.insert(text.clone()).then(|| found.trees.push(*tree))?;
        for choice in std::mem::take(&mut found.waiting) {
            self.offer(choice);
        }
        Some(state)
    }
}
