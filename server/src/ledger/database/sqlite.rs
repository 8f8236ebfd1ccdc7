//! What only SQLite needs: a private file, settings and backups.

use std::path::Path;

use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{ConnectOptions, Connection};

use crate::ledger::LedgerError;
use crate::private;

const FILE: &str = "ledger.sqlite";

/// Every commit reaches the disk before it is reported, and readers never hold up the writer. A charge writes
/// one page of the table and one of each index, so small pages make it quicker.
pub(super) const SETTINGS: &str =
    "PRAGMA page_size = 1024; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL";

/// Makes the ledger's file if it is missing, and gives its URL.
pub(super) fn create(folder: &Path) -> Result<String, LedgerError> {
    let file = std::path::absolute(folder)?.join(FILE);
    private::create_folder(folder)?;
    // Closing a file drops every lock that this process has on it, so one in use must not be opened.
    if !file.exists() {
        private::options().create(true).open(&file)?;
    }
    let path = file.to_str().ok_or_else(|| LedgerError::database("the path is not UTF-8"))?;
    Ok(format!("sqlite:{}", percent_encoding::utf8_percent_encode(path, percent_encoding::NON_ALPHANUMERIC)))
}

/// Copies the SQLite ledger of a data folder to a new file, as it is at one moment. A server may be using it.
pub async fn back_up(folder: &Path, copy: &Path) -> Result<(), LedgerError> {
    let mut ledger = SqliteConnectOptions::new().filename(folder.join(FILE)).connect().await?;
    let copy = std::path::absolute(copy)?;
    // The copy takes its name only once it is whole.
    let draft = tempfile::NamedTempFile::new_in(copy.parent().unwrap_or(&copy))?;
    let path = draft.path().to_string_lossy().into_owned();
    sqlx::query("VACUUM INTO $1").bind(path).execute(&mut ledger).await?;
    ledger.close().await?;
    draft.as_file().sync_all()?;
    draft.persist_noclobber(copy).map_err(|failure| failure.error)?;
    Ok(())
}
