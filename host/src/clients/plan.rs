//! Which entries of a client's config change, and how.

use std::path::Path;

use anyhow::{Result, bail};
use serde_json::Value;

use super::Client;
use super::config_file::{Edit, Setting};
use super::launch::{self, Launch};
use super::tool_filter::ToolFilter;

const DEFAULT_NAME: &str = "browser";

/// What the user asked for, with every path absolute.
pub struct Wanted {
    pub client: Client,
    pub name: Option<String>,
    /// The browser's name in the client's other file. Two entries of one name count as one.
    pub name_elsewhere: Option<String>,
    pub command: String,
    pub flags: Vec<String>,
    /// Another server's command, to stand in front of.
    pub other_server: Option<Vec<String>>,
    pub variables: Vec<(String, String)>,
}

#[derive(Default)]
pub struct Plan {
    pub edits: Vec<Edit>,
    /// What happens to each entry.
    pub summary: Vec<String>,
    pub notes: Vec<String>,
}

impl Plan {
    pub fn new(wanted: &Wanted, config: &Value, workspace: &Path) -> Result<Self> {
        let (mut plan, tables) = (Self::default(), wanted.client.tables(config, workspace));
        for table in &tables {
            for (name, entry) in entries(config, table) {
                let edits_before = plan.edits.len();
                plan.consider(wanted, table, name, entry)?;
                if plan.edits.len() > edits_before {
                    plan.carry_filter(wanted, table, name, entry);
                }
            }
        }
        if plan.edits.is_empty() {
            let name =
                wanted.name.as_deref().or(wanted.name_elsewhere.as_deref()).unwrap_or(DEFAULT_NAME);
            if entries(config, &tables[0]).any(|(taken, _)| taken == name) {
                bail!("`{name}` is another server's name there. Choose one with --name.");
            }
            if wanted.client.names_the_transport() {
                plan.set(&tables[0], &[name], "type", Setting::Text("stdio".into()));
            }
            plan.run_proxy(wanted, &tables[0], name, &[]);
            plan.summary.push(format!("`{name}` is added."));
        }
        Ok(plan)
    }

    fn consider(
        &mut self,
        wanted: &Wanted,
        table: &[String],
        name: &str,
        entry: &Value,
    ) -> Result<()> {
        let is_named = wanted.name.as_deref() == Some(name);
        let is_meant = wanted.other_server.is_none() && (is_named || wanted.name.is_none());
        let is_fronted = wanted.other_server.as_ref().is_some_and(|it| launch::runs(entry, it));
        match Launch::of(entry) {
            Launch::Playwright(flags) if is_meant => {
                let (flags, notes) = launch::carry_over(&flags);
                let with = if flags.is_empty() || !notes.is_empty() {
                    ""
                } else {
                    ", with the same flags"
                };
                self.notes.extend(notes.into_iter().chain(launch::refused_variables(entry)));
                self.run_proxy(wanted, table, name, &flags);
                self.summary
                    .push(format!("`{name}` runs pwproxy in place of Playwright MCP{with}."));
            }
            Launch::Proxy(flags) if is_meant => {
                self.run_proxy(wanted, table, name, &flags);
                self.summary.push(format!("`{name}` runs this pwproxy."));
            }
            Launch::ProxyCommand(words) if is_meant => {
                self.run_proxy(wanted, table, name, &words);
                self.summary.push(format!("`{name}` runs this pwproxy."));
            }
            Launch::Fronting(flags) if is_named && wanted.other_server.is_some() => {
                self.run_proxy(wanted, table, name, &flags);
                self.summary.push(format!("`{name}` runs this pwproxy."));
            }
            _ if is_named && is_fronted => {
                self.run_proxy(wanted, table, name, &[]);
                self.summary.push(format!("`{name}` runs its server behind pwproxy."));
            }
            _ if is_named => bail!("`{name}` is another server's name there. Choose another."),
            Launch::Playwright(_) | Launch::Wrapped if wanted.other_server.is_none() => {
                self.notes.push(format!(
                    "`{name}` still runs Playwright MCP. Remove it, or the agent has two browsers."
                ));
            }
            _ => {}
        }
        Ok(())
    }

    fn run_proxy(&mut self, wanted: &Wanted, table: &[String], name: &str, old_flags: &[String]) {
        let mut arguments = launch::merge(old_flags, &wanted.flags);
        if let Some(command) = &wanted.other_server {
            arguments.extend(["--".to_owned()].iter().chain(command).cloned());
        }
        self.set(table, &[name], "command", Setting::Text(wanted.command.clone()));
        self.set(table, &[name], "args", Setting::List(arguments));
        for (variable, value) in &wanted.variables {
            self.set(table, &[name, "env"], variable, Setting::Text(value.clone()));
        }
    }

    fn carry_filter(&mut self, wanted: &Wanted, table: &[String], name: &str, entry: &Value) {
        let Some(keys @ [allow_key, _]) = wanted.client.filter_keys() else { return };
        let filter = ToolFilter::of(entry, keys, wanted.other_server.is_none());
        if filter.variables.is_empty() {
            return;
        }
        if let Launch::ProxyCommand(_) = Launch::of(entry) {
            let settings = filter.variables.iter().map(|(name, value)| format!("{name}={value}"));
            return self.notes.push(format!(
                "the tool filter of `{name}` does not hold for more_tools, batches or replays \
                 unless `pwproxy serve` runs with {}.",
                Vec::from_iter(settings).join(" ")
            ));
        }
        for (variable, value) in filter.variables {
            self.set(table, &[name, "env"], variable, Setting::Text(value));
        }
        self.summary.push("pwproxy keeps to its tool filter.".into());
        if !filter.added.is_empty() {
            self.set(table, &[name], allow_key, Setting::List(filter.allow_list));
            self.summary.push(format!("`{allow_key}` gains {}.", filter.added.join(", ")));
        }
    }

    fn set(&mut self, table: &[String], below: &[&str], key: &str, value: Setting) {
        let table = table.iter().cloned().chain(below.iter().map(|key| key.to_string())).collect();
        self.edits.push(Edit { table, key: key.into(), value });
    }
}

/// What each entry starts, by its name.
pub fn launches(client: Client, config: &Value, workspace: &Path) -> Vec<(String, Launch)> {
    let tables = client.tables(config, workspace);
    let all = tables.iter().flat_map(|table| entries(config, table));
    all.map(|(name, entry)| (name.clone(), Launch::of(entry))).collect()
}

fn entries<'a>(
    config: &'a Value,
    table: &[String],
) -> impl Iterator<Item = (&'a String, &'a Value)> + use<'a> {
    table.iter().fold(config, |inner, key| &inner[key]).as_object().into_iter().flatten()
}
