//! The one place where the parts are wired together.

use std::sync::Arc;

use anyhow::Result;
use serde_json::{Value, json};

use crate::config::Settings;
use crate::pipeline::{Loader, Pipelines};
use crate::plugin::Runtime;
use crate::secrets::Secrets;
use crate::session::{self, Directory, Services, Sessions};
use crate::store::Store;
use crate::upstream::{Launcher, Target};

/// What every command starts from. Each builds only the parts that it needs.
pub struct App {
    pub settings: Arc<Settings>,
    pub secrets: Arc<Secrets>,
    pub launcher: Arc<Launcher>,
}

impl App {
    pub fn new(mut settings: Settings, target: Target) -> Result<Self> {
        let secrets = Arc::new(Secrets::new(std::mem::take(&mut settings.secrets)));
        if let Target::Playwright(flags) = &target {
            flags.conceal(&secrets)?;
            // If the person's own browser is not running, upstream opens it, and it must stay open.
            if flags.is_on("extension") {
                crate::platform::spare_descendants();
            }
        }
        Ok(Self {
            launcher: Arc::new(Launcher::new(&settings, target, secrets.clone())?),
            settings: Arc::new(settings),
            secrets,
        })
    }

    pub fn loader(&self) -> Result<Arc<Loader>> {
        let fronts_browser = self.launcher.is_playwright();
        let upstream = self.launcher.known_tools().filter(|_| fronts_browser);
        let upstream: Vec<Value> =
            upstream.map_or(Ok(Vec::new()), |tools| serde_json::from_str(&tools))?;
        let ours = (session::TOOL_NAMES.into_iter())
            .chain(fronts_browser.then_some(session::ASK_PERSON))
            .map(|name| json!({ "name": name, "inputSchema": { "type": "object" } }));
        Ok(Arc::new(Loader {
            settings: self.settings.clone(),
            runtime: Runtime::new(&self.settings, self.secrets.clone())?,
            fronts_browser,
            known_tools: upstream.into_iter().chain(ours).collect(),
        }))
    }

    /// For commands that are about what is stored. It fails if the database cannot be used.
    pub async fn directory(&self) -> Result<Directory> {
        Ok(Directory::new(&self.settings, Store::open(&self.settings).await?))
    }

    /// The running proxy. End it with [`Sessions::shut_down`].
    pub fn sessions(&self, is_shared: bool) -> Result<Arc<Sessions>> {
        Ok(Sessions::start(Services {
            directory: Directory::new(&self.settings, Store::open_or_degrade(&self.settings)),
            pipelines: Pipelines::follow(self.loader()?),
            settings: self.settings.clone(),
            secrets: self.secrets.clone(),
            launcher: self.launcher.clone(),
            metrics: Default::default(),
            questions: Default::default(),
            is_shared,
        }))
    }
}
