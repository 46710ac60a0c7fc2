//! Stores a call that was answered without passing the plugin that stores calls.
//!
//! That plugin is shown the call and its answer afterwards, so it still decides what is kept.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use futures::FutureExt;
use futures::future::{BoxFuture, Shared};

use super::Services;
use crate::chain::{Activation, Browser, BrowserFailure, Call, Chain, Endpoint, Reply, Turn};
use crate::plugin::{Plugin, Surroundings};
use crate::store::{Journal, SessionRecord, TurnRecord};

/// The plugin that provides this part is the one that stores calls.
const STORED_PART: &str = "stored@1";

/// How long an error is held back, so that history has it first.
const PATIENCE: Duration = Duration::from_secs(2);

/// Work that goes on whether or not anybody waits for it. It gives the `ref_id`.
#[derive(Clone)]
pub struct Storing(Shared<BoxFuture<'static, Option<String>>>);

impl Storing {
    pub async fn finished(self) -> Option<String> {
        self.0.await
    }

    pub async fn finished_soon(self) -> Option<String> {
        tokio::time::timeout(PATIENCE, self.0).await.ok()?
    }
}

impl Services {
    /// `journal` must be one that no turn is writing to.
    pub(super) fn store_aside(
        self: &Arc<Self>,
        journal: Journal,
        call: Call,
        reply: &Reply,
    ) -> Storing {
        let reply = Reply { parts: Default::default(), ..reply.clone() };
        let task = tokio::spawn(store(self.clone(), journal.into(), call, reply));
        Storing(task.map(|stored| stored.ok()?).boxed().shared())
    }

    /// For the audit trail alone: a call of one of the host's own tools.
    pub(super) async fn record_only(&self, call: &Call, reply: &Reply) {
        let journal =
            Journal::new(self.directory.store.clone(), self.secrets.clone(), SessionRecord::none());
        let turn = (TurnRecord::new(call, reply, &self.secrets), String::new());
        if let Err(error) = journal.commit(Some(turn)).await {
            tracing::error!("a call was not recorded: {error:#}");
        }
    }
}

async fn store(
    services: Arc<Services>,
    journal: Arc<Journal>,
    mut call: Call,
    reply: Reply,
) -> Option<String> {
    let pipeline = services.pipelines.in_force().await.pipeline.ok();
    let browser = Arc::new(NoBrowser(services.launcher.output_folder(&journal.session_id)));
    let surroundings = Surroundings { journal: journal.clone(), browser };
    let stores =
        |plugin: &&Arc<Plugin>| plugin.manifest().provides.iter().any(|part| part == STORED_PART);
    let storers = pipeline.iter().flat_map(|it| &it.plugins).filter(stores);
    let chain =
        Chain::new(storers.map(|it| it.interceptor(surroundings.clone(), Activation::Reloaded)));
    let (record, text) = (TurnRecord::new(&call, &reply, &journal.secrets), reply.text());
    call.hints.insert("unchecked".into(), "1".into());
    chain.run(call, Turn::new(Arc::new(Answer(reply)), Arc::default()).into()).await;
    let ref_id = journal.set_aside(&record.id);
    if let Err(error) = journal.commit(Some((record, text))).await {
        tracing::error!("a call was not stored: {error:#}");
        return None;
    }
    ref_id
}

pub(super) struct Answer(pub Reply);

#[async_trait]
impl Endpoint for Answer {
    async fn run(&self, _: Call, _: &Turn) -> Reply {
        self.0.clone()
    }
}

/// It has the session's output folder, and no more.
pub(super) struct NoBrowser(pub PathBuf);

#[async_trait]
impl Browser for NoBrowser {
    async fn request(&self, _: &str, _: &str, _: &str) -> Result<String, BrowserFailure> {
        Err(BrowserFailure::Absent)
    }

    fn output_folder(&self) -> PathBuf {
        self.0.clone()
    }
}
