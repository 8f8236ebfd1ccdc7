//! Finds counterexamples with membership queries and a positive sample.
//!
//! If the sample is representative and the hypothesis accepts it but is wrong, one of three tests fails. A subtree of
//! the sample differs in some column from the RED tree of its state. Or a dead row is taken for a live state. Or the
//! hypothesis merges states, and then some subtree cannot stand in for another of the same state. That swap makes the
//! parent node dead, so one context for each distinct parent is enough.

use arboracle_automata::{Context, Query, State, Tree};
use hashbrown::HashMap;

use super::inquirer::{Inquirer, product};
use super::run::Run;
use super::table::Table;
use crate::{LearnError, Oracle};

/// The sizes of the first and the largest batch of swaps. Batches double, so a test that fails early wastes little.
const BATCHES: (usize, usize) = (64, 1 << 18);

pub struct PositiveSearch {
    subtrees: Vec<Tree>,
    /// Each child of each distinct subtree, in one context that the sample has for it.
    places: Vec<Query>,
    /// The place at which the last search stopped.
    next: usize,
}

impl PositiveSearch {
    pub fn new(table: &mut Table, members: &[Tree]) -> Self {
        let forest = &mut table.forest;
        let subtrees = forest.subtrees(members.iter().copied());
        let mut contexts: HashMap<Tree, Context> =
            members.iter().map(|&tree| (tree, Context::HOLE)).collect();
        let mut places = Vec::new();
        for &parent in subtrees.iter().rev() {
            for (position, tree) in forest.children(parent).to_vec().into_iter().enumerate() {
                let context = forest.descend(contexts[&parent], parent, position);
                contexts.entry(tree).or_insert(context);
                places.push(Query { context, tree });
            }
        }
        places.reverse();
        Self { subtrees, places, next: 0 }
    }

    /// Keeps counterexamples to a hypothesis that accepts the sample, and says whether it found any.
    pub async fn search<O: Oracle>(&mut self, inquirer: &mut Inquirer<'_, O>) -> Result<bool, LearnError> {
        let table = &inquirer.table;
        let mut run = Run::current(table);
        // Method (a) has RED trees with equal rows, and their rows lead to the first of them.
        let mut state_of = |tree| table.target(table.red_row(run.state(tree)?));
        let states: States = self.subtrees.iter().map(|&tree| (tree, state_of(tree))).collect();
        Ok(inquirer.test(&self.subtree_rows(&inquirer.table)).await?
            || inquirer.test(&self.rows_in_place(&inquirer.table, &states)).await?
            || self.swap(inquirer, &states).await?)
    }

    /// The sample's subtrees in every column, and RED too: the hypothesis need not predict RED's own cells.
    fn subtree_rows(&self, table: &Table) -> Vec<Query> {
        let red = table.hypothesis().states().map(|state| table.red_tree(state));
        product(&table.contexts(), &red.chain(self.subtrees.iter().copied()).collect::<Vec<_>>())
    }

    /// Each row that has no 1, in a context that the sample has for its target.
    fn rows_in_place(&self, table: &Table, states: &States) -> Vec<Query> {
        let contexts: HashMap<_, _> =
            self.places.iter().map(|place| (states[&place.tree], place.context)).collect();
        let rows = table.rows().filter(|&row| !table.is_live(row));
        rows.filter_map(|row| {
            Some(Query { context: *contexts.get(&table.target(row))?, tree: table.tree(row) })
        })
        .collect()
    }

    /// Tries, in each place, every subtree with the same state.
    async fn swap<O: Oracle>(
        &mut self,
        inquirer: &mut Inquirer<'_, O>,
        states: &States,
    ) -> Result<bool, LearnError> {
        let mut alike: HashMap<_, Vec<Tree>> = HashMap::new();
        for &tree in &self.subtrees {
            alike.entry(states[&tree]).or_default().push(tree);
        }
        let (mut swaps, mut batch) = (Vec::new(), BATCHES.0);
        for left in (0..self.places.len()).rev() {
            let Query { context, tree } = self.places[self.next];
            self.next = (self.next + 1) % self.places.len();
            swaps.extend(alike[&states[&tree]].iter().map(|&tree| Query { context, tree }));
            if swaps.len() >= batch || left == 0 {
                if inquirer.test(&swaps).await? {
                    return Ok(true);
                }
                swaps.clear();
                batch = (2 * batch).min(BATCHES.1);
            }
        }
        Ok(false)
    }
}

/// The hypothesis's state for each subtree of the sample.
type States = HashMap<Tree, Option<State>>;
