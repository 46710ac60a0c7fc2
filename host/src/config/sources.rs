//! Settings as they were given, each with the place that it came from.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, anyhow, bail};
use toml_edit::Value;

use super::toml_file::TomlFile;
use crate::{files, text};

const PREFIXES: [&str; 2] = ["PWPROXY_", "PLAYWRIGHT_PROXY_"];

struct Setting {
    name: &'static str,
    /// Whether its variable has no prefix.
    bare: bool,
    /// Whether a `.env`, which comes with a cloned repository, may set it.
    harmless: bool,
    /// Whether other programs read its bare variable too, so that a `.env` may mean it for them.
    common: bool,
}

const fn harmless(name: &'static str) -> Setting {
    Setting { name, bare: false, harmless: true, common: false }
}

const fn guarded(name: &'static str) -> Setting {
    Setting { name, bare: false, harmless: false, common: false }
}

const fn bare(setting: Setting) -> Setting {
    Setting { bare: true, ..setting }
}

const fn common(name: &'static str) -> Setting {
    Setting { name, bare: true, harmless: false, common: true }
}

const SETTINGS: &[Setting] = &[
    harmless("LOG_LEVEL"),
    harmless("PLAYWRIGHT_BROWSER"),
    harmless("PLAYWRIGHT_HEADLESS"),
    harmless("HEALTH_CHECK_INTERVAL"),
    harmless("MAX_RESTART_ATTEMPTS"),
    harmless("RESTART_WINDOW"),
    harmless("SHUTDOWN_TIMEOUT"),
    harmless("SESSION_SNAPSHOT_INTERVAL"),
    harmless("SESSION_IDLE_TIMEOUT"),
    harmless("MAX_SESSION_AGE"),
    harmless("MAX_SESSION_SNAPSHOTS"),
    harmless("MAX_LIVE_SESSIONS"),
    harmless("MAX_SESSIONS"),
    harmless("AUTO_REHYDRATE"),
    bare(harmless("BASE_URL")),
    bare(harmless("MCP_TIMEOUT_SECONDS")),
    harmless("SERVER_PORT"),
    guarded("SERVER_HOST"),
    guarded("ALLOWED_HOSTS"),
    guarded("TOKEN"),
    guarded("PROVIDER"),
    guarded("PROVIDER_URL"),
    guarded("PROVIDER_HEADERS"),
    guarded("GRID_CAPABILITIES"),
    bare(guarded("AZURE_PLAYWRIGHT_SERVICE_URL")),
    bare(guarded("AZURE_PLAYWRIGHT_SERVICE_ACCESS_TOKEN")),
    guarded("DATABASE_PATH"),
    guarded("PIPELINE"),
    guarded("RETENTION_DAYS"),
    guarded("RETENTION_MB"),
    bare(guarded("PLAYWRIGHT_MCP_CLI_PATH")),
    guarded("MODEL"),
    harmless("MODEL_TIMEOUT"),
    harmless("MAX_REQUESTS"),
    guarded("BEHIND_GATEWAY"),
    guarded("PUBLIC_URL"),
    bare(guarded("BROWSER_CLI_MODE")),
    bare(harmless("BROWSER_MAX_COMMANDS")),
    bare(harmless("BROWSER_COMMAND_TIMEOUT_SECONDS")),
    bare(harmless("BROWSER_MAX_OUTPUT_CHARS")),
    common("OPENAI_BASE_URL"),
    common("OPENAI_API_KEY"),
    common("FOUNDRY_PROJECT_ENDPOINT"),
    common("AZURE_AI_MODEL_DEPLOYMENT_NAME"),
    common("AZURE_AI_API_KEY"),
    common("AZURE_CLIENT_ID"),
    common("AZURE_POD_IDENTITY_AUTHORITY_HOST"),
    common("IDENTITY_ENDPOINT"),
    common("IDENTITY_HEADER"),
];

impl Setting {
    /// The variables that set it, the strongest first.
    fn variables(&self) -> impl Iterator<Item = String> {
        let prefixes = PREFIXES.into_iter().chain(self.bare.then_some(""));
        prefixes.map(|prefix| format!("{prefix}{}", self.name))
    }
}

struct Given {
    value: String,
    place: String,
    /// What a relative path is relative to, if not the working directory.
    folder: Option<PathBuf>,
}

#[derive(Default)]
pub struct Sources {
    given: HashMap<&'static str, Given>,
    config_file: Option<TomlFile>,
    /// What was ignored, and why.
    pub warnings: Vec<String>,
}

