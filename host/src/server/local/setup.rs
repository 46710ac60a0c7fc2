//! The flags and settings that a proxy or a command was given, in a form that can be compared.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::config::Settings;
use crate::files;
use crate::upstream::Flags;

/// Each is a reason to run a command differently, and none to give a session another proxy.
const PASSING: [&str; 2] = ["LOG_LEVEL", "MCP_TIMEOUT_SECONDS"];

/// A digest of each value, since some are credentials, by its name: `--browser` or `BASE_URL`.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Setup(BTreeMap<String, String>);

impl Setup {
    pub fn of(settings: &Settings, flags: &Flags) -> Self {
        let mut given = settings.given();
        if let Some(pipeline) = &settings.pipeline {
            given.remove("PIPELINE");
            given
                .insert("--pipeline".into(), files::in_real_folder(pipeline).display().to_string());
        }
        let flags = flags.clone().with_absolute_paths().unwrap_or_default();
        for argument in flags.arguments() {
            let (flag, value) = argument.split_once('=').unwrap_or((&argument, ""));
            given.entry(flag.into()).or_default().extend([value, "\n"]);
        }
        // These are read once, when a proxy starts.
        for flag in ["config", "secrets"] {
            if let Some(text) = flags.value(flag).and_then(|it| std::fs::read_to_string(it).ok()) {
                given.insert(format!("the {flag} file"), text);
            }
        }
        let digest = |(name, value): (String, String)| (name, files::sha256(value.as_bytes()));
        Self(given.into_iter().map(digest).collect())
    }

    /// What this asks for that `other` does not have. To leave something out is to ask for nothing.
    pub fn differences(&self, other: &Self) -> Vec<&str> {
        let differs = |(name, value): &(&String, &String)| {
            other.0.get(*name) != Some(value) && !PASSING.contains(&name.as_str())
        };
        self.0.iter().filter(differs).map(|(name, _)| name.as_str()).collect()
    }

    /// The flags among the differences, as words for a message. It is empty if there are none.
    pub fn other_flags(&self, other: &Self) -> String {
        let mut names = self.differences(other);
        names.retain(|name| name.starts_with("--"));
        names.join(", ")
    }
}
