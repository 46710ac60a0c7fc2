//! The folder that the screenshots of one run's failures go to.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::plugin::Image;
use crate::files;

pub struct Screenshots<'a> {
    folder: &'a Path,
    /// How often each name has been used, since two scenarios may have the same one.
    uses: BTreeMap<String, usize>,
}

impl<'a> Screenshots<'a> {
    pub fn new(folder: &'a Path) -> Self {
        Self { folder, uses: BTreeMap::new() }
    }

    pub fn save(&mut self, stem: &str, image: &Image) -> Result<PathBuf> {
        let uses = self.uses.entry(stem.into()).or_default();
        *uses += 1;
        let number = if *uses == 1 { String::new() } else { format!(".{uses}") };
        let path = self.folder.join(format!("{stem}{number}.{}", image.extension));
        files::replace_shared(&path, &image.bytes)?;
        Ok(path)
    }
}
