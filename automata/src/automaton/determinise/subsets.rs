//! The subset construction. It meets only the tuples of subsets over which some rule fires.

use std::ops::Range;

use super::Determinised;
use crate::automaton::dfta::Dfta;
use crate::automaton::index::State;
use crate::automaton::nfta::{Head, Nfta};
use crate::collections::{Groups, Interner};
use crate::limit::{LimitError, check_limit};
use crate::tree::Symbol;

const MAX_STATES: usize = 500_000;
const MAX_TRANSITIONS: usize = 3_000_000;
/// Bounds the memory: the members of all subsets, and the children of all transitions.
const MAX_ENTRIES: usize = 20_000_000;
/// Bounds the time: each look at a rule or a state is a step.
const MAX_STEPS: usize = 400_000_000;

/// The subset automaton, unless it passes one of the limits divided by `divisor`.
pub(super) fn determinise(nfta: &Nfta, divisor: usize) -> Result<Determinised, LimitError> {
    Subsets::new(nfta, divisor).run()
}

type Limited = Result<(), LimitError>;

/// A place where a rule reads a state. Sorting brings those with one symbol and position together.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Read {
    symbol: Symbol,
    position: u32,
    rule: u32,
}

struct Subsets<'a> {
    nfta: &'a Nfta,
    /// For each state, the places where useful rules read it.
    uses: Groups<Read>,
    epsilons: Groups<State>,
    useful: Vec<bool>,
    subsets: Interner<(), State>,
    /// For each state, the visited subsets that hold it, in ascending order.
    holders: Vec<Vec<State>>,
    /// The subset being gathered, and for each state whether it is in there.
    gathered: Vec<State>,
    marks: Vec<bool>,
    dfta: Dfta,
    entries: usize,
    steps: usize,
    divisor: usize,
}

impl<'a> Subsets<'a> {
    fn new(nfta: &'a Nfta, divisor: usize) -> Self {
        let (states, useful) = (nfta.accepting.len(), nfta.useful());
        let rules = nfta.rules.iter().zip(0..).filter(|((head, _), _)| useful[head.destination.index()]);
        let uses = rules.flat_map(|((Head { symbol, .. }, children), rule)| {
            (0..).zip(children).map(move |(position, child)| (child.index(), Read { symbol, position, rule }))
        });
        Self {
            nfta,
            uses: Groups::new(states, uses),
            epsilons: Groups::new(states, nfta.epsilons.iter().map(|&(from, to)| (from.index(), to))),
            useful,
            subsets: Interner::default(),
            holders: vec![Vec::new(); states],
            gathered: Vec::new(),
            marks: vec![false; states],
            dfta: Dfta::new(nfta.alphabet.clone()),
            entries: 0,
            steps: 0,
            divisor,
        }
    }

    fn run(mut self) -> Result<Determinised, LimitError> {
        let leaves = self.nfta.rules.iter().zip(0..).filter(|((_, children), _)| children.is_empty());
        let mut reads =
            Vec::from_iter(leaves.map(|((head, _), rule)| Read { symbol: head.symbol, position: 0, rule }));
        reads.sort_unstable();
        for group in reads.chunk_by(|a, b| a.symbol == b.symbol) {
            self.fire(group[0].symbol, &[], group.iter().map(|read| read.rule))?;
        }
        let mut visited = 0;
        while visited < self.subsets.len() {
            let newest = State::at(visited);
            reads.clear();
            for member in self.subsets.get(visited).1 {
                self.holders[member.index()].push(newest);
                reads.extend_from_slice(&self.uses[member.index()]);
            }
            reads.sort_unstable();
            for group in reads.chunk_by(|a, b| (a.symbol, a.position) == (b.symbol, b.position)) {
                self.combine(newest, group)?;
            }
            visited += 1;
        }
        Ok(Determinised { dfta: self.dfta, subsets: Some(self.subsets) })
    }

