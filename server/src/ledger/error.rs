//! What can go wrong in the ledger.

use std::sync::Arc;

/// Why the ledger did not do as it was asked.
#[derive(Clone, Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages explain the variants")]
#[non_exhaustive]
pub enum LedgerError {
    #[error(transparent)]
    Database(Arc<dyn std::error::Error + Send + Sync>),
    #[error("the database did not answer in time")]
    Timeout,
    #[error("the ledger is damaged: {0}")]
    Damaged(String),
    #[error("the name `{0}` is taken")]
    NameTaken(String),
    #[error("the name {name:?} looks like that of the team {other:?}")]
    LookAlike { name: String, other: String },
    #[error("`{0}` is or was ranked with this language, so a team could hand in what it learned there")]
    LanguageRanked(String),
    #[error("the run has been pruned")]
    Pruned,
    #[error("a language cannot be both ranked and open for practice, and `{0}` has this one")]
    LanguageTaken(String),
    #[error("there is no target or family `{0}`")]
    UnknownTarget(String),
    #[error("there is no team `{0}`")]
    UnknownTeam(String),
    #[error("the target would close before it opens")]
    ClosesBeforeOpening,
    #[error("an embedded teacher has no teams and no board")]
    Embedded,
}

impl LedgerError {
    pub(crate) fn damaged(cause: impl ToString) -> Self {
        Self::Damaged(cause.to_string())
    }

    pub(crate) fn database(cause: impl ToString) -> Self {
        std::io::Error::other(cause.to_string()).into()
    }
}

impl From<sqlx::Error> for LedgerError {
    fn from(error: sqlx::Error) -> Self {
        // SQLite's codes for a corrupt file and for one that is no database. PostgreSQL's codes have five characters.
        let code = error.as_database_error().and_then(|error| error.code());
        let text = error.to_string();
        if matches!(code.as_deref(), Some("11" | "26")) {
            Self::Damaged(text)
        } else if text.contains("UnsupportedCertVersion") {
            Self::database(
                "PostgreSQL's certificate is of X.509 version 1, as `openssl x509 -req` makes it without extensions: issue it again with a subjectAltName",
            )
        } else {
            // This error's text already holds its causes.
            Self::database(text)
        }
    }
}

impl From<std::io::Error> for LedgerError {
    fn from(error: std::io::Error) -> Self {
        Self::Database(Arc::new(error))
    }
}

impl From<tokio::time::error::Elapsed> for LedgerError {
    fn from(_: tokio::time::error::Elapsed) -> Self {
        Self::Timeout
    }
}
