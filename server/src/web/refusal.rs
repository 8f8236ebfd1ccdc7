//! Admitting and refusing requests over plain HTTP.

use std::sync::Arc;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use tonic::{Code, Status};

use crate::request::{Account, Call, Service};

/// A page's handler takes a `Call` to be admitted like a gRPC call.
impl FromRequestParts<Arc<Service>> for Call {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, service: &Arc<Service>) -> Result<Self, Refusal> {
        let mut call = Call::admit(service.clone(), parts, Account::Pages).await?;
        call.refresh().await?;
        Ok(call)
    }
}

/// A refusal as plain HTTP gives it.
pub(crate) struct Refusal(pub Status);

impl<E: Into<Status>> From<E> for Refusal {
    fn from(error: E) -> Self {
        Self(error.into())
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