    /// Fires the rules of `reads`, which share a symbol and a position, over each tuple of visited subsets in which
    /// `newest` first occurs at that position.
    fn combine(&mut self, newest: State, reads: &[Read]) -> Limited {
        let (symbol, first) = (reads[0].symbol, reads[0].position as usize);
        let rules = reads.iter().map(|read| read.rule);
        let rank = self.nfta.alphabet.rank(symbol);
        self.spend(rules.len() * rank)?;
        let complete = |&rule: &u32| (0..rank).all(|at| !self.choices(rule, at, first, &newest).is_empty());
        // A depth-first search over the positions. `levels` has a range of `live` for each position chosen so far,
        // which lists the subsets still to try there, each with the rules that fit all choices up to it.
        let mut live: Vec<(State, u32)> = rules.filter(complete).map(|rule| (newest, rule)).collect();
        let mut levels: Vec<Range<usize>> = Vec::from_iter(std::iter::once(0..live.len()));
        let mut children = vec![newest; rank];
        while let Some(at) = levels.len().checked_sub(1) {
            let level = levels[at].clone();
            live.truncate(level.end);
            let Some(&(subset, _)) = live[level.clone()].last() else {
                levels.pop();
                continue;
            };
            let group =
                level.start + live[level.clone()].partition_point(|entry| entry.0 < subset)..level.end;
            levels[at].end = group.start;
            if let Some(position) = at.checked_sub(1) {
                children[position] = subset;
            }
            if at == rank {
                self.fire(symbol, &children, live[group].iter().map(|entry| entry.1))?;
                continue;
            }
            for entry in group {
                let rule = live[entry].1;
                live.extend(self.choices(rule, at, first, &newest).iter().map(|&subset| (subset, rule)));
                check_limit(live.len(), MAX_ENTRIES / self.divisor, "stored entries")?;
            }
            live[level.end..].sort_unstable_by_key(|entry| entry.0);
            self.spend(live.len() - level.end)?;
            levels.push(level.end..live.len());
        }
        Ok(())
    }

    /// The subsets that may stand at a position of a rule, given where `newest` first occurs.
    fn choices<'s>(&'s self, rule: u32, position: usize, first: usize, newest: &'s State) -> &'s [State] {
        let holders = &self.holders[self.nfta.rules.get(rule as usize).1[position].index()];
        match holders.split_last() {
            _ if position == first => std::slice::from_ref(newest),
            Some((last, older)) if position < first && last == newest => older,
            _ => holders,
        }
    }

    /// Adds the transition to the subset that `rules` reach.
    fn fire(&mut self, symbol: Symbol, children: &[State], rules: impl Iterator<Item = u32>) -> Limited {
        let mut unseen = |state: &State| {
            self.steps += 1;
            self.useful[state.index()] && !std::mem::replace(&mut self.marks[state.index()], true)
        };
        self.gathered.clear();
        self.gathered
            .extend(rules.map(|rule| self.nfta.rules.get(rule as usize).0.destination).filter(&mut unseen));
        let mut next = 0;
        while let Some(&state) = self.gathered.get(next) {
            self.gathered.extend(self.epsilons[state.index()].iter().copied().filter(&mut unseen));
            next += 1;
        }
        if self.gathered.is_empty() {
            return Ok(());
        }
        self.gathered.iter().for_each(|state| self.marks[state.index()] = false);
        self.gathered.sort_unstable();

        let subset = self.subsets.intern((), &self.gathered);
        if subset == self.dfta.state_count() {
            self.dfta.add_state(self.gathered.iter().any(|state| self.nfta.accepting[state.index()]));
            self.entries += self.gathered.len();
        }
        self.dfta.set(symbol, children, State::at(subset));
        self.entries += children.len();
        check_limit(self.dfta.state_count(), MAX_STATES / self.divisor, "states")?;
        check_limit(self.dfta.rule_count(), MAX_TRANSITIONS / self.divisor, "transitions")?;
        check_limit(self.entries, MAX_ENTRIES / self.divisor, "stored entries")?;
        self.spend(1)
    }

    fn spend(&mut self, steps: usize) -> Limited {
        self.steps += steps;
        check_limit(self.steps, MAX_STEPS / self.divisor, "steps")
    }
}
