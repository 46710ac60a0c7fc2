//! The capabilities that one plugin was given.

use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, bail};
use globset::{Glob, GlobMatcher};
use serde_json::Value;

use super::Call;
use crate::{files, text};

const PLAIN: [&str; 8] = [
    "history:read",
    "history:write",
    "checkpoints",
    "secrets",
    "output-files",
    "page-script",
    "network",
    "person",
];
const GLOBBED: [&str; 3] = ["browser", "http", "call"];

/// Arguments that make upstream read or write a file.
pub const FILE_ARGUMENTS: [&str; 2] = ["filename", "paths"];

#[derive(Default)]
pub struct Grants {
    plugin: String,
    plain: Vec<&'static str>,
    globs: Vec<(&'static str, GlobMatcher)>,
    /// Each as it was written, and where that is.
    folders: Vec<(String, PathBuf)>,
    /// `dir:*` lets any file be named in a call, but opens no folder to the plugin itself.
    names_any_file: bool,
}

impl Grants {
    /// `base` is what a `dir:` path is relative to.
    pub fn parse(plugin: &str, capabilities: &[String], base: &Path) -> Result<Self> {
        let mut grants = Self::without_folders(plugin, capabilities)?;
        let named = capabilities.iter().filter_map(|capability| capability.strip_prefix("dir:"));
        for written in named.filter(|written| *written != "*") {
            grants.folders.push((written.into(), locate(written, base)?));
        }
        Ok(grants)
    }

    /// Reads capabilities without looking at the disk, so it opens no folder.
    pub fn without_folders(plugin: &str, capabilities: &[String]) -> Result<Self> {
        let mut grants = Self { plugin: plugin.into(), ..Self::default() };
        for capability in capabilities {
            let (kind, detail) = capability.split_once(':').unwrap_or((capability, ""));
            let globbed = GLOBBED.into_iter().find(|known| *known == kind && !detail.is_empty());
            if let Some(plain) = PLAIN.into_iter().find(|plain| plain == capability) {
                grants.plain.push(plain);
            } else if let Some(kind) = globbed {
                grants.globs.push((kind, Glob::new(detail)?.compile_matcher()));
            } else if capability == "dir:*" {
                grants.names_any_file = true;
            } else if kind != "dir" || detail.is_empty() {
                let forms = ["browser:<operation>", "http:<host>", "call:<tool>", "dir:<path>"];
                let nearest = text::did_you_mean(capability, PLAIN.into_iter().chain(forms));
                bail!(
                    "`{capability}` is not a capability.{nearest} There are: {}, {}.",
                    PLAIN.join(", "),
                    forms.join(", ")
                );
            }
        }
        Ok(grants)
    }

    /// Checks for a capability such as `secrets` or `http:example.org`.
    pub fn require(&self, capability: &str) -> Result<(), String> {
        let matches = |(kind, detail)| {
            self.globs.iter().any(|(of, glob)| *of == kind && glob.is_match(detail))
        };
        if self.plain.contains(&capability) || capability.split_once(':').is_some_and(matches) {
            return Ok(());
        }
        Err(self.denial(capability))
    }

    /// Checks that the plugin may send `call`, having itself received `received`.
    pub fn require_call(&self, call: &Call, received: &Call) -> Result<(), String> {
        self.require(&format!("call:{}", call.tool))?;
        let unchanged = |name| {
            call.tool == received.tool && call.arguments.get(name) == received.arguments.get(name)
        };
        let named = FILE_ARGUMENTS.into_iter().filter(|name| !unchanged(*name));
        let paths =
            named.filter_map(|name| call.arguments.get(name)).flat_map(|value| match value {
                Value::Array(items) => items.iter().collect(),
                single => vec![single],
            });
        for path in paths.filter(|path| !path.is_null() && !self.names_any_file) {
            // Upstream resolves a relative path against the client's workspace, which we do not know.
            let inside =
                path.as_str().map(Path::new).filter(|path| path.is_absolute()).is_some_and(
                    |path| {
                        self.folders.iter().any(|(_, folder)| {
                            resolve(path).is_some_and(|real| real.starts_with(folder))
                        })
                    },
                );
            if !inside {
                let denial = self.denial("dir:<folder>");
                return Err(format!(
                    "{denial} It named the file {path}; the path must be absolute."
                ));
            }
        }
        Ok(())
    }

    pub fn folders(&self) -> &[(String, PathBuf)] {
        &self.folders
    }

    fn denial(&self, capability: &str) -> String {
        format!(
            "The plugin `{}` lacks the capability `{}`. To grant it, add it to the plugin's `allow` in pipeline.toml.",
            self.plugin,
            text::clip(capability, 200)
        )
    }
}

/// The real place of a granted folder, which need not exist yet.
fn locate(written: &str, base: &Path) -> Result<PathBuf> {
    let path = files::expand_home(written.into());
    let base = resolve(&files::real_path(base)).unwrap_or_else(|| base.into());
    let folder = plain(&base.join(&path));
    // A link in a cloned repository could make an approved grant mean any folder.
    let is_linked = path.is_relative() && folder.ancestors().any(Path::is_symlink);
    resolve(&folder).filter(|_| !is_linked).with_context(|| {
        format!("`dir:{written}` leads through a symbolic link. Write the folder's real path.")
    })
}

fn plain(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for component in path.components() {
        match component {
            Component::ParentDir => drop(plain.pop()),
            other => plain.push(other),
        }
    }
    plain
}

/// Where a path really leads, as upstream reads it: `..` first, then links. Nothing for a link to
/// what is not there yet, which a write would follow.
fn resolve(path: &Path) -> Option<PathBuf> {
    let plain = plain(path);
    let Some(existing) = plain.ancestors().find(|part| part.symlink_metadata().is_ok()) else {
        return Some(plain);
    };
    Some(
        existing
            .canonicalize()
            .ok()?
            .join(plain.strip_prefix(existing).ok()?)
            .components()
            .collect(),
    )
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn call(tool: &str, arguments: Value) -> Call {
        Call::new(tool, serde_json::from_value(arguments).unwrap())
    }

    #[test]
    fn a_file_must_be_inside_a_granted_folder() {
        let folder = tempfile::tempdir().unwrap();
        let grants =
            Grants::parse("p", &["call:*".into(), "dir:out".into()], folder.path()).unwrap();
        let received = call("browser_click", json!({}));
        let allowed = |path: PathBuf| {
            grants
                .require_call(&call("browser_file_upload", json!({ "paths": [path] })), &received)
                .is_ok()
        };
        assert!(allowed(folder.path().join("out/a.txt")));
        assert!(!allowed(folder.path().join("out/../a.txt")));
        assert!(!allowed(folder.path().join("outside/a.txt")));
        assert!(!allowed("out/a.txt".into()));
    }

    #[test]
    fn a_file_name_cannot_be_moved_to_another_tool() {
        let grants = Grants::parse("p", &["call:*".into()], Path::new("/")).unwrap();
        let received = call("browser_take_screenshot", json!({ "filename": "a.js" }));
        let same = call("browser_take_screenshot", json!({ "filename": "a.js", "fullPage": true }));
        assert!(grants.require_call(&same, &received).is_ok());
        assert!(
            grants
                .require_call(&call("browser_evaluate", json!({ "filename": "a.js" })), &received)
                .is_err()
        );
    }

    #[test]
    fn a_misspelt_capability_is_refused() {
        let error = Grants::parse("p", &["history:raed".into()], Path::new("/")).err().unwrap();
        assert!(error.to_string().contains("Did you mean `history:read`?"));
    }
}
