//! WebAssembly interceptors: the engine (one per process), components (one per reload) and
//! instances (one per session). wasmtime appears only here.

mod bindings;
mod cache;
pub mod compiler;
mod image;
mod imports;
mod instance;
mod interceptor;
mod limits;
mod manifest;
mod pack;
mod printed;
mod runtime;
mod sections;
mod state;

use std::sync::Arc;

use anyhow::{Context, Result};
use globset::GlobSet;
use serde::Deserialize;

pub use self::imports::tool_policy::ToolPolicy;
use self::instance::Instance;
pub use self::limits::Limits;
pub use self::manifest::{Manifest, check_name};
pub use self::pack::pack;
pub use self::runtime::{Component, Runtime};
use crate::chain::{Activation, Browser, Grants, Interceptor};
use crate::store::Journal;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum OnError {
    #[default]
    Fail,
    Skip,
}

/// A component as one entry of a pipeline sets it up.
pub struct Plugin {
    pub id: Arc<str>,
    pub component: Arc<Component>,
    pub built_in: bool,
    pub grants: Arc<Grants>,
    /// A JSON object.
    pub config: String,
    /// The tools whose calls pass through it, if not all.
    pub tools: Option<GlobSet>,
    pub on_error: OnError,
    pub limits: Limits,
}

/// What a plugin can reach of the session that it serves.
#[derive(Clone)]
pub struct Surroundings {
    pub journal: Arc<Journal>,
    pub browser: Arc<dyn Browser>,
}

impl Plugin {
    pub fn manifest(&self) -> &Manifest {
        &self.component.manifest
    }

    /// The name of its space in the store. No other plugin can get a built-in's by taking its id.
    pub fn namespace(&self) -> Arc<str> {
        match self.built_in {
            true => self.id.clone(),
            false => format!("{}/{}", self.manifest().name, self.id).into(),
        }
    }

    /// The plugin in one session. Its instance is made when it is first needed.
    pub fn interceptor(
        self: &Arc<Self>,
        surroundings: Surroundings,
        activation: Activation,
    ) -> Box<dyn Interceptor> {
        Box::new(interceptor::WasmInterceptor::new(self.clone(), surroundings, activation))
    }

    /// Compiles it and has it accept its config.
    pub async fn validate(self: &Arc<Self>) -> Result<()> {
        Instance::start(self, None)
            .await
            .map(drop)
            .with_context(|| format!("the plugin `{}` cannot start", self.id))
    }

    /// Has it rewrite a JSON array of tools.
    pub async fn rewrite_tools(self: &Arc<Self>, tools: &str) -> Result<String> {
        let rewrite = async { Instance::start(self, None).await?.tools(tools).await };
        let failure = || format!("the plugin `{}` failed to list its tools", self.id);
        match rewrite.await.with_context(failure) {
            Err(error) if self.on_error == OnError::Skip => {
                tracing::error!("{error:#}");
                Ok(tools.into())
            }
            rewritten => rewritten,
        }
    }
}
