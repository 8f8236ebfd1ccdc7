//! The four ways in which appendix A.1 of report 10-1 uses a counterexample in a full table.

use arboracle_automata::{Context, Forest, Query, State, Tree};

use super::inquirer::Inquirer;
use super::run::Run;
use super::table::{Cell, Table};
use crate::{LearnError, Oracle};

/// The most nodes of a counterexample that these methods unfold.
const NODE_LIMIT: u64 = 100_000;

/// How the learner with a full table uses a counterexample.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Method {
    /// (a) Its subtrees join RED, and a consistency check finds the columns.
    Subtrees,
    /// (b1) All its contexts become columns.
    Contexts,
    /// (b2) Its contexts become columns, but for those whose hole lies strictly inside one BLUE subtree.
    OuterContexts,
    /// (c) The procedure MINIMIZE finds one column.
    #[default]
    Minimize,
}

/// Every way to split a tree into a context and a subtree, each node before its children.
pub fn splits(forest: &mut Forest, root: Tree) -> Result<Vec<Query>, LearnError> {
    LearnError::check_size("nodes of an unfolded example", forest.size(root), NODE_LIMIT)?;
    let (mut splits, mut stack) = (Vec::new(), vec![Query::from(root)]);
    while let Some(split) = stack.pop() {
        splits.push(split);
        for (position, tree) in forest.children(split.tree).to_vec().into_iter().enumerate().rev() {
            stack.push(Query { context: forest.descend(split.context, split.tree, position), tree });
        }
    }
    Ok(splits)
}

/// The places where a counterexample has a BLUE subtree, smallest subtree first.
pub fn blue_splits(table: &mut Table, counterexample: Tree) -> Result<Vec<Query>, LearnError> {
    let mut splits = splits(&mut table.forest, counterexample)?;
    let is_red = |tree: Tree| table.state_of(tree).is_some();
    splits.retain(|split| {
        !is_red(split.tree) && table.forest.children(split.tree).iter().all(|&child| is_red(child))
    });
    splits.sort_by(|a, b| table.forest.compare(a.tree, b.tree));
    Ok(splits)
}

/// The same context around the RED tree of the subtree's state, unless that is the dead state.
pub fn with_red(table: &Table, split: Query) -> Option<Query> {
    Run::current(table).state(split.tree).map(|state| Query { tree: table.red_tree(state), ..split })
}

/// The report's MINIMIZE: looks for a BLUE subtree that its RED tree cannot replace, else replaces one and goes on.
pub async fn minimize<O: Oracle>(
    inquirer: &mut Inquirer<'_, O>,
    mut counterexample: Tree,
    member: bool,
) -> Result<Cell, LearnError> {
    loop {
        let mut smaller = None;
        for split in blue_splits(&mut inquirer.table, counterexample)? {
            match with_red(&inquirer.table, split) {
                Some(replaced) if inquirer.ask_one(replaced).await? == member => {
                    smaller = smaller.or(Some(replaced))
                }
                _ => {
                    let row = inquirer.table.row_of(split.tree).expect("a BLUE tree has RED children");
                    return Ok((row, inquirer.table.add_column(split.context)));
                }
            }
        }
        let Query { context, tree } = smaller.ok_or(LearnError::FALSE_COUNTEREXAMPLE)?;
        counterexample = inquirer.table.forest.plug(context, tree);
    }
}

/// The contexts of a counterexample. With `blue`, not those whose hole lies strictly inside that subtree.
pub fn contexts(
    forest: &mut Forest,
    counterexample: Tree,
    blue: Option<Query>,
) -> Result<Vec<Context>, LearnError> {
    let mut splits = splits(forest, counterexample)?;
    if let Some(start) = splits.iter().position(|&split| Some(split) == blue) {
        splits.drain(start + 1..start + forest.size(splits[start].tree) as usize);
    }
    Ok(splits.into_iter().map(|split| split.context).collect())
}

/// The consistency check: a context that tells two RED trees with equal rows apart.
pub fn inconsistency(table: &mut Table) -> Option<Context> {
    let hypothesis = table.hypothesis();
    // The row of a RED tree leads to the first state that has its cells.
    let first_alike = |state: State| table.target(table.red_row(state)).filter(|&first| first != state);
    let (row, hole, column) = table.rows().find_map(|row| {
        let (symbol, children) = hypothesis.side(row);
        children.iter().enumerate().find_map(|(hole, &child)| {
            let mut others = children.to_vec();
            others[hole] = first_alike(child)?;
            let other = hypothesis.find_side(symbol, &others)?;
            let column = table.columns().find(|&c| table.cell((row, c)) != table.cell((other, c)))?;
            Some((row, hole, column))
        })
    })?;
    let (outer, tree) = (table.context(column), table.tree(row));
    Some(table.forest.descend(outer, tree, hole))
}
