//! Who is calling.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use arboracle_proto::Reason;
use axum::http::{HeaderMap, header};
use base64::Engine;
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD};
use tonic::Status;

use crate::ledger::Caller;
use crate::private;
use crate::targets::catalogue::Snapshot;

/// The hash of the token that came with a request, if one did. A token has 256 random bits, so it needs no salt.
#[derive(Clone, Copy)]
pub(crate) struct Credentials(Option<blake3::Hash>);

/// The callers other than teams that may use the server.
pub(crate) struct Access {
    pub admin_token: Option<blake3::Hash>,
    pub anonymous: bool,
}

impl Credentials {
    /// Reads `Bearer TOKEN`, or the password of `Basic`, which is what a browser can ask its user for.
    pub fn of(headers: &HeaderMap) -> Self {
        Self(headers.get(header::AUTHORIZATION).map(|value| {
            let (scheme, rest) = value.to_str().unwrap_or_default().split_once(' ').unwrap_or_default();
            match scheme.to_ascii_lowercase().as_str() {
                "bearer" => hash_token(rest),
                "basic" => {
                    let pair = BASE64_STANDARD.decode(rest.trim()).unwrap_or_default();
                    hash_token(String::from_utf8_lossy(&pair).split_once(':').unwrap_or_default().1)
                }
                _ => hash_token(""),
            }
        }))
    }

    pub fn has_token(self) -> bool {
        self.0.is_some()
    }
}

impl Access {
    pub fn identify(&self, credentials: Credentials, catalogue: &Snapshot) -> Result<Caller, Status> {
        match credentials.0 {
            None if self.anonymous => Ok(Caller::Anonymous),
            None => Err(Reason::BadToken.status("this teacher needs a token")),
            // Hashes compare in constant time.
            token if token == self.admin_token => Ok(Caller::Host),
            Some(token) => catalogue
                .team_with(token)
                .map(Caller::Team)
                .ok_or_else(|| Reason::BadToken.status("the token is unknown or revoked")),
        }
    }
}

pub(crate) fn new_token() -> String {
    format!("arb_{}", BASE64_URL_SAFE_NO_PAD.encode(rand::random::<[u8; 32]>()))
}

pub(crate) fn hash_token(token: &str) -> blake3::Hash {
    blake3::hash(token.trim().as_bytes())
}

/// The file in a data folder that holds the admin token. If it is missing it is made, for its owner alone.
pub fn admin_token_file(folder: &Path) -> io::Result<PathBuf> {
    let path = folder.join("admin-token");
    if !path.exists() {
        private::create_folder(folder)?;
        // A temporary file is private, and takes its name only once it is whole.
        let mut draft = tempfile::NamedTempFile::new_in(folder)?;
        writeln!(draft, "{}", new_token())?;
        draft.as_file().sync_all()?;
        draft.persist_noclobber(&path)?;
    }
    Ok(path)
}
