//! `arboracle backup`.

use std::path::PathBuf;

use anyhow::Context;

use crate::Exit;
use crate::serve::DEFAULT_DATA;

/// Copy an SQLite ledger to a new file, even while a server uses it
#[derive(clap::Args)]
#[command(after_help = "\
To restore, put the copy in an empty folder as ledger.sqlite and serve that folder.

Example:
  arboracle backup monday.sqlite --data arboracle-data")]
pub struct Args {
    /// The file to make. It holds the ranked targets, so keep it private
    file: PathBuf,
    /// The server's data folder
    #[arg(long, env = "ARBORACLE_DATA", value_name = "DIR", default_value = DEFAULT_DATA)]
    data: PathBuf,
}

impl Args {
    #[tokio::main(flavor = "current_thread")]
    pub async fn run(self) -> anyhow::Result<Exit> {
        let failure =
            || format!("cannot copy the ledger in {} to {}", self.data.display(), self.file.display());
        arboracle_server::back_up(&self.data, &self.file).await.with_context(failure)?;
        Ok(Exit::Done)
    }
}
