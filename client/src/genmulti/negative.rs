//! Prepares a full table so that closing it identifies the target from a separative negative sample.
//!
//! The sample's contexts tell all live states apart, and all live states but one occur among its subtrees. Two gaps
//! remain. A live state that no context accepts looks dead, so one *probe* finds a column for it. And most rows are
//! dead, so a few columns, the *screen*, show which rows deserve all the others.

use std::collections::BTreeMap;

use arboracle_automata::{Query, Tree};
use fixedbitset::FixedBitSet;

use super::full::CELL_LIMIT;
use super::inquirer::Inquirer;
use super::methods::splits;
use super::table::Column;
use crate::{LearnError, Oracle, tuples};

/// The subtrees of the sample that have one row.
#[derive(Default)]
struct Class {
    /// The columns in which the sample has one of them, and which one.
    places: Vec<(Column, Tree)>,
}

/// What the sample's subtrees do in the sample's contexts.
pub struct NegativeSearch {
    /// Columns in one of which every live state has a 1, if it has one at all.
    pub screen: Vec<Column>,
    /// Trees without a 1, one of which is live if any such tree is.
    doubtful: Vec<Tree>,
}

impl NegativeSearch {
    /// Adds the sample's contexts to the table, and classifies its subtrees by them.
    pub async fn new<O: Oracle>(
        inquirer: &mut Inquirer<'_, O>,
        rejected: &[Tree],
    ) -> Result<Self, LearnError> {
        let table = &mut inquirer.table;
        let subtrees = table.forest.subtrees(rejected.iter().copied());
        let mut places = Vec::new();
        for &tree in rejected {
            for Query { context, tree } in splits(&mut table.forest, tree)? {
                places.push((table.add_column(context), tree));
            }
            let cells = subtrees.len() * table.columns().len();
            LearnError::check_size("cells for the negative sample", cells as u64, CELL_LIMIT)?;
        }
        let contexts = table.columns().map(|column| table.context(column));
        let queries: Vec<Query> =
            contexts.flat_map(|context| subtrees.iter().map(move |&tree| Query { context, tree })).collect();
        let mut rows = vec![FixedBitSet::with_capacity(table.columns().len()); subtrees.len()];
        for (number, member) in inquirer.ask(&queries).await?.into_iter().enumerate() {
            rows[number % subtrees.len()].set(number / subtrees.len(), member);
        }

        let mut classes: BTreeMap<&FixedBitSet, Class> = BTreeMap::new();
        for (column, tree) in places {
            classes
                .entry(&rows[subtrees.partition_point(|&other| other < tree)])
                .or_default()
                .places
                .push((column, tree));
        }
        let zero =
            classes.remove(&FixedBitSet::with_capacity(inquirer.table.columns().len())).unwrap_or_default();

        // A live state without a 1 differs from each other one in a context where the sample has it and the other has a 1.
        let rarest = classes.keys().min_by_key(|row| row.count_ones(..));
        let doubtful =
            zero.places.iter().filter(|(column, _)| rarest.is_none_or(|row| row.contains(column.index())));
        let mut doubtful: Vec<Tree> = doubtful.map(|&(_, tree)| tree).collect();
        doubtful.sort_unstable();
        doubtful.dedup();
        Ok(Self { screen: screen(&classes).unwrap_or_else(|| inquirer.table.columns().collect()), doubtful })
    }

    /// In a closed table, looks for a live tree without a 1, and adds a column in which it has one.
    pub async fn probe<O: Oracle>(&self, inquirer: &mut Inquirer<'_, O>) -> Result<bool, LearnError> {
        let table = &inquirer.table;
        let is_live =
            |&state: &_| self.screen.iter().any(|&column| table.red_cell(state, column) == Some(true));
        let live: Vec<Tree> =
            table.hypothesis().states().filter(is_live).map(|state| table.red_tree(state)).collect();
        let alphabet = table.alphabet().clone();
        let contexts: Vec<_> = self.screen.iter().map(|&column| table.context(column)).collect();
        for &tree in &self.doubtful {
            for symbol in alphabet.symbols() {
                let forest = &mut inquirer.table.forest;
                let parents: Vec<Tree> = tuples::with_newest(&live, tree, alphabet.rank(symbol))
                    .map(|children| forest.add(symbol, &children))
                    .collect();
                let queries: Vec<Query> = contexts
                    .iter()
                    .flat_map(|&context| parents.iter().map(move |&tree| Query { context, tree }))
                    .collect();
                let answers = inquirer.ask(&queries).await?;
                let Some((found, _)) = queries.into_iter().zip(answers).find(|&(_, member)| member) else {
                    continue;
                };
                let table = &mut inquirer.table;
                let hole = table.forest.children(found.tree).iter().position(|&child| child == tree);
                let context = table.forest.descend(
                    found.context,
                    found.tree,
                    hole.expect("each parent holds the tree"),
                );
                table.add_column(context);
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// Few columns that hold a 1 for every state that has one, given the classes that have one.
fn screen(classes: &BTreeMap<&FixedBitSet, Class>) -> Option<Vec<Column>> {
    // The one state that the sample may lack has a 1 in a place of each other live state.
    let mut screen: Vec<Column> =
        classes.values().min_by_key(|class| class.places.len())?.places.iter().map(|p| p.0).collect();
    screen.push(Column::HOLE);
    let mut missed: Vec<&FixedBitSet> = classes.keys().copied().collect();
    loop {
        missed.retain(|row| screen.iter().all(|column| !row.contains(column.index())));
        let Some(first) = missed.first() else { break };
        screen.extend(
            first
                .ones()
                .max_by_key(|&column| missed.iter().filter(|row| row.contains(column)).count())
                .map(Column::at),
        );
    }
    screen.sort_unstable();
    screen.dedup();
    Some(screen)
}
