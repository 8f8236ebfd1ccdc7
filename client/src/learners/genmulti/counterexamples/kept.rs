//! The report's set C: labelled trees that every later hypothesis is checked against.

use std::collections::BTreeSet;

use arboracle_automata::{Interner, Query, State, Symbol};
use hashbrown::HashSet;

use crate::learners::genmulti::table::Evaluator;
use crate::learners::genmulti::table::Table;

/// Kept examples. One is run again only when a transition that its last run read has changed.
#[derive(Default)]
pub struct KeptExamples {
    labelled: Vec<(Query, bool)>,
    /// The examples that the current hypothesis is not known to get right.
    suspects: BTreeSet<usize>,
    lhs_numbers: Interner<Symbol, State>,
    /// By left-hand side, the examples that read it.
    readers: Vec<Vec<u32>>,
}

impl KeptExamples {
    pub fn keep(&mut self, query: Query, member: bool) {
        self.suspects.insert(self.labelled.len());
        self.labelled.push((query, member));
    }

    /// Looks at up to `most` examples that the hypothesis gets wrong, the oldest first. It gives only examples that
    /// share no BLUE row, since two that share one may be wrong for the same reason.
    pub fn wrong(&mut self, table: &mut Table, most: usize) -> Vec<(Query, bool)> {
        for row in table.take_redirected() {
            let (symbol, children) = table.hypothesis().lhs(row);
            if let Some(lhs) = self.lhs_numbers.find(symbol, children) {
                self.suspects.extend(self.readers[lhs].drain(..).map(|example| example as usize));
            }
        }
        let (mut found, mut blamed, mut wrong) = (Vec::new(), HashSet::new(), 0);
        let mut next = 0;
        while let Some(&number) = self.suspects.range(next..).next().filter(|_| wrong < most) {
            next = number + 1;
            let (query, member) = self.labelled[number];
            let mut read = Vec::new();
            let accepted = Evaluator::current(table).watch(query, &mut |symbol, children| {
                read.push(self.lhs_numbers.intern(symbol, children));
            });
            // A run does not look into a RED tree, whose state may be demoted all the same.
            if let Some(state) = table.state_of(query.tree) {
                let (symbol, children) = table.hypothesis().lhs(table.red_row(state));
                read.push(self.lhs_numbers.intern(symbol, children));
            }
            self.readers.resize_with(self.lhs_numbers.len(), Vec::new);
            let row_of = |table: &Table, lhs: usize| {
                let (symbol, children) = self.lhs_numbers.get(lhs);
                table.hypothesis().find_lhs(symbol, children)
            };
            if accepted == member {
                self.suspects.remove(&number);
                for lhs in read {
                    self.readers[lhs].push(number as u32);
                    if let Some(row) = row_of(table, lhs) {
                        table.note_passed(row);
                    }
                }
                continue;
            }
            wrong += 1;
            read.retain(|&lhs| !row_of(table, lhs).is_some_and(|row| table.is_red(row)));
            if read.iter().all(|lhs| !blamed.contains(lhs)) {
                blamed.extend(read);
                found.push((query, member));
            }
        }
        found
    }
}
