//! Holds every reply to a budget, and shows a new page as a short first view.

mod config;
mod cut;
mod media;
mod render;
mod seen;
mod server;

#[cfg(test)]
mod tests;

use pwproxy_sdk::parts::{CHANGE, Look, Page, Stored, TREE};
use pwproxy_sdk::{Call, Next, Plugin, Reply, Result, Tool, hints};
use reply_budget::{Budget, Size, is_text_like, readable};

use config::Config;
use cut::Cutter;
use render::{Rendered, Renderer};

/// No longer than this, a text may be blank or only a `ref_id` line.
const NEARLY_EMPTY_BYTES: u64 = 48;

struct Shrink {
    config: Config,
    /// Set at the first call, when the tools further in tell what the server is.
    budget: Option<Budget>,
    seen: seen::SeenNavigation,
}

impl Plugin for Shrink {
    type Config = Config;

    fn new(config: Config) -> Result<Self> {
        config.check()?;
        Ok(Self { budget: None, config, seen: seen::SeenNavigation::default() })
    }

    fn handle(&mut self, call: Call, next: &mut dyn Next) -> Result<Reply> {
        let budget = *self
            .budget
            .get_or_insert_with(|| self.config.budget(server::is_browser(&next.tools())));
        budget.announce(&call);
        call.set_hint(hints::RENDERS_PAGE, "");
        let reply = next.run(&call);

        let room = budget.reply.minus(Size::of(&call.hint(hints::NOTICE).unwrap_or_default()));
        let notes = media::fit(&reply, &self.config);
        let page = reply.get::<Page>().filter(|_| reply.has_part(TREE));
        if page.is_none() && notes.is_empty() && fits(&reply, room) {
            return Ok(reply);
        }

        let text = readable(&reply);
        let stored = reply.get::<Stored>();
        // A change comes from the plugin that offers `get_content`, which spares reading the tools.
        let can_fetch =
            reply.has_part(CHANGE) || next.tools().iter().any(|tool| tool.name == "get_content");
        let cutter = Cutter {
            budget,
            ref_id: stored.as_ref().map(|stored| stored.ref_id.as_str()),
            can_fetch,
        };
        let (id_line, body) = cutter.split(&text);
        let beside = budget.beside(body).minus(budget.reply.minus(room)).minus(Size::of(&notes));
        let shown = match (page, reply.get::<Look>(), reply.part(CHANGE)) {
            (None, ..) => Rendered::Fitted(String::new()),
            (Some(_), None, Some(change)) => Rendered::Fitted(change),
            (Some(page), look, _) => {
                let tree = reply.part(TREE).unwrap_or_default();
                let mut renderer = Renderer {
                    page: &page,
                    screen: reply.get(),
                    budget,
                    room: beside,
                    seen: &mut self.seen,
                    can_fetch,
                };
                renderer.render(&tree, look.as_ref()).unwrap_or_else(|problem| {
                    reply.set_error(true);
                    Rendered::Fitted(problem)
                })
            }
        };
        let fitted = match shown {
            Rendered::Paged { target, text: region } if budget.half().holds(body) => cutter.fit(
                &join([id_line, body, &notes]),
                &region,
                "",
                room,
                &format!("target=\"{target}\", "),
            ),
            Rendered::Paged { text: tail, .. } | Rendered::Fitted(tail) => {
                cutter.fit(id_line, body, &join([&notes, &cut::shorten(&tail, beside)]), room, "")
            }
        };
        remove_resources(&reply);
        let has_media = reply.blocks().iter().any(|block| block.kind != "text");
        let says_nothing = cutter.split(&fitted).1.trim().is_empty() && !has_media;
        let sentence = if reply.is_error() {
            "The tool failed and gave no reason."
        } else {
            "Done. The tool returned nothing."
        };
        reply.set_text(&if says_nothing { join([id_line, sentence]) } else { fitted });
        Ok(reply)
    }

    /// A reply that is cut, or given a `ref_id`, no longer has the structured content that a schema promises.
    fn tools(&mut self, mut tools: Vec<Tool>) -> Result<Vec<Tool>> {
        let fronts_browser = server::is_browser(&tools);
        for tool in &mut tools {
            if !fronts_browser {
                server::leave_out_pages(tool);
            }
            tool.rest.shift_remove("outputSchema");
        }
        Ok(tools)
    }
}

/// Whether a reply can go as it is. Its text is read only if its size leaves that in doubt.
fn fits(reply: &Reply, room: Size) -> bool {
    let blocks = reply.blocks();
    let resources: u64 =
        blocks.iter().filter(|block| is_text_like(&block.kind)).map(|block| block.size).sum();
    let size = reply.text_size();
    if size + resources > room.bytes as u64
        || reply.structured().is_some_and(|json| json.len() > room.bytes)
    {
        return false;
    }
    if size <= NEARLY_EMPTY_BYTES && blocks.iter().all(|block| block.kind == "text") {
        let text = reply.text();
        return room.holds(&text)
            && text.lines().any(|line| !line.trim().is_empty() && !line.starts_with("ref_id: "));
    }
    size + resources < room.lines as u64 || room.holds(&readable(reply))
}

/// Their content is in the text by now.
fn remove_resources(reply: &Reply) {
    for (index, block) in reply.blocks().iter().enumerate().rev() {
        if is_text_like(&block.kind) {
            reply.remove_block(index as u32);
        }
    }
}

/// The pieces that are not empty, each on lines of its own.
fn join<const N: usize>(pieces: [&str; N]) -> String {
    pieces.into_iter().filter(|piece| !piece.is_empty()).collect::<Vec<_>>().join("\n")
}

pwproxy_sdk::export!(Shrink);
