//! Reads the page for the other plugins, owns the refs by which an agent names its elements, and turns
//! upstream's replies into terse text.

mod acting;
mod action;
mod capture;
mod embedded_refs;
mod error_text;
mod look;
mod look_arguments;
mod notices;
mod reader;
mod refs;
mod sections;
mod stuck;
mod targets;
mod tools;

#[cfg(test)]
mod tests;

use pwproxy_sdk::{Call, Event, Next, NoConfig, Plugin, Reply, Result, Tool, hints};

use crate::capture::CurrentTab;
use crate::notices::Notices;
use crate::reader::Reader;
use crate::refs::Refs;

#[derive(Default)]
struct PagePlugin {
    refs: Refs,
    reader: Reader,
    current_tab: CurrentTab,
    notices: Notices,
}

impl Plugin for PagePlugin {
    type Config = NoConfig;

    fn new(_: NoConfig) -> Result<Self> {
        Ok(Self::default())
    }

    fn tools(&mut self, mut tools: Vec<Tool>) -> Result<Vec<Tool>> {
        tools.iter_mut().for_each(tools::add_arguments);
        Ok(tools)
    }

    fn handle(&mut self, call: Call, next: &mut dyn Next) -> Result<Reply> {
        match call.tool() {
            "browser_snapshot" if let Some(asked) = call.hint(hints::PREVIEW) => {
                self.preview(&call, &asked, next)
            }
            tool if tool_arguments::is_look(tool) => match call.hint(hints::RESOLVE_TARGETS) {
                Some(targets) => self.resolve(&targets),
                None => self.look(&call, next),
            },
            _ => self.act(&call, next),
        }
    }

    fn on_event(&mut self, event: Event) -> Result<()> {
        if let Event::BrowserReplaced { .. } = event {
            self.refs.forget_documents();
            self.current_tab.forget_page();
            self.current_tab.was_stuck = false;
            self.notices = Notices::default();
        }
        Ok(())
    }
}

pwproxy_sdk::export!(PagePlugin);
