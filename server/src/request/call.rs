//! A request that has passed the checks of its token and its quota.

use std::sync::Arc;

use axum::http::HeaderMap;
use tonic::Status;

use super::access::Credentials;
use super::quota::{Load, Ticket};
use super::service::Service;
use crate::ledger::Caller;
use crate::targets::catalogue::{Snapshot, Target};
use crate::targets::language::Language;

/// What every handler gets beside its message.
pub(crate) struct Call {
    pub service: Arc<Service>,
    pub caller: Caller,
    /// The teams and targets by which it was let in.
    pub catalogue: Arc<Snapshot>,
    pub ticket: Arc<Ticket>,
    /// Whether the request is so large that one pass over it is heavy work.
    pub size: Load,
    credentials: Credentials,
}

impl Call {
    /// Lets a request in, by its headers alone.
    pub async fn admit(service: Arc<Service>, headers: &HeaderMap) -> Result<Self, Status> {
        let credentials = Credentials::of(headers);
        let mut catalogue = service.catalogue.snapshot();
        let mut caller = service.access.identify(credentials, &catalogue);
        if caller.is_err() && credentials.has_token() {
            // Another replica may just have made the token.
            let _stranger = service.quotas.admit(None)?;
            service.refresh().await?;
            catalogue = service.catalogue.snapshot();
            caller = service.access.identify(credentials, &catalogue);
        }
        let caller = caller?;
        let ticket = Arc::new(service.quotas.admit(Some(caller))?);
        Ok(Self { service, caller, catalogue, ticket, size: Load::Light, credentials })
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

    /// The language of a target outside a family.
    pub async fn language(&self, target: &Target) -> Result<Arc<Language>, Status> {
        let load =
            async || self.decode(target, self.service.ledger.database()?.automaton(target.id).await?).await;
        target.language.get_or_try_init(load).await.cloned()
    }

    /// Reads a stored automaton, on a worker if it is large.
    pub(super) async fn decode(&self, target: &Target, bytes: Vec<u8>) -> Result<Arc<Language>, Status> {
        let (alphabet, load) = (target.alphabet.clone(), Load::of_bytes(bytes.len()));
        Ok(self.ticket.work(load, move || Language::decode(alphabet, &bytes)).await?)
    }
}
