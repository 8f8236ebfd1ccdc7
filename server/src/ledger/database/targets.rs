//! Targets, and the extensions of their terms.

use std::collections::BTreeMap;

use arboracle_proto::v1;
use hashbrown::HashMap;
use prost::Message;
use sqlx::{AnyConnection, Connection, Row, query, query_as};

use super::{Act, Database};
use crate::ledger::LedgerError;

/// The `team` of an extension that holds for all callers.
const EVERYONE: i64 = 0;

/// A target without its automaton.
#[derive(Default)]
pub(crate) struct StoredTarget {
    pub id: i64,
    /// With the times and the budget that hold for everyone now.
    pub listing: v1::Target,
    pub seed: u64,
    pub family_name: Option<String>,
    pub family: Option<v1::Family>,
    pub retired: bool,
    /// By team.
    pub extensions: HashMap<i64, Extension>,
}

/// Terms that are more generous than a target's own.
#[derive(Clone, Copy, Default)]
pub(crate) struct Extension {
    pub budget: Option<u64>,
    pub closes: Option<i64>,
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
    /// The targets that have changed since an epoch, the retired ones too, oldest first.
    pub async fn targets(&self, since: i64) -> Result<Vec<StoredTarget>, LedgerError> {
        let select = query(
            "SELECT id, listing, opens, closes, seed, retired, family,
                    CASE WHEN family IS NOT NULL THEN definition END AS definition
             FROM targets WHERE changed > $1",
        );
        let mut targets = BTreeMap::new();
        for row in self.connections.read(select.bind(since)).await? {
            let mut listing: v1::Target = decode(row.try_get("listing")?)?;
            (listing.opens, listing.closes) = (row.try_get("opens")?, row.try_get("closes")?);
            let target = StoredTarget {
                id: row.try_get("id")?,
                listing,
                seed: row.try_get::<i64, _>("seed")?.cast_unsigned(),
                family_name: row.try_get("family")?,
                family: row.try_get::<Option<_>, _>("definition")?.map(decode).transpose()?,
                retired: row.try_get::<i64, _>("retired")? != 0,
                extensions: HashMap::new(),
            };
            targets.insert(target.id, target);
        }
        let select =
            query("SELECT * FROM extensions WHERE target IN (SELECT id FROM targets WHERE changed > $1)");
        for row in self.connections.read(select.bind(since)).await? {
            let Some(target) = targets.get_mut(&row.try_get::<i64, _>("target")?) else { continue };
            let budget = row.try_get::<Option<i64>, _>("budget")?.map(i64::cast_unsigned);
            match row.try_get("team")? {
                EVERYONE => target.listing.budget = budget,
                team => {
                    _ = target.extensions.insert(team, Extension { budget, closes: row.try_get("closes")? })
                }
            }
        }
        Ok(targets.into_values().collect())
    }

    /// The encoded automaton of a target outside a family.
    pub async fn automaton(&self, target: i64) -> Result<Vec<u8>, LedgerError> {
        self.connections.read_value(query("SELECT definition FROM targets WHERE id = $1").bind(target)).await
    }

    /// Adds targets, all or none.
    pub async fn add_targets(&self, targets: Vec<NewTarget>, act: Act) -> Result<(), LedgerError> {
        self.amend(Some(act), async |connection, epoch| {
            for target in targets {
                insert_target(connection, target, false, epoch).await?;
            }
            Ok(())
        })
        .await
    }

