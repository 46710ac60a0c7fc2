//! The newest of what a browser shows to people. A reader that is slow misses what came between.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::Value;
use tokio::sync::watch;

#[derive(Default)]
pub struct Live {
    /// Anything about the session but its screen.
    pub changes: watch::Sender<()>,
    /// A `frame` or `no-screen` line of the inspector's stream. None while nothing is being sent.
    pub screen: watch::Sender<Option<Arc<str>>>,
    /// A `mark` line.
    pub mark: watch::Sender<Option<Arc<str>>>,
    pub tab: Mutex<Tab>,
    revision: AtomicU64,
}

/// The current tab.
#[derive(Clone, Default, Deserialize)]
pub struct Tab {
    pub url: Option<String>,
    pub dialog: Option<Value>,
}

impl Live {
    /// Something was stored that a viewer would fetch.
    pub fn revise(&self) {
        self.revision.fetch_add(1, Ordering::SeqCst);
        self.touch();
    }

    pub fn revision(&self) -> u64 {
        self.revision.load(Ordering::SeqCst)
    }

    pub fn touch(&self) {
        self.changes.send_replace(());
    }
}
