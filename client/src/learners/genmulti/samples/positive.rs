//! Finds counterexamples with membership queries and a positive sample.
//!
//! If the sample is representative and the hypothesis accepts it but is wrong, one of three tests fails. A subtree of
//! the sample differs in some column from the RED tree of its state. Or a dead row is taken for a live state. Or the
//! hypothesis merges states, and then some subtree cannot stand in for another of the same state. That swap makes the
//! parent node dead, so one context for each distinct parent is enough.

use std::collections::BTreeMap;

use arboracle_automata::{Context, Query, State, Tree};
use hashbrown::HashMap;

use super::suite::Suite;
use crate::learners::genmulti::table::Evaluator;
use crate::learners::genmulti::table::Table;

pub struct PositiveSearch {
    subtrees: Vec<Tree>,
    /// Each child of each distinct subtree, in one context that the sample has for it.
    places: Vec<Query>,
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
        Self { subtrees, places }
    }

    /// The tests of a hypothesis that accepts the sample.
    pub fn suite(&self, table: &Table) -> Suite {
        let mut run = Evaluator::current(table);
        // Method (a) has RED trees with equal rows, and their rows lead to the first of them.
        let mut state_of = |tree| table.destination(table.red_row(run.state(tree)?));
        let mut classes: BTreeMap<Option<State>, (Vec<Context>, Vec<Tree>)> = BTreeMap::new();
        for &tree in &self.subtrees {
            classes.entry(state_of(tree)).or_default().1.push(tree);
        }
        for place in &self.places {
            classes.entry(state_of(place.tree)).or_default().0.push(place.context);
        }

        // RED is among them, because the hypothesis need not predict RED's own cells.
        let red = table.hypothesis().states().map(|state| table.red_tree(state));
        let mut groups = vec![(table.contexts(), red.chain(self.subtrees.iter().copied()).collect())];
        for row in table.rows().filter(|&row| !table.is_live(row)) {
            let place = classes.get(&table.destination(row)).and_then(|(contexts, _)| contexts.first());
            groups.extend(place.map(|&context| (vec![context], vec![table.tree(row)])));
        }
        Suite::new(groups.into_iter().chain(classes.into_values()))
    }
}
