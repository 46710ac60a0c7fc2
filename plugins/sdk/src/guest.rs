//! The generated bindings, and the glue between them and [`Plugin`].

use std::any::Any;
use std::cell::RefCell;
use std::marker::PhantomData;

use bindings::exports::pwproxy::plugin::interceptor::Guest;
use serde_json::Value;

use crate::host::{next, types};
use crate::{Call, Next, Plugin, Reply, Result, log};

pub mod bindings {
    wit_bindgen::generate!({
        path: "../../wit",
        world: "plugin",
        pub_export_macro: true,
        export_macro_name: "export_world",
    });
}

thread_local! {
    static INSTANCE: RefCell<Option<Box<dyn Any>>> = const { RefCell::new(None) };
}

struct HostNext;

impl Next for HostNext {
    fn run(&mut self, call: &Call) -> Reply {
        Reply { raw: next::run(&call.raw) }
    }
}

pub struct Exported<P>(PhantomData<P>);

impl<P: Plugin> Exported<P> {
    fn with<T>(work: impl FnOnce(&mut P) -> Result<T>) -> Result<T, String> {
        INSTANCE.with_borrow_mut(|instance| {
            let plugin = instance.as_mut().and_then(|any| any.downcast_mut());
            work(plugin.ok_or("init has not run")?).map_err(|error| error.to_string())
        })
    }
}

impl<P: Plugin> Guest for Exported<P> {
    fn init(config: String) -> Result<(), String> {
        // A panic is only a trap to the host, so its message goes to the log first.
        std::panic::set_hook(Box::new(|panic| log::error(panic.to_string())));
        let config = serde_json::from_str(&config).map_err(|error| format!("config: {error}"))?;
        let plugin = P::new(config).map_err(|error| error.to_string())?;
        INSTANCE.set(Some(Box::new(plugin)));
        Ok(())
    }

    fn handle(call: types::Call) -> Result<types::Reply, String> {
        Self::with(|plugin| Ok(plugin.handle(Call::wrap(call), &mut HostNext)?.raw))
    }

    fn tools(tools: String) -> Result<String, String> {
        Self::with(|plugin| {
            Ok(serde_json::to_string(&plugin.tools(serde_json::from_str(&tools)?)?)?)
        })
    }

    fn on_event(name: String, detail: String) -> Result<(), String> {
        Self::with(|plugin| {
            let mut event: Value = serde_json::from_str(&detail)?;
            event["name"] = name.into();
            // An event from a later host is not this plugin's business.
            serde_json::from_value(event).map_or(Ok(()), |event| plugin.on_event(event))
        })
    }
}
