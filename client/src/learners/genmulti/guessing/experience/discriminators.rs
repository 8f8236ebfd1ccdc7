//! A state's discriminators are the columns worth asking about it: its smallest known cells, and those that have refuted
//! guesses for it.

use arboracle_automata::State;

use crate::learners::genmulti::guessing::tuning::{DISCRIMINATORS, SEPARATORS};
use crate::learners::genmulti::table::{Cell, Column, Table};

#[derive(Default)]
pub struct Discriminators {
    /// By state.
    lists: Vec<Lists>,
}

#[derive(Clone, Default)]
struct Lists {
    /// Its smallest columns with a 0, and those with a 1, each with its size.
    smallest: [Vec<(u64, Column)>; 2],
    /// The columns that made it a state, or told a row from it. The latest are last.
    separators: Vec<Column>,
}

impl Discriminators {
    /// Takes in a new state, with the cells that made it one.
    pub fn note_state(&mut self, table: &Table, state: State, cells: &[(Column, bool)]) {
        self.lists.resize(table.hypothesis().state_count(), Lists::default());
        self.lists[state.index()] = Lists::default();
        for &(column, value) in cells {
            self.keep(table, state, column, value);
        }
        for &(column, _) in
            cells.iter().filter(|&&(_, value)| !value).chain(cells.iter().filter(|&&(_, value)| value))
        {
            self.note_separator(state, column);
        }
    }

    pub fn note_separator(&mut self, state: State, column: Column) {
        let separators = &mut self.lists[state.index()].separators;
        separators.retain(|&known| known != column);
        if separators.len() == SEPARATORS {
            separators.remove(0);
        }
        separators.push(column);
    }

    /// Takes in a known cell. The same tree is also a cell of each of the row's children, in a context one node larger.
    pub fn note_cell(&mut self, table: &mut Table, (row, column): Cell, value: bool) {
        if let Some(state) = table.state_of(table.tree(row)) {
            self.keep(table, state, column, value);
        }
        let (tree, outer) = (table.tree(row), table.context(column));
        let whole = table.forest.context_size(outer).saturating_add(table.forest.size(tree));
        let children = table.hypothesis().lhs(row).1.to_vec();
        for (position, &child) in children.iter().enumerate() {
            let (size, kept) = (
                whole - table.forest.size(table.red_tree(child)),
                &self.lists[child.index()].smallest[usize::from(value)],
            );
            if children.len() == 1 || kept.get(DISCRIMINATORS - 1).is_none_or(|&(largest, _)| size < largest)
            {
                let context = table.forest.descend(outer, tree, position);
                let column = table.add_column(context);
                if table.red_cell(child, column).is_none() {
                    table.fill((table.red_row(child), column), value);
                }
                self.keep(table, child, column, value);
            }
        }
    }

    fn keep(&mut self, table: &Table, state: State, column: Column, value: bool) {
        let kept = &mut self.lists[state.index()].smallest[usize::from(value)];
        let entry = (table.column_size(column), column);
        if let Err(position) = kept.binary_search(&entry) {
            kept.insert(position, entry);
            kept.truncate(DISCRIMINATORS);
        }
    }

    /// A state's discriminators. One may come twice.
    pub fn of(&self, state: State) -> impl Iterator<Item = Column> + '_ {
        let Lists { smallest, separators } = &self.lists[state.index()];
        separators.iter().rev().copied().chain(smallest.iter().rev().flatten().map(|&(_, column)| column))
    }

    /// The smallest column in which a state has a 1. Every state has one, since it was told from the dead state.
    pub fn accepting(&self, state: State) -> Column {
        self.lists[state.index()].smallest[1][0].1
    }
}
