//! The engine, and the components that it has loaded.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::{Arc, Weak};

use anyhow::{Result, anyhow, ensure};
use parking_lot::Mutex;
use tokio::sync::OnceCell;
use wasmtime::Engine;
use wasmtime::component::{HasSelf, Linker};

use super::Manifest;
use super::bindings::{Plugin as World, PluginPre};
use super::cache::Cache;
use super::compiler;
use super::limits::Ticker;
use super::state::State;
use crate::config::Settings;
use crate::files;
use crate::secrets::Secrets;

pub struct Runtime {
    pub(super) engine: Engine,
    pub(super) ticker: Ticker,
    pub(super) secrets: Arc<Secrets>,
    pub(super) base_url: Option<String>,
    linker: Linker<State>,
    cache: Cache,
    /// By digest, so that a reload keeps what did not change.
    loaded: Mutex<HashMap<String, Weak<Component>>>,
}

/// A plugin's code. It is compiled when it is first needed, so that it never holds up a handshake.
pub struct Component {
    pub manifest: Manifest,
    /// SHA-256, in hex.
    pub digest: String,
    pub size: usize,
    pub(super) runtime: Arc<Runtime>,
    /// Kept until it is compiled.
    bytes: Mutex<Arc<Cow<'static, [u8]>>>,
    compiled: OnceCell<Result<PluginPre<State>, String>>,
}

impl Runtime {
    pub const MAX_COMPONENT_BYTES: u64 = 100 << 20;

    pub fn new(settings: &Settings, secrets: Arc<Secrets>) -> Result<Arc<Self>> {
        let engine = compiler::engine()?;
        let mut linker = Linker::new(&engine);
        wasmtime_wasi::p2::add_to_linker_async(&mut linker)?;
        World::add_to_linker::<_, HasSelf<_>>(&mut linker, |state| state)?;
        Ok(Arc::new(Self {
            ticker: Ticker::start(engine.weak()),
            cache: Cache::new(settings.paths.compiled_plugins(), &engine),
            base_url: settings.base_url.clone(),
            loaded: Mutex::default(),
            engine,
            secrets,
            linker,
        }))
    }

    pub fn check_size(bytes: u64) -> Result<()> {
        let limit = Self::MAX_COMPONENT_BYTES;
        ensure!(bytes <= limit, "it is larger than the limit of {} MiB", limit >> 20);
        Ok(())
    }

    /// Reads a component's manifest, and no more.
    pub fn load(self: &Arc<Self>, bytes: Cow<'static, [u8]>) -> Result<Arc<Component>> {
        Self::check_size(bytes.len() as u64)?;
        let (digest, manifest) = (files::sha256(&bytes), Manifest::read(&bytes));
        let mut loaded = self.loaded.lock();
        if let Some(component) = loaded.get(&digest).and_then(Weak::upgrade) {
            return Ok(component);
        }
        let component = Arc::new(Component {
            manifest: manifest?,
            digest: digest.clone(),
            size: bytes.len(),
            runtime: self.clone(),
            bytes: Mutex::new(Arc::new(bytes)),
            compiled: OnceCell::new(),
        });
        loaded.retain(|_, component| component.strong_count() > 0);
        loaded.insert(digest, Arc::downgrade(&component));
        Ok(component)
    }

    fn compile(&self, digest: &str, bytes: &[u8]) -> Result<PluginPre<State>> {
        let component = self.cache.load_or_compile(&self.engine, digest, bytes)?;
        Ok(PluginPre::new(self.linker.instantiate_pre(&component)?)?)
    }
}

impl Component {
    pub(super) async fn compiled(&self) -> Result<&PluginPre<State>> {
        let compile = || async {
            let (runtime, digest, bytes) =
                (self.runtime.clone(), self.digest.clone(), self.bytes.lock().clone());
            let compiled =
                tokio::task::spawn_blocking(move || runtime.compile(&digest, &bytes)).await;
            *self.bytes.lock() = Arc::default();
            compiled.map_err(Into::into).flatten().map_err(|error| format!("{error:#}"))
        };
        self.compiled.get_or_init(compile).await.as_ref().map_err(|reason| anyhow!("{reason}"))
    }
}
