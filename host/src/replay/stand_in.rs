//! What stands in for the browser, for upstream and for the plugins that do not run.

use std::path::PathBuf;
use std::sync::Arc;

use async_trait::async_trait;

use crate::chain::{
    Browser, BrowserFailure, Call, Endpoint, Event, Interceptor, Next, Reply, Turn,
};

/// Answers one recorded call.
pub struct StoredAnswer {
    pub call: Call,
    pub reply: Reply,
}

#[async_trait]
impl Endpoint for StoredAnswer {
    async fn run(&self, call: Call, _: &Turn) -> Reply {
        if call.id == self.call.id && call.tool == self.call.tool {
            return self.reply.clone();
        }
        Reply::error(format!("This is a replay, and no reply to this {} is stored.", call.tool))
    }
}

pub struct NoBrowser;

#[async_trait]
impl Browser for NoBrowser {
    async fn request(&self, _: &str, _: &str, _: &str) -> Result<String, BrowserFailure> {
        Err(BrowserFailure::Absent)
    }

    /// No file is ever found in it.
    fn output_folder(&self) -> PathBuf {
        std::env::temp_dir().join(uuid::Uuid::new_v4().to_string())
    }
}

/// A plugin that keeps its place in the chain, and so in the tool lists, even when it does not run.
pub struct Place {
    pub interceptor: Arc<dyn Interceptor>,
    pub runs: bool,
}

#[async_trait]
impl Interceptor for Place {
    fn id(&self) -> &Arc<str> {
        self.interceptor.id()
    }

    fn covers(&self, tool: &str) -> bool {
        self.runs && self.interceptor.covers(tool)
    }

    async fn handle(&self, call: Call, next: Next) -> Reply {
        self.interceptor.handle(call, next).await
    }

    fn hears(&self, event: &Event) -> bool {
        self.runs && self.interceptor.hears(event)
    }

    async fn hear(&self, event: &Event) {
        self.interceptor.hear(event).await;
    }
}
