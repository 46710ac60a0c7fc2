//! From a pipeline file to plugins that are ready to be compiled.

use std::borrow::Cow;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail, ensure};
use globset::{Glob, GlobSet};

use super::lock::Lock;
use super::trust::{ApprovedComponent, Trust};
use super::{Entry, Origin, Pipeline, PipelineFile, Source, fetch, order};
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
    /// The tools of the host and of upstream, which no plugin may offer.
    pub reserved_tools: Vec<String>,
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

    pub fn read(&self, origin: &Origin) -> Result<PipelineFile> {
        let default =
            if self.fronts_browser { super::DEFAULT } else { super::DEFAULT_FOR_OTHER_SERVERS };
        match origin.path() {
            Some(path) => PipelineFile::read(path),
            None => PipelineFile::parse(
                TomlFile::parse(&origin.to_string(), default)?,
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
            problems = order::problems(self, file, &chain);
        }
        ensure!(
            problems.is_empty(),
            problems.iter().map(|problem| format!("{problem:#}")).collect::<Vec<_>>().join("\n")
        );
        if let (Approval::Given, Some(path)) = (approval, origin.path()) {
            let components: Vec<_> = chain
                .iter()
                .filter_map(|(entry, plugin)| to_approve(entry, &plugin.component.digest))
                .collect();
            if let Err(error) = Trust::approve(&self.settings.paths, path, &components) {
                tracing::warn!(
                    "the approval of {origin} was not saved, so its plugins will not reload: {error:#}"
                );
            }
        }
        Ok(Pipeline::new(origin.clone(), chain.into_iter().map(|(_, plugin)| plugin).collect()))
    }

    /// An entry's component, whether or not the entry is enabled.
    pub async fn component(
        &self,
        origin: &Origin,
        file: &PipelineFile,
        entry: &Entry,
        approval: Approval,
    ) -> Result<Arc<Component>> {
        let pipeline = origin.path().unwrap_or(Path::new(""));
        let require_approval = |digest: &str| {
            let Some(wanted) = to_approve(entry, digest).filter(|_| approval == Approval::Required)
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
                    let unpinned = || {
                        anyhow!(
                            "{source} is not in the lock file. Run `pwproxy plugins update {}`.",
                            entry.id()
                        )
                    };
                    let digest =
                        Lock::read(pipeline)?.sha256.remove(&source).ok_or_else(unpinned)?;
                    require_approval(&digest)?;
                    self.runtime
                        .load(fetch::pinned(&self.settings.paths, &source, &digest).await?.into())
                }
            }
        };
        let key = if entry.source.is_some() { "source" } else { "name" };
        load.await.map_err(|error| {
            file.error(entry, &[key], format!("`{}` cannot be loaded: {error:#}", entry.id()))
        })
    }

    pub fn builtin(&self, name: &str) -> Result<Arc<Component>> {
        let bytes: Cow<[u8]> = embedded::builtin(name).with_context(|| {
            let nearest = text::did_you_mean(name, embedded::builtin_names());
            format!("no built-in plugin has that name.{nearest} For a plugin of your own, give its `source`.")
        })?;
        self.runtime.load(bytes)
    }

    pub(super) fn builtin_provider(&self, part: &String) -> Option<&'static str> {
        embedded::builtin_names().find(|name| {
            self.builtin(name).is_ok_and(|found| found.manifest.provides.contains(part))
        })
    }
}

/// Reads a component's file, refusing at once one that is too large or is no file.
pub fn read_component(path: &Path) -> Result<Vec<u8>> {
    let found = fs_err::metadata(path)?;
    ensure!(found.is_file(), "{} is not a file", path.display());
    ensure!(found.len() <= Runtime::MAX_COMPONENT_BYTES, "it is larger than the limit of 100 MiB");
    Ok(fs_err::read(path)?)
}

/// What the user has to approve of an entry. A built-in needs nothing.
pub fn to_approve(entry: &Entry, digest: &str) -> Option<ApprovedComponent> {
    Some(ApprovedComponent {
        source: entry.source.clone()?,
        sha256: Some(digest.into()),
        allow: entry.allow.clone(),
    })
}

fn set_up(file: &PipelineFile, entry: &Entry, component: Arc<Component>) -> Result<Plugin> {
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