impl Sources {
    pub fn read(flags: &[(&str, Option<String>)], dotenv: &Path, config: &Path) -> Result<Self> {
        let mut sources = Self::default();
        for setting in SETTINGS {
            if let Some((_, Some(value))) = flags.iter().find(|(name, _)| *name == setting.name) {
                sources.offer(setting, value, "the command line".into(), None);
            }
            for variable in setting.variables() {
                sources.offer(
                    setting,
                    &std::env::var(&variable).unwrap_or_default(),
                    variable,
                    None,
                );
            }
        }
        // A Python project's `.env` may be a folder.
        if dotenv.is_file() {
            sources.add_dotenv(dotenv)?;
        }
        if config.exists() {
            sources.add_config_file(config)?;
        }
        Ok(sources)
    }

    /// Takes a value unless it is empty or a stronger source has given one.
    fn offer(&mut self, setting: &Setting, value: &str, place: String, folder: Option<PathBuf>) {
        let value = value.trim().to_owned();
        if !value.is_empty() {
            self.given.entry(setting.name).or_insert(Given { value, place, folder });
        }
    }

    /// The file is the project's, so lines that are not about pwproxy are none of our business.
    fn add_dotenv(&mut self, path: &Path) -> Result<()> {
        let variables: Vec<_> = SETTINGS
            .iter()
            .flat_map(|setting| setting.variables().map(move |name| (name, setting)))
            .collect();
        let lines = read_dotenv(path).unwrap_or_else(|error| {
            self.warnings.push(format!("{error:#}. The file is ignored."));
            Vec::new()
        });
        for (line, name, value) in lines.into_iter().rev() {
            let (name, place) = (name.to_uppercase(), format!("{}:{line}: {name}", path.display()));
            let ignored =
                format!("{place} is ignored. Set it in the environment or in config.toml.");
            match variables.iter().find(|(variable, _)| *variable == name) {
                // Many projects have a BASE_URL of their own, such as `/`, which is not meant for us.
                Some(_) if name == "BASE_URL" && super::web_address(&value).is_err() => {
                    self.warnings
                        .push(format!("{place} is ignored: it is not an http(s) address."));
                }
                Some((_, setting)) if setting.harmless => self.offer(setting, &value, place, None),
                Some((_, setting)) if setting.common && name == setting.name => {}
                Some(_) => self.warnings.push(ignored),
                None if name.ends_with("PROXY_HOME") => self.warnings.push(ignored),
                None if PREFIXES.iter().any(|prefix| name.starts_with(prefix)) => {
                    let bare = PREFIXES.iter().find_map(|prefix| name.strip_prefix(prefix));
                    let nearest =
                        text::did_you_mean(bare.unwrap_or(&name), SETTINGS.iter().map(|s| s.name));
                    // With nothing near, it is likely a secret's variable or a scenario's parameter.
                    if !nearest.is_empty() {
                        bail!("{place} is not a setting.{}", nearest.replace(" `", " `PWPROXY_"));
                    }
                }
                None => {}
            }
        }
        Ok(())
    }

    fn add_config_file(&mut self, path: &Path) -> Result<()> {
        let file = TomlFile::read(path)?;
        for (key, item) in file.document.iter().filter(|(key, _)| *key != "secrets") {
            let span = file.document.key(key).and_then(|key| key.span());
            let name = key.to_uppercase().replace('-', "_");
            let name =
                PREFIXES.iter().find_map(|prefix| name.strip_prefix(prefix)).unwrap_or(&name);
            let Some(setting) = SETTINGS.iter().find(|setting| setting.name == name) else {
                let keys: Vec<_> =
                    SETTINGS.iter().map(|setting| setting.name.to_lowercase()).collect();
                let nearest =
                    text::did_you_mean(key, keys.iter().map(String::as_str).chain(["secrets"]));
                return Err(file.error(span, format!("`{key}` is not a setting.{nearest}")));
            };
            let value = match item.as_value() {
                Some(Value::String(text)) => text.value().clone(),
                Some(Value::Integer(number)) => number.value().to_string(),
                Some(Value::Float(number)) => number.value().to_string(),
                Some(Value::Boolean(switch)) => switch.value().to_string(),
                _ => {
                    return Err(
                        file.error(span, format!("`{key}` takes one value, not a list or table."))
                    );
                }
            };
            let place = format!("{}: {key}", file.place(span));
            self.offer(setting, &value, place, Some(files::folder_of(path).into()));
        }
        self.config_file = Some(file);
        Ok(())
    }

