//! What a component says about itself, read without compiling it.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::sections::Sections;
use crate::chain::{Event, Grants};
use crate::config::toml_file::TomlFile;
use crate::text;

const SERVED_WIT: semver::Version = semver::Version::new(1, 1, 0);

/// Some clients refuse longer tool names.
const LONGEST_NAME: usize = 48;

#[derive(Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Manifest {
    pub name: String,
    pub version: String,
    #[serde(default)]
    pub description: String,
    #[serde(default)]
    pub capabilities: Vec<String>,
    #[serde(default)]
    pub provides: Vec<String>,
    #[serde(default)]
    pub needs: Vec<String>,
    /// Parts that it needs only in front of a browser.
    #[serde(default)]
    pub browser_needs: Vec<String>,
    /// Plugins that it belongs above, each with what the other order does.
    #[serde(default)]
    pub above: BTreeMap<String, String>,
    #[serde(default)]
    pub sets_hints: Vec<String>,
    #[serde(default)]
    pub reads_hints: Vec<String>,
    #[serde(default)]
    pub events: Vec<String>,
    #[serde(default)]
    pub rewrites_tools: bool,
    /// It may be neither skipped nor filtered.
    #[serde(default)]
    pub required: bool,
    pub config_schema: Option<Value>,
    #[serde(default)]
    pub tools: Vec<OfferedTool>,
}

#[derive(Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct OfferedTool {
    pub name: String,
    pub description: String,
    pub input_schema: Option<Value>,
    #[serde(default)]
    pub rare: bool,
    #[serde(default)]
    pub read_only: bool,
    /// Its replies may hold text from pages, which some clients then have the user review.
    #[serde(default)]
    pub open_world: bool,
}

impl OfferedTool {
    pub fn to_mcp(&self) -> Value {
        let schema = self
            .input_schema
            .clone()
            .unwrap_or_else(|| json!({ "type": "object", "properties": {} }));
        let mut tool =
            json!({ "name": self.name, "description": self.description, "inputSchema": schema });
        if self.read_only {
            tool["annotations"]["readOnlyHint"] = true.into();
        }
        if self.open_world {
            tool["annotations"]["openWorldHint"] = true.into();
        }
        if self.rare {
            tool["_meta"] = json!({ "pwproxy/rare": true });
        }
        tool
    }
}

impl Manifest {
    /// Checks that `bytes` are an interceptor that this release serves, and reads its manifest.
    pub fn read(bytes: &[u8]) -> Result<Self> {
        let sections = Sections::of(bytes)?;
        ensure!(
            sections.is_component,
            "it is a core module, not a component; build it with `pwproxy plugins build`"
        );
        let built_for = sections
            .wit_version
            .context("it is a component, but does not export pwproxy's interceptor")?;
        let served = semver::Version::parse(&built_for).is_ok_and(|version| {
            version.major == SERVED_WIT.major
                && semver::Version { patch: 0, ..version } <= SERVED_WIT
        });
        ensure!(
            served,
            "it was built for pwproxy:plugin@{built_for}, and this pwproxy serves pwproxy:plugin@{SERVED_WIT}; \
             upgrade pwproxy, or rebuild the plugin against the WIT that it serves"
        );
        let manifest = sections
            .manifest
            .context("it has no manifest; `pwproxy plugins pack` adds its plugin.toml")?;
        Self::parse(std::str::from_utf8(manifest).context("its manifest is not UTF-8")?)
    }

    pub fn parse(source: &str) -> Result<Self> {
        let manifest: Self =
            TomlFile::parse("plugin.toml", source.trim_start_matches('\u{feff}'))?.deserialize()?;
        manifest.check().context("its manifest is not valid")?;
        Ok(manifest)
    }

    fn check(&self) -> Result<()> {
        check_name("plugin", &self.name)?;
        Grants::without_folders(&self.name, &self.capabilities)?;
        if let Some(event) =
            self.events.iter().find(|event| !Event::NAMES.contains(&event.as_str()))
        {
            bail!("`{event}` is not an event.{}", text::did_you_mean(event, Event::NAMES));
        }
        for hint in self.sets_hints.iter().chain(&self.reads_hints) {
            let is_versioned =
                hint.split_once('@').is_some_and(|(_, version)| version.parse::<u32>().is_ok());
            ensure!(is_versioned, "the hint `{hint}` must end in its version, as in `{hint}@1`");
        }
        for (index, tool) in self.tools.iter().enumerate() {
            check_name("tool", &tool.name)?;
            ensure!(
                self.tools[..index].iter().all(|other| other.name != tool.name),
                "it offers the tool `{}` twice",
                tool.name
            );
            let takes_object =
                tool.input_schema.as_ref().is_none_or(|schema| schema["type"] == "object");
            ensure!(
                takes_object,
                "the input_schema of `{}` must have type = \"object\"",
                tool.name
            );
        }
        Ok(())
    }

    pub fn provides(&self, part: &str) -> bool {
        self.provides.iter().any(|own| own == part)
    }

    pub fn hears(&self, event: &Event) -> bool {
        self.events.iter().any(|name| name == event.name())
    }

    /// On failure, gives the top-level key at fault, if there is one, and the reason.
    pub fn check_config(&self, config: &Value) -> Result<(), (Option<String>, String)> {
        let given: Vec<_> = config.as_object().into_iter().flat_map(|table| table.keys()).collect();
        // Building a validator takes longer than the rest of a start, and most entries have no config.
        let Some(schema) = self
            .config_schema
            .as_ref()
            .filter(|schema| !given.is_empty() || schema.get("required").is_some())
        else {
            return Ok(());
        };
        let known: Vec<_> = schema["properties"]
            .as_object()
            .into_iter()
            .flat_map(|all| all.keys().map(String::as_str))
            .collect();
        if schema["additionalProperties"] == false
            && let Some(key) = given.into_iter().find(|key| !known.contains(&key.as_str()))
        {
            let known_keys = if known.is_empty() { "none".into() } else { known.join(", ") };
            let nearest = text::did_you_mean(key, known);
            return Err((
                Some(key.clone()),
                format!("unknown key `{key}`.{nearest} Its keys are: {known_keys}."),
            ));
        }
        let validator = jsonschema::validator_for(schema)
            .map_err(|error| (None, format!("its schema is not valid: {error}.")))?;
        validator.validate(config).map_err(|error| {
            let key = error.instance_path().as_str().split('/').nth(1).map(String::from);
            let reason = key
                .as_ref()
                .map_or_else(|| format!("{error}."), |key| format!("`{key}`: {error}."));
            (key, reason)
        })
    }
}

/// Names end up in file names, tool lists and log lines, so they are kept plain.
pub fn check_name(of: &str, name: &str) -> Result<()> {
    let plain = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
    ensure!(
        name.starts_with(|c: char| c.is_ascii_alphabetic())
            && name.chars().all(plain)
            && name.len() <= LONGEST_NAME,
        "{:?} is not a valid {of} name: start with a letter, then use up to {LONGEST_NAME} letters, digits, `-` and `_`",
        text::clip(name, 80)
    );
    Ok(())
}
