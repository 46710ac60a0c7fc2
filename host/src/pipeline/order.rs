//! Checks on a chain as a whole: that each plugin's needs are met, and no tool has two owners.

use std::sync::Arc;

use anyhow::Error;

use super::{Loader, PipelineFile, PluginEntry};
use crate::plugin::Plugin;

pub fn unmet_needs(
    loader: &Loader,
    file: &PipelineFile,
    chain: &[(&PluginEntry, Arc<Plugin>)],
) -> Vec<Error> {
    let mut problems = Vec::new();
    for (position, (entry, plugin)) in chain.iter().enumerate() {
        let (manifest, id) = (plugin.manifest(), &plugin.id);
        let (outer, inner) = (&chain[..position], &chain[position + 1..]);
        let provider = |among: &[(&PluginEntry, Arc<Plugin>)], part: &String| {
            among
                .iter()
                .find(|(_, other)| other.manifest().provides(part))
                .map(|(_, other)| other.clone())
        };
        let mut needs = manifest
            .needs
            .iter()
            .chain(manifest.browser_needs.iter().filter(|_| loader.fronts_browser));
        let unmet = needs.find_map(|part| {
            let fix = match (provider(inner, part), provider(outer, part)) {
                (Some(inner), _) if manifest.required && inner.tools.is_some() => {
                    format!("Remove `tools` from `{}`, since `{id}` must see every call.", inner.id)
                }
                (Some(_), _) => return None,
                (None, Some(outer)) => format!("Move `{}` below `{id}`.", outer.id),
                (None, None) => match loader.builtin_provider(part) {
                    Some(name) => format!("Add `{name}` below it, or remove `{id}`."),
                    None => format!("Add a plugin that provides it, or remove `{id}`."),
                },
            };
            Some(format!("`{id}` needs the part {part} from a plugin further in. {fix}"))
        });
        problems.extend(unmet.map(|message| file.error(entry, &["name"], message)));
    }
    problems
}

pub fn shared_tools(
    loader: &Loader,
    file: &PipelineFile,
    chain: &[(&PluginEntry, Arc<Plugin>)],
) -> Vec<Error> {
    let mut problems = Vec::new();
    for (position, (entry, plugin)) in chain.iter().enumerate() {
        let (id, outer) = (&plugin.id, &chain[..position]);
        for tool in &plugin.manifest().tools {
            let offers = |other: &Plugin| {
                other.component.digest != plugin.component.digest
                    && other.manifest().tools.iter().any(|theirs| theirs.name == tool.name)
            };
            let owner = outer
                .iter()
                .find(|(_, other)| offers(other))
                .map(|(_, other)| format!("`{}`", other.id));
            if let Some(owner) = owner.or_else(|| {
                loader
                    .known_tools
                    .iter()
                    .any(|known| known["name"] == *tool.name)
                    .then(|| "pwproxy or upstream".into())
            }) {
                let message = format!(
                    "`{id}` offers the tool `{}`, and so does {owner}. Rename it, or remove one.",
                    tool.name
                );
                problems.push(file.error(entry, &["name"], message));
            }
        }
    }
    problems
}
