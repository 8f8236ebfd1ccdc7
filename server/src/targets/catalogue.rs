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
use crate::ledger::{Caller, Database, Extension, LedgerError, StoredTarget, StoredTeam};

#[derive(Default)]
pub(crate) struct Catalogue {
    current: RwLock<Arc<Snapshot>>,
    loading: Mutex<()>,
}

/// The teams and targets as of one epoch. Every change to them raises the ledger's epoch.
#[derive(Clone, Default)]
pub(crate) struct Snapshot {
    pub epoch: i64,
    pub teams: HashMap<i64, Arc<StoredTeam>>,
    /// Teams see the board as it stood at this time.
    pub frozen_at: Option<i64>,
    by_token: HashMap<blake3::Hash, i64>,
    targets: BTreeMap<i64, Arc<Target>>,
    /// Those that are not retired.
    by_name: BTreeMap<Arc<str>, Arc<Target>>,
}

type LazyLanguage = Arc<OnceCell<Arc<Language>>>;

/// A hosted target.
pub(crate) struct Target {
    pub id: i64,
    /// What learners are told of it.
    pub listing: v1::Target,
    pub alphabet: Arc<Alphabet>,
    pub seed: u64,
    pub family_name: Option<String>,
    pub family: Option<v1::Family>,
    pub retired: bool,
    /// By team.
    pub extensions: HashMap<i64, Extension>,
    /// Loaded on first use. In a family it stays empty, since each run has its own.
    pub language: LazyLanguage,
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
            snapshot.insert(StoredTarget { id, listing, seed, ..Default::default() }, alphabet, language);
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
    /// Reads what has changed since `old`.
    async fn load(database: &Database, old: &Self) -> Result<Self, LedgerError> {
        // The epoch is read first, so the teams and targets are at least as new as it says.
        let mut snapshot =
            Self { epoch: database.epoch().await?, frozen_at: database.frozen_at().await?, ..old.clone() };
        for team in database.teams(old.epoch).await? {
            if let Some(hash) = old.teams.get(&team.id).and_then(|known| known.token_hash) {
                snapshot.by_token.remove(&hash);
            }
            snapshot.by_token.extend(team.token_hash.map(|hash| (hash, team.id)));
            snapshot.teams.insert(team.id, Arc::new(team));
        }
        for stored in database.targets(old.epoch).await? {
            let known = old.targets.get(&stored.id);
            let alphabet = match known {
                Some(known) => known.alphabet.clone(),
                None => {
                    let wire = stored.listing.alphabet.clone().unwrap_or_default();
                    Arc::new(Alphabet::try_from(wire).map_err(LedgerError::damaged)?)
                }
            };
            let language = known.filter(|_| !stored.retired).map(|known| known.language.clone());
            snapshot.insert(stored, alphabet, language.unwrap_or_default());
        }
        Ok(snapshot)
    }

    fn insert(&mut self, stored: StoredTarget, alphabet: Arc<Alphabet>, language: LazyLanguage) {
        let StoredTarget { id, listing, seed, family_name, family, retired, extensions } = stored;
        let target =
            Target { id, listing, alphabet, seed, family_name, family, retired, extensions, language };
        let target = Arc::new(target);
        let name = &*target.listing.name;
        if !target.retired {
            self.by_name.insert(name.into(), target.clone());
        } else if self.by_name.get(name).is_some_and(|namesake| namesake.id == target.id) {
            self.by_name.remove(name);
        }
        self.targets.insert(target.id, target);
    }

    /// Every target, the retired ones too, oldest first.
    pub fn all(&self) -> impl Iterator<Item = &Arc<Target>> {
        self.targets.values()
    }

    /// The target with this name, or the members of the family with it.
    pub fn members(&self, name: &str) -> Result<Vec<&Arc<Target>>, LedgerError> {
        let is_meant = |target: &&Arc<Target>| {
            target.listing.name == name || target.family_name.as_deref() == Some(name)
        };
        let members: Vec<_> = self.by_name.values().filter(is_meant).collect();
        if members.is_empty() { Err(LedgerError::UnknownTarget(name.into())) } else { Ok(members) }
    }

    pub fn team_named(&self, name: &str) -> Result<i64, LedgerError> {
        let team = self.teams.values().find(|team| team.name == name);
        team.map(|team| team.id).ok_or_else(|| LedgerError::UnknownTeam(name.into()))
    }

    /// The name of a run's team. It is empty for the host and for anonymous callers.
    pub fn team_name(&self, owner: i64) -> &str {
        self.teams.get(&owner).map_or("", |team| &team.name)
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
            // Whether or not there is such a ranked target, so that its name stays secret.
            let token = if caller == Caller::Anonymous {
                " (you sent no token, and ranked targets need one)"
            } else {
                ""
            };
            Reason::UnknownTarget.status(format!("there is no target `{name}`{token}{hint}"))
        })
    }
}

impl Target {
    pub fn is_visible_to(&self, caller: Caller) -> bool {
        !self.listing.ranked || caller != Caller::Anonymous
    }

    /// Its name and, once a later target may have that too, its number.
    pub fn title(&self) -> String {
        let name = &self.listing.name;
        if self.retired { format!("{name} (retired, #{})", self.id) } else { name.clone() }
    }

    /// The most that this owner's run may cost.
    pub fn budget(&self, owner: i64) -> Option<u64> {
        let own = self.extensions.get(&owner).and_then(|extension| extension.budget);
        self.listing.budget.map(|common| common.max(own.unwrap_or(common)))
    }

    /// When it closes for this owner.
    pub fn closes(&self, owner: i64) -> Option<i64> {
        let own = self.extensions.get(&owner).and_then(|extension| extension.closes);
        self.listing.closes.map(|common| common.max(own.unwrap_or(common)))
    }

    /// Whether it has closed for every team.
    pub fn has_closed(&self) -> bool {
        let mut times = self.extensions.keys().map(|&team| self.closes(team)).chain([self.listing.closes]);
        self.retired || times.all(|closes| closes.is_some_and(|closes| closes <= clock::now()))
    }

    /// Whether it takes this owner's new runs and queries now.
    pub fn check_open(&self, owner: i64) -> Result<(), Status> {
        let state = match (self.listing.opens, self.closes(owner)) {
            _ if self.retired => "is retired".to_owned(),
            (_, Some(closes)) if closes <= clock::now() => {
                format!("closed at {}", clock::seconds_text(closes))
            }
            (Some(opens), _) if clock::now() < opens => format!("opens at {}", clock::seconds_text(opens)),
            _ => return Ok(()),
        };
        Err(Reason::TargetClosed.status(format!("`{}` {state}", self.listing.name)))
    }

    /// Checks that an extension is more generous than what holds for a team, or else for everyone.
    pub fn check_extension(
        &self,
        team: Option<i64>,
        Extension { budget, closes }: Extension,
    ) -> Result<(), Status> {
        let current = team.map_or(self.listing.budget, |team| self.budget(team));
        let fault = match (budget.map(|new| (new, current)), closes.map(|new| (new, self.listing.closes))) {
            (Some((_, None)), _) => "has no budget to raise".to_owned(),
            (Some((new, Some(old))), _) if new < old => format!("has a budget of {old}, which can only rise"),
            (_, Some((_, None))) => "has no closing time to extend".to_owned(),
            (_, Some((new, Some(old)))) if new < old => {
                format!(
                    "closes at {} for everyone, and a team's time can only be later",
                    clock::seconds_text(old)
                )
            }
            _ => return Ok(()),
        };
        Err(Reason::Conflict.status(format!("`{}` {fault}", self.listing.name)))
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
