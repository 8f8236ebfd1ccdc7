//! The ledger: what each run has paid for, and the answers that it got.
//!
//! It knows nothing of gRPC. Protobuf types occur only where they are what a column stores.

mod database;
mod error;
mod memory;
mod run;
pub mod secret;

use std::sync::Arc;

pub use database::back_up;
pub(crate) use database::{
    Act, Database, Entry, Extension, NewTarget, NewTeam, Outcome, RunSummary, StoredTarget, StoredTeam,
};
pub use error::LedgerError;
pub(crate) use memory::Memory;
pub(crate) use run::{
    Caller, Charge, Effect, FULL_CREDIT, Lookup, NewRun, PageEnd, Rejection, RequestHash, Reservation, Run,
    RunState, Totals,
};

/// Where runs are kept. Both kinds count by [`RunState::after`].
pub(crate) enum Ledger {
    Memory(Memory),
    Database(Database),
}

impl Ledger {
    /// Records a run, unless one with its id is there.
    pub async fn insert_run(&self, run: &NewRun) -> Result<(), LedgerError> {
        match self {
            Self::Memory(memory) => memory.insert_run(run),
            Self::Database(database) => database.insert_run(run).await?,
        }
        Ok(())
    }

    pub async fn run(&self, id: i64, epoch: i64) -> Result<Option<Run>, LedgerError> {
        match self {
            Self::Memory(memory) => Ok(memory.run(id)),
            Self::Database(database) => database.run(id, epoch).await,
        }
    }

    pub async fn look_up(&self, run: &Run, request: RequestHash) -> Result<Lookup, LedgerError> {
        let lookup = match self {
            Self::Memory(memory) => memory.look_up(run.id, request),
            Self::Database(database) => database.look_up(run.id, request).await?,
        };
        run.advance(lookup.state);
        Ok(lookup)
    }

    /// Whether a run has paid for a page that ends at this position of a sample, or later.
    pub async fn has_reached(&self, run: i64, position: PageEnd) -> Result<bool, LedgerError> {
        match self {
            Self::Memory(memory) => Ok(memory.has_reached(run, position)),
            Self::Database(database) => database.has_reached(run, position).await,
        }
    }

    /// Commits a charge and advances the run. It gives `false`, having written nothing, if the run does not admit
    /// the charge, if it has paid for it already, or if this replica's view was stale. [`look_up`](Self::look_up) tells which.
    pub async fn append(&self, run: &Arc<Run>, charge: &Charge) -> Result<bool, LedgerError> {
        match self {
            Self::Memory(memory) => Ok(memory.append(run, charge)),
            Self::Database(database) => database.append(run.clone(), charge.clone()).await,
        }
    }

    pub fn database(&self) -> Result<&Database, LedgerError> {
        match self {
            Self::Memory(_) => Err(LedgerError::Embedded),
            Self::Database(database) => Ok(database),
        }
    }
}
