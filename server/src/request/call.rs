//! A request that has passed the checks of its token and its quota.

use std::sync::Arc;

use arboracle_proto::{REASON_KEY, Reason};
use axum::http::HeaderValue;
use axum::http::request::Parts;
use base64::Engine;
use base64::prelude::BASE64_STANDARD_NO_PAD;
use tonic::Status;

use super::access::Credentials;
use super::listener::Connection;
use super::quota::{Account, Load, Ticket};
use super::service::Service;
use crate::ledger::{Act, Caller, Ledger, Run};
use crate::targets::catalogue::{Snapshot, Target};
use crate::targets::language::Language;

/// What every handler gets beside its message.
pub(crate) struct Call {
    pub service: Arc<Service>,
    pub caller: Caller,
    /// The teams and targets by which it was let in.
    pub catalogue: Arc<Snapshot>,
    pub ticket: Arc<Ticket>,
    /// The load of one pass over the request.
    pub size: Load,
    credentials: Credentials,
    reason: Option<HeaderValue>,
}

impl Call {
    /// Lets a request in, by its headers alone.
    pub async fn admit(
        service: Arc<Service>,
        head: &Parts,
        account: fn(Caller) -> Account,
    ) -> Result<Self, Status> {
        let credentials = Credentials::of(&head.headers);
        let mut catalogue = service.catalogue.snapshot();
        let mut caller = service.access.identify(credentials, &catalogue);
        if caller.is_err() && credentials.has_token() {
            // Another replica may just have made the token.
            let _stranger = service.quotas.admit(Account::Strangers)?;
            service.refresh().await?;
            catalogue = service.catalogue.snapshot();
            caller = service.access.identify(credentials, &catalogue);
        }
        let caller = caller?;
        if let Some(connection) = head.extensions.get::<Arc<Connection>>() {
            connection.belongs_to(caller);
        }
        let ticket = Arc::new(service.quotas.admit(account(caller))?);
        let reason = head.headers.get(REASON_KEY).cloned();
        Ok(Self { service, caller, catalogue, ticket, size: Load::Light, credentials, reason })
    }

    /// Reloads the teams and targets. It fails if the caller's token has been revoked meanwhile.
    pub async fn refresh(&mut self) -> Result<(), Status> {
        self.service.refresh().await?;
        self.catalogue = self.service.catalogue.snapshot();
        self.service.access.identify(self.credentials, &self.catalogue).map(drop)
    }

    /// Makes a committed change visible on this replica at once. A failure is ignored, since the reply may hold
    /// tokens and must not be lost. The replica then catches up with its next charge.
    pub async fn publish_change(&mut self) {
        let _ = self.refresh().await;
    }

    pub fn check_host(&self) -> Result<(), Status> {
        let reason = if self.caller == Caller::Anonymous { Reason::BadToken } else { Reason::Forbidden };
        if self.caller == Caller::Host { Ok(()) } else { Err(reason.status("this needs the admin token")) }
    }

    /// The host's act, with the reason that came with the call.
    pub fn act(&self, what: String) -> Act {
        let encoded = self.reason.as_ref().and_then(|reason| reason.to_str().ok()).unwrap_or_default();
        let reason = BASE64_STANDARD_NO_PAD.decode(encoded.trim_end_matches('=')).unwrap_or_default();
        Act::new(&what, &String::from_utf8_lossy(&reason))
    }

    /// Counts bytes that the caller is about to store for practice, or refuses them.
    pub async fn take_practice_room(&self, bytes: u64) -> Result<(), Status> {
        let Ledger::Database(database) = &self.service.ledger else { return Ok(()) };
        self.service.practice_room.take(database, self.catalogue.epoch, self.caller.id(), bytes).await
    }

    /// The run with this number, from the cache or else from the ledger.
    pub async fn run(&self, number: i64) -> Result<Option<Arc<Run>>, Status> {
        let (service, epoch) = (&self.service, self.catalogue.epoch);
        // A practice run that was cached in an earlier epoch may have been pruned since.
        let is_ranked =
            |run: &Run| self.catalogue.target(run.target).is_ok_and(|target| target.listing.ranked);
        if let Some(run) = service.runs.get(number).filter(|run| run.epoch >= epoch || is_ranked(run)) {
            return Ok(Some(run));
        }
        let run = service.ledger.run(number, epoch).await?.map(Arc::new);
        Ok(run.inspect(|run| service.runs.insert(number, run.clone(), 1)))
    }

    /// The language of a target outside a family.
    pub async fn language(&self, target: &Target) -> Result<Arc<Language>, Status> {
        let load =
            async || self.decode(target, self.service.ledger.database()?.automaton(target.id).await?).await;
        target.language.get_or_try_init(load).await.cloned()
    }

    /// Reads a stored automaton, on a worker if it is large.
    pub(super) async fn decode(&self, target: &Target, bytes: Vec<u8>) -> Result<Arc<Language>, Status> {
        let (alphabet, load) = (target.alphabet.clone(), Load::of(bytes.len(), 16 << 10, usize::MAX));
        Ok(self.ticket.work(load, move || Language::decode(alphabet, &bytes)).await?)
    }
}
