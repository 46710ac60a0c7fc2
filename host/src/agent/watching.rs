//! The live view: the inspector, with a key that shows one session and no other.

use std::sync::Arc;

use anyhow::Result;
use axum::extract::{Request, State};
use axum::http::{HeaderValue, Method, StatusCode, header};
use axum::middleware::Next;
use axum::response::Response;

use super::Agent;
use crate::files;
use crate::server::http::{ApiError, OnlySession, matches, random_key, refuse, viewing_key_of};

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

pub async fn check(State(agent): State<Arc<Agent>>, mut request: Request, next: Next) -> Response {
    let mut response = match admit(&agent, &mut request) {
        Ok(()) => next.run(request).await,
        Err(refusal) => refuse(&request, refusal),
    };
    response.headers_mut().insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
    response
}

/// All of a session's history is under `/inspector/sessions/{id}`. The other routes heed [`OnlySession`].
fn admit(agent: &Agent, request: &mut Request) -> Result<(), ApiError> {
    let Some(own) = agent.keys.session_of(request) else {
        let unknown = ApiError::new(StatusCode::UNAUTHORIZED, "Use the link that a task streamed.");
        return agent.access.as_ref().ok_or(unknown)?.admit(request);
    };
    let rest = request.uri().path().strip_prefix("/inspector/sessions/");
    if rest.is_some_and(|rest| rest.split('/').next() != Some(&own)) {
        return Err(ApiError::new(StatusCode::FORBIDDEN, "This link is for another session."));
    }
    if request.method() != Method::GET {
        return Err(ApiError::new(StatusCode::FORBIDDEN, "This link can only watch."));
    }
    request.extensions_mut().insert(OnlySession(own));
    Ok(())
}
