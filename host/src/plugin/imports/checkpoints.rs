//! Saved browser state.

use super::{Answer, or_refuse, reason};
use crate::plugin::bindings::checkpoints::{Checkpoint, Host, Login};
use crate::plugin::state::State;
use crate::{clock, store};

const CAPABILITY: &str = "checkpoints";

impl From<store::Checkpoint> for Checkpoint {
    fn from(store::Checkpoint { state, url, at }: store::Checkpoint) -> Self {
        Self { state, url, time: at.unsigned_abs() }
    }
}

impl Host for State {
    async fn save(&mut self, state: String, url: String) -> Answer<()> {
        let journal = or_refuse!(self.journal_for(CAPABILITY));
        self.memory.charge_host(state.len() + url.len())?;
        journal.add_checkpoint(store::Checkpoint { state, url, at: clock::now() });
        Ok(Ok(()))
    }

    async fn latest(&mut self) -> Answer<Option<Checkpoint>> {
        let journal = or_refuse!(self.journal_for(CAPABILITY));
        Ok(journal.latest_checkpoint().await.map(|found| found.map(Into::into)).map_err(reason))
    }

    async fn save_login(&mut self, name: String, state: String, mut url: String) -> Answer<()> {
        let journal = or_refuse!(self.journal_for(CAPABILITY));
        journal.secrets.scrub_in_place(&mut url);
        Ok(journal
            .store
            .save_login(&name, store::Checkpoint { state, url, at: clock::now() })
            .await
            .map_err(reason))
    }

    async fn load_login(&mut self, name: String) -> Answer<Option<Checkpoint>> {
        let journal = or_refuse!(self.journal_for(CAPABILITY));
        Ok(journal.store.login(&name).await.map(|found| found.map(Into::into)).map_err(reason))
    }

    async fn logins(&mut self) -> Answer<Vec<Login>> {
        let journal = or_refuse!(self.journal_for(CAPABILITY));
        let given = |store::Login { name, url, at }| Login { name, url, time: at.unsigned_abs() };
        Ok(journal
            .store
            .logins()
            .await
            .map(|all| all.into_iter().map(given).collect())
            .map_err(reason))
    }
}
