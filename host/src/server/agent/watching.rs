//! The live view: the inspector, with a key that shows one session and no other.

use std::sync::Arc;

use anyhow::Result;
use axum::extract::{Request, State};
use axum::http::{HeaderValue, Method, StatusCode, header};
use axum::middleware::Next;
use axum::response::Response;

use super::Agent;
use crate::files;
use crate::server::http::{ApiError, OnlySession, matches, random_key, viewing_key_of};

/// Signs sessions' ids, so that a link needs nothing stored and works until the server ends.
pub struct Keys(String);

impl Keys {
    pub fn new() -> Result<Self> {
        random_key().map(Self)
    }

    fn key(&self, session: &str) -> String {
        format!("{session}.{}", &files::sha256(format!("{session} {}", self.0).as_bytes())[..32])
    }

    pub fn link(&self, base: &str, session: &str) -> String {
        format!("{base}?key={}&session={session}", self.key(session))
    }

    /// The session that the request has the key of.
    fn session_of(&self, request: &Request) -> Option<String> {
        let given = viewing_key_of(request)?;
        let (session, _) = given.split_once('.')?;
        matches(Some(given), &self.key(session)).then(|| session.into())
    }
}

/// A call is asked for by its whole id, which only its own session's list gives.
pub async fn check(
    State(agent): State<Arc<Agent>>,
    mut request: Request,
    next: Next,
) -> Result<Response, ApiError> {
    match (agent.keys.session_of(&request), &agent.access) {
        (Some(own), _) => {
            let rest = request.uri().path().strip_prefix("/inspector/sessions/");
            if rest.is_some_and(|rest| rest.split('/').next() != Some(&own)) {
                return Err(ApiError::new(
                    StatusCode::FORBIDDEN,
                    "This link is for another session.",
                ));
            }
            if request.method() != Method::GET {
                return Err(ApiError::new(StatusCode::FORBIDDEN, "This link can only watch."));
            }
            request.extensions_mut().insert(OnlySession(own));
        }
        (None, Some(access)) => access.admit(&request)?,
        (None, None) => {
            return Err(ApiError::new(
                StatusCode::UNAUTHORIZED,
                "Use the link that a task streamed.",
            ));
        }
    }
    let mut response = next.run(request).await;
    response.headers_mut().insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
    Ok(response)
}
