//! Health and metrics over plain HTTP.

use std::sync::Arc;

use axum::Router;
use axum::extract::State;
use axum::http::request::Parts;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;

use super::refusal::Refusal;
use crate::request::{Account, Call, Service, metrics};

pub(crate) fn router() -> Router<Arc<Service>> {
    Router::new().route("/healthz", get(healthz)).route("/metrics", get(metrics_text))
}

async fn healthz(State(service): State<Arc<Service>>) -> (StatusCode, &'static str) {
    match service.metrics.ledger_up.get() {
        0 => (StatusCode::SERVICE_UNAVAILABLE, "not serving\n"),
        _ => (StatusCode::OK, "serving\n"),
    }
}

/// This does not refresh the catalogue as pages do, because metrics matter most while the database is down.
async fn metrics_text(State(service): State<Arc<Service>>, head: Parts) -> Result<Response, Refusal> {
    let call = Call::admit(service, &head, Account::Pages).await?;
    Ok(([(header::CONTENT_TYPE, metrics::CONTENT_TYPE)], call.service.metrics.text()).into_response())
}
