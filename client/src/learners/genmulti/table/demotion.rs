//! Takes back a promotion that was made on a guess.

use arboracle_automata::State;
use fixedbitset::FixedBitSet;

use super::{Row, Table};

/// Retired states are cleared from the columns, and their numbers used again, once there are this many.
const MOST_RETIRED: usize = 256;

/// What a demotion leaves to do.
pub struct Demotion {
    /// The rows over a retired state. They are gone.
    pub retired: Vec<Row>,
    /// The other rows that led to a retired state, each with that state. They lead nowhere now.
    pub orphans: Vec<(Row, State)>,
}

impl Table {
    pub fn is_active(&self, state: State) -> bool {
        self.active.contains(state.index())
    }

    pub fn is_retired(&self, row: Row) -> bool {
        self.rows[row.index()].retired
    }

    /// How many promotions came before a state's own.
    pub fn birth(&self, state: State) -> usize {
        self.births[state.index()]
    }

    pub fn promotions(&self) -> usize {
        self.promotions
    }

    /// Retires a state, and every state whose RED tree contains its own. Its row becomes BLUE again.
    pub fn demote(&mut self, state: State) -> Demotion {
        let mut younger: Vec<State> =
            self.states().filter(|&other| self.birth(other) >= self.birth(state)).collect();
        younger.sort_unstable_by_key(|&other| self.birth(other));
        let mut gone = FixedBitSet::with_capacity(self.red.len());
        let is_over = |table: &Self, gone: &FixedBitSet, row: Row| {
            table.hypothesis.lhs(row).1.iter().any(|child| gone.contains(child.index()))
        };
        for other in younger {
            gone.set(other.index(), other == state || is_over(self, &gone, self.red_row(other)));
        }
        let row = self.red_row(state);
        self.rows[row.index()].cells =
            self.columns().filter_map(|column| Some((column, self.red_cell(state, column)?))).collect();
        for other in gone.ones().map(State::at) {
            let tree = self.red_tree(other);
            self.states[tree.index()] = None;
        }
        self.active.difference_with(&gone);

        let mut demotion = Demotion { retired: Vec::new(), orphans: Vec::new() };
        for row in self.rows() {
            if !self.is_retired(row) && is_over(self, &gone, row) {
                (self.rows[row.index()].retired, self.rows[row.index()].cells) = (true, Vec::new());
                demotion.retired.push(row);
            } else if let Some(destination) =
                self.destination(row).filter(|state| gone.contains(state.index()))
            {
                demotion.orphans.push((row, destination));
            } else {
                continue;
            }
            self.set_destination(row, None);
        }
        if self.red.len() - self.state_count() - self.spare.len() > MOST_RETIRED {
            self.spare = self.hypothesis.states().filter(|&state| !self.is_active(state)).collect();
            self.columns.iter_mut().for_each(|column| column.known.keep_among(&self.active));
        }
        demotion
    }
}
