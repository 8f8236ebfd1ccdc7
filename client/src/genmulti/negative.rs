//! Finds every state with membership queries and a separative negative sample.
//!
//! For any two live states, the sample has a subtree of one in a context, its *place*, that accepts the other. So all
//! live states but one occur among its subtrees, and trees that look alike need only be tried in each other's places.
//! One gap remains: a live state that no place accepts looks dead, and a *probe* finds a column for it.

use std::collections::BTreeMap;

use arboracle_automata::{Context, Query, State, Tree};

use super::inquirer::{Inquirer, product};
use super::methods::splits;
use super::table::Column;
use crate::{LearnError, Oracle, tuples};

/// The most nodes of the unfolded sample.
const NODE_LIMIT: u64 = 2_000_000;

/// The sizes of the first and the largest batch. Batches double, so a class that splits early wastes little.
const BATCHES: (usize, usize) = (64, 1 << 18);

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
        inquirer: &mut Inquirer<'_, O>,
        rejected: &[Tree],
    ) -> Result<Self, LearnError> {
        let forest = &mut inquirer.table.forest;
        let nodes = rejected.iter().map(|&tree| forest.size(tree)).fold(0, u64::saturating_add);
        LearnError::check_size("nodes of the unfolded negative sample", nodes, NODE_LIMIT)?;
        let places: Vec<Vec<Query>> =
            rejected.iter().map(|&tree| splits(forest, tree)).collect::<Result<_, _>>()?;
        let mut classes =
            refine(inquirer, BTreeMap::from([(Vec::new(), places.concat())]), Context::HOLE).await?;
        while let Some(context) = first_split(inquirer, &classes).await? {
            inquirer.table.add_new_column(context)?;
            classes = refine(inquirer, classes, context).await?;
        }

        let zero = classes.remove(&vec![false; inquirer.table.columns().len()]).unwrap_or_default();
        let smallest = classes.values().min_by_key(|class| class.len());
        // A state that is missing from the sample has a 1 in a place of every other live state.
        for place in smallest.unwrap_or(&zero) {
            inquirer.table.add_column(place.context);
        }
        // A live state that still has no 1 has, for each other one, a place that accepts the other.
        let mut doubtful = distinct(zero.iter().map(|place| place.tree));
        for class in classes.values() {
            let queries: Vec<Query> =
                zero.iter().map(|&place| Query { tree: class[0].tree, ..place }).collect();
            let accepting = zero.iter().zip(inquirer.ask(&queries).await?).filter(|&(_, member)| member);
            doubtful =
                std::cmp::min_by_key(doubtful, distinct(accepting.map(|(place, _)| place.tree)), Vec::len);
            if doubtful.is_empty() {
                break;
            }
        }
        Ok(Self { classes, doubtful })
    }

    /// Tries each row in the places of its target, keeps the counterexamples, and says whether there was one.
    pub async fn search<O: Oracle>(&self, inquirer: &mut Inquirer<'_, O>) -> Result<bool, LearnError> {
        for (cells, class) in &self.classes {
            let table = &inquirer.table;
            let has_cells =
                |state| (0..).zip(cells).all(|(c, &cell)| table.red_cell(state, Column(c)) == Some(cell));
            let rows = table.rows().filter(|&row| table.target(row).is_some_and(has_cells));
            let trees: Vec<Tree> = rows.map(|row| table.tree(row)).collect();
            for contexts in
                distinct(class.iter().map(|place| place.context)).chunks(BATCHES.1 / trees.len().max(1) + 1)
            {
                if inquirer.test(&product(contexts, &trees)).await? {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// Looks, once, for a live tree without a 1. Adds a column in which it has one, and says whether it did.
    pub async fn probe<O: Oracle>(&mut self, inquirer: &mut Inquirer<'_, O>) -> Result<bool, LearnError> {
        let table = &inquirer.table;
        let is_live =
            |&state: &State| table.columns().any(|column| table.red_cell(state, column) == Some(true));
        let live: Vec<Tree> =
            table.hypothesis().states().filter(is_live).map(|state| table.red_tree(state)).collect();
        let (alphabet, contexts) = (table.alphabet().clone(), table.contexts());
        for tree in std::mem::take(&mut self.doubtful) {
            if inquirer.ask(&product(&contexts, &[tree])).await?.contains(&true) {
                continue;
            }
            for symbol in alphabet.symbols() {
                let tuples = tuples::with_newest(&live, tree, alphabet.rank(symbol));
                let parents: Vec<Tree> =
                    tuples.map(|children| inquirer.table.forest.add(symbol, &children)).collect();
                let Some(found) = first_member(inquirer, product(&contexts, &parents)).await? else {
                    continue;
                };
                let forest = &mut inquirer.table.forest;
                let hole = forest.children(found.tree).iter().take_while(|&&child| child != tree).count();
                let context = forest.descend(found.context, found.tree, hole);
                let column = inquirer.table.add_column(context);
                inquirer.trace.say(|| {
                    format!(
                        "NEXTDIST: e{} shows that {} is live",
                        column.0,
                        inquirer.table.names().tree(tree)
                    )
                });
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// Splits each class by one more column.
async fn refine<O: Oracle>(
    inquirer: &mut Inquirer<'_, O>,
    classes: BTreeMap<Vec<bool>, Class>,
    context: Context,
) -> Result<BTreeMap<Vec<bool>, Class>, LearnError> {
    let trees = distinct(classes.values().flatten().map(|place| place.tree));
    let answers = inquirer.ask(&product(&[context], &trees)).await?;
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

/// A place that accepts another tree of its own class.
async fn first_split<O: Oracle>(
    inquirer: &mut Inquirer<'_, O>,
    classes: &BTreeMap<Vec<bool>, Class>,
) -> Result<Option<Context>, LearnError> {
    for class in classes.values().rev() {
        let trees = distinct(class.iter().map(|place| place.tree));
        let contexts = distinct(class.iter().map(|place| place.context));
        let (mut rest, mut batch) = (contexts.as_slice(), BATCHES.0);
        while let Some(contexts) =
            rest.split_off(..batch.div_ceil(trees.len()).min(rest.len())).filter(|c| !c.is_empty())
        {
            if let Some(found) = first_member(inquirer, product(contexts, &trees)).await? {
                return Ok(Some(found.context));
            }
            batch = (2 * batch).min(BATCHES.1);
        }
    }
    Ok(None)
}

async fn first_member<O: Oracle>(
    inquirer: &mut Inquirer<'_, O>,
    queries: Vec<Query>,
) -> Result<Option<Query>, LearnError> {
    let answers = inquirer.ask(&queries).await?;
    Ok(queries.into_iter().zip(answers).find_map(|(query, member)| member.then_some(query)))
}

fn distinct<T: Ord>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut items: Vec<T> = items.collect();
    items.sort_unstable();
    items.dedup();
    items
}
