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
pub(crate) use database::{Database, Entry, NewTarget, RunSummary, StoredTarget, StoredTeam};
pub use error::LedgerError;
pub(crate) use memory::Memory;
pub(crate) use run::{Caller, Charge, Lookup, Rejection, RequestHash, Run, RunState, Totals};

/// Where runs are kept. Both kinds count by [`RunState::after`].
pub(crate) enum Ledger {
    Memory(Memory),
    Database(Database),
}

impl Ledger {
    /// Records a run, unless one with its id is there. A run in a family brings its instance.
    pub async fn insert_run(&self, run: &Run, instance: Option<Vec<u8>>) -> Result<(), LedgerError> {
        match self {
            Self::Memory(memory) => memory.insert_run(run),
            Self::Database(database) => database.insert_run(run, instance).await?,
        }
        Ok(())
    }

    pub async fn run(&self, id: i64) -> Result<Option<Run>, LedgerError> {
        match self {
            Self::Memory(memory) => Ok(memory.run(id)),
            Self::Database(database) => database.run(id).await,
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
