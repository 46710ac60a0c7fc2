//! What this user has approved: pipeline files by path, and in each the components and their grants.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::PluginEntry;
use crate::config::Paths;
use crate::files;

const FORMAT_VERSION: u32 = 1;

/// Earlier approvals of a source are kept, so that switching branches does not ask again.
const APPROVALS_KEPT_PER_SOURCE: usize = 10;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ApprovedComponent {
    /// As the pipeline file writes it.
    pub source: String,
    /// None for a plugin under development, whose every build is trusted.
    pub sha256: Option<String>,
    pub allow: Vec<String>,
}

impl ApprovedComponent {
    /// What the user has to approve of an entry. A built-in needs nothing.
    pub fn of(entry: &PluginEntry, digest: &str) -> Option<Self> {
        let source = entry.source.clone()?;
        Some(Self { source, sha256: Some(digest.into()), allow: entry.allow.clone() })
    }

    fn covers_bytes(&self, other: &Self) -> bool {
        self.source == other.source && (self.sha256.is_none() || self.sha256 == other.sha256)
    }

    fn covers(&self, other: &Self) -> bool {
        self.covers_bytes(other)
            && other.allow.iter().all(|capability| self.allow.contains(capability))
    }
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Trust {
    #[serde(default)]
    version: u32,
    pipelines: BTreeMap<String, Vec<ApprovedComponent>>,
}

/// It has a folder of its own, so that watching it does not mean hearing of every database write.
pub fn file(paths: &Paths) -> PathBuf {
    paths.config.join("trust").join("approved.json")
}

/// The folder is resolved and the name is not, so a link may be pointed elsewhere like any edit.
fn key(pipeline: &Path) -> String {
    files::in_real_folder(pipeline).display().to_string()
}

impl Trust {
    pub fn read(paths: &Paths) -> Result<Self> {
        let path = file(paths);
        if !path.exists() {
            return Ok(Self::default());
        }
        let trust: Self =
            serde_json::from_str(&crate::text::read_file(&path)?).with_context(|| {
                format!(
                    "{} is damaged; remove it, and approve your pipelines again",
                    path.display()
                )
            })?;
        ensure!(
            trust.version <= FORMAT_VERSION,
            "{} is from a newer pwproxy. Upgrade pwproxy.",
            path.display()
        );
        Ok(trust)
    }

    pub fn knows(&self, pipeline: &Path) -> bool {
        self.pipelines.contains_key(&key(pipeline))
    }

    fn approved(&self, pipeline: &Path) -> &[ApprovedComponent] {
        self.pipelines.get(&key(pipeline)).map_or(&[], Vec::as_slice)
    }

    pub fn pipelines(&self) -> impl Iterator<Item = &Path> {
        self.pipelines.keys().map(Path::new)
    }

    /// Of every build that was approved for a pipeline, earlier ones included.
    pub fn digests(&self, pipeline: &Path) -> impl Iterator<Item = &str> {
        self.approved(pipeline).iter().filter_map(|known| known.sha256.as_deref())
    }

    /// Whether every build of a source is trusted.
    pub fn is_in_development(&self, pipeline: &Path, source: &str) -> bool {
        self.approved(pipeline).iter().any(|known| known.source == source && known.sha256.is_none())
    }

    /// What about a component has not been approved, if anything.
    pub fn objection(&self, pipeline: &Path, wanted: &ApprovedComponent) -> Option<&'static str> {
        let approved = self.approved(pipeline);
        if approved.iter().any(|approved| approved.covers(wanted)) {
            None
        } else if approved.iter().any(|approved| approved.covers_bytes(wanted)) {
            Some("is granted more than you approved")
        } else {
            Some("is a component that you have not approved")
        }
    }

    /// Approves a pipeline's path, and these components in it.
    pub fn approve(&mut self, pipeline: &Path, components: &[ApprovedComponent]) {
        self.pipelines.entry(key(pipeline)).or_default();
        for component in components {
            if self.objection(pipeline, component).is_none() {
                continue;
            }
            // A plugin under development stays one when its grants are widened.
            let in_development = self.is_in_development(pipeline, &component.source);
            let sha256 = component.sha256.clone().filter(|_| !in_development);
            let approved = self.pipelines.entry(key(pipeline)).or_default();
            approved.insert(0, ApprovedComponent { sha256, ..component.clone() });
            let mut kept = 0;
            approved.retain(|known| {
                kept += usize::from(known.source == component.source);
                known.source != component.source || kept <= APPROVALS_KEPT_PER_SOURCE
            });
        }
    }

    /// Withdraws the approval of a pipeline's path, and of all that it holds.
    pub fn revoke(&mut self, pipeline: &Path) {
        self.pipelines.remove(&key(pipeline));
    }

    pub fn revoke_source(&mut self, pipeline: &Path, source: &str) {
        if let Some(approved) = self.pipelines.get_mut(&key(pipeline)) {
            approved.retain(|known| known.source != source);
        }
    }

    /// Changes the saved approvals. The file is written only if they differ.
    pub fn change(paths: &Paths, change: impl FnOnce(&mut Self)) -> Result<()> {
        let _lock = files::lock(&paths.config.join("trust.lock"))?;
        let before = Self::read(paths)?;
        let mut trust = before.clone();
        change(&mut trust);
        if trust == before {
            return Ok(());
        }
        trust.version = FORMAT_VERSION;
        files::replace(&file(paths), &serde_json::to_vec_pretty(&trust)?)
    }
}
