//! Playwright MCP's own flags, which pwproxy accepts and passes on.

use anyhow::{Context, Result, anyhow, bail};

use super::config_file::ConfigFile;
use super::pinned::{PINNED, Values};
use crate::config;
use crate::secrets::Secrets;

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

/// The flags whose variables are not named after them.
const IRREGULAR_VARIABLES: [(&str, &str); 3] = [
    ("cdp-header", "cdp-headers"),
    ("remote-header", "remote-headers"),
    ("secrets", "secrets-file"),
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
    pub(super) config_file: ConfigFile,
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

    /// Why upstream cannot be run with this variable set, if it cannot.
    pub fn objection_to_variable(name: &str) -> Option<&'static str> {
        let refused = REFUSED.iter().find(|(flag, _)| variable(flag) == Some(name));
        refused.map(|(_, reason)| *reason)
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
        if let Some(path) = self.value("config") {
            self.config_file =
                ConfigFile::read(path.as_ref()).context("--config cannot be read")?;
        }
        if let Some((name, reason)) = REFUSED.iter().find(|(name, _)| self.has(name)) {
            bail!("{} cannot be used here: {reason}.", self.as_written(name));
        }
        Ok(self)
    }

    /// What to call an option in a message: where the user set it.
    pub(super) fn as_written(&self, name: &str) -> String {
        match variable(name).filter(|_| from_environment(name).is_some()) {
            _ if self.is_given(name) => format!("--{name}"),
            Some(variable) => variable.into(),
            None => format!("`{name}` in --config"),
        }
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

    /// The value of `--caps` in effect. Upstream has older names for two of them.
    pub fn capabilities(&self) -> String {
        let mut caps = self.values("caps").join(",");
        if self.is_given("caps") {
            caps = caps.replace("tracing", "devtools");
        }
        match (self.is_given("vision"), self.is_given("caps")) {
            (true, true) => caps + ",vision",
            (true, false) => "vision".into(),
            (false, _) => caps,
        }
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
        from_environment(name).map_or_else(|| self.config_file.values(name), |value| vec![value])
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
        let lines = ["cdp-header", "remote-header"].into_iter().flat_map(|name| self.values(name));
        let headers = lines.filter_map(|line| Some(line.split_once(':')?.1.trim().to_owned()));
        for header in headers.chain(self.config_file.headers()) {
            secrets.conceal_configured(&header);
            // A token is also shown without its scheme, such as `Bearer`.
            secrets.conceal_configured(header.rsplit([' ', ':']).next().unwrap_or_default());
        }
        self.config_file.passwords().for_each(|value| secrets.conceal_configured(&value));
        if let Some(path) = self.value("secrets") {
            let lines = config::read_dotenv(path.as_ref()).context("--secrets cannot be read")?;
            lines.iter().for_each(|(_, _, value)| secrets.conceal_configured(value));
        }
        Ok(())
    }
}

/// The variable that upstream reads in place of a flag. Not every flag has one.
fn variable(flag: &str) -> Option<&'static str> {
    let irregular = IRREGULAR_VARIABLES.iter().find(|(of, _)| *of == flag);
    let stem = irregular.map_or(flag, |(_, stem)| stem);
    let name = format!("PLAYWRIGHT_MCP_{}", stem.to_uppercase().replace('-', "_"));
    PINNED.variables.iter().copied().find(|known| *known == name)
}

/// A flag's value in the environment, as upstream reads it.
fn from_environment(flag: &str) -> Option<String> {
    let value = std::env::var(variable(flag)?).ok()?;
    let value = match (Flags::takes_a_value(flag), value.as_str()) {
        (true, value) => value.trim(),
        (false, "true" | "1") => "true",
        (false, "false" | "0") => "false",
        (false, _) => "",
    };
    (!value.is_empty()).then(|| value.into())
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
    fn every_variable_that_upstream_reads_belongs_to_a_flag() {
        let ours: Vec<_> = Flags::known().into_iter().filter_map(variable).collect();
        let others = PINNED.variables.iter().copied().filter(|name| !ours.contains(name));
        // That one is the opposite of --no-webmcp, which the proxy does not look at.
        assert_eq!(Vec::from_iter(others), ["PLAYWRIGHT_MCP_WEBMCP"]);
    }

    #[test]
    fn a_flag_that_cannot_hold_is_refused_with_the_reason() {
        assert!(extract("--port 1", true).unwrap_err().to_string().contains("pwproxy serve"));
    }
}
