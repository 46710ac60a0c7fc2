//! Who may use the routes. They control logged-in browsers, and any web page can reach localhost.

use std::net::IpAddr;
use std::sync::Arc;

use anyhow::{Result, ensure};
use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use super::error::{ApiError, too_large};
use super::inspector;
use crate::config::Settings;
use crate::framing::MAX_MESSAGE_BYTES;
use crate::{files, secrets};

pub fn random_key() -> Result<String> {
    secrets::random::<24>().map(hex::encode)
}

/// `PWPROXY_TOKEN`, or else the one in the user's token file, which is made if there is none.
pub fn token(settings: &Settings) -> Result<String> {
    let generate = || random_key().map(String::into_bytes);
    let token = match settings.sources.text("TOKEN") {
        Some(given) => given.to_owned(),
        None => {
            String::from_utf8_lossy(&files::read_or_create(&settings.paths.token_file(), generate)?)
                .trim()
                .into()
        }
    };
    let is_plain = !token.is_empty() && token.bytes().all(|byte| byte.is_ascii_graphic());
    ensure!(
        is_plain,
        "the token in PWPROXY_TOKEN or {} must be ASCII, without spaces",
        settings.paths.token_file().display()
    );
    Ok(token)
}

/// On a request that has the control key.
#[derive(Clone)]
pub struct MayControl;

pub struct Access {
    /// None with `--no-auth`.
    pub token: Option<String>,
    /// Opens the inspector, and alone may change anything through it. It is random, and never stored.
    pub control_key: Option<String>,
    /// Names that clients may use for this server, beside those of loopback.
    pub hosts: Vec<String>,
    /// Whether it listens beyond loopback. An address, unlike a name, cannot be rebound to it.
    pub any_address: bool,
}

impl Access {
    /// Opens the inspector and nothing else, so that a link that holds it can only watch.
    pub fn viewing_key(&self) -> Option<String> {
        Some(files::sha256(format!("inspector {}", self.token.as_ref()?).as_bytes())[..32].into())
    }

    /// Only as a bearer, since an address ends up in histories and logs.
    fn controls(&self, request: &Request) -> bool {
        self.control_key.as_ref().is_some_and(|key| matches(bearer(request), key))
    }

    fn is_own_host(&self, host: &str) -> bool {
        let Ok(authority) = host.parse::<Authority>() else { return false };
        let name = authority.host().trim_matches(['[', ']']);
        match name.parse::<IpAddr>() {
            Ok(address) if address.is_loopback() || self.any_address => true,
            _ => {
                name.eq_ignore_ascii_case("localhost")
                    || self.hosts.iter().any(|own| own.eq_ignore_ascii_case(name))
            }
        }
    }

    pub fn admit(&self, request: &Request) -> Result<(), ApiError> {
        let value =
            |name| request.headers().get(name).map(|value| value.to_str().unwrap_or_default());
        let host = value(header::HOST).unwrap_or_default();
        if !self.is_own_host(host) {
            let reason =
                "The Host header does not name this server. PWPROXY_ALLOWED_HOSTS adds names.";
            return Err(ApiError::new(StatusCode::FORBIDDEN, reason));
        }
        let is_own_origin = |origin: &str| {
            origin.split_once("://").is_some_and(|(_, of)| of.eq_ignore_ascii_case(host))
        };
        if !value(header::ORIGIN).is_none_or(is_own_origin) {
            return Err(ApiError::new(
                StatusCode::FORBIDDEN,
                "Requests from other web pages are refused.",
            ));
        }
        let path = request.uri().path();
        let is_inspector = path == "/" || path.starts_with("/inspector/");
        if let Some(token) = self.token.as_ref().filter(|_| path != "/health") {
            let may_watch =
                || self.viewing_key().is_some_and(|key| matches(viewing_key_of(request), &key));
            if !(matches(bearer(request), token)
                || is_inspector && (may_watch() || self.controls(request)))
            {
                let reason = match is_inspector {
                    true => {
                        "The key is missing, wrong, or from an earlier run. Use a link that pwproxy printed when it started, or send `Authorization: Bearer KEY`."
                    }
                    false => {
                        "Send `Authorization: Bearer TOKEN`, with PWPROXY_TOKEN or the file that pwproxy named when it started."
                    }
                };
                return Err(ApiError::new(StatusCode::UNAUTHORIZED, reason));
            }
        }
        if is_inspector && !request.method().is_safe() && !self.controls(request) {
            let reason = "This link can only watch. To take over, answer or save, run `pwproxy watch` and open its first link.";
            return Err(ApiError::new(StatusCode::FORBIDDEN, reason));
        }
        match value(header::CONTENT_LENGTH).and_then(|length| length.parse::<usize>().ok()) {
            Some(length) if length > MAX_MESSAGE_BYTES => Err(too_large()),
            _ => Ok(()),
        }
    }
}

/// Whether a person has opened a link.
fn wants_page(request: &Request) -> bool {
    let accepted = request.headers().get(header::ACCEPT).and_then(|value| value.to_str().ok());
    request.uri().path() == "/" && accepted.is_some_and(|types| types.contains("text/html"))
}

/// A page for a person who has followed a link, and JSON for a program.
pub fn refuse(request: &Request, refusal: ApiError) -> Response {
    if wants_page(request) { inspector::refusal(refusal) } else { refusal.into_response() }
}

fn bearer(request: &Request) -> Option<&str> {
    let authorization = request.headers().get(header::AUTHORIZATION)?.to_str().ok()?;
    let (scheme, given) = authorization.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| given.trim())
}

/// A key that only watches may be in the link, as a token may not.
pub fn viewing_key_of(request: &Request) -> Option<&str> {
    let in_link = || request.uri().query()?.split('&').find_map(|pair| pair.strip_prefix("key="));
    bearer(request).or_else(in_link)
}

/// Compares digests, so that the time it takes says nothing of the token.
pub fn matches(given: Option<&str>, expected: &str) -> bool {
    given.is_some_and(|given| files::sha256(given.as_bytes()) == files::sha256(expected.as_bytes()))
}

pub async fn check(
    State(access): State<Arc<Access>>,
    mut request: Request,
    next: Next,
) -> Response {
    if access.controls(&request) {
        request.extensions_mut().insert(MayControl);
    }
    let mut response = match access.admit(&request) {
        Ok(()) => next.run(request).await,
        Err(refusal) => refuse(&request, refusal),
    };
    if response.status() == StatusCode::UNAUTHORIZED {
        response.headers_mut().insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
    }
    for (name, value) in
        [(header::CACHE_CONTROL, "no-store"), (header::X_CONTENT_TYPE_OPTIONS, "nosniff")]
    {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}
