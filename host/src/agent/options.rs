//! The agent's settings. All that is wrong with them is said at once.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, bail};
use url::Url;

use super::browser_cli::Program;
use super::hosting::Hosting;
use super::memory::Memory;
use super::model::Model;
use super::responses::Container;
use crate::config::{Settings, Sources, web_address};
use crate::secrets::Secrets;
use crate::upstream::Launcher;

pub struct Options {
    pub(super) model: Model,
    pub(super) container: Container,
    pub(super) memory: Memory,
    pub(super) cli: Option<Program>,
    pub(super) limits: Limits,
    pub(super) public_url: Option<Url>,
    pub(super) hosting: Hosting,
}

pub struct Limits {
    pub commands: usize,
    pub command_timeout: Duration,
    pub output_chars: usize,
    pub requests: usize,
}

#[derive(Default)]
pub struct Problems(Vec<String>);

impl Problems {
    pub fn add(&mut self, problem: impl ToString) {
        let problem = problem.to_string();
        // Several parts read the same setting.
        if !self.0.contains(&problem) {
            self.0.push(problem);
        }
    }

    pub fn note<T>(&mut self, read: Result<T>) -> Option<T> {
        read.map_err(|error| self.add(format!("{error:#}"))).ok()
    }

    /// A setting that holds an http or https URL.
    pub fn url(&mut self, sources: &Sources, name: &str) -> Option<Url> {
        self.note(sources.parse(name, web_address))??.parse().ok()
    }
}

impl Options {
    pub fn read(
        settings: &Settings,
        secrets: &Arc<Secrets>,
        launcher: &Arc<Launcher>,
    ) -> Result<Self> {
        let (sources, mut problems) = (&settings.sources, Problems::default());
        let model = Model::from_settings(sources, secrets, &mut problems);
        let container = Container::from_environment();
        let memory = Memory::new(&container, sources, secrets, &mut problems);
        let cli = problems.note(Program::from_settings(sources)).flatten();
        let hosting = problems.note(Hosting::new(launcher.clone()));
        let public_url = problems.url(sources, "PUBLIC_URL");
        let command_timeout =
            problems.note(sources.seconds("BROWSER_COMMAND_TIMEOUT_SECONDS", 120));
        let mut count = |name, default| problems.note(sources.count(name, default)).unwrap_or(1);
        let mut limits = Limits {
            commands: count("BROWSER_MAX_COMMANDS", 24),
            output_chars: count("BROWSER_MAX_OUTPUT_CHARS", 15_000),
            requests: count("MAX_REQUESTS", settings.sessions.max_live.min(4)),
            command_timeout: command_timeout.unwrap_or_default(),
        };
        if limits.requests > settings.sessions.max_live {
            problems
                .add("PWPROXY_MAX_REQUESTS is above PWPROXY_MAX_LIVE_SESSIONS. Raise that too.");
        }
        // Two requesters in one browser could read each other's pages.
        if hosting.as_ref().is_some_and(Hosting::is_shared) {
            limits.requests = 1;
        }
        match model.zip(memory).zip(hosting).filter(|_| problems.0.is_empty()) {
            Some(((model, memory), hosting)) => {
                Ok(Self { model, container, memory, cli, limits, public_url, hosting })
            }
            None => bail!("the agent cannot start:\n- {}", problems.0.join("\n- ")),
        }
    }
}
