//! Teams.

use hashbrown::HashMap;
use sqlx::any::AnyRow;
use sqlx::{Row, query, query_scalar};

use super::{Act, Database};
use crate::ledger::LedgerError;
use crate::names::team_name_key;

pub(crate) struct StoredTeam {
    pub id: i64,
    pub name: String,
    pub token_hash: Option<blake3::Hash>,
    pub hidden: bool,
}

pub(crate) struct NewTeam {
    pub name: String,
    pub token_hash: blake3::Hash,
}

impl Database {
    /// The teams that have changed since an epoch.
    pub async fn teams(&self, since: i64) -> Result<Vec<StoredTeam>, LedgerError> {
        let team = |row: &AnyRow| {
            let hash = row
                .try_get::<Option<Vec<u8>>, _>("token_hash")?
                .map(|bytes| blake3::Hash::from_slice(&bytes));
            let token_hash = hash.transpose().map_err(LedgerError::damaged)?;
            let hidden = row.try_get::<i64, _>("hidden")? != 0;
            Ok(StoredTeam { id: row.try_get("id")?, name: row.try_get("name")?, token_hash, hidden })
        };
        let select = query("SELECT * FROM teams WHERE changed > $1").bind(since);
        self.connections.read(select).await?.iter().map(team).collect()
    }

    /// Adds teams, all or none. No name may look like another.
    pub async fn add_teams(&self, teams: Vec<NewTeam>, act: Act) -> Result<(), LedgerError> {
        self.amend(Some(act), async |connection, epoch| {
            let names: Vec<String> =
                query_scalar("SELECT name FROM teams").fetch_all(&mut *connection).await?;
            let mut names: HashMap<_, _> =
                names.into_iter().map(|name| (team_name_key(&name), name)).collect();
            for NewTeam { name, token_hash } in teams {
                match names.insert(team_name_key(&name), name.clone()) {
                    Some(other) if other == name => return Err(LedgerError::NameTaken(name)),
                    Some(other) => return Err(LedgerError::LookAlike { name, other }),
                    None => {}
                }
                let insert = query(
                    "INSERT INTO teams (id, name, token_hash, changed)
                     VALUES ((SELECT COALESCE(MAX(id), 0) + 1 FROM teams), $1, $2, $3)",
                );
                insert.bind(name).bind(token_hash.as_slice()).bind(epoch).execute(&mut *connection).await?;
            }
            Ok(())
        })
        .await
    }

    pub async fn set_token(
        &self,
        team: i64,
        hash: Option<blake3::Hash>,
        act: Act,
    ) -> Result<(), LedgerError> {
        let update = query("UPDATE teams SET token_hash = $1, changed = $2 WHERE id = $3");
        let update = update.bind(hash.map(|hash| hash.as_slice().to_vec()));
        self.amend(Some(act), async |connection, epoch| {
            Ok(update.bind(epoch).bind(team).execute(connection).await.map(drop)?)
        })
        .await
    }

    pub async fn hide_team(&self, team: i64, hidden: bool, act: Act) -> Result<(), LedgerError> {
        let update =
            query("UPDATE teams SET hidden = $1, changed = $2 WHERE id = $3").bind(i64::from(hidden));
        self.amend(Some(act), async |connection, epoch| {
            Ok(update.bind(epoch).bind(team).execute(connection).await.map(drop)?)
        })
        .await
    }
}
