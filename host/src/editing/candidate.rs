//! A plugin that the user names by its source, before it is in any file.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail};

use crate::config::expand_home;
use crate::pipeline::lock::require_digest;
use crate::pipeline::{Loader, Source, fetch, read_component};
use crate::plugin::Component;
use crate::{embedded, files, text};

pub struct Candidate {
    /// Without credentials.
    pub source: Source,
    pub component: Arc<Component>,
}

impl Candidate {
    /// `given` is the name of a built-in, a path or an address.
    pub async fn get(loader: &Loader, given: &str, sha256: Option<&str>) -> Result<Self> {
        let file_url = url::Url::parse(given).ok().filter(|url| url.scheme() == "file");
        let source = match file_url.and_then(|url| url.to_file_path().ok()) {
            Some(path) => Source::File(path),
            None if given.contains("://") => Source::Remote(given.into()),
            None if embedded::builtin_names().any(|name| name == given) => {
                return Ok(Self { source: Source::BuiltIn, component: loader.builtin(given)? });
            }
            None => Source::File(loader.settings.workspace.join(expand_home(given.into()))),
        };
        if matches!(&source, Source::File(path) if path.symlink_metadata().is_err()) {
            let nearest = text::did_you_mean(given, embedded::builtin_names());
            bail!(
                "there is no file or built-in plugin `{given}`.{nearest} An address starts with https:// or oci://."
            );
        }
        Self::from_source(loader, source, sha256).await
    }

    pub async fn from_source(
        loader: &Loader,
        source: Source,
        sha256: Option<&str>,
    ) -> Result<Self> {
        let (bytes, shown, source) = match source {
            Source::BuiltIn => bail!("a built-in plugin changes only with pwproxy itself."),
            Source::File(path) => {
                (read_component(&path)?, path.display().to_string(), Source::File(path))
            }
            Source::Remote(address) => {
                let bytes = fetch::get(&loader.settings.paths, &address, sha256).await?;
                let public = fetch::without_credentials(&address);
                (bytes, public.clone(), Source::Remote(public))
            }
        };
        require_digest(&shown, &files::sha256(&bytes), sha256)?;
        let component = loader.runtime.load(bytes.into());
        Ok(Self {
            source,
            component: component.with_context(|| format!("{shown} cannot be loaded"))?,
        })
    }

    /// The `source` key for a pipeline file in `folder`.
    pub fn written_from(&self, folder: &Path) -> Option<String> {
        match &self.source {
            Source::BuiltIn => None,
            Source::Remote(address) => Some(address.clone()),
            Source::File(path) => {
                Some(portable(path, folder).display().to_string().replace('\\', "/"))
            }
        }
    }
}

/// A path in the same folder or repository is made relative, so that it holds in every clone.
fn portable(path: &Path, folder: &Path) -> PathBuf {
    let (real_path, folder) = (files::in_real_folder(path), files::real_path(folder));
    let relative = |(steps, above): (usize, &Path)| {
        Some(Path::new(&"../".repeat(steps)).join(real_path.strip_prefix(above).ok()?))
    };
    files::up_to_repository_root(&folder)
        .enumerate()
        .find_map(relative)
        .unwrap_or_else(|| path.into())
}
