//! The entry's config.

use serde::Deserialize;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    /// An empty list allows nothing.
    pub allow_origins: Option<Vec<String>>,
    pub deny_origins: Vec<String>,
    pub confirm: Vec<String>,
    pub confirm_requests: Vec<String>,
    pub read_only: bool,
    pub mode: Mode,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    #[default]
    Enforce,
    Audit,
}
