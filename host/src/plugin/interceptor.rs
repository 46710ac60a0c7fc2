//! A plugin in one session's chain: its instance, and what happens when that fails.

use std::sync::Arc;

use anyhow::{Error, Result};
use async_trait::async_trait;
use tokio::sync::Mutex;
use tracing::Level;

use super::instance::Instance;
use super::state::Visit;
use super::{OnError, Plugin, Surroundings};
use crate::chain::{Activation, Call, Event, Failure, Interceptor, Next, Reply};
use crate::store::Mark;
use crate::text;

/// After this many failures in a row, a plugin that is being skipped is reported in the reply.
const REPORT_AFTER: u32 = 3;

/// An instance that one huge page has grown past this is replaced, to give the memory back.
const RECYCLE_ABOVE_BYTES: usize = 48 << 20;

pub struct WasmInterceptor {
    plugin: Arc<Plugin>,
    surroundings: Surroundings,
    slot: Mutex<Slot>,
}

struct Slot {
    instance: Option<Instance>,
    /// What the next instance is told.
    activation: Activation,
    failures_in_a_row: u32,
    /// Whether a reply has said that it keeps failing, since it last worked.
    is_reported: bool,
}

impl WasmInterceptor {
    pub fn new(plugin: Arc<Plugin>, surroundings: Surroundings, activation: Activation) -> Self {
        Self {
            plugin,
            surroundings,
            slot: Mutex::new(Slot {
                instance: None,
                activation,
                failures_in_a_row: 0,
                is_reported: false,
            }),
        }
    }

    async fn instance<'a>(&self, slot: &'a mut Slot) -> Result<&'a mut Instance> {
        let instance = match slot.instance.take() {
            Some(instance) => instance,
            None => {
                let mut instance =
                    Box::pin(Instance::start(&self.plugin, Some(self.surroundings.clone())))
                        .await?;
                let activated = Event::Activated { reason: slot.activation };
                if self.hears(&activated) {
                    Box::pin(instance.hear(&activated)).await?;
                }
                slot.activation = Activation::Reloaded;
                instance
            }
        };
        Ok(slot.instance.insert(instance))
    }

    fn record_failure(&self, slot: &mut Slot, mark: Mark, during: &str, error: &Error) {
        slot.instance = None;
        slot.failures_in_a_row += 1;
        let journal = &self.surroundings.journal;
        journal.drop_values(&self.plugin.namespace(), mark);
        journal.count(format!("{}: failures", self.plugin.id), 1);
        let line =
            format!("the plugin `{}` failed on {during}: {}", self.plugin.id, self.reason(error));
        journal.log(Level::ERROR, line);
    }

    /// What a required plugin was working on has not been made safe, and its error may quote it.
    fn reason(&self, error: &Error) -> String {
        let reason = format!("{error:#}");
        if self.plugin.manifest().required && !reason.starts_with("it went over") {
            return "the reason is withheld".into();
        }
        text::clip(&self.surroundings.journal.secrets.scrub(&reason), 500).replace('\n', " ")
    }

    /// The action never runs twice: once anything went inward, the call is not passed on again.
    async fn recover(&self, visit: Visit, error: &Error, slot: &mut Slot) -> Reply {
        let (id, reason) = (&self.plugin.id, self.reason(error));
        let skipped =
            self.plugin.on_error == OnError::Skip && (visit.answer.is_some() || visit.calls == 0);
        visit.next.turn().mark_failed(id, Failure { reason: reason.clone(), skipped });
        let outcome = match (self.plugin.on_error, visit.answer, visit.calls) {
            (OnError::Skip, Some(answer), _) => Ok(answer),
            (OnError::Skip, None, 0) => Ok(visit.next.run(visit.received).await),
            (_, Some(_), _) => Err(
                "The call had already run, and its result is lost. Look at the page before repeating it.",
            ),
            (_, None, 0) => Err("The call did not run."),
            (_, None, _) => {
                Err("Part of the call may have run. Look at the page before repeating it.")
            }
        };
        let mut reply = outcome.unwrap_or_else(|how_far| {
            Reply::error(format!("The plugin `{id}` failed: {reason}. {how_far}"))
        });
        if slot.failures_in_a_row >= REPORT_AFTER
            && (!slot.is_reported || self.plugin.on_error == OnError::Fail)
        {
            slot.is_reported = true;
            reply.prepend_notice(&format!(
                "The plugin `{id}` keeps failing ({reason}). The user can fix it, or run `pwproxy plugins disable {id}`."
            ));
        }
        reply
    }
}

#[async_trait]
impl Interceptor for WasmInterceptor {
    fn id(&self) -> &Arc<str> {
        &self.plugin.id
    }

    fn covers(&self, tool: &str) -> bool {
        let own = || self.plugin.manifest().tools.iter().any(|offered| offered.name == tool);
        self.plugin.tools.as_ref().is_none_or(|tools| tools.is_match(tool) || own())
    }

    async fn handle(&self, call: Call, next: Next) -> Reply {
        let (mut slot, mark, tool) =
            (self.slot.lock().await, self.surroundings.journal.mark(), call.tool.clone());
        let visit = Box::new(Visit { received: call, next, calls: 0, answer: None });
        let (handled, visit) = match self.instance(&mut slot).await {
            Ok(instance) => instance.handle(visit).await,
            Err(error) => (Err(error), Some(visit)),
        };
        match handled {
            Ok(reply) => {
                (slot.failures_in_a_row, slot.is_reported) = (0, false);
                slot.instance.take_if(|instance| {
                    self.plugin.built_in && instance.memory() > RECYCLE_ABOVE_BYTES
                });
                reply
            }
            Err(error) => {
                self.record_failure(&mut slot, mark, &text::clip(&tool, 60), &error);
                let visit =
                    visit.expect("the visit stays in the state until `handle` takes it back");
                // Boxed, like all that is rare, since every call pays for the size of this future.
                Box::pin(self.recover(*visit, &error, &mut slot)).await
            }
        }
    }

    fn hears(&self, event: &Event) -> bool {
        self.plugin.manifest().hears(event)
    }

    async fn hear(&self, event: &Event) {
        let (mut slot, mark) = (self.slot.lock().await, self.surroundings.journal.mark());
        let heard = match (self.instance(&mut slot).await, event) {
            // Making the instance has told it.
            (made, Event::Activated { .. }) | (made @ Err(_), _) => made.map(drop),
            (Ok(instance), _) => instance.hear(event).await,
        };
        if let Err(error) = heard {
            self.record_failure(&mut slot, mark, event.name(), &error);
        }
    }
}
