//! The web pages. They are rendered here, fetch nothing from elsewhere, and read only what the caller may see.
//!
//! Every page lies directly under the root and links relatively, so a proxy may serve them under a prefix.

mod board;
mod run;
mod target;
mod targets;
mod team;
mod teams;

use std::sync::Arc;

use arboracle_proto::Reason;
use axum::http::{HeaderName, HeaderValue, header};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::get;
use axum::{Extension, Router, middleware};

use super::refusal::Refusal;
use super::{examples, layout};
use crate::ledger::Caller;
use crate::request::{Call, Service};

const ASSETS: [(&str, &str, &str); 3] = [
    ("/style.css", "text/css", include_str!("../assets/style.css")),
    ("/refresh.js", "text/javascript", include_str!("../assets/refresh.js")),
    ("/icon.svg", "image/svg+xml", include_str!("../assets/icon.svg")),
];

const HEADERS: [(HeaderName, &str); 3] = [
    (
        header::CONTENT_SECURITY_POLICY,
        "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'",
    ),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    // What a page shows depends on who asks.
    (header::CACHE_CONTROL, "no-store"),
];

const MAX_REFUSAL_BYTES: usize = 4096;

pub(crate) fn router() -> Router<Arc<Service>> {
    let pages = Router::new()
        .route("/", get(board::page))
        .route("/board.csv", get(board::csv))
        .route("/targets", get(targets::page))
        .route("/target", get(target::page))
        .route("/target.csv", get(target::csv))
        .route("/run", get(run::page))
        .route("/team", get(team::page))
        .route("/teams", get(teams::page))
        .route("/teams.csv", get(teams::csv))
        .route("/sign-in", get(sign_in));
    let with_asset = |router: Router<_>, (path, kind, content)| {
        router.route(path, get(move || async move { ([(header::CONTENT_TYPE, kind)], content) }))
    };
    ASSETS
        .into_iter()
        .fold(pages, with_asset)
        .route_layer(Extension(Arc::new(examples::Gallery::new())))
        .route_layer(middleware::map_response(finish))
}

/// Makes the browser ask for a token, even where callers without one are let in.
async fn sign_in(call: Call) -> Result<Redirect, Refusal> {
    match call.caller {
        Caller::Anonymous => Err(Reason::BadToken.status("signing in needs a token").into()),
        Caller::Team(_) => Ok(Redirect::to("team")),
        Caller::Host => Ok(Redirect::to("teams")),
    }
}

/// Turns a refusal's text into a page, and adds the headers that every reply has.
async fn finish(response: Response) -> Response {
    let (mut parts, mut body) = response.into_parts();
    if parts.status.is_client_error() || parts.status.is_server_error() {
        let message = axum::body::to_bytes(body, MAX_REFUSAL_BYTES).await.unwrap_or_default();
        let page = layout::refusal(parts.status, &String::from_utf8_lossy(&message)).into_response();
        parts.headers.remove(header::CONTENT_LENGTH);
        parts.headers.extend(page.headers().clone());
        body = page.into_body();
    }
    parts.headers.extend(HEADERS.map(|(name, value)| (name, HeaderValue::from_static(value))));
    Response::from_parts(parts, body)
}
