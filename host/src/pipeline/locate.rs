//! Which pipeline file applies.

use std::fmt;
use std::path::{Path, PathBuf};

use crate::config::Settings;
use crate::files;

pub const FILE_NAME: &str = "pipeline.toml";

#[derive(Clone, Debug, PartialEq)]
pub enum Origin {
    /// Named by flag or variable, which approves it.
    Named(PathBuf),
    /// In the working directory or above. It may have come with a cloned repository.
    Found(PathBuf),
    /// In the user's own config folder.
    User(PathBuf),
    Embedded,
}

impl Origin {
    pub fn locate(settings: &Settings) -> Self {
        if let Some(path) = &settings.pipeline {
            return Self::Named(path.clone());
        }
        let found = Self::project_files(settings)
            .find(|path| is_there(path) && *path != Self::user_file(settings));
        found.map_or_else(|| Self::without_project(settings), Self::Found)
    }

    /// Where a project's file may be, the nearest place first.
    pub fn project_files(settings: &Settings) -> impl Iterator<Item = PathBuf> {
        files::up_to_repository_root(&settings.workspace).map(|folder| folder.join(FILE_NAME))
    }

    /// Whether the user named or wrote it, so that starting a proxy with it approves all that it holds.
    pub fn is_users_choice(&self) -> bool {
        !matches!(self, Self::Found(_))
    }

    /// What applies when a project's file does not.
    pub fn without_project(settings: &Settings) -> Self {
        Some(Self::user_file(settings))
            .filter(|path| is_there(path))
            .map_or(Self::Embedded, Self::User)
    }

    pub fn user_file(settings: &Settings) -> PathBuf {
        settings.paths.config.join(FILE_NAME)
    }

    /// What to tell the user of a file that is passed over.
    pub fn not_approved(&self) -> String {
        format!("{self} is not approved, so it is not used. `pwproxy plugins trust` approves it.")
    }

    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::Named(path) | Self::Found(path) | Self::User(path) => Some(path),
            Self::Embedded => None,
        }
    }
}

/// A link that leads nowhere counts, so that it is reported and not passed over.
fn is_there(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

impl fmt::Display for Origin {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.path() {
            Some(path) => path.display().fmt(formatter),
            None => formatter.write_str("the built-in default"),
        }
    }
}
