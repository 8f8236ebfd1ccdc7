//! Which cells get asked: all of them, or those that a guess needs.

use arboracle_automata::State;

use super::full::Full;
use super::guessing::Guessing;
use super::inquirer::Inquirer;
use super::table::{Cell, Row, Table};
use crate::{LearnError, Oracle};

pub enum Filling {
    Full(Full),
    Guessing(Box<Guessing>),
}

impl Filling {
    /// UPDATE: fills cells until each row has a target or is open, and gives the open ones.
    pub async fn update<O: Oracle>(
        &mut self,
        inquirer: &mut Inquirer<'_, O>,
    ) -> Result<Vec<Row>, LearnError> {
        match self {
            Self::Full(full) => full.update(inquirer).await,
            Self::Guessing(guessing) => guessing.update(inquirer).await,
        }
    }

    /// Moves a row to RED.
    pub fn promote(&mut self, table: &mut Table, row: Row) -> Result<State, LearnError> {
        match self {
            Self::Full(full) => full.promote(table, row),
            Self::Guessing(guessing) => Ok(guessing.promote(table, row)),
        }
    }

    /// Makes the next update find a row a new target, because a cell rules out the present one.
    pub fn refute(&mut self, table: &mut Table, cell: Cell) {
        match self {
            Self::Full(_) => table.set_target(cell.0, None),
            Self::Guessing(guessing) => guessing.refute(table, cell),
        }
    }
}
