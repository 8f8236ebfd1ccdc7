//! This replica's copy of the teams and targets.

use std::collections::BTreeMap;
use std::sync::Arc;

use arboracle_automata::Alphabet;
use arboracle_proto::{Reason, v1};
use hashbrown::HashMap;
use parking_lot::RwLock;
use tokio::sync::{Mutex, OnceCell};
use tonic::Status;

use super::language::Language;
use super::offer::Offer;
use super::spec::OfferError;
use crate::clock;
use crate::ledger::{Caller, Database, LedgerError, StoredTarget, StoredTeam};

#[derive(Default)]
pub(crate) struct Catalogue {
    current: RwLock<Arc<Snapshot>>,
    loading: Mutex<()>,
}

/// The teams and targets as of one epoch. Every change to them raises the ledger's epoch.
#[derive(Default)]
pub(crate) struct Snapshot {
    pub epoch: i64,
    pub teams: HashMap<i64, StoredTeam>,
    by_token: HashMap<blake3::Hash, i64>,
    targets: HashMap<i64, Arc<Target>>,
    /// Those that are not retired.
    by_name: BTreeMap<String, Arc<Target>>,
}

/// A hosted target.
pub(crate) struct Target {
    pub id: i64,
    /// What learners are told of it.
    pub listing: v1::Target,
    pub alphabet: Arc<Alphabet>,
    pub seed: u64,
    pub family: Option<v1::Family>,
    pub retired: bool,
    /// Loaded on first use. In a family it stays empty, since each run has its own.
    pub language: Arc<OnceCell<Arc<Language>>>,
}

impl Catalogue {
    /// The catalogue of an embedded teacher, which never changes.
    pub fn of(offers: Vec<Offer>) -> Result<Self, OfferError> {
        let mut snapshot = Snapshot::default();
        for (id, offer) in (1..).zip(offers) {
            let seed = offer.seed;
            let (listing, minimal) = offer.list()?;
            let alphabet = minimal.alphabet().clone();
            let language = Arc::new(OnceCell::from(Language::new(minimal)));
            snapshot.insert(Target { id, listing, alphabet, seed, family: None, retired: false, language });
        }
        Ok(Self { current: RwLock::new(Arc::new(snapshot)), ..Self::default() })
    }

    pub fn snapshot(&self) -> Arc<Snapshot> {
        self.current.read().clone()
    }

    /// Reloads, unless the copy is of this epoch or a later one.
    pub async fn catch_up(&self, database: &Database, epoch: i64) -> Result<(), LedgerError> {
        if self.snapshot().epoch >= epoch {
            return Ok(());
        }
        let _alone = self.loading.lock().await;
        let old = self.snapshot();
        if old.epoch < epoch {
            *self.current.write() = Arc::new(Snapshot::load(database, &old).await?);
        }
        Ok(())
    }
}

impl Snapshot {
    async fn load(database: &Database, old: &Self) -> Result<Self, LedgerError> {
        // The epoch is read first, so the teams and targets are at least as new as it says.
        let mut snapshot = Self { epoch: database.epoch().await?, ..Self::default() };
        for team in database.teams().await? {
            snapshot.by_token.extend(team.token_hash.map(|hash| (hash, team.id)));
            snapshot.teams.insert(team.id, team);
        }
        for StoredTarget { id, listing, seed, family, retired } in database.targets().await? {
            let known = old.targets.get(&id);
            let alphabet = match known {
                Some(known) => known.alphabet.clone(),
                None => {
                    let wire = listing.alphabet.clone().unwrap_or_default();
                    Arc::new(Alphabet::try_from(wire).map_err(LedgerError::damaged)?)
                }
            };
            let language = known.filter(|_| !retired).map(|known| known.language.clone()).unwrap_or_default();
            snapshot.insert(Target { id, listing, alphabet, seed, family, retired, language });
        }
        Ok(snapshot)
    }

    fn insert(&mut self, target: Target) {
        let target = Arc::new(target);
        if !target.retired {
            self.by_name.insert(target.listing.name.clone(), target.clone());
        }
        self.targets.insert(target.id, target);
    }

    pub fn team_with(&self, token: blake3::Hash) -> Option<i64> {
        self.by_token.get(&token).copied()
    }

    /// The target of a run.
    pub fn target(&self, id: i64) -> Result<&Arc<Target>, LedgerError> {
        self.targets.get(&id).ok_or_else(|| LedgerError::damaged("a run has no target"))
    }

    /// The targets that a caller may know of, in the order of their names.
    pub fn visible(&self, caller: Caller) -> impl Iterator<Item = &Arc<Target>> {
        self.by_name.values().filter(move |target| target.is_visible_to(caller))
    }

    pub fn named(&self, name: &str, caller: Caller) -> Result<&Arc<Target>, Status> {
        self.by_name.get(name).filter(|target| target.is_visible_to(caller)).ok_or_else(|| {
            let name: String = name.chars().take(100).collect();
            let names = self.visible(caller).map(|target| &*target.listing.name);
            let hint = did_you_mean(&name, names).map(|hint| format!("; {hint}")).unwrap_or_default();
            Reason::UnknownTarget.status(format!("there is no target `{name}`{hint}"))
        })
    }
}

impl Target {
    pub fn is_visible_to(&self, caller: Caller) -> bool {
        !self.listing.ranked || caller != Caller::Anonymous
    }

    pub fn has_closed(&self) -> bool {
        self.retired || self.listing.closes.is_some_and(|closes| closes <= clock::now())
    }

    /// Whether it takes new runs and queries now.
    pub fn check_open(&self) -> Result<(), Status> {
        let at = |seconds: i64| clock::time_text(seconds.saturating_mul(1000));
        let state = match (self.listing.opens, self.listing.closes) {
            _ if self.retired => "is retired".to_owned(),
            (_, Some(closes)) if self.has_closed() => format!("closed at {}", at(closes)),
            (Some(opens), _) if clock::now() < opens => format!("opens at {}", at(opens)),
            _ => return Ok(()),
        };
        Err(Reason::TargetClosed.status(format!("`{}` {state}", self.listing.name)))
    }

    pub fn allows(&self, source: v1::Source) -> bool {
        self.listing.sources.contains(&source.into())
    }

    pub fn check_allows(&self, source: v1::Source) -> Result<(), Status> {
        let what = match source {
            _ if self.allows(source) => return Ok(()),
            v1::Source::Mq => "membership queries",
            v1::Source::Eq => "equivalence queries",
            v1::Source::Positive => "positive samples",
            _ => "negative samples",
        };
        Err(Reason::SourceForbidden.status(format!("`{}` does not allow {what}", self.listing.name)))
    }
}

/// Suggests the known name that is most like a mistyped one, if any is close.
pub fn did_you_mean<'a>(typed: &str, known: impl Iterator<Item = &'a str>) -> Option<String> {
    let likeness = |name: &str| strsim::jaro_winkler(name, typed);
    let best = known.max_by(|a, b| likeness(a).total_cmp(&likeness(b)))?;
    (likeness(best) > 0.8).then(|| format!("did you mean `{best}`?"))
}
