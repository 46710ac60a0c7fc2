//! Putting pwproxy's entry in a client's config.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::config_file::Format;
use super::launch::Launch;
use super::plan::{self, Plan, Wanted};
use super::{Client, Outcome, Scope, as_text, write};
use crate::config::{self, Paths, Settings};
use crate::text;
use crate::upstream::Target;

pub struct Request {
    pub client: Client,
    pub scope: Scope,
    pub name: Option<String>,
    pub program: PathBuf,
    pub target: Target,
    /// The entry is only to be shown, so a config that cannot be read counts as empty.
    pub is_preview: bool,
}

/// A change to one config file, not yet made.
pub struct Change {
    pub file: PathBuf,
    scope: Scope,
    format: Format,
    source: String,
    config: Value,
    plan: Plan,
}

impl Change {
    pub fn plan(request: Request, settings: &Settings, warn: impl Fn(String)) -> Result<Self> {
        let client = request.client;
        let file = std::path::absolute(match &request.scope {
            Scope::User => client.user_file()?,
            Scope::Project => client.project_file()?.into(),
            Scope::File(file) => config::expand_home(file.clone()),
        })?;
        let format = if client == Client::Codex { Format::Toml } else { Format::Json };
        let mut wanted = wanted(&request, settings)?;
        let read = || {
            let source = if file.exists() { text::read_file(&file)? } else { String::new() };
            anyhow::Ok((format.read(&file, &source)?, source))
        };
        let (config, source) = match read() {
            Err(error) if request.is_preview => {
                warn(format!("{error:#}"));
                Default::default()
            }
            read => read?,
        };
        if !matches!(request.scope, Scope::File(_)) && wanted.other_server.is_none() {
            wanted.name_elsewhere =
                look_at_other_file(client, format, &file, &settings.workspace, &warn);
        }
        let plan = Plan::new(&wanted, &config, &settings.workspace)
            .with_context(|| file.display().to_string())?;
        plan.notes.iter().cloned().for_each(warn);
        Ok(Self { file, scope: request.scope, format, source, config, plan })
    }

    /// The keys that it sets, as a config of their own.
    pub fn preview(&self) -> Result<String> {
        self.format.edit(&self.file, "", &self.plan.edits)
    }

    /// What happens to each entry.
    pub fn summary(&self) -> String {
        self.plan.summary.join(" ")
    }

    pub fn apply(&self, paths: &Paths) -> Result<Outcome> {
        let edited = self.format.edit(&self.file, &self.source, &self.plan.edits)?;
        if self.format.read(&self.file, &edited)? == self.config {
            return Ok(Outcome::Unchanged);
        }
        write(&self.file, &edited, &self.scope, paths)
    }
}

/// A client reads both the user's file and the project's. Returns the other one's name for the browser.
fn look_at_other_file(
    client: Client,
    format: Format,
    changed: &Path,
    workspace: &Path,
    warn: &impl Fn(String),
) -> Option<String> {
    let of_project = client.project_file().map(|file| workspace.join(file));
    let mut found = None;
    for (file, how) in [(client.user_file(), "without"), (of_project, "with")] {
        let Some(file) = file.ok().filter(|file| file != changed) else { continue };
        let config = text::read_file(&file).and_then(|source| format.read(&file, &source));
        for (name, launch) in plan::launches(client, &config.unwrap_or_default(), workspace) {
            let file = file.display();
            match launch {
                Launch::Playwright(_) => warn(format!(
                    "`{name}` in {file} still runs Playwright MCP. Run this {how} --project too."
                )),
                Launch::Proxy(_) => {}
                _ => continue,
            }
            found.get_or_insert(name);
        }
    }
    found
}

fn wanted(request: &Request, settings: &Settings) -> Result<Wanted> {
    let (mut flags, other_server) = match request.target.clone() {
        Target::Playwright(flags) => (flags.with_absolute_paths()?.arguments(), None),
        Target::Command(mut command) => {
            ensure!(request.name.is_some(), "with `-- COMMAND`, name the entry with --name.");
            if let Ok(program) = which::which(&command[0]) {
                command[0] = as_text(&program)?;
            }
            (Vec::new(), Some(command))
        }
    };
    let sources = &settings.sources;
    if let Some(pipeline) = settings.pipeline.as_ref().filter(|_| sources.is_flag("PIPELINE")) {
        ensure!(
            pipeline.is_file(),
            "{} is not a file. `pwproxy pipeline init` writes one.",
            pipeline.display()
        );
        flags.push(format!("--pipeline={}", as_text(pipeline)?));
    }
    let level = sources.text("LOG_LEVEL").filter(|_| sources.is_flag("LOG_LEVEL"));
    flags.extend(level.map(|level| format!("--log-level={level}")));
    let home = config::Paths::chosen_home()?.map(|home| as_text(&home)).transpose()?;
    let variables = Vec::from_iter(home.map(|home| ("PWPROXY_HOME".to_owned(), home)));
    Ok(Wanted {
        client: request.client,
        name: request.name.clone(),
        name_elsewhere: None,
        command: as_text(&request.program)?,
        flags,
        other_server,
        variables,
    })
}
