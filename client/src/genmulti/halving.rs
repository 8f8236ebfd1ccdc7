//! Finds, by halving, the row that a counterexample refutes.
//!
//! A *suspect* is a tree in a context that together have the counterexample's label, and lose it when the tree is
//! replaced by the RED tree of its state. The search narrows a suspect until its tree is a row. It moves along paths
//! and never unfolds a tree, so a shared subtree costs what one occurrence costs.

use arboracle_automata::{Context, Query, Tree};

use super::inquirer::Inquirer;
use super::run::Run;
use super::table::{Cell, Table};
use crate::{LearnError, Oracle};

/// A suspect, and a step from it towards the leaves.
struct Step {
    suspect: Query,
    /// Which child is next on the path.
    child: usize,
    /// That child's RED tree, in the child's context.
    replaced: Query,
}

/// The report's MINIMIZE: a cell that has the label `member`, where its row's target has the other label.
pub async fn search<O: Oracle>(
    inquirer: &mut Inquirer<'_, O>,
    counterexample: Tree,
    member: bool,
) -> Result<Cell, LearnError> {
    let mut suspect = lowest_dead(&mut inquirer.table, counterexample);
    loop {
        if let Some(row) = inquirer.table.row_of(suspect.tree) {
            return Ok((row, inquirer.table.add_column(suspect.context)));
        }
        let (path, end) = path(&mut inquirer.table, suspect);
        // Steps before `low` lead to suspects. The step at `high` does not, or is the end of the path.
        let (mut low, mut high) = (0, path.len());
        // Below a smallest counterexample the answers are free, and the lowest one usually decides.
        let mut next = Some(high - 1).filter(|&last| inquirer.implied(path[last].replaced).is_some());
        while low < high {
            let middle = next.take().unwrap_or((low + high) / 2);
            if inquirer.ask_one(path[middle].replaced).await? == member {
                high = middle;
            } else {
                low = middle + 1;
            }
        }
        suspect = path.get(low).map_or(end, |step| {
            let forest = &mut inquirer.table.forest;
            let mut children = forest.children(step.suspect.tree).to_vec();
            children[step.child] = step.replaced.tree;
            Query { tree: forest.add(forest.symbol(step.suspect.tree), &children), ..step.suspect }
        });
    }
}

/// The first suspect: the lowest subtree for which the hypothesis has no transition, or else the whole tree.
fn lowest_dead(table: &mut Table, root: Tree) -> Query {
    let mut run = Run::current(table);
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
    let mut run = Run::current(table);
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
