//! Saves a stretch of a session's history as a scenario, for a person who is not its client.
//!
//! That takes only the database, so the session may be busy, another proxy's, or over.

use std::sync::Arc;

use anyhow::{Context, Result, anyhow, ensure};
use serde_json::Value;

use super::aside::{Answer, NoBrowser};
use super::{Services, tools};
use crate::chain::{Activation, Call, Catalog, Chain, JsonObject, Reply, Turn};
use crate::plugin::{Plugin, Surroundings};
use crate::refusal::Refusal;
use crate::store::{Journal, SessionRecord};
use crate::upstream::PINNED;

const SAVE: &str = "browser_save_test";

impl Services {
    /// Runs the plugin that saves scenarios, alone. Returns what it said.
    pub async fn save_scenario(&self, session: SessionRecord, asked: JsonObject) -> Result<String> {
        let pipeline = self.pipelines.ready().await.map_err(|reason| anyhow!(reason))?;
        let saves =
            |plugin: &Arc<Plugin>| plugin.manifest().tools.iter().any(|tool| tool.name == SAVE);
        let position = pipeline.plugins.iter().position(saves).context(Refusal::Conflict(
            "No plugin here saves scenarios. Run `pwproxy plugins enable scenario`.".into(),
        ))?;
        let catalog = tools::catalog(&pipeline, &self.tools_of_any_session(), true).await;
        let around_plugin = catalog.map_err(|reason| anyhow!(reason))?.0[position..][..2].to_vec();

        let secrets = Arc::new(self.secrets.of_session(&session.id));
        let browser = Arc::new(NoBrowser(self.launcher.output_folder(&session.id)));
        let journal = Arc::new(Journal::new(self.directory.store.clone(), secrets, session));
        let surroundings = Surroundings { journal: journal.clone(), browser };
        let chain =
            Chain::new(
                [pipeline.plugins[position].interceptor(surroundings, Activation::Reloaded)],
            );
        let end = Arc::new(Answer(Reply::error("Saving a scenario uses no browser.")));
        let turn = Turn::new(end, Catalog(around_plugin).into());
        let mut reply = chain.run(Call::new(SAVE, asked), turn.into()).await;
        reply.scrub_content(&journal.secrets);
        ensure!(!reply.is_error, Refusal::Invalid(reply.text()));
        journal.commit(None).await.context("The scenario was not saved")?;
        Ok(reply.text())
    }

    /// Calls of a tool that is not listed would be left out, and the session may have had other `--caps`.
    fn tools_of_any_session(&self) -> String {
        let mut listed = tools::parse_list(&self.launcher.known_tools().unwrap_or_default());
        for tool in tools::parse_list(&PINNED.every_tool()) {
            if listed.iter().all(|known| known["name"] != tool["name"]) {
                listed.push(tool);
            }
        }
        Value::from(listed).to_string()
    }
}
