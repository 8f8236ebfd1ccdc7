//! The ledger: what each run has paid for, and the answers that it got.

mod database;
mod head;
mod memory;

use std::sync::Arc;

use arboracle_proto::Reason;
use tonic::Status;

pub use database::back_up;
pub(crate) use database::{Database, NewTarget, Standing, StoredTarget, StoredTeam};
pub(crate) use head::{Charge, Head, RequestHash, Run};
pub(crate) use memory::Memory;

/// Where runs are kept. Both kinds count by [`Head::after`].
pub(crate) enum Ledger {
    Memory(Memory),
    Database(Database),
}

/// Where a run stands in the ledger itself, and whether it has paid for a request.
pub(crate) struct Recall {
    pub head: Head,
    /// How many times teams or targets have changed.
    pub epoch: i64,
    pub answer: Option<Vec<u8>>,
}

/// Why the ledger did not do as it was asked.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages explain the variants")]
#[non_exhaustive]
pub enum LedgerError {
    #[error(transparent)]
    Database(Box<dyn std::error::Error + Send + Sync>),
    #[error("the database did not answer in time")]
    Timeout,
    #[error("the ledger holds a damaged record: {0}")]
    Damaged(String),
    #[error("the name `{0}` is taken")]
    NameTaken(String),
    #[error("a language cannot be both ranked and open for practice, and `{0}` has this one")]
    LanguageTaken(String),
    #[error("there is no target or family `{0}`")]
    UnknownTarget(String),
    #[error("there is no team `{0}`")]
    UnknownTeam(String),
    #[error("the target would close before it opens")]
    ClosesBeforeOpening,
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

    pub async fn recall(&self, run: &Run, request: RequestHash) -> Result<Recall, LedgerError> {
        let recall = match self {
            Self::Memory(memory) => memory.recall(run.id, request),
            Self::Database(database) => database.recall(run.id, request).await?,
        };
        run.advance(recall.head);
        Ok(recall)
    }

    /// Commits a charge and advances the run. It gives `false`, having written nothing, if the run does not admit
    /// the charge, has paid for it already, or was seen out of date: [`recall`](Self::recall) tells which.
    pub async fn append(&self, run: &Arc<Run>, charge: &Charge) -> Result<bool, Status> {
        match self {
            Self::Memory(memory) => Ok(memory.append(run, charge)),
            Self::Database(database) => database.append(run.clone(), charge.clone()).await,
        }
    }

    pub fn database(&self) -> Result<&Database, Status> {
        match self {
            Self::Memory(_) => Err(Reason::Forbidden.status("an embedded teacher has no teams and no board")),
            Self::Database(database) => Ok(database),
        }
    }
}

impl From<LedgerError> for Status {
    fn from(error: LedgerError) -> Self {
        let reason = match error {
            LedgerError::NameTaken(_) | LedgerError::LanguageTaken(_) => Reason::Conflict,
            LedgerError::UnknownTarget(_) => Reason::UnknownTarget,
            LedgerError::UnknownTeam(_) => Reason::UnknownTeam,
            LedgerError::ClosesBeforeOpening => Reason::Malformed,
            // A database's message may quote a row, so only the log gets it.
            LedgerError::Database(_) | LedgerError::Timeout | LedgerError::Damaged(_) => {
                tracing::error!(%error, "the ledger failed");
                return unavailable();
            }
        };
        reason.status(error.to_string())
    }
}

fn unavailable() -> Status {
    Reason::LedgerUnavailable.status("the teacher cannot reach or write its ledger; it is safe to try again")
}
