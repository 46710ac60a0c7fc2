//! What each entry of a file is, and whether the user has approved it. Nothing is run here.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;

use super::load::{cannot_load, unpinned};
use super::lock::Lock;
use super::trust::{ApprovedComponent, Trust};
use super::{Loader, Origin, PipelineFile, PluginEntry, Source, fetch, read_component};
use crate::plugin::Component;

/// A pipeline file with its lock and the user's approvals, as they are or as a command would leave them.
pub struct Survey {
    pub origin: Origin,
    pub file: PipelineFile,
    pub lock: Lock,
    pub trust: Trust,
}

pub struct Finding<'a> {
    pub entry: &'a PluginEntry,
    /// None if it is remote and has not been downloaded.
    pub component: Result<Option<Arc<Component>>>,
    pub digest: Option<String>,
    /// What about it the user has not approved.
    pub objection: Option<&'static str>,
}

impl Finding<'_> {
    pub fn loaded(&self) -> Option<&Arc<Component>> {
        self.component.as_ref().ok()?.as_ref()
    }
}

impl Survey {
    pub fn read(loader: &Loader, origin: Origin) -> Result<Self> {
        Self::of(loader, loader.read(&origin)?, origin)
    }

    pub fn of(loader: &Loader, file: PipelineFile, origin: Origin) -> Result<Self> {
        let lock = origin.path().map(Lock::read).transpose()?.unwrap_or_default();
        Ok(Self { origin, file, lock, trust: Trust::read(&loader.settings.paths)? })
    }

    /// Empty for the built-in default.
    pub fn path(&self) -> &Path {
        self.origin.path().unwrap_or(Path::new(""))
    }

    /// Whether a proxy would use this file at all.
    pub fn is_approved(&self) -> bool {
        self.origin.is_users_choice() || self.trust.knows(self.path())
    }

    /// Whether a proxy that starts now would download and run this entry.
    pub fn may_run(&self, finding: &Finding) -> bool {
        finding.objection.is_none() || self.origin.is_users_choice()
    }

    pub fn findings(&self, loader: &Loader) -> Vec<Finding<'_>> {
        self.file.entries.iter().map(|entry| self.finding(loader, entry)).collect()
    }

    pub fn finding<'a>(&self, loader: &Loader, entry: &'a PluginEntry) -> Finding<'a> {
        let load = |bytes: Vec<u8>| loader.runtime.load(bytes.into());
        let mut pinned = None;
        let component = match self.file.source(entry) {
            Source::BuiltIn => loader.builtin(&entry.name).map(Some),
            Source::File(path) => read_component(&path).and_then(load).map(Some),
            Source::Remote(source) => {
                pinned = self.lock.digest(&source);
                pinned.ok_or_else(|| unpinned(entry, &source)).and_then(|digest| {
                    fetch::kept(&loader.settings.paths, digest).map(load).transpose()
                })
            }
        };
        let loaded = component.as_ref().ok().and_then(Option::as_ref);
        let digest = pinned.or(loaded.map(|found| found.digest.as_str())).map(String::from);
        let objection = ApprovedComponent::of(entry, digest.as_deref().unwrap_or_default())
            .and_then(|wanted| self.trust.objection(self.path(), &wanted));
        let component = component.map_err(|error| cannot_load(&self.file, entry, &error));
        Finding { entry, component, digest, objection }
    }
}
