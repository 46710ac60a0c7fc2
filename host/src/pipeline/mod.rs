//! `pipeline.toml`: finding it, trusting it, loading the plugins that it names, and following edits.

mod advice;
mod check;
pub mod edit;
pub mod fetch;
mod file;
mod load;
mod locate;
pub mod lock;
mod order;
mod placement;
mod prune;
mod reload;
mod required;
mod schema;
mod survey;
mod tool_list;
pub mod trust;
mod watch;

use std::sync::Arc;

use anyhow::Result;
use parking_lot::Mutex;
use tokio::sync::OnceCell;

pub use self::advice::not_granted;
pub use self::check::{Depth, Report, check};
pub use self::file::{Mistake, PipelineFile, PluginEntry, Source};
pub use self::load::{Approval, Loader, read_component};
pub use self::locate::{FILE_NAME, Origin};
pub use self::placement::default_index;
pub use self::prune::prune_unused;
pub use self::reload::Pipelines;
pub use self::schema::schema;
pub use self::survey::{Finding, Survey};
use crate::chain::{Activation, Catalog, Chain};
use crate::plugin::{Plugin, Surroundings};

/// The chain in front of Playwright MCP, and in front of any other server.
pub const DEFAULT: &str = include_str!("default.toml");
pub const DEFAULT_FOR_OTHER_SERVERS: &str = include_str!("other-server.toml");

/// Sessions differ in their tools only when pages add some, so few catalogs are ever in use.
const CATALOGS_KEPT: usize = 4;

/// The plugins of one version of the file, outermost first.
pub struct Pipeline {
    pub origin: Origin,
    pub plugins: Vec<Arc<Plugin>>,
    /// Where the plugins were listed, for the lines in errors.
    file: Option<PipelineFile>,
    validated: OnceCell<Result<(), String>>,
    catalogs: Mutex<Vec<Arc<Catalog>>>,
}

impl Pipeline {
    pub fn new(origin: Origin, plugins: Vec<Arc<Plugin>>) -> Self {
        Self { origin, plugins, file: None, validated: OnceCell::new(), catalogs: Mutex::default() }
    }

    /// Compiles every plugin and has it accept its config. No call is run before this has passed.
    pub async fn validate(&self) -> Result<(), String> {
        let validate = || async {
            // Those that the first `tools/list` is waiting for go first.
            let mut plugins: Vec<_> = self.plugins.iter().collect();
            plugins.sort_by_key(|plugin| !plugin.manifest().rewrites_tools);
            for plugin in plugins {
                plugin.validate().await.map_err(|error| {
                    let placed = |file: &PipelineFile| {
                        Some(file.config_error(file.find(&plugin.id).ok()?, &error))
                    };
                    let placed = self.file.as_ref().and_then(placed);
                    format!(
                        "{:#}",
                        placed.unwrap_or_else(|| error.context(self.origin.to_string()))
                    )
                })?;
            }
            Ok(())
        };
        self.validated.get_or_init(validate).await.clone()
    }

    pub fn chain(&self, surroundings: &Surroundings, activation: Activation) -> Chain {
        Chain::new(
            self.plugins.iter().map(|plugin| plugin.interceptor(surroundings.clone(), activation)),
        )
    }

    /// Whether a browser that is stopped can be brought back as it was.
    pub fn keeps_browser_state(&self) -> bool {
        self.plugins.iter().any(|plugin| plugin.grants.require("checkpoints").is_ok())
    }

    pub fn may_set_network_rules(&self) -> bool {
        self.plugins.iter().any(|plugin| plugin.grants.require("network").is_ok())
    }

    /// The tools at each position, given the JSON array of those at the end of the chain.
    pub async fn catalog(&self, innermost: Arc<str>) -> Result<Arc<Catalog>> {
        if let Some(known) =
            self.catalogs.lock().iter().find(|known| known.0.last() == Some(&innermost))
        {
            return Ok(known.clone());
        }
        let mut lists = vec![innermost];
        for plugin in self.plugins.iter().rev() {
            lists.insert(0, tool_list::outside(plugin, lists[0].clone()).await?);
        }
        let (catalog, mut catalogs) = (Arc::new(Catalog(lists)), self.catalogs.lock());
        catalogs.insert(0, catalog.clone());
        catalogs.truncate(CATALOGS_KEPT);
        Ok(catalog)
    }
}
