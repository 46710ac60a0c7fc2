//! Where a scenario comes from.

use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use serde_json::{Value, json};

use crate::text;

pub const ENDING: &str = ".scenario.toml";

#[derive(Clone, PartialEq)]
pub enum Source {
    File(PathBuf),
    Saved(String),
}

impl Source {
    pub fn of(given: &str) -> Result<Self> {
        let path = Path::new(given);
        if path.is_file() {
            return Ok(Self::File(path.into()));
        }
        if given.ends_with(".toml") {
            bail!("there is no file {given}.");
        }
        Ok(Self::Saved(given.into()))
    }

    /// What a word of the command line stands for: a folder for all the scenario files under it.
    pub fn all(given: &str) -> Result<Vec<Self>> {
        if !Path::new(given).is_dir() {
            return Ok(vec![Self::of(given)?]);
        }
        let mut found = Vec::new();
        collect(Path::new(given), &mut found)?;
        ensure!(!found.is_empty(), "the folder {given} has no *{ENDING} file.");
        found.sort();
        Ok(found.into_iter().map(Self::File).collect())
    }

    /// The arguments that give it to the plugin's tools.
    pub fn arguments(&self) -> Result<Value> {
        Ok(match self {
            Self::File(path) => json!({ "scenario": text::read_file(path)? }),
            Self::Saved(name) => json!({ "name": name }),
        })
    }
}

impl fmt::Display for Source {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::File(path) => path.display().fmt(out),
            Self::Saved(name) => name.fmt(out),
        }
    }
}

fn collect(folder: &Path, found: &mut Vec<PathBuf>) -> Result<()> {
    for entry in fs_err::read_dir(folder)? {
        let entry = entry?;
        let (name, path) = (entry.file_name().to_string_lossy().to_lowercase(), entry.path());
        if name.starts_with('.') || name == "node_modules" {
            continue;
        }
        // A link to a folder is not followed, since it may lead in a circle.
        if entry.file_type()?.is_dir() {
            collect(&path, found)?;
        } else if name.ends_with(ENDING) || (name.ends_with(".toml") && has_steps(&path)) {
            found.push(path);
        }
    }
    Ok(())
}

/// A scenario that was saved under another name must not be passed over in silence.
fn has_steps(path: &Path) -> bool {
    text::read_file(path).is_ok_and(|text| text.contains("[[steps]]"))
}
