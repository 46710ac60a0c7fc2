//! What `storage` says about a reply that it stored.

use serde::{Deserialize, Serialize};

use super::Part;

/// The reply is in history, and its text starts with the line `ref_id: <id>`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Stored {
    pub ref_id: String,
}

impl Part for Stored {
    const NAME: &'static str = "stored@1";
}