    /// Adds what a server is started with, in place of what an earlier start added under the same name.
    /// One whose language and terms have not changed stays, retired or not. It returns those that it left out because
    /// their name or language is taken.
    pub async fn offer_targets(
        &self,
        targets: Vec<NewTarget>,
    ) -> Result<BTreeMap<String, LedgerError>, LedgerError> {
        self.amend(None, async |connection, epoch| {
            let mut clashes = BTreeMap::new();
            for target in targets {
                let name = target.listing.name.clone();
                let mut attempt = connection.begin().await?;
                match offer_target(&mut attempt, target, epoch).await {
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
        act: Act,
    ) -> Result<(), LedgerError> {
        let update = query_as::<_, (Option<i64>, Option<i64>)>(
            "UPDATE targets SET opens = COALESCE($2, opens), closes = COALESCE($3, closes), changed = $4
             WHERE retired = 0 AND $1 IN (name, family) RETURNING opens, closes",
        );
        self.amend(Some(act), async |connection, epoch| {
            let times = update.bind(name).bind(opens).bind(closes).bind(epoch).fetch_all(connection).await?;
            if times.iter().any(|&(opens, closes)| closes.is_some() && opens > closes) {
                return Err(LedgerError::ClosesBeforeOpening);
            }
            times.first().map(drop).ok_or_else(|| LedgerError::UnknownTarget(name.into()))
        })
        .await
    }

    pub async fn retire_target(&self, name: &str, act: Act) -> Result<(), LedgerError> {
        let update =
            query("UPDATE targets SET retired = 1, changed = $2 WHERE retired = 0 AND $1 IN (name, family)");
        self.amend(Some(act), async |connection, epoch| {
            let retired = update.bind(name).bind(epoch).execute(connection).await?.rows_affected();
            if retired == 0 { Err(LedgerError::UnknownTarget(name.into())) } else { Ok(()) }
        })
        .await
    }

    /// Extends some targets for one team, or else for everyone. What the extension leaves unset stays as it is.
    pub async fn extend_targets(
        &self,
        targets: Vec<i64>,
        team: Option<i64>,
        extension: Extension,
        act: Act,
    ) -> Result<(), LedgerError> {
        self.amend(Some(act), async |connection, epoch| {
            for target in targets {
                let upsert = query(
                    "INSERT INTO extensions (target, team, budget, closes) VALUES ($1, $2, $3, $4)
                     ON CONFLICT (target, team) DO UPDATE
                     SET budget = COALESCE($3, extensions.budget), closes = COALESCE($4, extensions.closes)",
                );
                let upsert = upsert.bind(target).bind(team.unwrap_or(EVERYONE));
                upsert
                    .bind(extension.budget.map(u64::cast_signed))
                    .bind(extension.closes)
                    .execute(&mut *connection)
                    .await?;
                let update = query("UPDATE targets SET changed = $1 WHERE id = $2");
                update.bind(epoch).bind(target).execute(&mut *connection).await?;
            }
            Ok(())
        })
        .await
    }
}

async fn offer_target(
    connection: &mut AnyConnection,
    target: NewTarget,
    epoch: i64,
) -> Result<(), LedgerError> {
    let name = &target.listing.name;
    let last = query("SELECT * FROM targets WHERE name = $1 AND from_file = 1 ORDER BY id DESC LIMIT 1");
    if let Some(last) = last.bind(name).fetch_optional(&mut *connection).await?
        && terms(&decode(last.try_get("listing")?)?) == terms(&target.listing)
        && last.try_get::<i64, _>("seed")? == target.seed.cast_signed()
        && last.try_get::<Vec<u8>, _>("definition")? == target.definition
    {
        let update = query("UPDATE targets SET listing = $1, changed = $2 WHERE id = $3 AND listing <> $1");
        let update =
            update.bind(target.listing.encode_to_vec()).bind(epoch).bind(last.try_get::<i64, _>("id")?);
        return Ok(update.execute(connection).await.map(drop)?);
    }
    let retire = query("UPDATE targets SET retired = 1, changed = $2 WHERE name = $1 AND from_file = 1");
    retire.bind(name).bind(epoch).execute(&mut *connection).await?;
    insert_target(connection, target, true, epoch).await
}

/// What must not change under a run. A new description, or a field that a later version adds, retires no target.
fn terms(listing: &v1::Target) -> impl PartialEq + '_ {
    (&listing.alphabet, &listing.sources, listing.eq_cost, listing.budget, listing.policy)
}

async fn insert_target(
    connection: &mut AnyConnection,
    target: NewTarget,
    from_file: bool,
    epoch: i64,
) -> Result<(), LedgerError> {
    let NewTarget { listing, seed, family, language, definition } = target;
    let language = language.map(|hash| hash.as_slice().to_vec());

    let namesake = query(
        "SELECT id FROM targets WHERE retired = 0 AND name IN ($1, $2)
         UNION ALL SELECT id FROM targets WHERE family = $1 AND retired = 0",
    );
    if namesake.bind(&listing.name).bind(&family).fetch_optional(&mut *connection).await?.is_some() {
        return Err(LedgerError::NameTaken(family.unwrap_or(listing.name)));
    }
    // Retiring a target does not make teams forget its language. Only a ranked one that nobody has tried is unknown.
    let twin = if listing.ranked {
        "SELECT name, ranked FROM targets WHERE language = $1
         AND (ranked = 0 OR retired = 0 OR EXISTS (SELECT 1 FROM runs WHERE target = targets.id))"
    } else {
        "SELECT name, ranked FROM targets WHERE language = $1 AND ranked = 1 AND retired = 0"
    };
    match query_as(twin).bind(&language).fetch_optional(&mut *connection).await? {
        Some((twin, 1_i64)) if listing.ranked => return Err(LedgerError::LanguageRanked(twin)),
        Some((twin, _)) => return Err(LedgerError::LanguageTaken(twin)),
        None => {}
    }
    let insert = query(
        "INSERT INTO targets (id, retired, name, family, ranked, from_file, opens, closes, seed, language, listing, definition, changed)
         VALUES ((SELECT COALESCE(MAX(id), 0) + 1 FROM targets), 0, $1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)",
    );
    let insert =
        insert.bind(&listing.name).bind(family).bind(i64::from(listing.ranked)).bind(i64::from(from_file));
    let insert = insert.bind(listing.opens).bind(listing.closes).bind(seed.cast_signed()).bind(language);
    insert.bind(listing.encode_to_vec()).bind(definition).bind(epoch).execute(connection).await?;
    Ok(())
}

fn decode<M: Message + Default>(bytes: Vec<u8>) -> Result<M, LedgerError> {
    M::decode(bytes.as_slice()).map_err(LedgerError::damaged)
}
