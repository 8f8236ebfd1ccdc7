//! The room that practice may take in the ledger.

use std::sync::Arc;

use arboracle_proto::Reason;
use hashbrown::HashMap;
use tonic::Status;

use crate::ledger::Database;

/// A replica reads an owner's total again after it has added this fraction of the allowance, since others add too.
const RECOUNTS: u64 = 32;

pub(crate) struct PracticeRoom {
    allowance: u64,
    by_owner: parking_lot::Mutex<HashMap<i64, Arc<tokio::sync::Mutex<Usage>>>>,
}

#[derive(Default)]
struct Usage {
    /// The catalogue's epoch when `stored` was read. Pruning raises it.
    epoch: i64,
    stored: u64,
    /// What this replica has let through since.
    added: u64,
}

impl PracticeRoom {
    pub fn new(allowance: u64) -> Self {
        Self { allowance, by_owner: Default::default() }
    }

    /// Counts bytes that an owner is about to store, or refuses them.
    pub async fn take(&self, database: &Database, epoch: i64, owner: i64, bytes: u64) -> Result<(), Status> {
        if !database.disk_has_room(bytes) {
            return Err(Reason::NoRoom
                .status("the teacher keeps the rest of its disk for ranked runs: tell the host"));
        }
        let usage = self.by_owner.lock().entry(owner).or_default().clone();
        let mut usage = usage.lock().await;
        if usage.epoch < epoch || usage.added > self.allowance / RECOUNTS {
            *usage = Usage { epoch, stored: database.practice_bytes(owner).await?, added: 0 };
        }
        if usage.stored + usage.added + bytes > self.allowance {
            return Err(Reason::NoRoom.status(format!(
                "your practice runs fill their {} bytes of the ledger: ask the host for `arboracle run prune`",
                self.allowance
            )));
        }
        usage.added += bytes;
        Ok(())
    }
}
