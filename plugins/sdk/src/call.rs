//! One call of one tool.

use std::cell::OnceCell;

use serde_json::Value;

use crate::Result;
use crate::host::types;

/// A tool call on its way inward. It is read from the host only as far as it is asked for.
pub struct Call {
    pub(crate) raw: types::Call,
    tool: OnceCell<String>,
    arguments: OnceCell<Value>,
}

impl Call {
    pub(crate) fn wrap(raw: types::Call) -> Self {
        Self { raw, tool: OnceCell::new(), arguments: OnceCell::new() }
    }

    /// The call's UUID.
    pub fn id(&self) -> String {
        self.raw.id()
    }

    /// The id of the call that this one was derived from.
    pub fn parent(&self) -> Option<String> {
        self.raw.parent()
    }

    pub fn tool(&self) -> &str {
        self.tool.get_or_init(|| self.raw.tool())
    }

    /// A JSON object, so `call.arguments()["url"].as_str()` is safe.
    pub fn arguments(&self) -> &Value {
        self.arguments
            .get_or_init(|| serde_json::from_str(&self.raw.arguments()).unwrap_or_default())
    }

    /// The same call with other arguments. Running it needs `call:<tool>`.
    pub fn with_arguments(&self, arguments: &Value) -> Result<Self> {
        self.rewrite(self.tool(), arguments)
    }

    /// The same call with another tool and arguments. Running it needs `call:<tool>`.
    pub fn rewrite(&self, tool: &str, arguments: &Value) -> Result<Self> {
        Ok(Self::wrap(self.raw.rewrite(tool, &arguments.to_string())?))
    }

    /// A new call made on this one's behalf. Running it needs `call:<tool>`.
    pub fn derive(&self, tool: &str, arguments: &Value) -> Result<Self> {
        Ok(Self::wrap(self.raw.derive(tool, &arguments.to_string())?))
    }

    /// Advice from a plugin further out.
    pub fn hint(&self, name: &str) -> Option<String> {
        self.raw.hint(name)
    }

    pub fn set_hint(&self, name: &str, value: &str) {
        self.raw.set_hint(name, value);
    }

    /// The milliseconds until the call times out. Stop long work before they are over.
    pub fn time_left(&self) -> u64 {
        self.deadline().unwrap_or(u64::MAX).saturating_sub(crate::session::now())
    }

    /// When the call times out, to compare with [`crate::session::now`].
    pub fn deadline(&self) -> Option<u64> {
        self.raw.deadline()
    }

    /// Tells a client that asked how far its call has come. If that times out, its reply has the message.
    pub fn report_progress(&self, done: u32, total: Option<u32>, message: &str) {
        self.raw.report_progress(done, total, message);
    }
}
