//! Stored calls go through a pipeline again, with history in place of a browser.

pub mod recording;
mod report;
mod stand_in;

use std::sync::Arc;

use anyhow::Result;
use serde_json::{Value, json};

use self::recording::{Recorded, Recording};
use self::report::Answer;
pub use self::report::{Change, PluginFigures, Report};
use self::stand_in::{NoBrowser, Place, StoredAnswer};
use crate::chain::{Activation, Call, Catalog, Chain, Event, Interceptor, Turn};
use crate::pipeline::{Loader, Pipeline};
use crate::plugin::{Plugin, Surroundings};
use crate::secrets::Secrets;
use crate::store::{Journal, SessionRecord, Store};

/// The part that the plugin which stores replies gives.
const STORED: &str = "stored@1";

pub struct Replay<'a> {
    pipeline: &'a Pipeline,
    /// The id of the plugin that stored the replies.
    storage: &'a str,
    /// Upstream's tools as a JSON array, if they are known without starting it.
    known_tools: Option<Arc<str>>,
    secrets: Arc<Secrets>,
    /// All that the plugins read and write, so they find history as it was and change none of it.
    scratch: Store,
    report: Report,
}

impl<'a> Replay<'a> {
    pub fn new(
        loader: &Loader,
        pipeline: &'a Pipeline,
        known_tools: Option<Arc<str>>,
        secrets: Arc<Secrets>,
        scratch: Store,
    ) -> Self {
        let stores = pipeline.plugins.iter().find(|it| it.manifest().provides(STORED));
        let storage = stores.map(|it| &*it.id).or_else(|| loader.builtin_provider(STORED));
        let storage = storage.unwrap_or_default();
        Self { pipeline, storage, known_tools, secrets, scratch, report: Report::new(pipeline) }
    }

    pub fn leave_out(&mut self, plugin: &Plugin, reason: &'static str) {
        let found = self.report.plugins.iter_mut().filter(|found| found.plugin == plugin.id);
        found.for_each(|found| found.left_out = Some(reason));
    }

    pub fn finish(self) -> Report {
        self.report
    }

    pub async fn run(&mut self, recording: &Recording, history: &Store) -> Result<()> {
        let journal = Arc::new(self.journal(&recording.session_id));
        let surroundings = Surroundings { journal: journal.clone(), browser: Arc::new(NoBrowser) };
        let reason = Activation::New;
        let start = |plugin: &Arc<Plugin>| plugin.interceptor(surroundings.clone(), reason).into();
        let interceptors: Vec<Arc<dyn Interceptor>> =
            self.pipeline.plugins.iter().map(start).collect();
        let chain_of = |runs: &[bool]| {
            Chain::new(interceptors.iter().zip(runs).map(|(interceptor, &runs)| {
                Box::new(Place { interceptor: interceptor.clone(), runs }) as Box<dyn Interceptor>
            }))
        };
        let usable: Vec<_> = self.report.plugins.iter().map(|it| it.left_out.is_none()).collect();
        let (whole, catalog) = (chain_of(&usable), self.catalog(recording).await?);

        whole.announce(&Event::Activated { reason }).await;
        for recorded in &recording.calls {
            let chain = chain_of(&self.choose_plugins(recorded));
            self.call(recorded, &chain, &catalog, history).await?;
            if recorded.request.parent_id.is_none() {
                whole.announce(&Event::ReplySent {}).await;
            }
            journal.touch_session();
            journal.commit(None).await?;
        }
        Ok(())
    }

    async fn call(
        &mut self,
        recorded: &Recorded,
        chain: &Chain,
        catalog: &Arc<Catalog>,
        history: &Store,
    ) -> Result<()> {
        let request = &recorded.request;
        // With its old id it gets its old ref_id, and what refers to that still holds.
        let mut call = Call {
            id: request.id.parse()?,
            parent: request.parent_id.as_deref().map(str::parse).transpose()?,
            ..Call::new(&request.tool, serde_json::from_str(&request.arguments)?)
        };
        let stored = history.reply(&request.id).await?;
        let before = match history.delivered(&request.id).await? {
            Some(delivered) => {
                let (notice, text) = recorded.split_notice(&delivered);
                call.hints.extend(notice.map(|notice| ("notice".into(), notice.into())));
                Answer { text: text.into(), is_error: recorded.turn.is_error }
            }
            None => Answer::of(&stored),
        };
        let end = Arc::new(StoredAnswer { call: call.clone(), reply: stored });
        let turn = Arc::new(Turn::new(end, catalog.clone()));
        let mut reply = chain.run(call, turn.clone()).await;
        reply.scrub_content(&self.secrets);
        if recorded.is_reported {
            self.report.add(request, before, Answer::of(&reply), &turn.take_report());
        }
        Ok(())
    }

    /// Which of the plugins run for this call. A step starts inside the plugin that made it.
    fn choose_plugins(&mut self, recorded: &Recorded) -> Vec<bool> {
        let (plugins, storage) = (&self.pipeline.plugins, self.storage);
        // `more_tools` is the turn's tool when another was called through it.
        let was_called = |name: &str| recorded.turn.steps.iter().any(|step| *step.tool == *name);
        let made_it = |plugin: &Arc<Plugin>| {
            plugin.manifest().tools.iter().any(|tool| was_called(&tool.name))
                && recorded.was_shaped_by(&plugin.id, storage)
        };
        let first = match recorded.request.parent_id {
            Some(_) => plugins.iter().position(made_it).map_or(plugins.len(), |maker| maker + 1),
            None => 0,
        };
        let figures = self.report.plugins.iter_mut().enumerate();
        figures
            .map(|(position, figures)| {
                let could_run = position >= first && figures.left_out.is_none();
                let is_done = could_run && recorded.was_shaped_by(&figures.plugin, storage);
                figures.already_applied += u32::from(is_done && recorded.is_reported);
                could_run && !is_done
            })
            .collect()
    }

    /// Upstream is not started, so a tool that it no longer lists, or that a page added, is assumed.
    async fn catalog(&self, recording: &Recording) -> Result<Arc<Catalog>> {
        let mut tools: Vec<Value> =
            serde_json::from_str(self.known_tools.as_deref().unwrap_or("[]"))?;
        for Recorded { request, .. } in &recording.calls {
            if tools.iter().all(|tool| tool["name"] != *request.tool) {
                tools.push(json!({ "name": request.tool, "inputSchema": { "type": "object" } }));
            }
        }
        self.pipeline.catalog(Value::from(tools).to_string().into()).await
    }

    fn journal(&self, session_id: &str) -> Journal {
        let session = SessionRecord::new(session_id.into(), String::new());
        Journal::new(self.scratch.clone(), self.secrets.clone(), session)
    }
}
