//! Playwright MCP's `--config` file, read as upstream reads it.

mod ini;

use std::path::Path;

use anyhow::{Result, bail, ensure};
use serde_json::Value;

use crate::{files, text};

/// Where the file sets what a flag would. Here and below, `*` is each item of a list or a table.
const OPTIONS: [(&str, &str); 16] = [
    ("browser", "browser.browserName"),
    ("browser", "browser.launchOptions.channel"),
    ("executable-path", "browser.launchOptions.executablePath"),
    ("headless", "browser.launchOptions.headless"),
    ("sandbox", "browser.launchOptions.chromiumSandbox"),
    ("isolated", "browser.isolated"),
    ("user-data-dir", "browser.userDataDir"),
    ("cdp-endpoint", "browser.cdpEndpoint"),
    ("endpoint", "browser.remoteEndpoint"),
    ("endpoint", "browser.remoteEndpoint.endpoint"),
    ("init-page", "browser.initPage.*"),
    ("extension", "extension"),
    ("output-dir", "outputDir"),
    ("caps", "capabilities"),
    ("caps", "capabilities.*"),
    ("port", "server.port"),
];

/// The paths that upstream takes to start at the file's own folder.
const PATHS: [&str; 14] = [
    "outputDir",
    "browser.userDataDir",
    "browser.initPage.*",
    "browser.initScript.*",
    "browser.launchOptions.executablePath",
    "browser.launchOptions.tracesDir",
    "browser.launchOptions.downloadsPath",
    "browser.launchOptions.artifactsDir",
    "browser.contextOptions.storageState",
    "browser.contextOptions.recordHar.path",
    "browser.contextOptions.recordVideo.dir",
    "browser.contextOptions.clientCertificates.*.certPath",
    "browser.contextOptions.clientCertificates.*.keyPath",
    "browser.contextOptions.clientCertificates.*.pfxPath",
];

const HEADERS: [&str; 3] =
    ["browser.cdpHeaders.*", "browser.remoteHeaders.*", "browser.remoteEndpoint.headers.*"];

const PASSWORDS: [&str; 5] = [
    "secrets.*",
    "browser.launchOptions.proxy.password",
    "browser.contextOptions.proxy.password",
    "browser.contextOptions.httpCredentials.password",
    "browser.contextOptions.clientCertificates.*.passphrase",
];

/// Its paths are absolute, so that a copy means the same in any folder.
#[derive(Clone, Default)]
pub struct ConfigFile {
    config: Value,
    /// Upstream reads only UTF-8, and would take a file in UTF-16 to set nothing.
    needs_a_copy: bool,
}

impl ConfigFile {
    pub fn read(path: &Path) -> Result<Self> {
        let (source, name) = (text::read_file(path)?, path.display());
        let mut config = match serde_json::from_str(&source) {
            _ if path.extension().is_some_and(|it| it == "ini") => ini::parse(&source),
            Ok(config) => config,
            Err(error) if source.trim_start().starts_with('{') => {
                bail!("{name} is not valid JSON: {error}")
            }
            Err(_) => ini::parse(&source),
        };
        let is_table = |browser: &Value| browser.is_object() || browser.is_null();
        ensure!(
            config.is_object() && is_table(&config["browser"]),
            "{name} must hold an object, and its `browser` must be one too."
        );
        let file =
            if path.is_symlink() { files::real_path(path) } else { std::path::absolute(path)? };
        for pointer in Vec::from_iter(PATHS.iter().flat_map(|keys| pointers(&config, keys))) {
            if let Some(Value::String(path)) = config.pointer_mut(&pointer)
                && !path.is_empty()
            {
                *path = files::folder_of(&file).join(&path).display().to_string();
            }
        }
        Ok(Self { config, needs_a_copy: std::fs::read_to_string(path).is_err() })
    }

    /// What the file gives in place of a flag.
    pub fn values(&self, flag: &str) -> Vec<String> {
        let places = OPTIONS.iter().filter(|(name, _)| *name == flag);
        places.flat_map(|(_, keys)| self.texts(keys)).collect()
    }

    /// The values of the headers for a remote browser.
    pub fn headers(&self) -> impl Iterator<Item = String> {
        HEADERS.iter().flat_map(|keys| self.texts(keys))
    }

    pub fn passwords(&self) -> impl Iterator<Item = String> {
        PASSWORDS.iter().flat_map(|keys| self.texts(keys))
    }

    /// The config as JSON, if upstream cannot read the file itself.
    pub fn copy_for_upstream(&self) -> Option<String> {
        self.needs_a_copy.then(|| self.config.to_string())
    }

    fn texts(&self, keys: &str) -> Vec<String> {
        let text = |pointer: &String| match self.config.pointer(pointer)? {
            Value::String(text) => Some(text.clone()).filter(|text| !text.is_empty()),
            value @ (Value::Bool(_) | Value::Number(_)) => Some(value.to_string()),
            _ => None,
        };
        pointers(&self.config, keys).iter().filter_map(text).collect()
    }
}

/// The JSON pointers that dotted keys stand for in `config`.
fn pointers(config: &Value, keys: &str) -> Vec<String> {
    let below = |above: &String, key: &str| {
        let names = match (key, config.pointer(above)) {
            ("*", Some(Value::Array(items))) => (0..items.len()).map(|at| at.to_string()).collect(),
            ("*", Some(Value::Object(table))) => table.keys().cloned().collect(),
            _ => vec![key.to_owned()],
        };
        let escaped = names.iter().map(|name| name.replace('~', "~0").replace('/', "~1"));
        Vec::from_iter(escaped.map(|name| format!("{above}/{name}")))
    };
    keys.split('.').fold(vec![String::new()], |found, key| {
        found.iter().flat_map(|above| below(above, key)).collect()
    })
}
