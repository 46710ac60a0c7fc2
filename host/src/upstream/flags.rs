//! Playwright MCP's own flags, which pwproxy accepts and passes on.

use anyhow::{Context, Result, anyhow, bail};
use serde_json::Value;

use super::pinned::{PINNED, Values};
use crate::secrets::Secrets;
use crate::{config, text};

/// Flags that cannot hold behind the proxy, and why.
const REFUSED: [(&str, &str); 5] = [
    (
        "port",
        "the proxy talks to Playwright MCP over stdio. For HTTP, run `pwproxy serve --port N`",
    ),
    (
        "host",
        "the proxy talks to Playwright MCP over stdio. For HTTP, run `pwproxy serve --host H`",
    ),
    ("allowed-hosts", "it is about Playwright MCP's HTTP server, which the proxy does not start"),
    (
        "shared-browser-context",
        "each session has a browser of its own. Pass one session_id to share it",
    ),
    (
        "save-session",
        "it would write typed passwords to disk. Calls are stored anyway: see `pwproxy history`",
    ),
];

/// Where upstream's `--config` file sets what a flag would.
const IN_CONFIG_FILE: [(&str, &str); 12] = [
    ("browser", "/browser/browserName"),
    ("browser", "/browser/launchOptions/channel"),
    ("executable-path", "/browser/launchOptions/executablePath"),
    ("headless", "/browser/launchOptions/headless"),
    ("sandbox", "/browser/launchOptions/chromiumSandbox"),
    ("user-data-dir", "/browser/userDataDir"),
    ("cdp-endpoint", "/browser/cdpEndpoint"),
    ("endpoint", "/browser/remoteEndpoint"),
    ("init-page", "/browser/initPage"),
    ("extension", "/extension"),
    ("output-dir", "/outputDir"),
    ("caps", "/capabilities"),
];

/// Flags whose values are files or folders.
const PATHS: [&str; 8] = [
    "config",
    "executable-path",
    "init-page",
    "init-script",
    "output-dir",
    "secrets",
    "storage-state",
    "user-data-dir",
];

#[derive(Clone, Default)]
pub struct Flags {
    given: Vec<(String, Vec<String>)>,
    config_file: Value,
}

impl Flags {
    /// Takes upstream's flags out of `arguments`, leaving those for which `is_ours` holds.
    ///
    /// With `greedy`, no other word can follow a flag, so a list takes all the words after it.
    pub fn extract(
        arguments: &mut Vec<String>,
        is_ours: impl Fn(&str) -> bool,
        greedy: bool,
    ) -> Result<Self> {
        // Another version of upstream has other flags, which only it can judge.
        let any_version = std::env::var_os("PLAYWRIGHT_MCP_CLI_PATH").is_some();
        let mut flags = Self::default();
        let mut rest = std::mem::take(arguments).into_iter().peekable();
        while let Some(argument) = rest.next() {
            if argument == "--" {
                arguments.extend([argument].into_iter().chain(rest));
                break;
            }
            let flag = argument.strip_prefix("--").unwrap_or_default();
            let (name, attached) =
                flag.split_once('=').map_or((flag, None), |(name, value)| (name, Some(value)));
            let unknown = (any_version && greedy && !name.is_empty()).then_some(Values::Many);
            let Some(takes) =
                PINNED.flags.get(name).copied().or(unknown).filter(|_| !is_ours(name))
            else {
                arguments.push(argument);
                continue;
            };
            if attached.is_some() && takes == Values::None {
                bail!("--{name} takes no value. Give it alone, or leave it out.");
            }
            let mut values: Vec<_> = attached.map(String::from).into_iter().collect();
            if attached.is_none() && takes != Values::None {
                let most = if takes == Values::Many && greedy { usize::MAX } else { 1 };
                values.extend(
                    std::iter::from_fn(|| rest.next_if(|next| !next.starts_with("--"))).take(most),
                );
                if values.is_empty() && PINNED.flags.contains_key(name) {
                    bail!("--{name} needs a value");
                }
            }
            flags.given.push((name.into(), values));
        }
        // Upstream would take Chrome for a name that it does not know.
        if let Some(given) =
            flags.value("browser").filter(|_| flags.is_given("browser") && !any_version)
        {
            let name = config::browser_name(&given)
                .map_err(|expected| anyhow!("--browser is {given:?}, but must be {expected}."))?;
            flags.set("browser", [name]);
        }
        flags.checked()
    }

