//! What this user has approved: pipeline files by path, and in each the components and their grants.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::config::Paths;
use crate::files;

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
    fn covers_bytes(&self, other: &Self) -> bool {
        self.source == other.source && (self.sha256.is_none() || self.sha256 == other.sha256)
    }

    fn covers(&self, other: &Self) -> bool {
        self.covers_bytes(other)
            && other.allow.iter().all(|capability| self.allow.contains(capability))
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct Trust {
    pipelines: BTreeMap<String, Vec<ApprovedComponent>>,
}

/// It has a folder of its own, so that watching it does not mean hearing of every database write.
pub fn file(paths: &Paths) -> PathBuf {
    paths.config.join("trust").join("approved.json")
}

/// The folder is resolved and the name is not, so a link may be pointed elsewhere like any edit.
fn key(pipeline: &Path) -> String {
    let folder = files::folder_of(pipeline);
    let folder = folder.canonicalize().unwrap_or_else(|_| folder.into());
    folder.join(pipeline.file_name().unwrap_or_default()).display().to_string()
}

impl Trust {
    pub fn read(paths: &Paths) -> Result<Self> {
        let path = file(paths);
        if !path.exists() {
            return Ok(Self::default());
        }
        serde_json::from_str(&crate::text::read_file(&path)?).with_context(|| {
            format!("{} is damaged; remove it, and approve your pipelines again", path.display())
        })
    }

    pub fn knows(&self, pipeline: &Path) -> bool {
        self.pipelines.contains_key(&key(pipeline))
    }

    /// What about a component has not been approved, if anything.
    pub fn objection(&self, pipeline: &Path, wanted: &ApprovedComponent) -> Option<&'static str> {
        let approved = self.pipelines.get(&key(pipeline)).map_or(&[][..], Vec::as_slice);
        if approved.iter().any(|approved| approved.covers(wanted)) {
            None
        } else if approved.iter().any(|approved| approved.covers_bytes(wanted)) {
            Some("is granted more than you approved")
        } else {
            Some("is a component that you have not approved")
        }
    }

    /// Approves a pipeline's path, and these components in it.
    pub fn approve(paths: &Paths, pipeline: &Path, components: &[ApprovedComponent]) -> Result<()> {
        Self::change(paths, pipeline, |approved| {
            for component in components {
                if approved.iter().any(|known| known.covers(component)) {
                    continue;
                }
                // A plugin under development stays one when its grants are widened.
                let in_development = approved
                    .iter()
                    .any(|known| known.source == component.source && known.sha256.is_none());
                let sha256 = component.sha256.clone().filter(|_| !in_development);
                approved.insert(0, ApprovedComponent { sha256, ..component.clone() });
                let mut kept = 0;
                approved.retain(|known| {
                    kept += usize::from(known.source == component.source);
                    known.source != component.source || kept <= APPROVALS_KEPT_PER_SOURCE
                });
            }
        })
    }

    /// Changes a pipeline's approvals. The file is written only if they differ.
    pub fn change(
        paths: &Paths,
        pipeline: &Path,
        change: impl FnOnce(&mut Vec<ApprovedComponent>),
    ) -> Result<()> {
        let lock = files::open_lock(&paths.config.join("trust.lock"))?;
        lock.lock()?;
        let mut trust = Self::read(paths)?;
        let before = trust.pipelines.get(&key(pipeline)).cloned();
        let approved = trust.pipelines.entry(key(pipeline)).or_default();
        change(approved);
        if before.as_ref() == Some(approved) {
            return Ok(());
        }
        files::replace(&file(paths), &serde_json::to_vec_pretty(&trust)?)
    }
}
