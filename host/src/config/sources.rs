//! Settings as they were given, each with the place that it came from.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, anyhow, bail};
use toml_edit::Value;

use super::dotenv::read_dotenv;
use super::names::{PREFIXES, SETTINGS, Setting};
use super::toml_file::TomlFile;
pub use crate::files::expand_home;
use crate::{files, text};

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
                let flag = format!("--{}", setting.name.to_lowercase().replace('_', "-"));
                sources.offer(setting, value, flag, None);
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
        for (name, _) in std::env::vars_os() {
            let name = name.to_string_lossy();
            let warning =
                misspelling(&name).map(|nearest| format!("{name} is not a setting.{nearest}"));
            sources.warnings.extend(warning);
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
                None => {
                    if let Some(nearest) = misspelling(&name) {
                        bail!("{place} is not a setting.{nearest}");
                    }
                }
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

    pub fn is_flag(&self, name: &str) -> bool {
        self.given.get(name).is_some_and(|given| given.place.starts_with("--"))
    }

    pub fn all(&self) -> impl Iterator<Item = (&str, &str)> {
        self.given.iter().map(|(name, given)| (*name, given.value.as_str()))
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

/// The setting that a variable with our prefix is nearly, if it is none. With nothing near, it is
/// likely a secret's variable or a scenario's parameter.
fn misspelling(variable: &str) -> Option<String> {
    let bare = PREFIXES.iter().find_map(|prefix| variable.strip_prefix(prefix))?;
    let names = || SETTINGS.iter().map(|setting| setting.name);
    let nearest = text::did_you_mean(bare, names()).replace(" `", " `PWPROXY_");
    let is_known = ["PARAM_", "SECRET_"].iter().any(|start| bare.starts_with(start))
        || names().any(|name| name == bare);
    (!is_known && !nearest.is_empty()).then_some(nearest)
}

pub fn whole_number(text: &str) -> Result<usize, &'static str> {
    let digits = text.strip_suffix(".0").unwrap_or(text);
    digits.parse::<u32>().map(|number| number as usize).map_err(|_| "a whole number")
}
