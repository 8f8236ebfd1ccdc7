//! Which cells get asked, and where counterexamples come from.

use arboracle_automata::{State, Tree};

use super::full::FullTable;
use super::guessing::Guessing;
use super::settings::Settings;
use super::table::{Refutation, Row, Table};
use super::table_oracle::TableOracle;
use crate::{LearnError, Oracle};

pub enum Strategy {
    /// Asks only the cells that are worth their price. It needs equivalence queries.
    Guessing(Box<Guessing>),
    /// Asks every cell, as the report does.
    Full(FullTable),
}

impl Strategy {
    pub async fn new<O: Oracle>(
        oracle: &mut TableOracle<'_, O>,
        settings: &Settings,
        examples: &[(Tree, bool)],
    ) -> Result<Self, LearnError> {
        Ok(if settings.guesses() {
            Self::Guessing(Box::new(Guessing::new(oracle.inner)))
        } else {
            Self::Full(FullTable::new(oracle, settings, examples).await?)
        })
    }

    /// UPDATE: fills cells until each row has a destination or is open, and gives the open ones.
    pub async fn update<O: Oracle>(
        &mut self,
        oracle: &mut TableOracle<'_, O>,
    ) -> Result<Vec<Row>, LearnError> {
        match self {
            Self::Guessing(guessing) => guessing.update(oracle).await,
            Self::Full(full) => full.filling.update(oracle).await,
        }
    }

    /// Moves an open row to RED, unless a row that has just moved there may be its destination.
    pub fn promote(&mut self, table: &mut Table, row: Row) -> Result<Option<State>, LearnError> {
        match self {
            Self::Guessing(guessing) => Ok(guessing.promote(table, row)),
            Self::Full(full) => {
                table.candidates(row).is_clear().then(|| full.filling.promote(table, row)).transpose()
            }
        }
    }

    /// FINDNEXT and MINIMIZE: the cells in which the hypothesis is wrong, or `None` if it is right as far as is known.
    pub async fn refutations<O: Oracle>(
        &mut self,
        oracle: &mut TableOracle<'_, O>,
    ) -> Result<Option<Vec<Refutation>>, LearnError> {
        match self {
            Self::Guessing(guessing) => guessing.refutations(oracle).await,
            Self::Full(full) => full.refutations(oracle).await,
        }
    }

    /// Makes the next update find a new destination for a refuted row.
    pub fn refute(&mut self, table: &mut Table, refutation: Refutation) {
        match self {
            Self::Guessing(guessing) => guessing.refute(table, refutation),
            Self::Full(_) => table.set_destination(refutation.row, None),
        }
    }
}
