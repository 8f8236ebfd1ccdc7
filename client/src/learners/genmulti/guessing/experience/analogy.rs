//! Guesses by analogy. If `f(p)` and `f(q)` lead to one state, and so do `g(p)` and `g(q)`, then `h(q)` probably leads
//! where `h(p)` does. The same holds for two symbols over the same children.
//!
//! Only what the teacher has backed counts as agreement. Guesses that vouched for each other would multiply unchecked.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use arboracle_automata::{Dfta, State, Symbol};
use fixedbitset::FixedBitSet;
use hashbrown::HashMap;
use smallvec::SmallVec;

use super::discriminators::Discriminators;
use crate::learners::genmulti::counterexamples::verified::VerifiedRegion;
use crate::learners::genmulti::guessing::tuning::{
    ALIKE_STATES, COMPARED_ROWS, LEAST_CHANCE, NEARBY_SYMBOLS, VOTERS,
};
use crate::learners::genmulti::table::{Row, Table};
use crate::oracle::testing::{Lhs, Part};

/// One part in the place of another. `position` is that of a child.
#[derive(Clone, Copy)]
struct Swap {
    from: Part,
    to: Part,
    position: usize,
}

/// A similar row's destination, and the odds that it is the right one.
pub struct Vote {
    pub destination: Option<State>,
    pub odds: f64,
}

#[derive(Default)]
pub struct Analogy {
    /// The witnesses: rows whose destination followed from an answer of the teacher, and not from a guess alone.
    witnesses: FixedBitSet,
    /// The rows that are known to be live.
    confirmed: FixedBitSet,
    /// Other live rows, by the size of a tree whose acceptance would confirm them.
    unconfirmed: BinaryHeap<Reverse<(u64, Row)>>,
    /// By part: the confirmed rows that have it, and where.
    uses: HashMap<Part, Vec<(Row, usize)>>,
    /// By state: the states that have led to the same destination in the same surroundings, the latest last.
    alike: HashMap<State, Vec<State>>,
    /// By surrounding and destination: the last state that stood there.
    occupants: HashMap<(u64, State), State>,
}

impl Analogy {
    /// Takes in a row's new destination.
    pub fn note(&mut self, table: &Table, discriminators: &Discriminators, row: Row, witness: bool) {
        self.witnesses.grow(table.rows().len());
        self.witnesses.set(row.index(), witness);
        let Some(destination) = table.destination(row) else { return };
        if witness || table.is_live(row) {
            self.confirm(table, row);
        } else {
            let context = table.column_size(discriminators.accepting(destination));
            self.unconfirmed.push(Reverse((context.saturating_add(table.forest.size(table.tree(row))), row)));
        }
    }

    /// Confirms each guessed row whose test tree lies in the verified region: the teacher would have objected to it.
    pub fn confirm_within(&mut self, table: &Table, verified: &VerifiedRegion) {
        while let Some(&Reverse((size, row))) = self.unconfirmed.peek()
            && size < verified.size(&table.forest)
        {
            self.unconfirmed.pop();
            self.confirm(table, row);
        }
    }

    fn confirm(&mut self, table: &Table, row: Row) {
        let Some(rule) = table.hypothesis().rule(row) else { return };
        let children = || rule.children.iter().copied().enumerate();
        self.confirmed.grow(table.rows().len());
        if !self.confirmed.put(row.index()) {
            for (position, part) in
                children().map(|(at, child)| (at, Part::Child(child))).chain([(0, Part::Symbol(rule.symbol))])
            {
                self.uses.entry(part).or_default().push((row, position));
            }
        }
        let lhs = Lhs::new(rule.symbol, rule.children);
        for (position, child) in children() {
            let previous =
                self.occupants.insert((lhs.surrounding(position), rule.destination), child).unwrap_or(child);
            if previous != child {
                self.note_alike(child, previous);
                self.note_alike(previous, child);
            }
        }
    }

    fn note_alike(&mut self, state: State, other: State) {
        let alike = self.alike.entry(state).or_default();
        alike.retain(|&known| known != other);
        if alike.len() == ALIKE_STATES {
            alike.remove(0);
        }
        alike.push(other);
    }