    pub fn config_file(&self) -> Option<&TomlFile> {
        self.config_file.as_ref()
    }

    /// `parse` fails with a description of what it expects.
    pub fn parse<T>(
        &self,
        name: &str,
        parse: impl Fn(&str) -> Result<T, &'static str>,
    ) -> Result<Option<T>> {
        debug_assert!(SETTINGS.iter().any(|setting| setting.name == name), "{name} is not listed");
        let check = |Given { value, place, .. }: &Given| {
            parse(value)
                .map_err(|expected| anyhow!("{place} is {value:?}, but must be {expected}."))
        };
        self.given.get(name).map(check).transpose()
    }

    /// Whether the project's `.env` gave it, and not the user.
    pub fn is_from_dotenv(&self, name: &str) -> bool {
        self.given.get(name).is_some_and(|given| given.place.contains(".env:"))
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        self.given.get(name).map(|given| given.value.as_str())
    }

    pub fn path(&self, name: &str) -> Option<PathBuf> {
        let Given { value, folder, .. } = self.given.get(name)?;
        let path = folder.clone().unwrap_or_default().join(expand_home(value.into()));
        Some(std::path::absolute(&path).unwrap_or(path))
    }

    pub fn switch(&self, name: &str) -> Result<Option<bool>> {
        self.parse(name, |text| match text.to_lowercase().as_str() {
            "true" | "1" | "yes" | "y" | "on" => Ok(true),
            "false" | "0" | "no" | "n" | "off" => Ok(false),
            _ => Err("true or false"),
        })
    }

    pub fn count(&self, name: &str, default: usize) -> Result<usize> {
        let positive = |text: &str| whole_number(text).ok().filter(|number| *number > 0);
        Ok(self
            .parse(name, |text| positive(text).ok_or("a whole number, 1 or more"))?
            .unwrap_or(default))
    }

    pub fn seconds(&self, name: &str, default: u64) -> Result<Duration> {
        const TEN_YEARS: Duration = Duration::from_secs(10 * 365 * 86_400);
        let duration = |text: &str| {
            let plain =
                text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
            plain
                .or_else(|| humantime::parse_duration(text).ok())
                .filter(|duration| !duration.is_zero() && *duration <= TEN_YEARS)
                .ok_or("a number of seconds above 0, or a duration such as 10min, of at most ten years")
        };
        Ok(self.parse(name, duration)?.unwrap_or(Duration::from_secs(default)))
    }
}

/// The variables that hold credentials, which no child needs.
pub fn private_variables() -> impl Iterator<Item = String> {
    let is_private =
        |setting: &&Setting| ["TOKEN", "PROVIDER_"].iter().any(|word| setting.name.contains(word));
    SETTINGS.iter().filter(is_private).flat_map(Setting::variables)
}

/// The variables of the agent's model. Another server may need them, but no browser does.
pub fn model_variables() -> impl Iterator<Item = String> {
    SETTINGS.iter().filter(|setting| setting.common).flat_map(Setting::variables)
}

pub fn whole_number(text: &str) -> Result<usize, &'static str> {
    let digits = text.strip_suffix(".0").unwrap_or(text);
    digits.parse::<u32>().map(|number| number as usize).map_err(|_| "a whole number")
}

pub fn expand_home(path: PathBuf) -> PathBuf {
    match (path.strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => path,
    }
}

/// The line number, name and value of each assignment. Nothing enters the environment.
pub fn read_dotenv(path: &Path) -> Result<Vec<(usize, String, String)>> {
    let assignment = |(index, line): (usize, &str)| {
        let line = line.trim();
        let line =
            ["export ", "set "].iter().find_map(|word| line.strip_prefix(word)).unwrap_or(line);
        let (name, written) = line.split_once('=').filter(|_| !line.starts_with('#'))?;
        let written = written.trim();
        // dotenvy would expand `$NAME` from the environment, and refuses unquoted spaces.
        let parsed = match written.starts_with(['"', '\'']) && !written.contains('$') {
            true => dotenvy::from_read_iter(format!("X={written}").as_bytes())
                .next()
                .and_then(Result::ok),
            false => None,
        };
        let plain = || {
            written.split(" #").next().unwrap_or_default().trim().trim_matches(['"', '\'']).into()
        };
        Some((index + 1, name.trim().to_owned(), parsed.map_or_else(plain, |(_, value)| value)))
    };
    let source = text::read_file(path)?.replace("\r\n", "\n");
    Ok(source.split(['\n', '\r']).enumerate().filter_map(assignment).collect())
}
