//! Keeps every console entry, reports new errors, and reads the console back grouped.
//!
//! Entries come from the side channel. Upstream's own log is text that a page can forge, and its
//! tool forgets all but the last few hundred.

mod groups;
mod level;
mod listing;
mod news;
mod page_text;
mod query;
mod scope;

use pwproxy_sdk::browser::{self, Chore};
use pwproxy_sdk::history::{self, ConsoleEntry};
use pwproxy_sdk::parts::Page;
use pwproxy_sdk::{Call, Event, Next, Plugin, Reply, Result, log, session};
use reply_budget::Budget;
use serde::Deserialize;
use tool_arguments::only_reads;

use level::Level;
use news::News;
use query::Query;
use scope::{DOCUMENT_PART, Scope};

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Config {
    max_errors: usize,
}

impl Default for Config {
    fn default() -> Self {
        Self { max_errors: 3 }
    }
}

struct Console {
    max_errors: usize,
    news: News,
    /// The document that the current tab showed after the last call that could change it.
    document: Option<String>,
}

impl Plugin for Console {
    type Config = Config;

    fn new(config: Config) -> Result<Self> {
        Ok(Self { max_errors: config.max_errors, news: News::default(), document: None })
    }

    fn handle(&mut self, call: Call, next: &mut dyn Next) -> Result<Reply> {
        let reply = match call.tool() {
            "get_console_content" => self.read(&call).unwrap_or_else(Reply::error),
            "browser_console_messages" if is_answered_here(&call) => {
                self.read(&call).unwrap_or_else(|problem| {
                    // Without history, upstream's short memory is better than nothing.
                    if history_is_on() { Reply::error(problem) } else { next.run(&call) }
                })
            }
            _ => return Ok(self.watch(&call, next)),
        };
        self.note_document(&reply, None);
        Ok(reply)
    }

    fn on_event(&mut self, _: Event) -> Result<()> {
        self.collect(String::new);
        Ok(())
    }
}

impl Console {
    fn watch(&mut self, call: &Call, next: &mut dyn Next) -> Reply {
        if let Err(problem) = browser::take_over(call, Chore::ConsoleLog) {
            log::debug(problem);
        }
        let reply = next.run(call);
        self.collect(|| call.id());

        let acts = !only_reads(call.tool(), call.arguments());
        if acts {
            self.document = None;
        }
        let page = reply.get::<Page>();
        self.note_document(&reply, page.as_ref());

        // The text of a look that a plugin made for itself may never reach the agent.
        if (acts || (page.is_some() && call.parent().is_none()))
            && let Some(notice) =
                std::mem::take(&mut self.news).notice(page.as_ref(), self.max_errors)
        {
            reply.prepend_text(&notice);
        }
        reply
    }

    fn read(&mut self, call: &Call) -> Result<Reply, String> {
        let query = Query::of(call)?;
        self.collect(|| call.id());
        let scope = match &query.ref_id {
            Some(ref_id) => Scope::up_to(&history::get(ref_id)?)?,
            None if query.whole_session => Scope::whole_session(),
            None => {
                self.document = current_document();
                Scope::latest(self.document.clone())?
            }
        };
        let text = listing::answer(&scope.entries()?, &query, Budget::of(call).page())?;
        if query.ref_id.is_none() && query.search.is_none() {
            self.news.forget(|entry| scope.has_document(&entry.document));
        }
        Ok(Reply::new(text))
    }

    /// Moves what the browser has logged into history, and into the news.
    fn collect(&mut self, call_id: impl FnOnce() -> String) {
        let arrivals = match browser::console() {
            Ok(Some(arrivals)) if !arrivals.items.is_empty() || arrivals.dropped > 0 => arrivals,
            Ok(_) => return,
            Err(problem) => return log::warn(format!("cannot read the console: {problem}")),
        };
        let call = call_id();
        let mut entries: Vec<_> = (arrivals.items.into_iter())
            .map(|message| ConsoleEntry {
                call: call.clone(),
                document: message.document,
                level: Level::parse(&message.level).unwrap_or(Level::Info).name().into(),
                text: message.text,
                location: message.location,
                stack: message.stack,
                time: message.time,
            })
            .collect();
        if arrivals.dropped > 0 {
            entries.push(loss(call, arrivals.dropped));
        }
        if let Err(problem) = history::add_console(&entries) {
            // The agent hears from `storage` that history is off.
            log::debug(format!("console entries were not stored: {problem}"));
        }
        self.news.add(entries);
    }

    /// Leaves the current document on the reply, so that its `ref_id` can find the page's console.
    fn note_document(&mut self, reply: &Reply, page: Option<&Page>) {
        if let Some(page) = page {
            self.document = Some(page.document.clone());
        } else {
            self.document = self.document.take().or_else(current_document);
            reply.set_part(DOCUMENT_PART, self.document.as_deref().unwrap_or_default());
        }
    }
}

/// Only upstream writes files, and only it knows the console where there is no side channel.
fn is_answered_here(call: &Call) -> bool {
    call.arguments()["filename"].is_null() && current_document().is_some()
}

fn history_is_on() -> bool {
    history::recent(None, 1).is_ok()
}

fn current_document() -> Option<String> {
    browser::status().ok().flatten().map(|status| status.document)
}

/// An entry that stands for those which overflowed the host's buffer. One may have been an error.
fn loss(call: String, count: u64) -> ConsoleEntry {
    ConsoleEntry {
        call,
        document: current_document().unwrap_or_default(),
        level: Level::Error.name().into(),
        text: format!("pwproxy lost {count} console entries: too many came between two calls."),
        location: String::new(),
        stack: String::new(),
        time: session::now(),
    }
}

pwproxy_sdk::export!(Console);

#[cfg(test)]
mod tests;
