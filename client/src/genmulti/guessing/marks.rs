//! A state's marks are columns that have told it from others. They are the questions worth asking about it.

use arboracle_automata::State;

use super::super::table::{Column, Table};

/// The most columns with a 0, and with a 1, that one state keeps.
const MOST: usize = 16;

#[derive(Default)]
pub struct Marks {
    /// By state: its marks with a 0, and those with a 1.
    columns: Vec<[Vec<Column>; 2]>,
}

impl Marks {
    /// Takes in the next state, with the cells that made it one.
    pub fn note_state(&mut self, cells: &[(Column, bool)]) {
        let with =
            |value| cells.iter().filter(move |cell| cell.1 == value).map(|cell| cell.0).take(MOST).collect();
        self.columns.push([with(false), with(true)]);
    }

    /// Takes in a known cell of a state.
    pub fn note_cell(&mut self, table: &Table, state: State, column: Column) {
        let marks =
            &mut self.columns[state.index()][usize::from(table.red_cell(state, column) == Some(true))];
        if marks.len() < MOST && !marks.contains(&column) {
            marks.push(column);
        }
    }

    /// A state's marks, those with a 1 first.
    pub fn of(&self, state: State) -> impl Iterator<Item = Column> + '_ {
        self.columns[state.index()].iter().rev().flatten().copied()
    }

    /// A column in which a state has a 1. Without one, no row becomes a state.
    pub fn accepting(&self, state: State) -> Column {
        self.columns[state.index()][1][0]
    }
}
