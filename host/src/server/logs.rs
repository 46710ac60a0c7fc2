//! Which of upstream's log messages a client has asked for.

use std::sync::Arc;

use parking_lot::Mutex;
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer};
use serde_json::Value;
use tokio_util::sync::CancellationToken;

use crate::upstream::LOG_LEVEL_KEY;

const LEVELS: [&str; 8] =
    ["debug", "info", "notice", "warning", "error", "critical", "alert", "emergency"];

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub struct Level(usize);

/// What `logging/setLevel` last said.
pub type ConnectionLevel = Arc<Mutex<Option<Level>>>;

pub enum LogFilter {
    /// Before 2026-07-28. Until a level is set, every message passes.
    Connection(ConnectionLevel),
    /// Since then. Messages pass only if the request has a level, and only until it is answered.
    Request { level: Option<Level>, ended: CancellationToken },
}

impl Level {
    pub fn named(name: &Value) -> Option<Self> {
        LEVELS.iter().position(|level| name == level).map(Self)
    }

    /// The level in a request's `_meta`.
    pub fn of_request(context: &RequestContext<RoleServer>) -> Result<Option<Self>, ErrorData> {
        let unknown = || {
            let message = format!("{LOG_LEVEL_KEY} must be one of {}", LEVELS.join(", "));
            ErrorData::invalid_params(message, None)
        };
        let given = context.meta.get(LOG_LEVEL_KEY).filter(|given| !given.is_null());
        given.map(|given| Self::named(given).ok_or_else(unknown)).transpose()
    }

    pub fn name(self) -> &'static str {
        LEVELS[self.0]
    }
}

impl LogFilter {
    /// The lowest level that is asked for now.
    pub fn level(&self) -> Option<Level> {
        match self {
            Self::Connection(level) => *level.lock(),
            Self::Request { level, ended } => level.filter(|_| !ended.is_cancelled()),
        }
    }

    /// `message` is the parameters of a `notifications/message`.
    pub fn passes(&self, message: &Value) -> bool {
        match self.level() {
            Some(lowest) => Level::named(&message["level"]).is_some_and(|level| level >= lowest),
            None => matches!(self, Self::Connection(_)),
        }
    }
}
