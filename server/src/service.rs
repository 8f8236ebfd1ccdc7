//! What all calls share, and the door through which each of them comes.

use std::sync::Arc;

use arboracle_proto::v1;
use axum::http::HeaderMap;
use tonic::Status;

use crate::access::{self, Access, Caller, Credentials};
use crate::catalogue::{Catalogue, Snapshot, Target};
use crate::language::Language;
use crate::ledger::{Database, Ledger, LedgerError, Memory, NewTarget, Run};
use crate::lru::Lru;
use crate::metrics::Metrics;
use crate::quota::{Load, Quotas, Ticket};
use crate::secret::Secret;
use crate::teacher::Held;
use crate::{Config, Limits, Offer, StartError, Storage};

const CACHED_RUNS: usize = 100_000;
const CACHED_HYPOTHESIS_BYTES: usize = 256 << 20;
const CACHED_INSTANCE_TRANSITIONS: usize = 1 << 20;

/// One replica's state. But for the ledger, all of it is a copy or a cache.
pub(crate) struct Service {
    pub ledger: Ledger,
    pub catalogue: Catalogue,
    pub secret: Secret,
    pub limits: Limits,
    pub metrics: Metrics,
    pub runs: Lru<Arc<Run>>,
    /// Each run's last hypothesis.
    pub hypotheses: Lru<Held>,
    /// The languages of runs in families.
    pub instances: Lru<Arc<Language>>,
    access: Access,
    quotas: Quotas,
}

/// A request that has been let in.
pub(crate) struct Call {
    pub service: Arc<Service>,
    pub caller: Caller,
    /// The teams and targets by which it was let in.
    pub catalogue: Arc<Snapshot>,
    pub ticket: Arc<Ticket>,
    /// Whether merely going over the request is heavy work.
    pub size: Load,
    credentials: Credentials,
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
            instances: Lru::new(CACHED_INSTANCE_TRANSITIONS),
        })
    }

    /// Lets a request in, by its headers alone.
    pub async fn admit(self: Arc<Self>, headers: &HeaderMap) -> Result<Call, Status> {
        let credentials = Credentials::of(headers);
        let mut catalogue = self.catalogue.snapshot();
        let mut caller = self.access.identify(credentials, &catalogue);
        if caller.is_err() && credentials.has_token() {
            // Another replica may just have made the token.
            let _stranger = self.quotas.admit(None)?;
            self.refresh().await?;
            catalogue = self.catalogue.snapshot();
            caller = self.access.identify(credentials, &catalogue);
        }
        let caller = caller?;
        let ticket = Arc::new(self.quotas.admit(Some(caller))?);
        Ok(Call { service: self, caller, catalogue, ticket, size: Load::Light, credentials })
    }

    /// Brings the catalogue up to date with the ledger.
    pub async fn refresh(&self) -> Result<(), LedgerError> {
        match &self.ledger {
            Ledger::Memory(_) => Ok(()),
            Ledger::Database(database) => self.catalogue.catch_up(database, database.epoch().await?).await,
        }
    }

    /// What learners are told of a target.
    pub fn publish(&self, target: &Target) -> v1::Target {
        v1::Target { limits: Some(self.limits.published()), ..target.listing.clone() }
    }
}

impl Call {
    /// Moves to the ledger's teams and targets, which fails if the caller's token has been revoked meanwhile.
    pub async fn refresh(&mut self) -> Result<(), Status> {
        self.service.refresh().await?;
        self.catalogue = self.service.catalogue.snapshot();
        self.service.access.identify(self.credentials, &self.catalogue).map(drop)
    }
}

/// Puts the targets that a server is started with into its ledger, and loads the catalogue.
async fn store(database: &Database, offers: Vec<Offer>, limits: &Limits) -> Result<Catalogue, StartError> {
    let by_name: std::collections::BTreeMap<_, _> = offers.into_iter().map(|o| (o.name.clone(), o)).collect();
    let mut targets = Vec::new();
    for offer in by_name.into_values() {
        let seed = offer.seed;
        let (listing, minimal) = offer.list()?;
        targets.push(NewTarget::single(listing, seed, &minimal, limits)?);
    }
    for (target, cause) in database.offer_targets(targets).await? {
        tracing::warn!(target, %cause, "left a target out");
    }
    let catalogue = Catalogue::default();
    catalogue.catch_up(database, database.epoch().await?).await?;
    Ok(catalogue)
}
