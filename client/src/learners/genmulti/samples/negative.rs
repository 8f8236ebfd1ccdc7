//! Finds every state with membership queries and a separative negative sample.
//!
//! For any two live states, the sample has a subtree of one in a context, its *place*, that accepts the other. So all
//! live states but one occur among its subtrees, and trees that look alike need only be tried in each other's places.
//! One gap remains: a live state that no place accepts looks dead, and a *probe* finds a column for it.

use std::collections::BTreeMap;

use arboracle_automata::{Context, Query, State, Tree};

use super::suite::Suite;
use crate::learners::genmulti::counterexamples::splits;
use crate::learners::genmulti::table::{Column, Table};
use crate::learners::genmulti::table_oracle::TableOracle;
use crate::learners::tuples;
use crate::{LearnError, Oracle};

/// The most nodes of the unfolded sample.
const NODE_LIMIT: u64 = 2_000_000;

/// Subtrees of the sample that have one row, each with one of its places.
type Class = Vec<Query>;

pub struct NegativeSearch {
    /// By their rows in the first columns: the classes that have a 1.
    classes: BTreeMap<Vec<bool>, Class>,
    /// Trees without a 1, one of which is live if any such tree is.
    doubtful: Vec<Tree>,
}

impl NegativeSearch {
    /// Adds columns until the table tells the sample's subtrees apart, and the one other state from the dead state.
    pub async fn new<O: Oracle>(
        oracle: &mut TableOracle<'_, O>,
        rejected: &[Tree],
    ) -> Result<Self, LearnError> {
        let forest = &mut oracle.table.forest;
        let nodes = rejected.iter().map(|&tree| forest.size(tree)).fold(0, u64::saturating_add);
        LearnError::check_size("nodes of the unfolded negative sample", nodes, NODE_LIMIT)?;
        let places: Vec<Vec<Query>> =
            rejected.iter().map(|&tree| splits(forest, tree)).collect::<Result<_, _>>()?;
        let mut classes =
            refine(oracle, BTreeMap::from([(Vec::new(), places.concat())]), Context::HOLE).await?;
        while let Some(Query { context, .. }) = first_member(oracle, swaps(&classes)).await? {
            oracle.table.add_new_column(context)?;
            classes = refine(oracle, classes, context).await?;
        }

        let zero = classes.remove(&vec![false; oracle.table.columns().len()]).unwrap_or_default();
        let smallest = classes.values().min_by_key(|class| class.len());
        // A state that is missing from the sample has a 1 in a place of every other live state.
        for place in smallest.unwrap_or(&zero) {
            oracle.table.add_column(place.context);
        }
        // A live state that still has no 1 has, for each other one, a place that accepts the other.
        let mut doubtful = distinct(zero.iter().map(|place| place.tree));
        for class in classes.values() {
            let queries: Vec<Query> =
                zero.iter().map(|&place| Query { tree: class[0].tree, ..place }).collect();
            let accepting = zero.iter().zip(oracle.ask(&queries).await?).filter(|&(_, member)| member);
            doubtful =
                std::cmp::min_by_key(doubtful, distinct(accepting.map(|(place, _)| place.tree)), Vec::len);
            if doubtful.is_empty() {
                break;
            }
        }
        Ok(Self { classes, doubtful })
    }

    /// Each row, in the places of its destination.
    pub fn suite(&self, table: &Table) -> Suite {
        Suite::new(self.classes.iter().map(|(cells, class)| {
            let has_cells =
                |state| (0..).zip(cells).all(|(c, &cell)| table.red_cell(state, Column(c)) == Some(cell));
            let rows = table.rows().filter(|&row| table.destination(row).is_some_and(has_cells));
            (distinct(class.iter().map(|place| place.context)), rows.map(|row| table.tree(row)).collect())
        }))
    }

    /// Looks, once, for a live tree without a 1. Adds a column in which it has one, and says whether it did.
    pub async fn probe<O: Oracle>(&mut self, oracle: &mut TableOracle<'_, O>) -> Result<bool, LearnError> {
        let table = &oracle.table;
        let is_live =
            |&state: &State| table.columns().any(|column| table.red_cell(state, column) == Some(true));
        let live: Vec<Tree> =
            table.hypothesis().states().filter(is_live).map(|state| table.red_tree(state)).collect();
        let (alphabet, contexts) = (table.alphabet().clone(), table.contexts());
        for tree in std::mem::take(&mut self.doubtful) {
            if first_member(oracle, Suite::new([(contexts.clone(), vec![tree])])).await?.is_some() {
                continue;
            }
            for symbol in alphabet.symbols() {
                let tuples = tuples::with_newest(&live, tree, alphabet.rank(symbol));
                let parents: Vec<Tree> =
                    tuples.map(|children| oracle.table.forest.add(symbol, &children)).collect();
                let Some(found) = first_member(oracle, Suite::new([(contexts.clone(), parents)])).await?
                else {
                    continue;
                };
                let forest = &mut oracle.table.forest;
                let hole = forest.children(found.tree).iter().take_while(|&&child| child != tree).count();
                let context = forest.descend(found.context, found.tree, hole);
                let column = oracle.table.add_column(context);
                oracle.trace.say(|| {
                    format!("NEXTDIST: e{} shows that {} is live", column.0, oracle.table.names().tree(tree))
                });
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// Splits each class by one more column.
async fn refine<O: Oracle>(
    oracle: &mut TableOracle<'_, O>,
    classes: BTreeMap<Vec<bool>, Class>,
    context: Context,
) -> Result<BTreeMap<Vec<bool>, Class>, LearnError> {
    let trees = distinct(classes.values().flatten().map(|place| place.tree));
    let answers = oracle.ask(&Vec::from_iter(trees.iter().map(|&tree| Query { context, tree }))).await?;
    let mut refined = BTreeMap::new();
    for (cells, class) in classes {
        let (ones, zeros): (Class, Class) =
            class.into_iter().partition(|place| answers[trees.partition_point(|&tree| tree < place.tree)]);
        for (cell, part) in [(false, zeros), (true, ones)].into_iter().filter(|(_, part)| !part.is_empty()) {
            refined.insert([cells.as_slice(), &[cell]].concat(), part);
        }
    }
    Ok(refined)
}

/// Each tree of a class in each place of that class. A member among them splits the class.
fn swaps(classes: &BTreeMap<Vec<bool>, Class>) -> Suite {
    Suite::new(classes.values().rev().map(|class| {
        (distinct(class.iter().map(|place| place.context)), distinct(class.iter().map(|place| place.tree)))
    }))
}

async fn first_member<O: Oracle>(
    oracle: &mut TableOracle<'_, O>,
    mut suite: Suite,
) -> Result<Option<Query>, LearnError> {
    while let Some(queries) = suite.next_batch()? {
        if let Some(found) = oracle.ask(&queries).await?.iter().position(|&member| member) {
            return Ok(Some(queries[found]));
        }
    }
    Ok(None)
}

fn distinct<T: Ord>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut items: Vec<T> = items.collect();
    items.sort_unstable();
    items.dedup();
    items
}
