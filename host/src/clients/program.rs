//! A path to this program that a client can go on using.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tempfile::NamedTempFile;

use crate::config::Paths;
use crate::{files, platform};

pub struct Program {
    pub path: PathBuf,
    /// Whether `path` is a copy, made because this program runs from a cache.
    pub is_copy: bool,
}

impl Program {
    /// A link on `PATH` is preferred to the file itself, since package managers move that on upgrade.
    pub fn lasting(paths: &Paths) -> Result<Self> {
        let running = std::env::current_exe()?;
        let real = running.canonicalize()?;
        if is_in_runners_cache(&real) {
            // One path for all versions, so that an upgrade reaches every client that shares the database.
            let path = paths.data.join("bin").join(real.file_name().unwrap_or_default());
            copy(&real, &path).with_context(|| format!("cannot write {}", path.display()))?;
            return Ok(Self { path, is_copy: true });
        }
        let link = on_path().find(|path| path.canonicalize().is_ok_and(|target| target == real));
        Ok(Self { path: std::path::absolute(link.unwrap_or(running))?, is_copy: false })
    }

    /// Whether plain `pwproxy` is this program in the user's own shell, by itself or through npm's launcher.
    pub(super) fn is_on_path(&self) -> bool {
        let real = files::real_path(&self.path);
        // npx and `npm run` add a `node_modules/.bin` for their own command alone.
        let found = on_path().find(|path| !files::folder_of(path).ends_with("node_modules/.bin"));
        found
            .map(|path| files::real_path(&path))
            .is_some_and(|found| found == real || (is_in_package(&found) && is_in_package(&real)))
    }
}

fn on_path() -> impl Iterator<Item = PathBuf> {
    which::which_all("pwproxy").into_iter().flatten()
}

fn is_in_package(program: &Path) -> bool {
    program.iter().any(|folder| folder == "node_modules")
}

/// Whether npx, `pnpm dlx`, `yarn dlx` or bunx installed it, in a folder that they may delete.
fn is_in_runners_cache(program: &Path) -> bool {
    let is_cache = |folder: &str| {
        ["_npx", "dlx"].contains(&folder)
            || folder.starts_with("dlx-")
            || folder.starts_with("bunx-")
    };
    is_in_package(program) && program.iter().filter_map(|folder| folder.to_str()).any(is_cache)
}

fn copy(from: &Path, to: &Path) -> Result<()> {
    if to.exists() && fs_err::read(to)? == fs_err::read(from)? {
        return Ok(());
    }
    platform::create_private_folder(files::folder_of(to))?;
    let staged = NamedTempFile::new_in(files::folder_of(to))?.into_temp_path();
    fs_err::copy(from, &staged)?;
    if let Err(failure) = staged.persist(to) {
        // Windows lets a running program be renamed, and not replaced.
        fs_err::rename(to, to.with_extension("old"))?;
        failure.path.persist(to)?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_runners_cache_is_told_from_an_install() {
        for (folder, is_cache) in [
            ("/home/a/.npm/_npx/1f/node_modules", true),
            ("/home/a/.cache/pnpm/dlx/1f/2e/node_modules/.pnpm/x/node_modules", true),
            ("/tmp/xfs-1f/dlx-42/.yarn/unplugged/x/node_modules", true),
            ("/tmp/bunx-1000-pwproxy@latest/node_modules", true),
            ("/usr/lib/node_modules/pwproxy/node_modules", false),
            ("/home/dlx/unpacked", false),
        ] {
            let program = Path::new(folder).join("@pwproxy/linux-x64/bin/pwproxy");
            assert_eq!(is_in_runners_cache(&program), is_cache, "{folder}");
        }
    }
}
