//! A member is a sample. Where the hypothesis has no transition for one of its subtrees, the transition is probably just
//! missing, and the rest of the member is a *place* that accepts it. That costs no query, where a search would cost several.
//!
//! It is only probable, since a state below may be wrong. So each row is taken on trust once, and searched if it fails again.

use arboracle_automata::{Context, Query, Tree};
use hashbrown::HashMap;
use smallvec::SmallVec;

use crate::learners::genmulti::counterexamples::reader::Reader;
use crate::learners::genmulti::counterexamples::verified::VerifiedRegion;
use crate::learners::genmulti::table::{Column, Row, Table};

#[derive(Default)]
pub struct Sightings(HashMap<Row, Sighting>);

#[derive(Default)]
pub struct Sighting {
    /// The last two columns in which members have shown the row, the latest first.
    pub places: SmallVec<[Column; 2]>,
    /// The odds that the row is dead all the same.
    pub dead_odds: f64,
}

impl Sightings {
    pub fn get(&self, row: Row) -> Option<&Sighting> {
        self.0.get(&row)
    }

    pub fn places(&self, row: Row) -> &[Column] {
        self.get(row).map_or(&[], |sighting| &sighting.places)
    }

    pub fn add(&mut self, row: Row, place: Column, dead_odds: f64) {
        let sighting = self.0.entry(row).or_default();
        sighting.places.retain(|known| *known != place);
        sighting.places.truncate(1);
        sighting.places.insert(0, place);
        sighting.dead_odds = dead_odds;
    }

    pub fn forget(&mut self, row: Row) {
        self.0.remove(&row);
    }

    /// Takes in the lowest subtrees of a counterexample that the hypothesis cannot run, and gives the rows that are new.
    pub fn take_in(&mut self, table: &mut Table, verified: Option<&VerifiedRegion>, root: Tree) -> Vec<Row> {
        let mut reader = Reader::default();
        reader.read(table, root);
        let mut dead = table.forest.subtrees([root]);
        dead.retain(|&tree| reader.read(table, tree).state.is_none());

        // With RED trees for all that the hypothesis can run, the places are small and the lowest subtrees are rows.
        let mut reduced: HashMap<Tree, Tree> = HashMap::new();
        for &tree in &dead {
            let child = |&child: &Tree| {
                reader.read(table, child).state.map_or_else(|| reduced[&child], |state| table.red_tree(state))
            };
            let children: Vec<Tree> = table.forest.children(tree).iter().map(child).collect();
            reduced.insert(tree, table.forest.add(table.forest.symbol(tree), &children));
        }
        let Some(&whole) = reduced.get(&root) else { return Vec::new() };
        let label = if whole == root {
            Some(true)
        } else {
            verified.and_then(|region| region.answer(table, Query::from(whole)))
        };
        if label == Some(false) {
            return Vec::new();
        }

        let (mut contexts, mut rows) = (HashMap::<Tree, Context>::from([(root, Context::HOLE)]), Vec::new());
        for &tree in dead.iter().rev() {
            let context = contexts[&tree];
            for (position, child) in table.forest.children(tree).to_vec().into_iter().enumerate() {
                if reduced.contains_key(&child) && !contexts.contains_key(&child) {
                    contexts.insert(child, table.forest.descend(context, reduced[&tree], position));
                }
            }
            let Some(row) = table.row_of(reduced[&tree]).filter(|row| !self.0.contains_key(row)) else {
                continue;
            };
            let place = table.add_column(context);
            if label.is_some() && table.cell((row, place)).is_none() {
                table.fill((row, place), true);
            }
            self.add(row, place, reader.read(table, tree).doubt_below());
            rows.push(row);
        }
        rows
    }

    /// After a row has moved to RED, gives the new rows just above it in its places.
    pub fn climb(&mut self, table: &mut Table, row: Row) -> Vec<Row> {
        let mut parents = Vec::new();
        for place in self.places(row).to_vec() {
            let Some((frame, outer)) = table.forest.innermost(table.context(place)) else { continue };
            let children: Option<Vec<_>> =
                frame.around(table.tree(row), |tree| tree).map(|tree| table.state_of(tree)).collect();
            let (symbol, Some(children), Some(true)) = (frame.symbol, children, table.cell((row, place)))
            else {
                continue;
            };
            let parent = table.add_row(symbol, &children);
            let column = table.add_column(outer);
            if table.destination(parent).is_none() && table.cell((parent, column)).is_none() {
                table.fill((parent, column), true);
                self.add(parent, column, 0.0);
                parents.push(parent);
            }
        }
        parents
    }
}
