//! The report's set C: labelled trees that every later hypothesis is checked against.

use std::collections::BTreeSet;

use arboracle_automata::{Interner, Query, State, Symbol};
use hashbrown::HashSet;

use super::run::Run;
use super::table::Table;

/// Kept examples. One is run again only when a transition that its last run read has changed.
#[derive(Default)]
pub struct Examples {
    labelled: Vec<(Query, bool)>,
    /// The examples that the current hypothesis is not known to get right.
    suspects: BTreeSet<usize>,
    sides: Interner<Symbol, State>,
    /// By left-hand side, the examples that read it.
    readers: Vec<Vec<u32>>,
}

impl Examples {
    pub fn keep(&mut self, query: Query, member: bool) {
        self.suspects.insert(self.labelled.len());
        self.labelled.push((query, member));
    }

    /// The report's PREVENT: of the oldest `most` examples that the hypothesis gets wrong, some that have no BLUE row
    /// in common, and so no error either.
    pub fn prevent(&mut self, table: &mut Table, most: usize) -> Vec<(Query, bool)> {
        for row in table.take_retargeted() {
            let (symbol, children) = table.hypothesis().lhs(row);
            if let Some(side) = self.sides.find(symbol, children) {
                self.suspects.extend(self.readers[side].drain(..).map(|example| example as usize));
            }
        }
        let (mut found, mut blamed, mut wrong) = (Vec::new(), HashSet::new(), 0);
        let mut next = 0;
        while let Some(&number) = self.suspects.range(next..).next().filter(|_| wrong < most) {
            next = number + 1;
            let (query, member) = self.labelled[number];
            let mut read = Vec::new();
            let accepted = Run::current(table).watch(query, &mut |symbol, children| {
                // A RED row keeps its target for good.
                if !table.hypothesis().find_lhs(symbol, children).is_some_and(|row| table.is_red(row)) {
                    read.push(self.sides.intern(symbol, children));
                }
            });
            self.readers.resize_with(self.sides.len(), Vec::new);
            if accepted == member {
                self.suspects.remove(&number);
                read.into_iter().for_each(|side| self.readers[side].push(number as u32));
                continue;
            }
            wrong += 1;
            if read.iter().all(|side| !blamed.contains(side)) {
                blamed.extend(read);
                found.push((query, member));
            }
        }
        found
    }
}
