//! One running component, entered under its limits.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, anyhow};
use wasmtime::{Store, Trap, UpdateDeadline};

use super::bindings::Plugin as World;
use super::state::{Invocation, State, Visit};
use super::{Plugin, Surroundings};
use crate::chain::{Event, Reply};

pub struct Instance {
    store: Store<State>,
    world: World,
}

impl Instance {
    pub async fn start(plugin: &Arc<Plugin>, surroundings: Option<Surroundings>) -> Result<Self> {
        let compiled = plugin.component.compiled().await?;
        let mut store =
            Store::new(&plugin.component.runtime.engine, State::new(plugin.clone(), surroundings)?);
        store.limiter(|state| &mut state.memory);
        store.epoch_deadline_callback(|mut store| {
            let state = store.data_mut();
            let limit = state.plugin.limits.cpu_ms;
            // Yielding resumes every plugin further out as well, so it is not done for nothing.
            let now = state.plugin.component.runtime.ticker.cpu_time();
            let Some(used) = state.invocation.cpu.sample(now) else {
                return Ok(UpdateDeadline::Continue(1));
            };
            let within = used <= Duration::from_millis(limit.into());
            wasmtime::ensure!(within, "it went over its CPU limit of {limit} ms");
            Ok(UpdateDeadline::YieldCustom(1, Box::pin(tokio::task::yield_now())))
        });
        let watch = Watch::start(&mut store);
        let started = watch.over(async {
            let world = compiled.instantiate_async(&mut store).await?;
            let accepted =
                world.pwproxy_plugin_interceptor().call_init(&mut store, &plugin.config).await?;
            Ok(accepted.map(|()| world))
        });
        let started = started.await;
        Ok(Self { world: explain(started, &mut store)?, store })
    }

    pub async fn tools(&mut self, tools: &str) -> Result<String> {
        let (watch, tools) = (Watch::start(&mut self.store), &tools.to_owned());
        let listed = watch
            .over(self.world.pwproxy_plugin_interceptor().call_tools(&mut self.store, tools))
            .await;
        explain(listed, &mut self.store)
    }

    pub async fn hear(&mut self, event: &Event) -> Result<()> {
        let (watch, detail) = (Watch::start(&mut self.store), serde_json::to_string(event)?);
        let interceptor = self.world.pwproxy_plugin_interceptor();
        let heard =
            watch.over(interceptor.call_on_event(&mut self.store, event.name(), &detail)).await;
        explain(heard, &mut self.store)
    }

    /// Also gives the visit back, which tells how far a plugin got before it failed.
    pub async fn handle(&mut self, visit: Box<Visit>) -> (Result<Reply>, Option<Box<Visit>>) {
        let watch = Watch::start(&mut self.store);
        let call = self.store.data_mut().table.push(visit.received.clone());
        self.store.data_mut().invocation.visit = Some(visit);
        let handled = watch.over(async {
            let interceptor = self.world.pwproxy_plugin_interceptor();
            Ok(match interceptor.call_handle(&mut self.store, call?).await? {
                Ok(reply) => Ok(self.store.data_mut().table.delete(reply)?),
                Err(reason) => Err(reason),
            })
        });
        let handled = handled.await;
        (explain(handled, &mut self.store), self.store.data_mut().invocation.visit.take())
    }

    /// The bytes of its linear memory, which never shrinks.
    pub fn memory(&self) -> usize {
        self.store.data().memory.own
    }
}

/// The limits of one invocation of the plugin.
struct Watch {
    plugin: Arc<Plugin>,
    stopwatch: Arc<super::limits::Stopwatch>,
}

impl Watch {
    fn start(store: &mut Store<State>) -> Self {
        store.set_epoch_deadline(1);
        let state = store.data_mut();
        state.invocation = Invocation::default();
        state.memory.in_host = 0;
        state.stopwatch.start(Duration::from_millis(state.plugin.limits.wall_ms.into()));
        Self { plugin: state.plugin.clone(), stopwatch: state.stopwatch.clone() }
    }

    async fn over<T>(
        &self,
        work: impl Future<Output = wasmtime::Result<T>>,
    ) -> wasmtime::Result<T> {
        let _running = self.plugin.component.runtime.ticker.run();
        tokio::select! {
            biased;
            done = work => done,
            () = self.stopwatch.run_out() => {
                wasmtime::bail!("it went over its time limit of {} ms", self.plugin.limits.wall_ms)
            }
        }
    }
}

/// Makes one error of a trap and of an `err` that the plugin returned.
fn explain<T>(outcome: wasmtime::Result<Result<T, String>>, store: &mut Store<State>) -> Result<T> {
    let printed = store.data_mut().log_printed();
    let reason = match outcome {
        Ok(Ok(value)) => return Ok(value),
        Ok(Err(reason)) => reason,
        Err(error) => {
            // The Rust SDK logs a panic, and other languages print an exception.
            let message = store.data_mut().invocation.last_error.take().or(printed);
            match (error.downcast_ref::<Trap>(), message) {
                (Some(Trap::UnreachableCodeReached), Some(message)) => message,
                _ => error.root_cause().to_string(),
            }
        }
    };
    Err(anyhow!(reason))
}
