//! The format of `pipeline.toml`.

use std::path::{Path, PathBuf};

use anyhow::{Error, Result, bail, ensure};
use serde::Deserialize;
use serde_json::Value;

use crate::chain::JsonObject;
use crate::config::toml_file::TomlFile;
use crate::plugin::{self, Limits, OnError};
use crate::text;

const FORMAT_VERSION: i64 = 1;
const MOST_ENTRIES: usize = 100;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Contents {
    #[serde(default, rename = "version")]
    _version: i64,
    /// `required.rs` reads it, also from a file that cannot be loaded.
    #[serde(default, rename = "required")]
    _required: bool,
    #[serde(default)]
    interceptor: Vec<PluginEntry>,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PluginEntry {
    pub name: String,
    id: Option<String>,
    pub source: Option<String>,
    pub tools: Option<Vec<String>>,
    #[serde(default)]
    pub on_error: OnError,
    enabled: Option<bool>,
    #[serde(default)]
    pub allow: Vec<String>,
    #[serde(default)]
    pub config: JsonObject,
    #[serde(default)]
    pub limits: Limits,
    /// Its place among the file's entries.
    #[serde(skip)]
    pub index: usize,
}

/// Something wrong with an entry.
#[derive(Debug, thiserror::Error)]
#[error("{place}: {message}")]
pub struct Mistake {
    /// `file:line`
    pub place: String,
    pub message: String,
}

/// Where a plugin's bytes come from.
#[derive(Clone, Debug, PartialEq)]
pub enum Source {
    BuiltIn,
    File(PathBuf),
    /// An `https://` or `oci://` address, as it was written.
    Remote(String),
}

impl Source {
    /// `folder` is what a path is relative to.
    pub fn parse(written: &str, folder: &Path) -> Self {
        match written.contains("://") {
            true => Self::Remote(written.into()),
            // A file that was written on Windows is committed and read elsewhere.
            false => Self::File(
                folder.join(crate::config::expand_home(written.replace('\\', "/").into())),
            ),
        }
    }
}

impl PluginEntry {
    pub fn id(&self) -> &str {
        self.id.as_deref().unwrap_or(&self.name)
    }

    pub fn is_enabled(&self) -> bool {
        self.enabled != Some(false)
    }

    pub fn is_builtin(&self, name: &str) -> bool {
        self.source.is_none() && self.name == name
    }

    pub fn config_json(&self) -> Value {
        self.config.clone().into()
    }
}

#[derive(Clone)]
pub struct PipelineFile {
    pub toml: TomlFile,
    /// Its folder, which its paths are relative to.
    pub folder: PathBuf,
    pub entries: Vec<PluginEntry>,
}

impl PipelineFile {
    pub fn read(path: &Path) -> Result<Self> {
        ensure!(
            path.is_file(),
            "there is no file at {}. Correct the path, or write one with `pwproxy pipeline init`.",
            path.display()
        );
        Self::parse(TomlFile::read(path)?, crate::files::folder_of(path))
    }

    pub fn parse(toml: TomlFile, folder: &Path) -> Result<Self> {
        if let Some(version) =
            toml.document.get("version").filter(|found| found.as_integer() != Some(FORMAT_VERSION))
        {
            let message = format!(
                "this pwproxy reads only version = {FORMAT_VERSION} of this file. Upgrade pwproxy."
            );
            return Err(toml.error(version.span(), message));
        }
        if let Some(table) = toml.document.get("interceptor").filter(|found| found.is_table()) {
            return Err(
                toml.error(table.span(), "write [[interceptor]], with two brackets on each side.")
            );
        }
        let mut entries = toml.deserialize::<Contents>()?.interceptor;
        entries.iter_mut().enumerate().for_each(|(index, entry)| entry.index = index);
        let file = Self { toml, folder: folder.into(), entries };
        file.entries.iter().try_for_each(|entry| file.check_entry(entry))?;
        Ok(file)
    }

    fn check_entry(&self, entry: &PluginEntry) -> Result<()> {
        if entry.index >= MOST_ENTRIES {
            return Err(self.error(
                entry,
                &[],
                format!("a pipeline has at most {MOST_ENTRIES} entries."),
            ));
        }
        for (key, name) in [("name", entry.name.as_str()), ("id", entry.id())] {
            plugin::check_name("plugin", name).map_err(|error| self.error(entry, &[key], error))?;
        }
        if self.entries[..entry.index].iter().any(|earlier| earlier.id() == entry.id()) {
            let message =
                format!("`{}` is listed twice. Remove one, or give each its own `id`.", entry.id());
            return Err(self.error(entry, &["name"], message));
        }
        Ok(())
    }

    /// The entry that a user means by `id`: its id, or its name if no other entry has that.
    pub fn find(&self, id: &str) -> Result<&PluginEntry> {
        if let Some(entry) = self.entries.iter().find(|entry| entry.id() == id) {
            return Ok(entry);
        }
        let named: Vec<_> = self.entries.iter().filter(|entry| entry.name == id).collect();
        let (file, ids) = (&self.toml.name, self.entries.iter().map(PluginEntry::id));
        match named[..] {
            [only] => Ok(only),
            [] => bail!("{file} has no plugin `{id}`.{}", text::did_you_mean(id, ids)),
            [first, ..] => {
                bail!("{file} lists `{id}` more than once. Give an id, such as `{}`.", first.id())
            }
        }
    }

    pub fn source(&self, entry: &PluginEntry) -> Source {
        entry
            .source
            .as_ref()
            .map_or(Source::BuiltIn, |written| Source::parse(written, &self.folder))
    }

    /// `file:line` of the deepest of `keys` that the entry has.
    pub fn place(&self, entry: &PluginEntry, keys: &[&str]) -> String {
        let mut item = &self.toml.document["interceptor"][entry.index];
        let mut span = item.span();
        for inner in keys {
            let by_index = || item.get(inner.parse::<usize>().ok()?);
            let Some(inner) = item.get(inner).or_else(by_index) else { break };
            (item, span) = (inner, inner.span().or(span));
        }
        self.toml.place(span)
    }

    /// A plugin's refusal to start. If that begins with a JSON pointer, it gets that value's line.
    pub fn config_error(&self, entry: &PluginEntry, error: &Error) -> Error {
        let cause = error.root_cause().to_string();
        match cause.strip_prefix('/').and_then(|rest| rest.split_once(": ")) {
            Some((pointer, reason)) => {
                let keys = Vec::from_iter(["config"].into_iter().chain(pointer.split('/')));
                self.error(
                    entry,
                    &keys,
                    format!("`{}` in the config of `{}`: {reason}", keys[1], entry.id()),
                )
            }
            None => self.error(entry, &["config"], error),
        }
    }

    pub fn error(
        &self,
        entry: &PluginEntry,
        keys: &[&str],
        message: impl std::fmt::Display,
    ) -> Error {
        Mistake { place: self.place(entry, keys), message: format!("{message:#}") }.into()
    }
}
