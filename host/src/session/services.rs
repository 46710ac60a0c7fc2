//! What all sessions share.

use std::sync::Arc;

use super::metrics::Metrics;
use super::{Directory, Questions};
use crate::config::Settings;
use crate::pipeline::{Pipeline, Pipelines};
use crate::secrets::Secrets;
use crate::upstream::Launcher;

pub struct Services {
    pub settings: Arc<Settings>,
    pub secrets: Arc<Secrets>,
    pub directory: Directory,
    pub pipelines: Pipelines,
    pub launcher: Arc<Launcher>,
    pub metrics: Metrics,
    pub questions: Arc<Questions>,
    /// Whether clients come and go, and so may leave sessions that nobody will return to.
    pub is_shared: bool,
}

impl Services {
    /// Whether a session can hibernate and lose nothing.
    pub(super) fn can_restore(&self, pipeline: &Pipeline) -> bool {
        self.launcher.is_playwright() && pipeline.keeps_browser_state()
    }

    /// A shared proxy stops an idle upstream even if its state goes, or it would fill up for good.
    pub(super) fn may_hibernate(&self, pipeline: &Pipeline) -> bool {
        self.is_shared || self.can_restore(pipeline)
    }

    pub(super) fn history_notice(&self) -> Option<String> {
        let reason = self.directory.store.health().off?;
        Some(format!("History is off, so a ref_id lasts only until pwproxy ends: {reason}"))
    }
}
