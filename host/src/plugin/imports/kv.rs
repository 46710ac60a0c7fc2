//! A plugin's key-value space, within its limit of stored bytes.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Answer, TypedAnswer, or_refuse, reason};
use crate::plugin::bindings::kv::{Host, Scope};
use crate::plugin::bindings::types::Failure;
use crate::plugin::state::State;
use crate::store::{Journal, Slot};

const LONGEST_KEY: usize = 1_024;

impl State {
    fn slot(&self, scope: Scope, key: String) -> Result<(Arc<Journal>, Slot), String> {
        if key.len() > LONGEST_KEY {
            return Err(format!("A key is at most {LONGEST_KEY} bytes."));
        }
        let journal = self.surroundings()?.journal.clone();
        let session_id =
            if scope == Scope::Session { journal.session_id.clone() } else { String::new() };
        Ok((journal, Slot { plugin: self.namespace.clone(), session_id, key }))
    }

    fn is_running_own_tool(&self) -> bool {
        let tools = &self.plugin.manifest().tools;
        let visit = self.invocation.visit.as_ref();
        visit.is_some_and(|visit| tools.iter().any(|tool| tool.name == *visit.received.tool))
    }

    /// The bytes under each key as they would be after a write, if that is within the limit.
    async fn sizes_after(
        &mut self,
        scope: Scope,
        journal: &Journal,
        slot: &Slot,
        value: &Option<String>,
    ) -> Result<BTreeMap<String, usize>, String> {
        // Other sessions write to the shared scope too, so its sizes are not remembered.
        let mut sizes = match self.stored.take_if(|_| scope == Scope::Session) {
            Some(sizes) => sizes,
            None => {
                journal.sizes(Slot { key: String::new(), ..slot.clone() }).await.map_err(reason)?
            }
        };
        sizes.remove(&slot.key);
        if let Some(value) = &value {
            sizes.insert(slot.key.clone(), slot.key.len() + value.len());
            let limit = self.plugin.limits.stored_mb;
            if sizes.values().sum::<usize>() > (limit as usize) << 20 {
                return Err(format!(
                    "The plugin `{}` would go over its limit of {limit} MiB stored.",
                    self.plugin.id
                ));
            }
        }
        Ok(sizes)
    }

    async fn write_value(
        &mut self,
        scope: Scope,
        key: String,
        value: Option<String>,
    ) -> Result<(), String> {
        let (journal, slot) = self.slot(scope, key)?;
        let sizes = self.sizes_after(scope, &journal, &slot, &value).await?;
        if scope == Scope::Shared && self.is_running_own_tool() {
            journal.begin_save()?;
        }
        journal.set_value(slot, value);
        if scope == Scope::Session {
            self.stored = Some(sizes);
        }
        Ok(())
    }
}

impl Host for State {
    async fn get(&mut self, scope: Scope, key: String) -> Answer<Option<String>> {
        let (journal, slot) = or_refuse!(self.slot(scope, key));
        Ok(journal.value(slot).await.map_err(reason))
    }

    async fn set(&mut self, scope: Scope, key: String, value: String) -> Answer<()> {
        self.memory.charge_host(200 + key.len() + value.len())?;
        Ok(self.write_value(scope, key, Some(value)).await)
    }

    async fn delete(&mut self, scope: Scope, key: String) -> Answer<()> {
        self.memory.charge_host(200 + key.len())?;
        Ok(self.write_value(scope, key, None).await)
    }

    async fn compare_and_set(
        &mut self,
        scope: Scope,
        key: String,
        expected: Option<String>,
        value: Option<String>,
    ) -> TypedAnswer<bool> {
        self.memory.charge_host(200 + key.len() + value.as_ref().map_or(0, String::len))?;
        or_refuse!(self.surroundings().map_err(Failure::Unavailable));
        let (journal, slot) = or_refuse!(self.slot(scope, key).map_err(Failure::Failed));
        or_refuse!(self.sizes_after(scope, &journal, &slot, &value).await.map_err(Failure::Failed));
        Ok(journal
            .compare_and_set(slot, expected, value)
            .await
            .map_err(|it| Failure::Failed(reason(it))))
    }

    async fn keys(&mut self, scope: Scope, prefix: String) -> Answer<Vec<String>> {
        let (journal, prefix) = or_refuse!(self.slot(scope, prefix));
        Ok(journal.sizes(prefix).await.map(|sizes| sizes.into_keys().collect()).map_err(reason))
    }
}
