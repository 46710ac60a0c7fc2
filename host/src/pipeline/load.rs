//! From a pipeline file to plugins that are ready to be compiled.

use std::borrow::Cow;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Error, Result, anyhow, bail, ensure};
use globset::{Glob, GlobSet};
use serde_json::Value;

use super::lock::Lock;
use super::trust::{ApprovedComponent, Trust};
use super::{Origin, Pipeline, PipelineFile, PluginEntry, Source, fetch, order};
use crate::chain::Grants;
use crate::config::Settings;
use crate::config::toml_file::TomlFile;
use crate::plugin::{Component, OnError, Plugin, Runtime};
use crate::{embedded, text};

pub struct Loader {
    pub settings: Arc<Settings>,
    pub runtime: Arc<Runtime>,
    /// Whether upstream is Playwright MCP.
    pub fronts_browser: bool,
    /// The tools of the host and, as far as is known, of upstream. No plugin may offer them.
    pub known_tools: Vec<Value>,
}

/// What to do about a component or a grant that the user has not approved.
#[derive(Clone, Copy, PartialEq)]
pub enum Approval {
    /// Refuse it, before anything is downloaded.
    Required,
    /// Approve it, since the user has named the file.
    Given,
    /// Load it and leave it unapproved, for a command that shows the user what it is.
    Deferred,
}

impl Loader {
    /// The file that applies, and the project's own if that was passed over as not approved.
    pub fn choose(&self) -> Result<(Origin, Option<Origin>)> {
        Ok(match Origin::locate(&self.settings) {
            Origin::Found(path) if !Trust::read(&self.settings.paths)?.knows(&path) => {
                (Origin::without_project(&self.settings), Some(Origin::Found(path)))
            }
            origin => (origin, None),
        })
    }

    pub fn default_text(&self) -> &'static str {
        if self.fronts_browser { super::DEFAULT } else { super::DEFAULT_FOR_OTHER_SERVERS }
    }

    /// The JSON array of tools to try a chain with.
    pub fn innermost_tools(&self) -> Arc<str> {
        Value::from(self.known_tools.clone()).to_string().into()
    }

    pub fn read(&self, origin: &Origin) -> Result<PipelineFile> {
        match origin.path() {
            Some(path) => PipelineFile::read(path),
            None => PipelineFile::parse(
                TomlFile::parse(&origin.to_string(), self.default_text())?,
                &self.settings.workspace,
            ),
        }
    }

    /// Fails with every problem that it finds, one to a line.
    pub async fn load(
        &self,
        origin: &Origin,
        file: &PipelineFile,
        approval: Approval,
    ) -> Result<Pipeline> {
        let (mut chain, mut problems) = (Vec::new(), Vec::new());
        for entry in file.entries.iter().filter(|entry| entry.is_enabled()) {
            let component = self.component(origin, file, entry, approval).await;
            match component.and_then(|component| set_up(file, entry, component)) {
                Ok(plugin) => chain.push((entry, Arc::new(plugin))),
                Err(problem) => problems.push(problem),
            }
        }
        // With a plugin missing, the order would be blamed for what is not its fault.
        if problems.is_empty() {
            problems = order::unmet_needs(self, file, &chain);
        }
        problems.extend(order::shared_tools(self, file, &chain));
        ensure!(
            problems.is_empty(),
            problems.iter().map(|problem| format!("{problem:#}")).collect::<Vec<_>>().join("\n")
        );
        if let (Approval::Given, Some(path)) = (approval, origin.path()) {
            let components: Vec<_> = chain
                .iter()
                .filter_map(|(entry, plugin)| {
                    ApprovedComponent::of(entry, &plugin.component.digest)
                })
                .collect();
            if let Err(error) =
                Trust::change(&self.settings.paths, |trust| trust.approve(path, &components))
            {
                tracing::warn!(
                    "the approval of {origin} was not saved, so its plugins will not reload: {error:#}"
                );
            }
        }
        let plugins = chain.into_iter().map(|(_, plugin)| plugin).collect();
        Ok(Pipeline { file: Some(file.clone()), ..Pipeline::new(origin.clone(), plugins) })
    }

    /// An entry's component, whether or not the entry is enabled.
    pub async fn component(
        &self,
        origin: &Origin,
        file: &PipelineFile,
        entry: &PluginEntry,
        approval: Approval,
    ) -> Result<Arc<Component>> {
        let pipeline = origin.path().unwrap_or(Path::new(""));
        let require_approval = |digest: &str| {
            let Some(wanted) =
                ApprovedComponent::of(entry, digest).filter(|_| approval == Approval::Required)
            else {
                return Ok(());
            };
            match Trust::read(&self.settings.paths)?.objection(pipeline, &wanted) {
                Some(objection) => {
                    bail!("it {objection}. To review and approve it, run `pwproxy plugins trust`.")
                }
                None => Ok(()),
            }
        };
        let load = async {
            match file.source(entry) {
                Source::BuiltIn => self.builtin(&entry.name),
                Source::File(path) => {
                    let component = self.runtime.load(read_component(&path)?.into())?;
                    require_approval(&component.digest).map(|()| component)
                }
                Source::Remote(source) => {
                    let lock = Lock::read(pipeline)?;
                    let digest = lock.digest(&source).ok_or_else(|| unpinned(entry, &source))?;
                    require_approval(digest)?;
                    let bytes = fetch::get(&self.settings.paths, &source, Some(digest)).await?;
                    self.runtime.load(bytes.into())
                }
            }
        };
        load.await.map_err(|error| cannot_load(file, entry, &error))
    }

    pub fn builtin(&self, name: &str) -> Result<Arc<Component>> {
        let bytes: Cow<[u8]> = embedded::builtin(name).with_context(|| {
            let nearest = text::did_you_mean(name, embedded::builtin_names());
            format!("no built-in plugin has that name.{nearest} For a plugin of your own, give its `source`.")
        })?;
        self.runtime.load(bytes)
    }

    pub fn builtin_provider(&self, part: &str) -> Option<&'static str> {
        embedded::builtin_names()
            .find(|name| self.builtin(name).is_ok_and(|found| found.manifest.provides(part)))
    }
}

