//! Teams and targets.

use std::collections::BTreeMap;

use arboracle_proto::v1;
use prost::Message;
use sqlx::any::AnyRow;
use sqlx::{AnyConnection, Connection, Row, query, query_as, query_scalar};

use super::Database;
use crate::ledger::LedgerError;

pub(crate) struct StoredTeam {
    pub id: i64,
    pub name: String,
    pub token_hash: Option<blake3::Hash>,
}

/// A target without its automaton.
pub(crate) struct StoredTarget {
    pub id: i64,
    pub listing: v1::Target,
    pub seed: u64,
    pub family: Option<v1::Family>,
    pub retired: bool,
}

#[derive(Clone)]
pub(crate) struct NewTarget {
    pub listing: v1::Target,
    pub seed: u64,
    /// The name of its family.
    pub family: Option<String>,
    pub language: Option<blake3::Hash>,
    /// An encoded `Hypothesis` or, in a family, `Family`.
    pub definition: Vec<u8>,
}

impl Database {
    /// The secret that all replicas share. The first to ask gives its `proposal`.
    pub async fn secret(&self, proposal: [u8; 32]) -> Result<[u8; 32], LedgerError> {
        let insert = query("INSERT INTO server (id, epoch, secret) VALUES (1, 0, $1) ON CONFLICT DO NOTHING");
        let insert = insert.bind(&proposal[..]);
        self.connections.write(async |connection| Ok(insert.execute(connection).await?)).await?;
        let secret: Vec<u8> = self.connections.read_value(query("SELECT secret FROM server")).await?;
        secret.as_slice().try_into().map_err(LedgerError::damaged)
    }

    /// How many times teams or targets have changed.
    pub async fn epoch(&self) -> Result<i64, LedgerError> {
        self.connections.read_value(query("SELECT epoch FROM server WHERE id = 1")).await
    }

    pub async fn teams(&self) -> Result<Vec<StoredTeam>, LedgerError> {
        let team = |row: &AnyRow| {
            let hash = row.try_get::<Option<Vec<u8>>, _>(2)?.map(|bytes| blake3::Hash::from_slice(&bytes));
            let token_hash = hash.transpose().map_err(LedgerError::damaged)?;
            Ok(StoredTeam { id: row.try_get(0)?, name: row.try_get(1)?, token_hash })
        };
        self.connections
            .read(query("SELECT id, name, token_hash FROM teams"))
            .await?
            .iter()
            .map(team)
            .collect()
    }

    /// All targets, the retired ones too.
    pub async fn targets(&self) -> Result<Vec<StoredTarget>, LedgerError> {
        let select = query(
            "SELECT id, listing, opens, closes, seed, retired,
                    CASE WHEN family IS NOT NULL THEN definition END AS family
             FROM targets",
        );
        let target = |row: &AnyRow| {
            let family: Option<Vec<u8>> = row.try_get("family")?;
            let mut listing: v1::Target = decode(row.try_get("listing")?)?;
            (listing.opens, listing.closes) = (row.try_get("opens")?, row.try_get("closes")?);
            Ok(StoredTarget {
                id: row.try_get("id")?,
                listing,
                seed: row.try_get::<i64, _>("seed")?.cast_unsigned(),
                family: family.map(decode).transpose()?,
                retired: row.try_get::<i64, _>("retired")? != 0,
            })
        };
        self.connections.read(select).await?.iter().map(target).collect()
    }

    /// The encoded automaton of a target outside a family.
    pub async fn automaton(&self, target: i64) -> Result<Vec<u8>, LedgerError> {
        self.connections.read_value(query("SELECT definition FROM targets WHERE id = $1").bind(target)).await
    }

    /// Adds targets, all or none.
    pub async fn add_targets(&self, targets: Vec<NewTarget>) -> Result<(), LedgerError> {
        self.amend(async |connection| {
            for target in targets {
                insert_target(connection, target, false).await?;
            }
            Ok(())
        })
        .await
    }

    /// Adds what a server is started with, in place of what an earlier start added under the same name.
    /// One that has not changed is left as it is, retired or not. It returns those that it
    /// left out because their name or language is taken.
    pub async fn offer_targets(
        &self,
        targets: Vec<NewTarget>,
    ) -> Result<BTreeMap<String, LedgerError>, LedgerError> {
        self.amend(async |connection| {
            let mut clashes = BTreeMap::new();
            for target in targets {
                let name = target.listing.name.clone();
                let mut attempt = connection.begin().await?;
                match offer_target(&mut attempt, target).await {
                    Ok(()) => attempt.commit().await?,
                    Err(clash @ (LedgerError::NameTaken(_) | LedgerError::LanguageTaken(_))) => {
                        attempt.rollback().await?;
                        clashes.insert(name, clash);
                    }
                    Err(error) => return Err(error),
                }
            }
            Ok(clashes)
        })
        .await
    }

    pub async fn schedule_target(
        &self,
        name: &str,
        opens: Option<i64>,
        closes: Option<i64>,
    ) -> Result<(), LedgerError> {
        let update = query_as::<_, (Option<i64>, Option<i64>)>(
            "UPDATE targets SET opens = COALESCE($2, opens), closes = COALESCE($3, closes)
             WHERE retired = 0 AND $1 IN (name, family) RETURNING opens, closes",
        );
        self.amend(async |connection| {
            let times = update.bind(name).bind(opens).bind(closes).fetch_all(connection).await?;
            if times.iter().any(|&(opens, closes)| closes.is_some() && opens > closes) {
                return Err(LedgerError::ClosesBeforeOpening);
            }
            times.first().map(drop).ok_or_else(|| LedgerError::UnknownTarget(name.into()))
        })
        .await
    }

