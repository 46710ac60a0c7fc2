//! The host's typed errors, in words.

use crate::{Error, Failure};

impl Failure {
    /// Fit for a reply.
    pub fn reason(&self) -> &str {
        match self {
            Self::Denied(text)
            | Self::Invalid((_, text))
            | Self::Unavailable(text)
            | Self::Failed(text) => text,
        }
    }
}

/// For [`crate::Plugin::new`]: the user is shown the line of that item of the list `key`.
pub fn config_error(key: &str, index: usize, reason: &str) -> Error {
    format!("/{key}/{index}: {reason}").into()
}