/// Reads a component's file, refusing at once one that is too large or is no file.
pub fn read_component(path: &Path) -> Result<Vec<u8>> {
    let found = fs_err::metadata(path)?;
    ensure!(found.is_file(), "{} is not a file", path.display());
    Runtime::check_size(found.len())?;
    Ok(fs_err::read(path)?)
}

pub(super) fn unpinned(entry: &PluginEntry, source: &str) -> Error {
    let (id, source) = (entry.id(), fetch::without_credentials(source));
    anyhow!("{source} is not in the lock file. Run `pwproxy plugins update {id}`.")
}

pub(super) fn cannot_load(file: &PipelineFile, entry: &PluginEntry, error: &Error) -> Error {
    let key = if entry.source.is_some() { "source" } else { "name" };
    file.error(entry, &[key], format!("`{}` cannot be loaded: {error:#}", entry.id()))
}

pub(super) fn set_up(
    file: &PipelineFile,
    entry: &PluginEntry,
    component: Arc<Component>,
) -> Result<Plugin> {
    let (id, manifest, built_in) = (entry.id(), &component.manifest, entry.source.is_none());
    if manifest.required && (entry.tools.is_some() || entry.on_error == OnError::Skip) {
        let key = if entry.tools.is_some() { "tools" } else { "on_error" };
        return Err(file.error(
            entry,
            &[key],
            format!("`{id}` must see every call, and cannot be skipped. Remove `{key}`."),
        ));
    }
    let config = entry.config_json();
    manifest.check_config(&config).map_err(|(key, reason)| {
        file.error(
            entry,
            &["config", &key.unwrap_or_default()],
            format!("the config of `{id}`: {reason}"),
        )
    })?;
    let capabilities = if built_in { &manifest.capabilities } else { &entry.allow };
    let grants = Grants::parse(id, capabilities, &file.folder)
        .map_err(|error| file.error(entry, &["allow"], error))?;
    let globs = |patterns: &Vec<String>| {
        GlobSet::new(patterns.iter().map(|glob| Glob::new(glob)).collect::<Result<Vec<_>, _>>()?)
    };
    Ok(Plugin {
        id: id.into(),
        built_in,
        grants: Arc::new(grants),
        config: config.to_string(),
        tools: entry
            .tools
            .as_ref()
            .map(globs)
            .transpose()
            .map_err(|error| file.error(entry, &["tools"], error))?,
        on_error: entry.on_error,
        limits: entry.limits,
        component,
    })
}
