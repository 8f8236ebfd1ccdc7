//! What all calls share.

use std::sync::Arc;

use arboracle_proto::v1;

use super::access::{self, Access};
use super::metrics::Metrics;
use super::quota::Quotas;
use super::storage::PracticeRoom;
use super::wire::fraction;
use crate::config::{Config, StartError, Storage};
use crate::ledger::secret::Secret;
use crate::ledger::{Database, Ledger, LedgerError, Memory, Run, RunState};
use crate::limits::Limits;
use crate::lru::Lru;
use crate::targets::Offer;
use crate::targets::catalogue::{Catalogue, Target};
use crate::targets::hypothesis::CachedHypothesis;
use crate::targets::language::Language;
use crate::targets::samples::Samples;

const CACHED_RUNS: usize = 100_000;
const CACHED_HYPOTHESIS_BYTES: usize = 256 << 20;
const CACHED_INSTANCE_BYTES: usize = 128 << 20;

/// One replica's state. Everything except the ledger is a copy or a cache.
pub(crate) struct Service {
    pub ledger: Ledger,
    pub catalogue: Catalogue,
    pub secret: Secret,
    pub limits: Limits,
    pub metrics: Metrics,
    pub runs: Lru<Arc<Run>>,
    /// Each run's last hypothesis.
    pub hypotheses: Lru<CachedHypothesis>,
    /// The languages of runs in families.
    pub instances: Lru<Arc<Language>>,
    pub samples: Samples,
    pub is_tls: bool,
    pub(super) practice_room: PracticeRoom,
    pub(super) access: Access,
    pub(super) quotas: Quotas,
}

impl Service {
    pub async fn open(config: Config) -> Result<Self, StartError> {
        let Config { listen, storage, offers, admin_token, anonymous, limits, .. } = config;
        let metrics = Metrics::new();
        let database = match storage {
            Storage::Memory => None,
            Storage::Sqlite(folder) => Some(Database::sqlite(&folder, metrics.group_sizes.clone()).await?),
            Storage::Postgres(url) => Some(Database::postgres(&url, metrics.group_sizes.clone()).await?),
        };
        let (secret, catalogue) = match &database {
            None => (rand::random(), Catalogue::of(offers)?),
            Some(database) => {
                (database.secret(rand::random()).await?, store(database, offers, &limits).await?)
            }
        };
        let admin_token = admin_token.filter(|token| !token.trim().is_empty());
        Ok(Self {
            access: Access {
                admin_token: admin_token.as_deref().map(access::hash_token),
                anonymous: anonymous.unwrap_or(listen.ip().is_loopback()),
            },
            quotas: Quotas::new(limits, database.is_none()),
            ledger: database.map_or_else(|| Ledger::Memory(Memory::default()), Ledger::Database),
            catalogue,
            secret: Secret(secret),
            limits,
            metrics,
            runs: Lru::new(CACHED_RUNS),
            hypotheses: Lru::new(CACHED_HYPOTHESIS_BYTES),
            instances: Lru::new(CACHED_INSTANCE_BYTES),
            samples: Samples::new(),
            practice_room: PracticeRoom::new(limits.practice_bytes),
            is_tls: config.tls.is_some(),
        })
    }

    /// Brings the catalogue up to date with the ledger.
    pub async fn refresh(&self) -> Result<(), LedgerError> {
        match &self.ledger {
            Ledger::Memory(_) => Ok(()),
            Ledger::Database(database) => self.catalogue.catch_up(database, database.epoch().await?).await,
        }
    }

    pub fn describe(&self, number: i64, target: &Target, state: RunState) -> v1::Run {
        v1::Run {
            id: self.secret.run_id(number),
            target: target.listing.name.clone(),
            status: state.status.into(),
            counts: Some(state.counts.into()),
            credit: (target.listing.credit && (state.credit.is_some() || state.score() > 0))
                .then(|| fraction(state.score())),
        }
    }

    /// What an owner of runs is told of a target.
    pub fn publish(&self, target: &Target, owner: i64) -> v1::Target {
        let (budget, closes) = (target.budget(owner), target.closes(owner));
        v1::Target { limits: Some(self.limits.published()), budget, closes, ..target.listing.clone() }
    }
}

/// Puts the targets that a server is started with into its ledger, and loads the catalogue.
async fn store(database: &Database, offers: Vec<Offer>, limits: &Limits) -> Result<Catalogue, StartError> {
    let by_name: std::collections::BTreeMap<_, _> = offers.into_iter().map(|o| (o.name.clone(), o)).collect();
    let targets = by_name.into_values().map(|offer| offer.stored(limits)).collect::<Result<_, _>>()?;
    for (target, cause) in database.offer_targets(targets).await? {
        tracing::warn!(target, %cause, "left a target out");
    }
    let catalogue = Catalogue::default();
    catalogue.catch_up(database, database.epoch().await?).await?;
    Ok(catalogue)
}
