//! Where a new entry goes when the user does not say.

use anyhow::Result;

use super::{DEFAULT, PipelineFile, PluginEntry};
use crate::config::toml_file::TomlFile;
use crate::embedded;
use crate::plugin::Manifest;

/// The last built-in of the default chain whose manifest puts it above a plugin from outside that chain.
/// A team's own plugins stand just below it, where they see every step with its final URL.
fn landmark(default: &[PluginEntry]) -> Option<usize> {
    let is_outside = |name: &String| default.iter().all(|usual| usual.name != *name);
    let manifest_of = |name| Manifest::read(&embedded::builtin(name)?).ok();
    default.iter().rposition(|usual| {
        manifest_of(&usual.name).is_some_and(|it| it.above.keys().any(is_outside))
    })
}

/// The index for a built-in of the default chain, or else that for a policy of the team's own.
pub fn default_index(file: &PipelineFile, builtin: Option<&str>) -> Result<usize> {
    let default = PipelineFile::parse(TomlFile::parse("", DEFAULT)?, &file.folder)?.entries;
    let rank_of = |name: &str| default.iter().position(|usual| usual.name == name);
    let rank = |entry: &PluginEntry| rank_of(&entry.name).filter(|_| entry.source.is_none());
    let (entries, landmark) = (&file.entries, landmark(&default));
    let below_outer = |own| {
        let outer = entries.iter().rposition(|entry| rank(entry).is_some() && rank(entry) < own);
        outer.map_or(0, |index| index + 1)
    };
    let above_inner =
        |own| entries.iter().position(|entry| rank(entry) > own).unwrap_or(entries.len());
    Ok(match builtin.and_then(rank_of).map(Some) {
        Some(own) if own <= landmark => below_outer(own),
        Some(own) => above_inner(own),
        None => {
            let found = entries.iter().rposition(|entry| rank(entry) == landmark);
            found.map_or_else(|| above_inner(landmark), |index| index + 1)
        }
    })
}
