//! One entry of a pipeline, as listings show it.

use serde::Serialize;
use serde_json::Value;

use crate::pipeline::fetch::without_credentials;
use crate::pipeline::{Finding, Loader, Survey};
use crate::plugin::OnError;
use crate::text;

#[derive(Serialize)]
pub struct Summary {
    pub id: String,
    pub name: String,
    pub version: Option<String>,
    pub description: Option<String>,
    /// None for a built-in.
    pub source: Option<String>,
    pub sha256: Option<String>,
    pub enabled: bool,
    /// `built-in`, `approved`, `dev`, `unapproved` or `broken`.
    pub status: &'static str,
    pub error: Option<String>,
    /// What it is granted.
    pub allow: Vec<String>,
    pub tools: Option<Vec<String>>,
    pub on_error: &'static str,
    pub config: Value,
}

impl Summary {
    pub fn all(loader: &Loader, survey: &Survey) -> Vec<Self> {
        survey.findings(loader).iter().map(|finding| Self::of(survey, finding)).collect()
    }

    pub fn of(survey: &Survey, finding: &Finding) -> Self {
        let (entry, manifest) = (finding.entry, finding.loaded().map(|found| &found.manifest));
        let status = match &entry.source {
            _ if finding.component.is_err() => "broken",
            None => "built-in",
            Some(_) if !survey.may_run(finding) => "unapproved",
            Some(source) if survey.trust.is_in_development(survey.path(), source) => "dev",
            Some(_) => "approved",
        };
        let granted = manifest.filter(|_| entry.source.is_none()).map(|found| &found.capabilities);
        Self {
            id: entry.id().into(),
            name: entry.name.clone(),
            version: manifest.map(|found| one_line(&found.version)),
            description: manifest.map(|found| one_line(&found.description)),
            source: entry.source.as_deref().map(without_credentials),
            sha256: finding.digest.clone(),
            enabled: entry.is_enabled(),
            status,
            error: finding.component.as_ref().err().map(|error| format!("{error:#}")),
            allow: granted.unwrap_or(&entry.allow).clone(),
            tools: entry.tools.clone(),
            on_error: if entry.on_error == OnError::Skip { "skip" } else { "fail" },
            config: entry.config_json(),
        }
    }

    /// What the entry sets, other than defaults.
    pub fn settings(&self) -> Vec<(&'static str, String)> {
        let has_config = self.config.as_object().is_some_and(|config| !config.is_empty());
        let settings = [
            ("plugin", (self.name != self.id).then(|| self.name.clone())),
            ("source", self.source.as_ref().map(|source| format!("{source} ({})", self.status))),
            (
                "allow",
                (self.source.is_some() && !self.allow.is_empty()).then(|| self.allow.join(", ")),
            ),
            ("only for", self.tools.as_ref().map(|tools| tools.join(", "))),
            ("on error", (self.on_error != "fail").then(|| self.on_error.into())),
            ("config", has_config.then(|| self.config.to_string())),
        ];
        settings.into_iter().filter_map(|(key, value)| Some((key, one_line(&value?)))).collect()
    }
}

/// A stranger's text, kept from passing for lines of ours.
pub fn one_line(text: &str) -> String {
    text::clip(&text.split_whitespace().collect::<Vec<_>>().join(" "), 400).into_owned()
}
