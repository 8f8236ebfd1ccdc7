//! A state's discriminators are columns that have told it from others. They are the questions worth asking about it.

use arboracle_automata::State;

use super::tuning::DISCRIMINATORS;
use crate::learners::genmulti::table::{Column, Table};

#[derive(Default)]
pub struct Discriminators {
    /// By state: its discriminators with a 0, and those with a 1.
    columns: Vec<[Vec<Column>; 2]>,
}

impl Discriminators {
    /// Takes in the next state, with the cells that made it one.
    pub fn note_state(&mut self, cells: &[(Column, bool)]) {
        let with = |value| {
            cells.iter().filter(move |cell| cell.1 == value).map(|cell| cell.0).take(DISCRIMINATORS).collect()
        };
        self.columns.push([with(false), with(true)]);
    }

    /// Takes in a known cell of a state.
    pub fn note_cell(&mut self, table: &Table, state: State, column: Column) {
        let discriminators =
            &mut self.columns[state.index()][usize::from(table.red_cell(state, column) == Some(true))];
        if discriminators.len() < DISCRIMINATORS && !discriminators.contains(&column) {
            discriminators.push(column);
        }
    }

    /// A state's discriminators, those with a 1 first.
    pub fn of(&self, state: State) -> impl Iterator<Item = Column> + '_ {
        self.columns[state.index()].iter().rev().flatten().copied()
    }

    /// A column in which a state has a 1. Every state has one, since it was told from the dead state.
    pub fn accepting(&self, state: State) -> Column {
        self.columns[state.index()][1][0]
    }
}
