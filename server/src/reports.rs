//! What a caller may read about targets and results. The `Board` service and the web pages go through here.

use std::sync::Arc;

use arboracle_proto::{Reason, v1};
use axum::Router;
use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use tonic::{Code, Status};

use crate::access::Caller;
use crate::catalogue::Target;
use crate::language::Language;
use crate::ledger::Standing;
use crate::rpc::Methods;
use crate::runs::unknown_run;
use crate::service::{Call, Service};

/// The most entries that a run's history holds.
const HISTORY_POINTS: i64 = 500;

pub(crate) fn router() -> Router<Arc<Service>> {
    Methods::for_all(v1::board_server::SERVICE_NAME).add("GetBoard", get_board).into_router()
}

async fn get_board(mut call: Call, _: v1::GetBoardRequest) -> Result<v1::GetBoardResponse, Status> {
    call.refresh().await?;
    Ok(v1::GetBoardResponse { rows: call.board().await? })
}

impl Call {
    /// The targets that the caller may know of.
    pub fn targets(&self) -> Vec<v1::Target> {
        self.catalogue.visible(self.caller).map(|target| self.service.publish(target)).collect()
    }

    pub async fn board(&self) -> Result<Vec<v1::BoardRow>, Status> {
        Ok(self.service.ledger.database()?.board().await?)
    }

    /// The language of a practice target. A ranked one's is shown to nobody.
    pub async fn practice_language(&self, name: &str) -> Result<Arc<Language>, Status> {
        let target = self.catalogue.named(name, self.caller)?;
        if target.listing.ranked {
            return Err(Reason::Forbidden.status("a ranked target is secret"));
        }
        self.language(target).await
    }

    /// The runs at a target that the caller may see.
    pub async fn results(&self, name: &str) -> Result<Vec<v1::RunRecord>, Status> {
        let target = self.catalogue.named(name, self.caller)?;
        let _turn = self.ticket.turn_to_scan().await;
        let (mut records, mut after) = (Vec::new(), 0);
        loop {
            let page = self.service.ledger.database()?.standings(Some(target.id), after).await?;
            let Some(last) = page.last() else { return Ok(records) };
            after = last.id;
            let seen = page.iter().filter(|standing| self.may_see(standing, target));
            records.extend(seen.map(|standing| self.record(standing, target)));
        }
    }

    /// A run that the caller may see, by its public number, with evenly spaced entries up to its last.
    /// They hold counts and times, but no requests or answers.
    pub async fn history(&self, number: i64) -> Result<(v1::RunRecord, Vec<v1::Entry>), Status> {
        let database = self.service.ledger.database()?;
        let standing = database.standing(number).await?.ok_or_else(unknown_run)?;
        let target = self.catalogue.target(standing.target).ok();
        let target = target.filter(|target| self.may_see(&standing, target)).ok_or_else(unknown_run)?;
        let last = standing.head.entries;
        Ok((self.record(&standing, target), database.history(number, last, last / HISTORY_POINTS + 1).await?))
    }

    /// Until a ranked target closes, only the host sees other teams' counts at it.
    pub fn sees_all_runs(&self, target: &Target) -> bool {
        let is_public = !target.listing.ranked || target.has_closed();
        self.caller == Caller::Host || is_public && target.is_visible_to(self.caller)
    }

    fn may_see(&self, standing: &Standing, target: &Target) -> bool {
        standing.owner == self.caller.id() || self.sees_all_runs(target)
    }

    pub fn record(&self, standing: &Standing, target: &Target) -> v1::RunRecord {
        let mut run = self.service.describe(standing.id, target, standing.head);
        if self.caller != Caller::Host {
            run.id.clear();
        }
        v1::RunRecord {
            run: Some(run),
            number: standing.id,
            team: self.catalogue.teams.get(&standing.owner).map(|team| team.name.clone()).unwrap_or_default(),
            ranked: target.listing.ranked,
            started_ms: standing.started_ms,
            updated_ms: standing.updated_ms,
        }
    }
}

/// A page's handler takes a `Call` to be admitted like a gRPC call.
impl FromRequestParts<Arc<Service>> for Call {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, service: &Arc<Service>) -> Result<Self, Refusal> {
        let mut call = service.clone().admit(&parts.headers).await?;
        call.refresh().await?;
        Ok(call)
    }
}

/// A refusal as plain HTTP gives it.
pub(crate) struct Refusal(pub Status);

impl From<Status> for Refusal {
    fn from(status: Status) -> Self {
        Self(status)
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let message = format!("{}\n", self.0.message());
        let code = match self.0.code() {
            Code::Unauthenticated => {
                let challenge =
                    [(header::WWW_AUTHENTICATE, "Basic realm=\"Give your token as the password\"")];
                return (StatusCode::UNAUTHORIZED, challenge, message).into_response();
            }
            Code::PermissionDenied => StatusCode::FORBIDDEN,
            Code::NotFound => StatusCode::NOT_FOUND,
            Code::ResourceExhausted => StatusCode::TOO_MANY_REQUESTS,
            Code::Unavailable => StatusCode::SERVICE_UNAVAILABLE,
            _ => StatusCode::BAD_REQUEST,
        };
        (code, message).into_response()
    }
}
