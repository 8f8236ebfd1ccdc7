//! The report's set C: labelled trees that every later hypothesis is checked against.

use std::collections::BTreeSet;

use arboracle_automata::{Interner, Query, State, Symbol};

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

    /// The report's PREVENT: the oldest example that the hypothesis gets wrong, with its label.
    pub fn prevent(&mut self, table: &mut Table) -> Option<(Query, bool)> {
        for row in table.take_retargeted() {
            let (symbol, children) = table.hypothesis().side(row);
            if let Some(side) = self.sides.find(symbol, children) {
                self.suspects.extend(self.readers[side].drain(..).map(|example| example as usize));
            }
        }
        let mut quick = Run::current(table);
        while let Some(&number) = self.suspects.first() {
            let (query, member) = self.labelled[number];
            if quick.accepts(query) != member {
                return Some((query, member));
            }
            Run::current(table).watch(query, &mut |symbol, children| {
                let side = self.sides.intern(symbol, children);
                self.readers.resize_with(self.sides.len(), Vec::new);
                self.readers[side].push(number as u32);
            });
            self.suspects.remove(&number);
        }
        None
    }
}