    /// What similar rows say about a row's destination.
    pub fn votes(&self, table: &Table, row: Row) -> Vec<Vote> {
        let hypothesis = table.hypothesis();
        let vote = |swap: Swap| {
            let voter = swap.find(hypothesis, row)?;
            // Dozens of symbols may be alike, so among them only a row that the teacher has corrected gets a vote.
            let confirmed = matches!(swap.to, Part::Child(_)) && self.confirmed.contains(voter.index());
            let destination =
                (confirmed || self.witnesses.contains(voter.index())).then(|| table.destination(voter))?;
            let chance = match destination {
                Some(_) => self.likeness(hypothesis, swap.reversed(), voter),
                None => self.likeness(hypothesis, swap, row),
            };
            (chance > 0.0).then(|| Vote { destination, odds: chance / (1.0 - chance) })
        };
        self.swaps(hypothesis, row).filter_map(vote).take(VOTERS).collect()
    }

    /// The rows that are like a corrected row and lead elsewhere. If that row is live, missing ones are added.
    pub fn spread(&self, table: &mut Table, witness: Row, error_cost: f64) -> Vec<Row> {
        let (hypothesis, destination) = (table.hypothesis(), table.destination(witness));
        let least = (0.5 / error_cost).max(LEAST_CHANCE);
        let matters = |&swap: &Swap| match (swap.find(hypothesis, witness), destination) {
            (Some(row), _) if table.is_red(row) || table.destination(row) == destination => false,
            (Some(row), None) => self.likeness(hypothesis, swap.reversed(), row) >= least,
            (None, None) => false,
            (_, Some(_)) => self.likeness(hypothesis, swap, witness) >= least,
        };
        let lhs_numbers: Vec<_> = self
            .swaps(hypothesis, witness)
            .filter(matters)
            .map(|swap| swap.lhs(hypothesis, witness))
            .filter(|(_, children)| children.iter().all(|&child| table.is_active(child)))
            .collect();
        lhs_numbers.into_iter().map(|(symbol, children)| table.add_row(symbol, &children)).collect()
    }

    /// Each part of a row, with each part that could stand in for it.
    fn swaps<'a>(&'a self, hypothesis: &'a Dfta, row: Row) -> impl Iterator<Item = Swap> + 'a {
        let (symbol, children) = hypothesis.lhs(row);
        let alphabet = hypothesis.alphabet();
        let nearby = symbol.index().saturating_sub(NEARBY_SYMBOLS)
            ..alphabet.len().min(symbol.index() + NEARBY_SYMBOLS);
        let symbols = nearby
            .map(Symbol::at)
            .filter(move |&other| other != symbol && alphabet.rank(other) == children.len());
        let states = children.iter().enumerate().flat_map(move |(position, &child)| {
            let alike = self.alike.get(&child).into_iter().flatten().rev();
            alike.map(move |&other| Swap { from: Part::Child(child), to: Part::Child(other), position })
        });
        states.chain(symbols.map(move |other| Swap {
            from: Part::Symbol(symbol),
            to: Part::Symbol(other),
            position: 0,
        }))
    }

    /// The chance that a live row keeps its destination under a swap, judged from rows other than `except`.
    fn likeness(&self, hypothesis: &Dfta, swap: Swap, except: Row) -> f64 {
        let uses = self.uses.get(&swap.from).into_iter().flatten().rev().filter(|&&(row, _)| row != except);
        let (mut same, mut different) = (0.0, 0.0);
        for &(row, position) in uses.take(COMPARED_ROWS) {
            let other = Swap { position, ..swap }.find(hypothesis, row);
            match other.filter(|&other| hypothesis.destination(other) == hypothesis.destination(row)) {
                Some(other) => same += f64::from(self.confirmed.contains(other.index())),
                None if same == 0.0 && different == 2.0 => break,
                None => different += 1.0,
            }
        }
        same / (same + different + 1.0)
    }
}

impl Swap {
    fn reversed(self) -> Self {
        Self { from: self.to, to: self.from, ..self }
    }

    /// A row's left-hand side after the swap.
    fn lhs(self, hypothesis: &Dfta, row: Row) -> (Symbol, SmallVec<[State; 16]>) {
        let (mut symbol, children) = hypothesis.lhs(row);
        let mut children = SmallVec::from_slice(children);
        match self.to {
            Part::Symbol(other) => symbol = other,
            Part::Child(other) => children[self.position] = other,
        }
        (symbol, children)
    }

    fn find(self, hypothesis: &Dfta, row: Row) -> Option<Row> {
        // The first two cases copy nothing, and are all that words need.
        match (self.to, hypothesis.lhs(row)) {
            (Part::Symbol(other), (_, children)) => hypothesis.find_lhs(other, children),
            (Part::Child(other), (symbol, [_])) => hypothesis.find_lhs(symbol, &[other]),
            (_, (symbol, _)) => hypothesis.find_lhs(symbol, &self.lhs(hypothesis, row).1),
        }
    }
}
