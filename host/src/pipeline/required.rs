//! `required = true`: a pipeline file that no call may go without.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use toml_edit::{DocumentMut, Item};

use super::Origin;
use crate::config::Settings;
use crate::{files, text};

/// The nearest file here that says so, whether or not it is approved or can be loaded.
pub fn file(settings: &Settings) -> Option<PathBuf> {
    let chosen = Origin::locate(settings).path().map(PathBuf::from);
    Origin::project_files(settings).chain(chosen).find(|path| says_so(path))
}

/// Fails if a required file is passed over for `origin`. An approved one that is nearer may stand in.
pub fn check(settings: &Settings, origin: &Origin) -> Result<()> {
    let Some(required) = file(settings) else { return Ok(()) };
    let is_it = |path: &Path| files::real_path(path) == files::real_path(&required);
    let shown = required.display();
    match origin {
        Origin::Found(_) => Ok(()),
        _ if origin.path().is_some_and(is_it) => Ok(()),
        Origin::Named(other) => bail!(
            "{shown} says `required = true`, so {} cannot take its place. Leave out --pipeline and PWPROXY_PIPELINE.",
            other.display()
        ),
        _ => bail!(
            "{shown} says `required = true`, and is not approved. To review and approve it, run `pwproxy plugins trust` in {}.",
            settings.workspace.display()
        ),
    }
}

/// A slip, such as `required = "yes"`, the line put below an entry or a wrong encoding, must not switch it off.
fn says_so(path: &Path) -> bool {
    let Ok(source) = text::read_file_leniently(path) else { return false };
    let is_on = |item: Option<&Item>| item.is_some_and(|it| it.as_bool() != Some(false));
    match source.parse::<DocumentMut>() {
        Ok(document) => {
            let entries = document.get("interceptor").and_then(Item::as_array_of_tables);
            is_on(document.get("required"))
                || entries.into_iter().flatten().any(|it| is_on(it.get("required")))
        }
        Err(_) => source
            .lines()
            .filter_map(|line| line.split_once('='))
            .any(|(key, value)| key.trim() == "required" && !value.trim().starts_with("false")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_in_a_code_page_is_still_required() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("pipeline.toml");
        std::fs::write(&path, b"# Caf\xe9\nrequired = true\n").unwrap();
        assert!(says_so(&path));
        std::fs::write(&path, b"# Caf\xe9\nrequired = false\n").unwrap();
        assert!(!says_so(&path));
    }
}
