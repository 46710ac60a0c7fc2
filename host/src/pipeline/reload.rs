//! The pipeline in force. A new one is built aside, validated, and only then swapped in.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use tokio::sync::watch;

use super::lock::Lock;
use super::watch::{Seen, Watcher};
use super::{Approval, Loader, Origin, Pipeline, Source, required, trust};
use crate::{platform, text};

/// A download that failed may work later, with no file having changed.
const RETRY_DOWNLOADS: Duration = Duration::from_secs(10);

#[derive(Clone)]
pub struct InForce {
    /// If the file was bad from the start there is none, and calls are refused with the reason.
    pub pipeline: Result<Arc<Pipeline>, String>,
    /// What the user should be told, once.
    pub notice: Option<Arc<str>>,
    /// Why the files as they were last read give no pipeline.
    failure: Option<Arc<str>>,
    seen: Seen,
    /// Whether a file that says `required = true` is not in force, so that not even a session tool runs.
    pub lacks_required: bool,
}

#[derive(Clone)]
pub struct Pipelines(watch::Receiver<Option<InForce>>, Arc<Loader>);

impl Pipelines {
    /// Loads the pipeline in the background, and follows its files for as long as this is kept.
    pub fn follow(loader: Arc<Loader>) -> Self {
        let (sender, receiver) = watch::channel(None);
        let reloader = Reloader {
            loader: loader.clone(),
            watcher: Watcher::new(),
            serving: None,
            serving_text: String::new(),
            downloads: false,
            last_notice: None,
        };
        tokio::spawn(async move {
            tokio::select! {
                () = reloader.run(&sender) => {}
                () = sender.closed() => {}
            }
        });
        Self(receiver, loader)
    }

    pub async fn in_force(&self) -> InForce {
        let mut receiver = self.0.clone();
        let loaded = receiver.wait_for(Option::is_some).await.ok().and_then(|state| state.clone());
        loaded.unwrap_or_else(|| InForce {
            pipeline: Err("pwproxy is shutting down.".into()),
            notice: None,
            failure: None,
            lacks_required: false,
            seen: Seen::default(),
        })
    }

    /// Waits until what was last saved is in force, and fails if it cannot be. With `approves`, a
    /// file of the user's choice is approved as it would be at a start.
    pub async fn catch_up(&self, approves: bool, patience: Duration) -> Result<(), String> {
        let failure = async || {
            let mut receiver = self.0.clone();
            let is_current =
                |it: &Option<InForce>| it.as_ref().is_some_and(|it| it.seen.is_current());
            let current = tokio::time::timeout(patience, receiver.wait_for(is_current)).await;
            current.ok()?.ok()?.as_ref()?.failure.clone()
        };
        let mut failed = failure().await;
        if failed.is_some()
            && approves
            && let Ok((origin, _)) = self.1.choose()
            && origin.is_users_choice()
            && let Ok(file) = self.1.read(&origin)
        {
            // The approval is saved to a file that is followed too.
            let _ = self.1.load(&origin, &file, Approval::Given).await;
            failed = failure().await;
        }
        failed.map_or(Ok(()), |reason| Err(refusal(reason)))
    }

    /// The pipeline to run a call through, or why calls are refused.
    pub async fn ready(&self) -> Result<Arc<Pipeline>, String> {
        let pipeline = self.in_force().await.pipeline.map_err(refusal)?;
        pipeline.validate().await.map_err(refusal)?;
        Ok(pipeline)
    }

    pub async fn changed(&mut self) {
        if self.0.changed().await.is_err() {
            std::future::pending().await
        }
    }
}

fn refusal(reason: impl std::fmt::Display) -> String {
    format!("pwproxy runs no call until its pipeline is fixed, which needs no restart.\n{reason}")
}

struct Reloader {
    loader: Arc<Loader>,
    watcher: Watcher,
    /// The last pipeline that was good.
    serving: Option<Arc<Pipeline>>,
    /// The text of its file.
    serving_text: String,
    /// Whether the file that was read last has a remote plugin.
    downloads: bool,
    last_notice: Option<Arc<str>>,
}

