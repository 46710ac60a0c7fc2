//! Stored calls, replies and console entries. Needs `history:read` or `history:write`.
//!
//! Errors are sentences that are fit for a reply.

use serde_json::Value;

use crate::host::history as raw;
pub use crate::host::history::{ConsoleEntry, add_console, console};
use crate::parts::Part;
use crate::{Call, Reply};

/// A stored call.
pub struct Entry(raw::Entry);

impl Entry {
    /// The call's UUID.
    pub fn id(&self) -> String {
        self.0.id()
    }

    /// The short form of the id, for replies.
    pub fn ref_id(&self) -> String {
        self.0.ref_id()
    }

    pub fn session(&self) -> String {
        self.0.session()
    }

    pub fn parent(&self) -> Option<String> {
        self.0.parent()
    }

    pub fn tool(&self) -> String {
        self.0.tool()
    }

    pub fn arguments(&self) -> Value {
        serde_json::from_str(&self.0.arguments()).unwrap_or_default()
    }

    pub fn is_error(&self) -> bool {
        self.0.is_error()
    }

    /// When it was stored, in milliseconds since 1970.
    pub fn time(&self) -> u64 {
        self.0.time()
    }

    /// The reply as it was stored, with its parts.
    pub fn reply(&self) -> Result<Reply, String> {
        Ok(Reply { raw: self.0.reply()? })
    }

    /// One part of the reply, without loading the rest.
    pub fn part(&self, name: &str) -> Result<Option<String>, String> {
        self.0.part(name)
    }

    /// A typed part, if the reply has it in a form that fits the type.
    pub fn get<P: Part>(&self) -> Result<Option<P>, String> {
        Ok(self.part(P::NAME)?.and_then(|text| serde_json::from_str(&text).ok()))
    }
}

/// Stores a call, with `arguments` in place of its own, and returns the short `ref_id`.
pub fn store(call: &Call, arguments: &Value, reply: &Reply) -> Result<String, String> {
    raw::store(&call.raw, &arguments.to_string(), &reply.raw)
}

/// Finds a call of any session by its id or a unique prefix.
pub fn get(id: &str) -> Result<Entry, String> {
    raw::get(id).map(Entry)
}

/// This session's calls, newest first; with `part`, only those whose reply has that part.
pub fn recent(part: Option<&str>, limit: u32) -> Result<Vec<Entry>, String> {
    Ok(raw::recent(part, limit)?.into_iter().map(Entry).collect())
}

/// This plugin's bookmark of that name. Cursors are shared by all sessions.
pub fn cursor(name: &str) -> Result<Option<Entry>, String> {
    Ok(raw::cursor(name)?.map(Entry))
}

pub fn set_cursor(name: &str, at: &Entry) -> Result<(), String> {
    raw::set_cursor(name, &at.0)
}
