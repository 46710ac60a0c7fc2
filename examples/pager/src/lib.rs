//! Stands in for `shrink`: cuts a long reply into pages, which the agent reads with `read_more`.

mod show;

use pwproxy_sdk::kv::{self, Scope};
use pwproxy_sdk::{Call, Next, Plugin, Reply, Result, Tool, hints};
use reply_budget::{Budget, Size, no_such_page, page_footer};
use serde::Deserialize;

/// The key of the latest text that was cut. It is in `kv`, since a reload replaces the instance.
const CUT: &str = "cut";

#[derive(Deserialize)]
struct Config {
    max_bytes: Option<usize>,
}

struct Pager {
    budget: Budget,
}

impl Plugin for Pager {
    type Config = Config;

    fn new(config: Config) -> Result<Self> {
        let bytes = config.max_bytes.unwrap_or(4000);
        let reply = Size { bytes, ..Budget::default().reply };
        Ok(Self { budget: Budget { reply, preview_bytes: bytes / 2 } })
    }

    fn handle(&mut self, call: Call, next: &mut dyn Next) -> Result<Reply> {
        if call.tool() == "read_more" {
            return read_more(&call);
        }

        self.budget.announce(&call);
        call.set_hint(hints::RENDERS_PAGE, "");
        let reply = next.run(&call);
        show::append_page(&reply, self.budget);

        // The host puts its notice in front of the reply. A long one must still leave room for a page.
        let notice = Size::of(&call.hint(hints::NOTICE).unwrap_or_default());
        let notice = notice.at_most(self.budget.half().bytes);
        let text = reply.text();
        if !self.budget.reply.minus(notice).holds(&text) {
            let pages = self.budget.page().minus(notice).pages(&text);
            reply.set_text(&match kv::save(Scope::Session, CUT, &pages) {
                Ok(()) => with_footer(pages[0], 1, pages.len()),
                Err(_) => format!("{}\nThe rest is too long to keep.", pages[0].trim_end()),
            });
        }
        Ok(reply)
    }

    /// A reply whose text is changed loses the structured content that such a schema promises.
    fn tools(&mut self, mut tools: Vec<Tool>) -> Result<Vec<Tool>> {
        for tool in &mut tools {
            tool.rest.shift_remove("outputSchema");
        }
        Ok(tools)
    }
}

fn read_more(call: &Call) -> Result<Reply> {
    let Some(pages) = kv::load::<Vec<String>>(Scope::Session, CUT)? else {
        return Ok(Reply::error("No reply of this session has been cut."));
    };
    let number = call.arguments()["page"].as_u64().unwrap_or_default() as usize;
    Ok(match number.checked_sub(1).and_then(|index| pages.get(index)) {
        Some(page) => Reply::new(with_footer(page, number, pages.len())),
        None => Reply::error(no_such_page(number, pages.len())),
    })
}

fn with_footer(page: &str, number: usize, count: usize) -> String {
    format!("{page}{}", page_footer(page, number, count, "read_more("))
}

pwproxy_sdk::export!(Pager);

#[cfg(test)]
mod tests;
