//! The OpenAI Responses format: requests, errors, and a response with its events.

mod caller;
mod message;
mod request;
mod stream;
mod writer;

use axum::Json;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde_json::json;

pub use self::caller::{Caller, Container};
pub use self::message::Message;
pub use self::request::Request;
pub use self::stream::stream;
pub use self::writer::{Ending, Writer};

/// How the lines start that hold a task's links.
pub const CDP_LABEL: &str = "Browser (CDP): ";
pub const LIVE_VIEW_LABEL: &str = "Live view: ";

/// Foundry's gateway sets this header, and wants it on the calls that are made for the request.
pub const FOUNDRY_CALL_ID: &str = "x-agent-foundry-call-id";

#[derive(Debug)]
pub struct Error {
    status: StatusCode,
    pub message: String,
    /// The part of the request that is at fault.
    param: Option<String>,
}

impl Error {
    pub fn new(status: StatusCode, message: impl Into<String>) -> Self {
        Self { status, message: message.into(), param: None }
    }

    fn invalid(param: &str, problem: &str) -> Self {
        let message = format!("`{param}` {problem}");
        Self { status: StatusCode::BAD_REQUEST, message, param: Some(param.into()) }
    }
}

impl IntoResponse for Error {
    fn into_response(self) -> Response {
        let Self { status, message, param } = self;
        let kind = if status.is_server_error() { "server_error" } else { "invalid_request_error" };
        let code = status.canonical_reason().map(|name| name.to_lowercase().replace(' ', "_"));
        let error = json!({ "message": message, "type": kind, "param": param, "code": code });
        let mut response = (status, Json(json!({ "error": error }))).into_response();
        if status == StatusCode::UNAUTHORIZED {
            response
                .headers_mut()
                .insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
        }
        response
    }
}
