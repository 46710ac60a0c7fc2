//! Turns descriptions into refs, says what a ref was and what comes closest when it is refused, and
//! notes a description of each target for later.
//!
//! The reader keeps each ref with its control, and checks it as the input arrives. Where upstream's
//! snapshot stands in for the reader, this plugin checks and heals refs by their text.

mod description_cache;
mod refusal;
mod resolve;
mod seen_pages;

#[cfg(test)]
mod tests;

use std::rc::Rc;

use pwproxy_sdk::parts::{Refusal, Refused, Target, Targets};
use pwproxy_sdk::preview::Preview;
use pwproxy_sdk::{
    Call, Next, NoConfig, Plugin, Reply, Result, Value, hints, json, log, serde_json,
};
use tool_arguments::{is_look, only_reads};

use crate::description_cache::DescriptionCache;
use crate::resolve::{Resolution, Wanted};
use crate::seen_pages::{SeenPage, SeenPages};

const UNCHECKED: &str = "The page could not be read first, so the target was not checked.";
const NOTHING_DONE: &str = "Nothing was done.";

#[derive(Default)]
struct Heal {
    seen_pages: SeenPages,
    description_cache: DescriptionCache,
    /// Whether a look has come back with neither a tree nor an error.
    has_missed_tree: bool,
}

impl Plugin for Heal {
    type Config = NoConfig;

    fn new(_: NoConfig) -> Result<Self> {
        Ok(Self::default())
    }

    fn handle(&mut self, call: Call, next: &mut dyn Next) -> Result<Reply> {
        if call.tool() == "clear_cache" {
            self.description_cache = DescriptionCache::default();
        }
        if let Some(asked) = call.hint(hints::PREVIEW) {
            return self.preview(&call, serde_json::from_str(&asked).unwrap_or_default(), next);
        }
        let wanted = Wanted::all(call.arguments());
        if self.lacks_page() || wanted.is_empty() {
            return Ok(self.run(&call, next));
        }
        self.act(&call, &wanted, next)
    }
}

impl Heal {
    /// Whether the chain seems to have no `page`, so that looking is wasted. Any tree disproves it.
    fn lacks_page(&self) -> bool {
        self.has_missed_tree && self.seen_pages.latest().is_none()
    }

    /// Runs a call, and keeps the page that it brings.
    fn run(&mut self, call: &Call, next: &mut dyn Next) -> Reply {
        let reply = next.run(call);
        if is_look(call.tool()) || !only_reads(call.tool(), call.arguments()) {
            self.seen_pages.note(&reply, true);
        }
        reply
    }

    /// The page to find the targets in, or the reply that came in its place.
    fn look(
        &mut self,
        call: &Call,
        wanted: &[Wanted],
        next: &mut dyn Next,
    ) -> Result<Result<Rc<SeenPage>, Reply>> {
        let has_all = |it: &Rc<SeenPage>| {
            it.is_by_reader && wanted.iter().all(|one| one.is_ref() && it.shows(&one.text))
        };
        if let Some(latest) = self.seen_pages.latest().filter(has_all) {
            return Ok(Ok(latest));
        }
        let look = call.derive("browser_snapshot", &json!({}))?;
        look.set_hint(hints::RENDERS_PAGE, "");
        let is_told = call
            .hint(hints::FRESH_TARGETS)
            .inspect(|it| look.set_hint(hints::FRESH_TARGETS, it))
            .is_some();
        let reply = next.run(&look);
        Ok(self.seen_pages.note(&reply, is_told).ok_or(reply))
    }

    /// Passes a preview on with refs in place of descriptions.
    fn preview(&mut self, call: &Call, mut asked: Value, next: &mut dyn Next) -> Result<Reply> {
        let wanted = Wanted::all(&asked["arguments"]);
        if !self.lacks_page() && !wanted.is_empty() {
            let current = match self.look(call, &wanted, next)? {
                Ok(current) => current,
                Err(_) => return Ok(next.run(call)),
            };
            match self.resolve(asked["tool"].as_str().unwrap_or_default(), &wanted, &current) {
                Ok(resolutions) => {
                    asked["arguments"] = with_refs(&asked["arguments"], &resolutions)
                }
                Err(_) => return Ok(Preview::of_nothing()),
            }
            call.set_hint(hints::PREVIEW, &asked.to_string());
        }
        Ok(next.run(call))
    }

    fn act(&mut self, call: &Call, wanted: &[Wanted], next: &mut dyn Next) -> Result<Reply> {
        let current = match self.look(call, wanted, next)? {
            Ok(current) => current,
            Err(reply) if reply.is_error() => {
                if !reply.text().starts_with(NOTHING_DONE) {
                    reply.prepend_text(NOTHING_DONE);
                }
                return Ok(reply);
            }
            Err(_) => {
                self.has_missed_tree = true;
                let is_news = !self.lacks_page();
                let reply = self.run(call, next);
                if is_news {
                    reply.prepend_text(UNCHECKED);
                }
                return Ok(reply);
            }
        };
        let resolutions = match self.resolve(call.tool(), wanted, &current) {
            Ok(resolutions) => resolutions,
            Err(refusal) => {
                log::count("refused", 1);
                return self.refuse(call, &refusal, &current, next);
            }
        };
        let reply =
            self.run(&call.with_arguments(&with_refs(call.arguments(), &resolutions))?, next);
        match reply.get::<Refused>() {
            None => report(reply, resolutions),
            Some(Refused { pointer, reason: Refusal::Stale | Refusal::Elsewhere }) => {
                let resolved = resolutions
                    .iter()
                    .find(|it| it.target.pointer == pointer)
                    .map(|it| &it.target.reference);
                let given = wanted.iter().find(|it| it.pointer == pointer).map(|it| &it.text);
                resolved
                    .or(given)
                    .into_iter()
                    .for_each(|reference| self.explain(&reply, reference));
                Ok(reply)
            }
            Some(_) => Ok(reply),
        }
    }
}

fn with_refs(arguments: &Value, resolutions: &[Resolution]) -> Value {
    let mut arguments = arguments.clone();
    for Resolution { target: Target { pointer, reference, .. }, .. } in resolutions {
        if let Some(argument) = arguments.pointer_mut(pointer) {
            *argument = reference.as_str().into();
        }
    }
    arguments
}

/// Says which refs were healed, and which elements the call was about.
fn report(reply: Reply, resolutions: Vec<Resolution>) -> Result<Reply> {
    let notices: Vec<&str> = resolutions.iter().filter_map(|it| it.notice.as_deref()).collect();
    if !notices.is_empty() {
        log::count("healed", notices.len() as u32);
        reply.prepend_text(&notices.join("\n"));
    }
    reply.put(&Targets { targets: resolutions.into_iter().map(|it| it.target).collect() })?;
    Ok(reply)
}

pwproxy_sdk::export!(Heal);
