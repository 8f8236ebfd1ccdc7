//! Runs the hypothesis on a counterexample, and sums up the doubt in the rows that each subtree uses.

use arboracle_automata::{State, Tree};
use hashbrown::HashMap;

use crate::learners::genmulti::table::Table;

/// Sums of doubt lose their precision above this. Such trees are searched level by level.
pub const MOST_DOUBT: f64 = 1e15;

/// What the hypothesis makes of a tree.
#[derive(Clone, Copy)]
pub struct Reading {
    pub state: Option<State>,
    /// The doubt in the row at the root.
    pub own: f64,
    /// The doubt in all rows of the unfolded tree. It is 0 only for a RED tree.
    pub doubt: f64,
}

impl Reading {
    /// The doubt in the rows below the root.
    pub fn doubt_below(self) -> f64 {
        self.doubt - self.own
    }
}

/// Reads trees under one hypothesis, each subtree once.
#[derive(Default)]
pub struct Reader {
    readings: HashMap<Tree, Reading>,
}

impl Reader {
    pub fn read(&mut self, table: &Table, root: Tree) -> Reading {
        let known = |readings: &HashMap<Tree, Reading>, tree: Tree| match table.state_of(tree) {
            Some(state) => Some(Reading { state: Some(state), own: 0.0, doubt: 0.0 }),
            None => readings.get(&tree).copied(),
        };
        let mut stack = vec![root];
        while let Some(&tree) = stack.last() {
            let (children, waiting) = (table.forest.children(tree), stack.len());
            if known(&self.readings, tree).is_some() {
                stack.pop();
                continue;
            }
            stack.extend(children.iter().filter(|&&child| known(&self.readings, child).is_none()));
            if stack.len() == waiting {
                let below = children.iter().filter_map(|&child| known(&self.readings, child));
                let states: Option<Vec<State>> = below.clone().map(|reading| reading.state).collect();
                let row =
                    states.and_then(|states| table.hypothesis().find_lhs(table.forest.symbol(tree), &states));
                let state = row.and_then(|row| table.destination(row));
                let own = match row.filter(|_| state.is_some()) {
                    Some(row) if table.is_red(row) => 0.0,
                    Some(row) => table.doubt(row),
                    None => 1.0,
                };
                let doubt =
                    below.map(|reading| reading.doubt).fold(own, |sum, doubt| (sum + doubt).min(MOST_DOUBT));
                self.readings.insert(tree, Reading { state, own, doubt });
            }
        }
        known(&self.readings, root).expect("the root was read last")
    }

    /// The RED tree of a live tree's state.
    pub fn red(&mut self, table: &Table, tree: Tree) -> Tree {
        table.red_tree(self.read(table, tree).state.expect("the search starts at the lowest dead subtree"))
    }
}