impl Reloader {
    async fn run(mut self, in_force: &watch::Sender<Option<InForce>>) {
        let _ = platform::create_private_folder(crate::files::folder_of(&trust::file(
            &self.loader.settings.paths,
        )));
        loop {
            let attempt = async {
                let (pipeline, text, notice) = self.load().await?;
                // At the start `tools/list` need not wait for every plugin to compile. Calls do.
                if in_force.borrow().is_none() {
                    in_force.send_replace(Some(InForce {
                        pipeline: Ok(pipeline.clone()),
                        notice: self.tell(notice.clone()),
                        failure: None,
                        lacks_required: false,
                        seen: self.watcher.seen(),
                    }));
                }
                pipeline.validate().await.map_err(|reason| anyhow!(reason))?;
                let listed = pipeline.catalog(self.loader.innermost_tools()).await;
                listed.with_context(|| pipeline.origin.to_string())?;
                self.serving_text = text;
                anyhow::Ok((pipeline, notice))
            };
            let attempt = attempt.await;
            let retry = (attempt.is_err() && self.downloads).then_some(RETRY_DOWNLOADS);
            let lacks_required =
                attempt.is_err() && required::file(&self.loader.settings).is_some();
            let failure = attempt.as_ref().err().map(|error| format!("{error:#}").into());
            let (pipeline, notice) = match (attempt, self.serving.clone()) {
                (Ok((pipeline, notice)), previous) => {
                    if previous.is_some_and(|previous| !Arc::ptr_eq(&previous, &pipeline)) {
                        tracing::info!("reloaded the pipeline from {}", pipeline.origin);
                    }
                    (Ok(self.serving.insert(pipeline).clone()), self.tell(notice))
                }
                (Err(error), Some(previous)) if !lacks_required => {
                    let reason = text::clip(&format!("{error:#}"), 600).into_owned();
                    let notice = format!(
                        "pwproxy did not reload its pipeline, and the last good one still serves: {reason}"
                    );
                    (Ok(previous), self.tell(Some(notice)))
                }
                (Err(error), _) => {
                    self.tell(Some(format!(
                        "calls are refused until the pipeline is fixed: {error:#}"
                    )));
                    (Err(format!("{error:#}")), None)
                }
            };
            in_force.send_replace(Some(InForce {
                pipeline,
                notice,
                failure,
                lacks_required,
                seen: self.watcher.seen(),
            }));
            self.watcher.changed(retry).await;
        }
    }

    /// Logs a notice if it is new. One that is not keeps its identity, so nobody is told twice.
    fn tell(&mut self, notice: Option<String>) -> Option<Arc<str>> {
        if notice.as_deref() != self.last_notice.as_deref() {
            notice.iter().for_each(|notice| tracing::warn!("{notice}"));
            self.last_notice = notice.map(Into::into);
        }
        self.last_notice.clone()
    }

    /// The pipeline that the files now describe, its text, and what to tell the user about it.
    async fn load(&mut self) -> Result<(Arc<Pipeline>, String, Option<String>)> {
        self.watcher.clear();
        let settings = &self.loader.settings;
        self.watcher.add(&trust::file(&settings.paths));
        let own = settings.pipeline.is_none().then(|| Origin::user_file(settings));
        Origin::project_files(settings).chain(own).for_each(|path| self.watcher.add(&path));
        let (origin, passed_over) = self.loader.choose()?;
        required::check(settings, &origin)?;
        // Falling back to another chain would silently drop whatever policy the file named.
        if let Some(gone) = self
            .serving
            .as_ref()
            .and_then(|serving| serving.origin.path())
            .filter(|path| !path.exists())
        {
            self.watcher.add(gone);
            bail!("{} is gone. Put it back, or restart pwproxy to do without it.", gone.display());
        }
        if let Some(path) = origin.path() {
            self.watcher.add(path);
            self.watcher.add(&Lock::path_for(path));
        }
        let file = self.loader.read(&origin)?;
        self.downloads = false;
        for entry in file.entries.iter().filter(|entry| entry.is_enabled()) {
            match file.source(entry) {
                Source::File(path) => self.watcher.add(&path),
                Source::Remote(_) => self.downloads = true,
                Source::BuiltIn => {}
            }
        }
        let is_users_choice = self.serving.is_none() && origin.is_users_choice();
        let approval = if is_users_choice { Approval::Given } else { Approval::Required };
        let pipeline = self.loader.load(&origin, &file, approval).await?;
        let notice = passed_over.map(|found| {
            format!("pwproxy is not using {found}, which the user has not approved; {origin} runs instead. `pwproxy plugins trust` approves it.")
        });
        // Keeping it spares every session new instances when, say, another project was approved.
        let text = file.toml.document.raw();
        let is_same = |serving: &Arc<Pipeline>| {
            let mut pairs = serving.plugins.iter().zip(&pipeline.plugins);
            serving.origin == origin
                && self.serving_text == text
                && pairs.all(|(old, new)| old.component.digest == new.component.digest)
        };
        let unchanged = self.serving.clone().filter(is_same);
        Ok((unchanged.unwrap_or_else(|| Arc::new(pipeline)), text.into(), notice))
    }
}
