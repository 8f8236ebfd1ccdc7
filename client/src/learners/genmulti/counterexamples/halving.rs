//! Finds, by halving, the row that a counterexample refutes.
//!
//! A *suspect* is a tree in a context that together have the counterexample's label, and lose it when the tree is
//! replaced by the RED tree of its state. The search narrows a suspect until its tree is a row. It moves along paths
//! and never unfolds a tree, so a shared subtree costs what one occurrence costs.

use std::ops::Range;

use arboracle_automata::{Context, Query, Tree};

use crate::learners::genmulti::table::Evaluator;
use crate::learners::genmulti::table::{Refutation, Table};
use crate::learners::genmulti::table_oracle::TableOracle;
use crate::{LearnError, Oracle};

/// A suspect, and a step from it towards the leaves.
struct Step {
    suspect: Query,
    /// Which child is next on the path.
    child: usize,
    /// That child's RED tree, in the child's context.
    replaced: Query,
}

/// One counterexample's search, along one path at a time.
struct Search {
    member: bool,
    path: Vec<Step>,
    /// The suspect at the end of the path.
    end: Query,
    /// The steps that are left to try. Each earlier step leads to a suspect, and the next later one does not.
    open: Range<usize>,
}

/// The report's MINIMIZE, for several counterexamples side by side.
pub async fn search<O: Oracle>(
    oracle: &mut TableOracle<'_, O>,
    counterexamples: &[(Tree, bool)],
) -> Result<Vec<Refutation>, LearnError> {
    let table = &mut oracle.table;
    let start = |&(tree, member): &(Tree, bool)| {
        let suspect = lowest_dead(table, tree);
        Search::new(table, suspect, member)
    };
    let mut searches: Vec<Search> = counterexamples.iter().map(start).collect();
    loop {
        let mut open: Vec<&mut Search> =
            searches.iter_mut().filter(|search| !search.path.is_empty()).collect();
        if open.is_empty() {
            break;
        }
        let steps: Vec<usize> = open.iter().map(|search| search.next_step(oracle)).collect();
        let queries: Vec<Query> =
            open.iter().zip(&steps).map(|(search, &step)| search.path[step].replaced).collect();
        for ((search, step), answer) in open.iter_mut().zip(steps).zip(oracle.ask(&queries).await?) {
            search.narrow(&mut oracle.table, step, answer);
        }
    }
    let table = &mut oracle.table;
    let cell = |Search { end, member, .. }: Search| {
        let row = table.row_of(end.tree).expect("a path ends at a tree whose children are RED");
        Refutation { row, column: table.add_column(end.context), value: member }
    };
    Ok(searches.into_iter().map(cell).collect())
}

impl Search {
    fn new(table: &mut Table, suspect: Query, member: bool) -> Self {
        let (path, end) = path(table, suspect);
        Self { member, open: 0..path.len(), path, end }
    }

    fn next_step<O: Oracle>(&self, oracle: &TableOracle<'_, O>) -> usize {
        let Range { start, end } = self.open;
        // Below a smallest counterexample the answers are free, and the lowest one usually decides.
        let is_free = end - start == self.path.len() && oracle.implied(self.path[end - 1].replaced).is_some();
        if is_free { end - 1 } else { start.midpoint(end) }
    }

    fn narrow(&mut self, table: &mut Table, step: usize, answer: bool) {
        self.open = if answer == self.member { self.open.start..step } else { step + 1..self.open.end };
        if !self.open.is_empty() {
            return;
        }
        let suspect = self.path.get(self.open.start).map_or(self.end, |Step { suspect, child, replaced }| {
            Query { tree: table.forest.with_child(suspect.tree, *child, replaced.tree), ..*suspect }
        });
        *self = Self::new(table, suspect, self.member);
    }
}

/// The first suspect: the lowest subtree for which the hypothesis has no transition, or else the whole tree.
fn lowest_dead(table: &mut Table, root: Tree) -> Query {
    let mut run = Evaluator::current(table);
    let (mut tree, mut turns) = (root, Vec::new());
    while let Some(child) = table.forest.children(tree).iter().position(|&child| run.state(child).is_none()) {
        turns.push((tree, child));
        tree = table.forest.children(tree)[child];
    }
    let context = turns
        .into_iter()
        .fold(Context::HOLE, |outer, (tree, child)| table.forest.descend(outer, tree, child));
    Query { context, tree }
}

/// The steps from a suspect with live children down to a row, always into the largest child that is not RED.
fn path(table: &mut Table, mut suspect: Query) -> (Vec<Step>, Query) {
    let mut run = Evaluator::current(table);
    let (mut tree, mut turns) = (suspect.tree, Vec::new());
    loop {
        let children = table.forest.children(tree).iter().copied().enumerate();
        let others = children.filter(|&(_, child)| table.state_of(child).is_none());
        let Some((position, child)) = others.max_by_key(|&(_, child)| table.forest.size(child)) else {
            break;
        };
        let state = run.state(child).expect("the search starts at the lowest dead subtree");
        turns.push((position, child, table.red_tree(state)));
        tree = child;
    }
    let steps = turns.into_iter().map(|(child, tree, red)| {
        let context = table.forest.descend(suspect.context, suspect.tree, child);
        let suspect = std::mem::replace(&mut suspect, Query { context, tree });
        Step { suspect, child, replaced: Query { context, tree: red } }
    });
    (steps.collect(), suspect)
}
