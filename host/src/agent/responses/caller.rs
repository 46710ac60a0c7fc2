//! What Foundry's gateway adds to a request, and wants to see again in the response.

use axum::http::{HeaderMap, HeaderName, HeaderValue};
use serde_json::{Value, json};
use uuid::Uuid;

use super::{Error, FOUNDRY_CALL_ID};
use crate::chain::JsonObject;

const RESPONSE_ID: &str = "x-agent-response-id";
const USER_ID: &str = "x-agent-user-id";
const SESSION_ID: HeaderName = HeaderName::from_static("x-agent-session-id");
const REQUEST_ID: HeaderName = HeaderName::from_static("x-request-id");

/// Foundry's storage finds a response's items by this part of their ids.
const PARTITION_LENGTH: usize = 18;

pub struct Caller {
    /// Whether the request came through Foundry, whose `azd` needs a stream of its own kind.
    pub is_foundry: bool,
    pub call_id: Option<HeaderValue>,
    pub user: String,
    pub response_id: String,
    /// For the response object.
    pub fields: JsonObject,
    /// For the HTTP response.
    pub headers: HeaderMap,
    partition: String,
}

/// What Foundry sets in its containers. These are facts about the platform, and no settings.
#[derive(Default)]
pub struct Container {
    pub is_hosted: bool,
    pub session_id: Option<String>,
}

impl Container {
    pub fn from_environment() -> Self {
        let variable = |name| std::env::var(name).ok().filter(|value| !value.is_empty());
        Self {
            is_hosted: variable("FOUNDRY_HOSTING_ENVIRONMENT").is_some(),
            session_id: variable("FOUNDRY_AGENT_SESSION_ID"),
        }
    }
}

impl Caller {
    pub fn read(headers: &HeaderMap, body: &Value, container: &Container) -> Result<Self, Error> {
        let header =
            |name| Some(headers.get(name)?.to_str().ok()?.trim()).filter(|value| !value.is_empty());
        let field = |name: &str| body[name].as_str().map(str::trim).filter(|it| !it.is_empty());
        let given_id = header(RESPONSE_ID).or(field("response_id"));
        let partition = match given_id {
            Some(id) => partition_of(id).ok_or_else(|| {
                let form = "a prefix, `_`, and 48 or 50 letters and digits";
                Error::invalid("response_id", &format!("or {RESPONSE_ID} must be {form}."))
            })?,
            None => format!("{}00", &Uuid::new_v4().simple().to_string()[16..]),
        };
        let mut caller = Self {
            is_foundry: container.is_hosted
                || header(RESPONSE_ID).or(header(FOUNDRY_CALL_ID)).is_some(),
            call_id: headers.get(FOUNDRY_CALL_ID).cloned(),
            user: header(USER_ID).unwrap_or_default().into(),
            response_id: String::new(),
            fields: JsonObject::new(),
            headers: HeaderMap::new(),
            partition,
        };
        caller.response_id = given_id.map_or_else(|| caller.new_id("resp"), String::from);
        if caller.is_foundry {
            caller.fields.insert("response_id".into(), json!(caller.response_id));
        }
        if body["agent_reference"].is_object() {
            caller.fields.insert("agent_reference".into(), body["agent_reference"].clone());
        }
        if let Some(session) = field("agent_session_id").or(container.session_id.as_deref()) {
            caller.fields.insert("agent_session_id".into(), json!(session));
            caller.headers.extend(HeaderValue::from_str(session).ok().map(|id| (SESSION_ID, id)));
        }
        caller.headers.extend(headers.get(REQUEST_ID).map(|id| (REQUEST_ID, id.clone())));
        Ok(caller)
    }

    /// An id for one of the response's items.
    pub fn new_id(&self, prefix: &str) -> String {
        format!("{prefix}_{}{}", self.partition, Uuid::new_v4().simple())
    }
}

/// An id of today starts with it, and an older one ends with all but its last two digits.
fn partition_of(id: &str) -> Option<String> {
    let (prefix, rest) = id.split_once('_')?;
    match rest.len() {
        _ if prefix.is_empty() || !rest.is_ascii() => None,
        50 => Some(rest[..PARTITION_LENGTH].into()),
        48 => Some(format!("{}00", &rest[32..])),
        _ => None,
    }
}
