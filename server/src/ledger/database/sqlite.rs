//! What only SQLite needs: a private file, settings and backups.

use std::path::Path;

use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{ConnectOptions, Connection};

use crate::ledger::LedgerError;
use crate::private;

const FILE: &str = "ledger.sqlite";
const LEAST_PAGE_BYTES: u64 = 512;

/// Every commit reaches the disk before it is reported, and readers never hold up the writer. A charge writes
/// one page of the table and one of each index, so small pages make it quicker. On macOS only `fullfsync` flushes the drive.
pub(super) const SETTINGS: &str =
    "PRAGMA page_size = 1024; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON";

/// Makes the ledger's file if it is missing, and gives its URL.
pub(super) async fn create(folder: &Path) -> Result<String, LedgerError> {
    let file = std::path::absolute(folder)?.join(FILE);
    private::create_folder(folder)?;
    if !file.exists() {
        // The file takes its name only once it has a header, so an empty one is always damaged.
        let draft = tempfile::NamedTempFile::new_in(folder)?.into_temp_path();
        let mut connection = SqliteConnectOptions::new().filename(&draft).connect().await?;
        sqlx::raw_sql(SETTINGS).execute(&mut connection).await?;
        connection.close().await?;
        match draft.persist_noclobber(&file) {
            Err(failure) if !file.exists() => return Err(failure.error.into()),
            _ => {}
        }
    }
    // SQLite takes an empty file for a new database, and fills a page that is cut short with zeros. Only a full disk
    // leaves part of a page, and then the write-ahead log has all of it.
    let (bytes, has_log) = (file.metadata()?.len(), file.with_extension("sqlite-wal").exists());
    if bytes < LEAST_PAGE_BYTES || !bytes.is_multiple_of(LEAST_PAGE_BYTES) && !has_log {
        let cause = format!(
            "{} is cut short, at {bytes} bytes; restore a backup, or remove it to start anew",
            file.display()
        );
        return Err(LedgerError::Damaged(cause));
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
