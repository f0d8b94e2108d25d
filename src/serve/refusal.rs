//! The answer to a request that is turned down.

use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};

/// Why a request is not answered, in plain text.
pub struct Refusal(pub StatusCode, pub String);

impl Refusal {
    pub fn new(status: StatusCode, cause: impl ToString) -> Self {
        Self(status, cause.to_string())
    }

    pub fn internal(cause: impl ToString) -> Self {
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, cause)
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let Self(status, cause) = self;
        (status, cause + "\n").into_response()
    }
}