    pub async fn retire_target(&self, name: &str) -> Result<(), LedgerError> {
        let update = query("UPDATE targets SET retired = 1 WHERE retired = 0 AND $1 IN (name, family)");
        self.amend(async |connection| match update.bind(name).execute(connection).await?.rows_affected() {
            0 => Err(LedgerError::UnknownTarget(name.into())),
            _ => Ok(()),
        })
        .await
    }

    /// Adds teams with the hashes of their tokens, all or none.
    pub async fn add_teams(&self, teams: Vec<(String, blake3::Hash)>) -> Result<(), LedgerError> {
        self.amend(async |connection| {
            for (name, token_hash) in teams {
                let insert = query(
                    "INSERT INTO teams (id, name, token_hash)
                     VALUES ((SELECT COALESCE(MAX(id), 0) + 1 FROM teams), $1, $2) ON CONFLICT DO NOTHING",
                );
                let insert = insert.bind(&name).bind(token_hash.as_slice());
                if insert.execute(&mut *connection).await?.rows_affected() == 0 {
                    return Err(LedgerError::NameTaken(name));
                }
            }
            Ok(())
        })
        .await
    }

    pub async fn set_token(&self, team: &str, token_hash: Option<blake3::Hash>) -> Result<(), LedgerError> {
        let update = query("UPDATE teams SET token_hash = $2 WHERE name = $1");
        let update = update.bind(team).bind(token_hash.map(|hash| hash.as_slice().to_vec()));
        self.amend(async |connection| match update.execute(connection).await?.rows_affected() {
            0 => Err(LedgerError::UnknownTeam(team.into())),
            _ => Ok(()),
        })
        .await
    }

    /// Changes teams or targets in a transaction. Raising the epoch first locks its row, so replicas take turns.
    async fn amend<T>(
        &self,
        change: impl AsyncFnOnce(&mut AnyConnection) -> Result<T, LedgerError>,
    ) -> Result<T, LedgerError> {
        let job = self.connections.write(async |connection| {
            let mut transaction = connection.begin().await?;
            query("UPDATE server SET epoch = epoch + 1").execute(&mut *transaction).await?;
            let result = change(&mut transaction).await?;
            transaction.commit().await?;
            Ok(result)
        });
        job.await
    }
}

async fn offer_target(connection: &mut AnyConnection, target: NewTarget) -> Result<(), LedgerError> {
    let name = &target.listing.name;
    let last = query_as(
        "SELECT listing, seed FROM targets WHERE name = $1 AND from_file = 1 ORDER BY id DESC LIMIT 1",
    );
    let last: Option<(Vec<u8>, i64)> = last.bind(name).fetch_optional(&mut *connection).await?;
    if last == Some((target.listing.encode_to_vec(), target.seed.cast_signed())) {
        return Ok(());
    }
    let retire = query("UPDATE targets SET retired = 1 WHERE name = $1 AND from_file = 1");
    retire.bind(name).execute(&mut *connection).await?;
    insert_target(connection, target, true).await
}

async fn insert_target(
    connection: &mut AnyConnection,
    target: NewTarget,
    from_file: bool,
) -> Result<(), LedgerError> {
    let NewTarget { listing, seed, family, language, definition } = target;
    let language = language.map(|hash| hash.as_slice().to_vec());
    let ranked = i64::from(listing.ranked);

    let namesake = query("SELECT id FROM targets WHERE retired = 0 AND (name IN ($1, $2) OR family = $1)");
    if namesake.bind(&listing.name).bind(&family).fetch_optional(&mut *connection).await?.is_some() {
        return Err(LedgerError::NameTaken(family.unwrap_or(listing.name)));
    }
    // A practice target counts even when it is retired, because teams may still know its language.
    let twin = query_scalar(
        "SELECT name FROM targets WHERE language = $1 AND ranked <> $2 AND (ranked = 0 OR retired = 0)",
    );
    if let Some(twin) = twin.bind(&language).bind(ranked).fetch_optional(&mut *connection).await? {
        return Err(LedgerError::LanguageTaken(twin));
    }
    let insert = query(
        "INSERT INTO targets (id, retired, name, family, ranked, from_file, opens, closes, seed, language, listing, definition)
         VALUES ((SELECT COALESCE(MAX(id), 0) + 1 FROM targets), 0, $1, $2, $3, $4, $5, $6, $7, $8, $9, $10)",
    );
    let insert = insert.bind(&listing.name).bind(family).bind(ranked).bind(i64::from(from_file));
    let insert = insert.bind(listing.opens).bind(listing.closes).bind(seed.cast_signed()).bind(language);
    insert.bind(listing.encode_to_vec()).bind(definition).execute(connection).await?;
    Ok(())
}

fn decode<M: Message + Default>(bytes: Vec<u8>) -> Result<M, LedgerError> {
    M::decode(bytes.as_slice()).map_err(LedgerError::damaged)
}
