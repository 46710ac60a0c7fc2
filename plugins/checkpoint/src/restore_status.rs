//! Whether the browser holds the session's state. It is stored, so that no reload or trap forgets
//! a restore that is due and lets a blank browser overwrite the checkpoint.

use pwproxy_sdk::kv::{self, Scope};
use pwproxy_sdk::log;
use serde::{Deserialize, Serialize};

const KEY: &str = "standing@1";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum RestoreStatus {
    /// The next browser starts blank, as it should.
    #[default]
    New,
    /// This browser holds the state. `failures` is as in [`Loss`].
    Live { browser: String, failures: u32 },
    /// The state is only in the last checkpoint.
    Lost(Loss),
    /// The agent closed the browser, and has not used one since.
    Closed,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Loss {
    /// What happened last, as a sentence.
    pub story: String,
    /// The viewport is now the profile's, and is not to be restored.
    pub new_profile: bool,
    /// How many restores in a row have failed to show the page.
    pub failures: u32,
}

impl Loss {
    /// The same loss, after something more has happened.
    pub fn then(self, story: &str) -> Self {
        Self { story: story.into(), ..self }
    }
}

impl RestoreStatus {
    pub fn load() -> Self {
        kv::load(Scope::Session, KEY).ok().flatten().unwrap_or_default()
    }

    /// Browsing goes on while the store is off.
    pub fn store(&self) {
        if let Err(reason) = kv::save(Scope::Session, KEY, self) {
            log::warn(format!("whether a restore is due was not stored: {reason}"));
        }
    }

    pub fn is_lost(&self) -> bool {
        matches!(self, Self::Lost(_))
    }

    /// The loss that is waiting to be made good, or a fresh one.
    pub fn loss(&self) -> Loss {
        match self {
            Self::Lost(loss) => loss.clone(),
            Self::Live { failures, .. } => Loss { failures: *failures, ..Loss::default() },
            _ => Loss::default(),
        }
    }
}
