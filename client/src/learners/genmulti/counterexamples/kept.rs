//! The report's set C: labelled trees that every later hypothesis is checked against.

use std::collections::BTreeSet;

use arboracle_automata::{Interner, Query, State, Symbol};
use hashbrown::HashSet;

use crate::learners::genmulti::table::{Evaluator, Row, Table};

/// Kept examples. One is run again only when a transition that its last run read has changed.
#[derive(Default)]
pub struct KeptExamples {
    labelled: Vec<(Query, bool)>,
    /// The examples that the current hypothesis is not known to get right.
    suspects: BTreeSet<usize>,
    /// The left-hand sides that had no row when an example read them.
    rowless: Interner<Symbol, State>,
    /// By [`Lhs::number`]: the examples that have read each left-hand side.
    readers: Vec<Vec<u32>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Lhs {
    Row(Row),
    Rowless(usize),
}

impl Lhs {
    /// Both kinds share one list, in which they take turns.
    fn number(self) -> usize {
        match self {
            Self::Row(row) => 2 * row.index(),
            Self::Rowless(number) => 2 * number + 1,
        }
    }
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
            for lhs in
                self.rowless.find(symbol, children).map(Lhs::Rowless).into_iter().chain([Lhs::Row(row)])
            {
                let readers = self.readers.get_mut(lhs.number()).map(std::mem::take).unwrap_or_default();
                self.suspects.extend(readers.into_iter().map(|number| number as usize));
            }
        }
        let (mut found, mut blamed, mut wrong) = (Vec::new(), HashSet::new(), 0);
        let (mut next, mut read) = (0, Vec::new());
        while let Some(&number) = self.suspects.range(next..).next().filter(|_| wrong < most) {
            next = number + 1;
            let (query, member) = self.labelled[number];
            read.clear();
            let accepted = Evaluator::current(table).watch(query, &mut |lhs| {
                read.push(match lhs {
                    Ok(row) => Lhs::Row(row),
                    Err((symbol, children)) => Lhs::Rowless(self.rowless.intern(symbol, children)),
                });
            });
            // A run does not look into a RED tree, whose state may be demoted all the same.
            read.extend(table.state_of(query.tree).map(|state| Lhs::Row(table.red_row(state))));
            if accepted == member {
                self.suspects.remove(&number);
                self.readers.resize_with(2 * table.rows().len().max(self.rowless.len()), Vec::new);
                for &lhs in &read {
                    self.readers[lhs.number()].push(number as u32);
                    if let Lhs::Row(row) = lhs {
                        table.note_passed(row);
                    }
                }
                continue;
            }
            wrong += 1;
            read.retain(|&lhs| !matches!(lhs, Lhs::Row(row) if table.is_red(row)));
            if read.iter().all(|lhs| !blamed.contains(lhs)) {
                blamed.extend(read.iter().copied());
                found.push((query, member));
            }
        }
        found
    }
}