    /// The names of all that upstream takes.
    pub fn known() -> Vec<&'static str> {
        PINNED.flags.keys().copied().collect()
    }

    pub fn takes_a_value(name: &str) -> bool {
        PINNED.flags.get(name).is_some_and(|takes| *takes != Values::None)
    }

    /// Why this flag cannot be passed on, if it cannot.
    pub fn objection(name: &str) -> Option<&'static str> {
        let refused = REFUSED.iter().find(|(refused, _)| *refused == name);
        let is_unknown = !PINNED.flags.contains_key(name);
        let unknown = is_unknown.then_some("the Playwright MCP that pwproxy runs has no such flag");
        refused.map(|(_, reason)| *reason).or(unknown)
    }

    /// The same flags, for use from any working directory.
    pub fn with_absolute_paths(mut self) -> Result<Self> {
        let paths = self.given.iter_mut().filter(|(name, _)| PATHS.contains(&name.as_str()));
        // A client fills in `${workspaceFolder}` and its like.
        for value in paths.flat_map(|(_, values)| values).filter(|value| !value.starts_with("${")) {
            let path = std::path::absolute(config::expand_home(value.as_str().into()))?;
            *value = path.display().to_string();
        }
        Ok(self)
    }

    fn checked(mut self) -> Result<Self> {
        if let Some((name, reason)) = REFUSED.iter().find(|(name, _)| self.has(name)) {
            let written = if self.is_given(name) { format!("--{name}") } else { variable(name) };
            bail!("{written} cannot be used here: {reason}.");
        }
        if let Some(path) = self.value("config") {
            let source = text::read_file(path.as_ref()).context("--config cannot be read")?;
            // It may be an INI file, which only upstream reads.
            self.config_file = serde_json::from_str(&source).unwrap_or_default();
        }
        Ok(self)
    }

    /// Whether any was on the command line.
    pub fn any_given(&self) -> bool {
        !self.given.is_empty()
    }

    pub fn is_given(&self, name: &str) -> bool {
        self.given.iter().any(|(given, _)| given == name)
    }

    /// Whether upstream will have this option, by flag, variable or its config file.
    pub fn has(&self, name: &str) -> bool {
        self.is_given(name) || !self.values(name).is_empty()
    }

    /// Whether they say which running browser to use.
    pub fn names_a_browser(&self) -> bool {
        ["cdp-endpoint", "endpoint", "extension"].into_iter().any(|name| self.is_on(name))
    }

    pub fn is_on(&self, name: &str) -> bool {
        self.has(name) && self.value(name).is_none_or(|value| value != "false")
    }

    /// The user's `--config`, or an empty one, as an object that `browser` can be set in.
    pub fn config_to_extend(&self) -> Result<Value> {
        let is_usable = self.config_file.is_object()
            && self.config_file.get("browser").is_none_or(Value::is_object);
        anyhow::ensure!(
            is_usable || !self.has("config"),
            "with a browser provider, --config must be a JSON object"
        );
        Ok(self.config_file.clone())
    }

    pub fn value(&self, name: &str) -> Option<String> {
        self.values(name).pop()
    }

    pub fn values(&self, name: &str) -> Vec<String> {
        if self.is_given(name) {
            return self
                .given
                .iter()
                .filter(|(given, _)| given == name)
                .flat_map(|(_, values)| values.clone())
                .collect();
        }
        if let Some(value) = std::env::var(variable(name)).ok().filter(|value| !value.is_empty()) {
            return vec![value];
        }
        let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), String::from);
        let pointers = IN_CONFIG_FILE.iter().filter(|(flag, _)| *flag == name);
        let found = pointers.filter_map(|(_, pointer)| self.config_file.pointer(pointer));
        found
            .flat_map(|value| {
                value
                    .as_array()
                    .map_or_else(|| vec![text(value)], |all| all.iter().map(text).collect())
            })
            .collect()
    }

    pub fn set(&mut self, name: &str, values: impl IntoIterator<Item = String>) {
        self.remove(name);
        self.given.push((name.into(), values.into_iter().collect()));
    }

    pub fn remove(&mut self, name: &str) {
        self.given.retain(|(given, _)| given != name);
    }

    pub fn arguments(&self) -> Vec<String> {
        let written = |(name, values): &(String, Vec<String>)| match values.is_empty() {
            true => vec![format!("--{name}")],
            false => values.iter().map(|value| format!("--{name}={value}")).collect(),
        };
        self.given.iter().flat_map(written).collect()
    }

    /// Has the credentials among the flags masked wherever they turn up.
    pub fn conceal(&self, secrets: &Secrets) -> Result<()> {
        for endpoint in ["cdp-endpoint", "endpoint", "proxy-server"]
            .into_iter()
            .flat_map(|name| self.values(name))
        {
            secrets.conceal_endpoint(&endpoint);
        }
        for header in self.values("cdp-header") {
            secrets.conceal_configured(header.rsplit([' ', ':']).next().unwrap_or_default());
        }
        if let Some(path) = self.value("secrets") {
            let lines = config::read_dotenv(path.as_ref()).context("--secrets cannot be read")?;
            lines.iter().for_each(|(_, _, value)| secrets.conceal_configured(value));
        }
        Ok(())
    }
}

/// The variable that upstream reads in place of a flag.
fn variable(flag: &str) -> String {
    format!("PLAYWRIGHT_MCP_{}", flag.to_uppercase().replace('-', "_"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn extract(line: &str, greedy: bool) -> Result<(Vec<String>, Vec<String>)> {
        let mut arguments = line.split(' ').map(String::from).collect();
        let flags = Flags::extract(&mut arguments, |name| name == "pipeline", greedy)?;
        Ok((flags.arguments(), arguments))
    }

    #[test]
    fn upstreams_flags_are_told_from_ours() {
        let (theirs, ours) =
            extract("--headless --pipeline p --grant-permissions a b --caps=pdf", true).unwrap();
        assert_eq!(
            theirs,
            ["--headless", "--grant-permissions=a", "--grant-permissions=b", "--caps=pdf"]
        );
        assert_eq!(ours, ["--pipeline", "p"]);
    }

    #[test]
    fn a_subcommand_keeps_its_words_and_another_server_its_flags() {
        let (theirs, ours) =
            extract("call --init-script a.js browser_snapshot -- server --port 1", false).unwrap();
        assert_eq!(theirs, ["--init-script=a.js"]);
        assert_eq!(ours, ["call", "browser_snapshot", "--", "server", "--port", "1"]);
    }

    #[test]
    fn a_flag_that_cannot_hold_is_refused_with_the_reason() {
        assert!(extract("--port 1", true).unwrap_err().to_string().contains("pwproxy serve"));
    }
}
