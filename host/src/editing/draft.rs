//! A change to the pipeline file, its lock and the approvals. Nothing is written until all is valid.

use std::path::Path;

use anyhow::{Context, Error, Result, bail, ensure};

use super::{new_file_text, write_schema};
use crate::config::toml_file::TomlFile;
use crate::pipeline::trust::{ApprovedComponent, Trust};
use crate::pipeline::{
    self, Depth, FILE_NAME, Loader, Mistake, Origin, PipelineFile, Report, Survey,
};
use crate::{files, text};

pub struct Draft<'a> {
    pub loader: &'a Loader,
    pub before: Survey,
    pub after: Survey,
    /// None while there is no file.
    bytes_before: Option<Vec<u8>>,
    /// With Some, the file's path is approved too.
    approvals: Option<Vec<ApprovedComponent>>,
    /// Commands that change one file take turns.
    _turn: std::fs::File,
}

impl<'a> Draft<'a> {
    /// Starts from the file that a proxy would find, or else from the default in a new file.
    pub fn open(loader: &'a Loader) -> Result<Self> {
        let settings = &loader.settings;
        let origin = match Origin::locate(settings) {
            Origin::Embedded => Origin::Found(settings.workspace.join(FILE_NAME)),
            origin => origin,
        };
        let path = origin.path().unwrap_or(Path::new(FILE_NAME));
        let key = files::sha256(path.as_os_str().as_encoded_bytes());
        let turn = files::lock(&settings.paths.data.join("editing").join(&key[..16]))?;
        let is_new = path.symlink_metadata().is_err();
        let text = if is_new { new_file_text(loader, path) } else { text::read_file(path)? };
        let survey = || Survey::of(loader, parse(path, &text)?, origin.clone());
        let mut draft = Self {
            loader,
            before: survey()?,
            after: survey()?,
            bytes_before: (!is_new).then(|| fs_err::read(path)).transpose()?,
            approvals: None,
            _turn: turn,
        };
        if is_new {
            draft.approve(None);
        }
        Ok(draft)
    }

    pub fn is_new(&self) -> bool {
        self.bytes_before.is_none()
    }

    /// Whether the file was found here, and the user has yet to approve it.
    pub fn is_foreign(&self) -> bool {
        !self.is_new() && !self.before.is_approved()
    }

    pub fn edit(&mut self, change: impl FnOnce(&str) -> Result<String>) -> Result<()> {
        let text = change(self.after.file.toml.document.raw())?;
        let file = parse(self.after.path(), &text);
        self.after.file = file.map_err(|problem| refusal(&[problem]))?;
        Ok(())
    }

    /// Approves the file's path, and a component that the user was shown.
    pub fn approve(&mut self, component: Option<ApprovedComponent>) {
        let (approvals, path) = (self.approvals.get_or_insert_default(), self.before.path());
        approvals.extend(component);
        self.after.trust.approve(path, approvals);
    }

    /// Fails on the problems that the change brings in. Older ones must not stand in the way of a repair.
    pub async fn check(&self, depth: Depth) -> Result<Report> {
        let mut report = pipeline::check(self.loader, &self.after, depth).await;
        if report.problems.is_empty() && report.warnings.is_empty() {
            return Ok(report);
        }
        let before = pipeline::check(self.loader, &self.before, depth).await;
        let is_among =
            |old: &[Error], found: &Error| old.iter().any(|old| gist(old) == gist(found));
        let new: Vec<_> =
            report.problems.extract_if(.., |found| !is_among(&before.problems, found)).collect();
        if !new.is_empty() {
            return Err(refusal(&new));
        }
        report.warnings.retain(|found| !is_among(&before.warnings, found));
        Ok(report)
    }

    /// Starts the resulting chain, and writes everything. Returns what is still wrong with it.
    pub async fn commit(&mut self) -> Result<Report> {
        let report = self.check(Depth::Start).await?;
        self.write()?;
        Ok(report)
    }

    /// A running proxy may look between any two writes, so what the file needs comes before it,
    /// and what it no longer needs goes after.
    fn write(&mut self) -> Result<()> {
        let (paths, path) = (&self.loader.settings.paths, self.before.path());
        let Survey { file, lock, .. } = &mut self.after;
        ensure!(
            std::fs::read(path).ok() == self.bytes_before,
            "{} was changed meanwhile. Run the command again.",
            path.display()
        );
        let bytes = text::encode_like(
            self.bytes_before.as_deref().unwrap_or_default(),
            file.toml.document.raw(),
        );
        let is_edited = self.bytes_before.as_ref() != Some(&bytes);
        if is_edited {
            ensure_writable(path)?;
        }
        if self.bytes_before.is_none() {
            write_schema(self.loader, path)?;
        }
        lock.write(path)?;
        if let Some(approvals) = &self.approvals {
            Trust::change(paths, |trust| trust.approve(path, approvals))?;
        }
        if !is_edited {
            return Ok(());
        }
        files::replace_shared(path, &bytes)?;
        lock.prune(file);
        lock.write(path)?;
        let sources = self.before.file.entries.iter().filter_map(|entry| entry.source.as_ref());
        let is_gone = |source: &&String| {
            file.entries.iter().all(|entry| entry.source.as_ref() != Some(source))
        };
        Trust::change(paths, |trust| {
            sources.filter(is_gone).for_each(|source| trust.revoke_source(path, source))
        })
    }
}

fn parse(path: &Path, text: &str) -> Result<PipelineFile> {
    PipelineFile::parse(TomlFile::parse(&path.display().to_string(), text)?, files::folder_of(path))
}

/// Replacing a file ignores its own permissions, and must not fail after the lock was written.
fn ensure_writable(path: &Path) -> Result<()> {
    if path.metadata().is_ok_and(|found| found.permissions().readonly()) {
        bail!("{} is read-only. Nothing was changed.", path.display());
    }
    let real = files::real_path(path);
    fs_err::create_dir_all(files::folder_of(&real))?;
    tempfile::tempfile_in(files::folder_of(&real))
        .with_context(|| format!("cannot write {}", path.display()))?;
    Ok(())
}

/// A problem without its line, which in a text that was never written would mislead.
fn gist(problem: &Error) -> String {
    problem
        .downcast_ref::<Mistake>()
        .map_or_else(|| format!("{problem:#}"), |found| found.message.clone())
}

fn refusal(problems: &[Error]) -> Error {
    let lines: Vec<_> = problems.iter().map(gist).collect();
    anyhow::anyhow!("{}\nNothing was changed.", lines.join("\n"))
}
