//! The four ways in which appendix A.1 of report 10-1 uses a counterexample in a full table.

use arboracle_automata::{Context, Query, State, Tree};

use super::filling::Filling;
use crate::learners::genmulti::counterexamples::splits;
use crate::learners::genmulti::settings::Method;
use crate::learners::genmulti::table::Evaluator;
use crate::learners::genmulti::table::{Cell, Column, Table};
use crate::learners::genmulti::table_oracle::TableOracle;
use crate::{LearnError, Oracle};

impl Method {
    /// Extends the table by what a counterexample shows. MINIMIZE leaves that to MAKEOD, and gives its cell.
    pub(super) async fn apply<O: Oracle>(
        self,
        oracle: &mut TableOracle<'_, O>,
        filling: &mut Filling,
        counterexample: Tree,
        member: bool,
    ) -> Result<Option<Cell>, LearnError> {
        // Where the table is not total, a counterexample may lack a row and no state.
        let lacks_row = Evaluator::current(&oracle.table).state(counterexample).is_none();
        match if lacks_row { Self::Minimize } else { self } {
            Self::Subtrees => join_subtrees(oracle, filling, counterexample).await?,
            Self::Contexts => join_contexts(oracle, filling, counterexample, false).await?,
            Self::OuterContexts => join_contexts(oracle, filling, counterexample, true).await?,
            Self::Minimize => return minimize(oracle, counterexample, member).await.map(Some),
        }
        Ok(None)
    }
}

/// The places where a counterexample has a BLUE subtree, smallest subtree first.
fn blue_splits(table: &mut Table, counterexample: Tree) -> Result<Vec<Query>, LearnError> {
    let mut splits = splits(&mut table.forest, counterexample)?;
    let is_red = |tree: Tree| table.state_of(tree).is_some();
    splits.retain(|split| {
        !is_red(split.tree) && table.forest.children(split.tree).iter().all(|&child| is_red(child))
    });
    splits.sort_by(|a, b| table.forest.compare(a.tree, b.tree));
    Ok(splits)
}

/// The same context around the RED tree of the subtree's state, unless that is the dead state.
fn with_red(table: &Table, split: Query) -> Option<Query> {
    Evaluator::current(table).state(split.tree).map(|state| Query { tree: table.red_tree(state), ..split })
}

/// The report's MINIMIZE: looks for a BLUE subtree that its RED tree cannot replace, else replaces one and goes on.
async fn minimize<O: Oracle>(
    oracle: &mut TableOracle<'_, O>,
    mut counterexample: Tree,
    member: bool,
) -> Result<Cell, LearnError> {
    loop {
        let mut smaller = None;
        for split in blue_splits(&mut oracle.table, counterexample)? {
            match with_red(&oracle.table, split) {
                Some(replaced) if oracle.ask(&[replaced]).await? == [member] => {
                    smaller = smaller.or(Some(replaced))
                }
                _ => {
                    let row = oracle.table.row_of(split.tree).expect("a BLUE tree has RED children");
                    return Ok((row, oracle.table.add_column(split.context)));
                }
            }
        }
        let Query { context, tree } = smaller.ok_or(LearnError::FALSE_COUNTEREXAMPLE)?;
        counterexample = oracle.table.forest.plug(context, tree);
    }
}

/// Methods (b1) and (b2). While no row splits, RED trees replace BLUE subtrees and bring further contexts.
async fn join_contexts<O: Oracle>(
    oracle: &mut TableOracle<'_, O>,
    filling: &mut Filling,
    mut counterexample: Tree,
    outer_only: bool,
) -> Result<(), LearnError> {
    loop {
        let TableOracle { table, trace, .. } = oracle;
        let blue = *blue_splits(table, counterexample)?.first().ok_or(LearnError::FALSE_COUNTEREXAMPLE)?;
        let replaced = with_red(table, blue).ok_or(LearnError::FALSE_COUNTEREXAMPLE)?;
        let mut splits = splits(&mut table.forest, counterexample)?;
        if let Some(start) = splits.iter().position(|&split| outer_only && split == blue) {
            splits.drain(start + 1..start + table.forest.size(blue.tree) as usize);
        }
        for split in splits {
            table.add_column(split.context);
        }
        trace.say(|| format!("MAKEOD: contexts of {} become columns", table.names().tree(counterexample)));
        counterexample = table.forest.plug(replaced.context, replaced.tree);
        if !filling.update(oracle).await?.is_empty() {
            return Ok(());
        }
    }
}

/// Method (a).
async fn join_subtrees<O: Oracle>(
    oracle: &mut TableOracle<'_, O>,
    filling: &mut Filling,
    counterexample: Tree,
) -> Result<(), LearnError> {
    if oracle.table.state_of(counterexample).is_some() {
        return Err(LearnError::BOTH_WAYS);
    }
    for tree in oracle.table.forest.subtrees([counterexample]) {
        let row = oracle.table.row_of(tree).expect("children join RED before their parents");
        if !oracle.table.is_red(row) {
            oracle.fill(vec![(row, Column::HOLE)]).await?;
            let state = filling.join(&mut oracle.table, row)?;
            oracle.trace.say(|| format!("MAKEOD: {} joins RED as q{}", oracle.table.name(row), state.0));
        }
    }
    Ok(())
}

/// The consistency check of method (a): adds a column that tells two RED trees with equal rows apart, if one does.
pub fn mend_inconsistency<O>(
    TableOracle { table, trace, .. }: &mut TableOracle<'_, O>,
) -> Result<bool, LearnError> {
    let Some(context) = inconsistency(table) else { return Ok(false) };
    let column = table.add_new_column(context)?;
    trace.say(|| {
        format!(
            "NEXTDIST: the table is inconsistent, so e{} = {} is added",
            column.0,
            table.names().context(context)
        )
    });
    Ok(true)
}

fn inconsistency(table: &mut Table) -> Option<Context> {
    let hypothesis = table.hypothesis();
    // The row of a RED tree leads to the first state that has its cells.
    let first_alike = |state: State| table.destination(table.red_row(state)).filter(|&first| first != state);
    let (row, hole, column) = table.rows().find_map(|row| {
        let (symbol, children) = hypothesis.lhs(row);
        children.iter().enumerate().find_map(|(hole, &child)| {
            let mut others = children.to_vec();
            others[hole] = first_alike(child)?;
            let other = hypothesis.find_lhs(symbol, &others)?;
            let column = table.columns().find(|&c| table.cell((row, c)) != table.cell((other, c)))?;
            Some((row, hole, column))
        })
    })?;
    let (outer, tree) = (table.context(column), table.tree(row));
    Some(table.forest.descend(outer, tree, hole))
}
