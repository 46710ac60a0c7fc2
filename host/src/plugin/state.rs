//! What the host keeps for one instance, and what its imports work on.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use anyhow::Context;
use tracing::Level;
use wasmtime::component::{Resource, ResourceTable};
use wasmtime_wasi::{FsPerms, WasiCtx, WasiCtxView, WasiView};

use super::limits::{CpuMeter, Memory, Stopwatch};
use super::printed::Printed;
use super::{Plugin, Surroundings};
use crate::chain::{Call, Next, Reply, Turn};
use crate::store::Journal;
use crate::text;

const MAX_HANDLES: usize = 20_000;
const MAX_LOG_LINES: u32 = 200;
pub const MAX_LOG_LINE_BYTES: usize = 64 << 10;

pub struct State {
    pub plugin: Arc<Plugin>,
    pub namespace: Arc<str>,
    pub surroundings: Option<Surroundings>,
    pub table: ResourceTable,
    pub memory: Memory,
    pub stopwatch: Arc<Stopwatch>,
    /// The bytes under each of its keys, in the session's scope, once known.
    pub stored: Option<BTreeMap<String, usize>>,
    pub script: Option<Script>,
    pub invocation: Invocation,
    printed: Printed,
    wasi: WasiCtx,
}

/// What the plugin runs in pages.
pub struct Script {
    pub source: String,
    pub digest: String,
}

/// What starts afresh each time that the host enters the plugin.
#[derive(Default)]
pub struct Invocation {
    pub cpu: CpuMeter,
    pub log_lines: u32,
    pub browser_requests: u32,
    pub images_fitted: u32,
    /// Its last words, which for a panic are the reason.
    pub last_error: Option<String>,
    /// Set only within `handle`.
    pub visit: Option<Box<Visit>>,
}

/// The call that the plugin is answering, and what it has sent inward so far.
pub struct Visit {
    pub received: Call,
    pub next: Next,
    pub calls: u32,
    /// The latest answer to the call itself, as against calls that were derived from it.
    pub answer: Option<Reply>,
}

impl State {
    pub fn new(plugin: Arc<Plugin>, surroundings: Option<Surroundings>) -> anyhow::Result<Self> {
        let (mut wasi, printed) = (WasiCtx::builder(), Printed::default());
        wasi.stdout(printed.clone()).stderr(printed.clone());
        wasi.allow_tcp(false).allow_udp(false).allow_ip_name_lookup(false);
        for (name, folder) in plugin.grants.folders() {
            anyhow::ensure!(
                !folder.ancestors().any(Path::is_symlink),
                "its folder {} has become a symbolic link",
                folder.display()
            );
            std::fs::create_dir_all(folder)
                .with_context(|| format!("its folder {} cannot be created", folder.display()))?;
            let opened =
                wasi.preopened_dir(folder, name, FsPerms::ReadWrite).map_err(anyhow::Error::from);
            opened.with_context(|| format!("its folder {} cannot be opened", folder.display()))?;
        }
        let mut table = ResourceTable::new();
        table.set_max_capacity(MAX_HANDLES);
        Ok(Self {
            namespace: plugin.namespace(),
            memory: Memory::new(plugin.limits.memory_mb),
            stopwatch: Arc::default(),
            stored: None,
            script: None,
            invocation: Invocation::default(),
            wasi: wasi.build(),
            printed,
            table,
            plugin,
            surroundings,
        })
    }

    pub fn surroundings(&self) -> Result<&Surroundings, String> {
        self.surroundings
            .as_ref()
            .ok_or_else(|| "There is no session yet: ask again within a call or event.".into())
    }

    /// That of the client's call, within `handle`.
    pub fn turn(&self) -> Option<Arc<Turn>> {
        Some(self.invocation.visit.as_ref()?.next.turn().clone())
    }

    /// The session's journal, if the plugin has the capability.
    pub fn journal_for(&self, capability: &str) -> Result<Arc<Journal>, String> {
        self.plugin.grants.require(capability)?;
        Ok(self.surroundings()?.journal.clone())
    }

    /// The time of a browser operation is not charged, so this limit is what ends a loop of them.
    pub fn count_browser_operation(&mut self) -> wasmtime::Result<()> {
        self.invocation.browser_requests += 1;
        let limit = self.plugin.limits.next_calls;
        wasmtime::ensure!(
            self.invocation.browser_requests <= limit,
            "it went over its limit of {limit} browser operations"
        );
        Ok(())
    }

    /// Hands the plugin a resource, charging it for the bytes that the host now holds for it.
    pub fn give<T: Send + 'static>(
        &mut self,
        value: T,
        bytes: usize,
    ) -> wasmtime::Result<Resource<T>> {
        self.memory.charge_host(bytes)?;
        let full = |_| wasmtime::format_err!("it went over its limit of {MAX_HANDLES} handles");
        self.table.push(value).map_err(full)
    }

    /// Logs what it printed, and returns that. A required plugin's may hold what is not yet masked.
    pub fn log_printed(&mut self) -> Option<String> {
        let printed = self.printed.take().filter(|_| !self.plugin.manifest().required)?;
        self.log(Level::INFO, &printed);
        Some(printed).filter(|printed| printed.len() <= MAX_LOG_LINE_BYTES)
    }

    pub fn log(&mut self, level: Level, message: &str) {
        self.invocation.log_lines += 1;
        // A line that was cut could end in half a secret, which would not be masked.
        let message =
            if message.len() > MAX_LOG_LINE_BYTES { "(a line of over 64 KiB)" } else { message };
        // Below its first line, a panic may quote what a required plugin had not yet made safe.
        let message = match level == Level::ERROR && self.plugin.manifest().required {
            true => message.lines().next().unwrap_or_default(),
            false => message.trim_end(),
        };
        if level == Level::ERROR {
            self.invocation.last_error = Some(message.into());
        }
        if self.invocation.log_lines > MAX_LOG_LINES {
            return;
        }
        let line = format!("{}: {}", self.plugin.id, message.replace('\n', "\n    "));
        match &self.surroundings {
            Some(surroundings) => surroundings.journal.log(level, line),
            None => tracing::debug!("{}", text::clip(&line, 1_000)),
        }
    }
}

impl WasiView for State {
    fn ctx(&mut self) -> WasiCtxView<'_> {
        WasiCtxView { ctx: &mut self.wasi, table: &mut self.table }
    }
}
