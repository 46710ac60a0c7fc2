//! Makes sure that an action lands on the element that the agent meant, or on none.
//!
//! `page` keeps a ref only while its node stands for the same thing. So it is enough to bring the
//! snapshot up to date before acting: a ref that is still in it is right, and one that is not is
//! looked for by what it was when it was last seen.

mod form;
mod refusal;
mod remembered;
mod resolve;
mod sightings;

#[cfg(test)]
mod tests;

use std::rc::Rc;

use pwproxy_sdk::parts::{Refusal, Refused, Target, Targets};
use pwproxy_sdk::{Call, Next, NoConfig, Plugin, Reply, Result, Value, hints, json, log};
use tool_arguments::{is_look, only_reads};

use crate::form::Progress;
use crate::remembered::Remembered;
use crate::resolve::{Resolution, Wanted};
use crate::sightings::{Sighting, Sightings};

/// How often one element may be replaced between the snapshot and the action before giving up.
const MAX_RETRIES: usize = 3;

const UNCHECKED: &str = "The page could not be read first, so the target was not checked.";
const UNREADABLE: &str = "The page could not be read again. Try browser_snapshot.";

#[derive(Default)]
struct Heal {
    sightings: Sightings,
    remembered: Remembered,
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
            self.remembered = Remembered::default();
        }
        if self.lacks_page() || Wanted::all(call.arguments()).is_empty() {
            return Ok(self.run(&call, next));
        }
        self.act(&call, next)
    }
}

impl Heal {
    /// Whether the chain seems to have no `page`, so that looking is wasted. Any tree disproves it.
    fn lacks_page(&self) -> bool {
        self.has_missed_tree && self.sightings.is_empty()
    }

    /// Runs a call, and keeps the page that it brings.
    fn run(&mut self, call: &Call, next: &mut dyn Next) -> Reply {
        let reply = next.run(call);
        if is_look(call.tool()) || !only_reads(call.tool(), call.arguments()) {
            let targets = Wanted::all(call.arguments()).into_iter().map(|it| it.text);
            self.sightings.note(&reply, targets.collect());
        }
        reply
    }

    /// The page as it is now, or the reply that came in its place.
    fn look(&mut self, call: &Call, next: &mut dyn Next) -> Result<Result<Rc<Sighting>, Reply>> {
        let token = match self.sightings.if_unchanged() {
            Ok(current) => return Ok(Ok(current)),
            Err(token) => token,
        };
        let look = call.derive("browser_snapshot", &json!({}))?;
        look.set_hint(hints::RENDERS_PAGE, "");
        if let Some(token) = token {
            look.set_hint(hints::CHANGES, &token);
        }
        let reply = next.run(&look);
        Ok(self.sightings.note(&reply, Vec::new()).ok_or(reply))
    }

    fn act(&mut self, call: &Call, next: &mut dyn Next) -> Result<Reply> {
        let mut progress = Progress::default();
        let mut done: Vec<Resolution> = Vec::new();
        let mut retries = 0;
        loop {
            let current = match self.look(call, next)? {
                Ok(current) => current,
                Err(reply) if reply.is_error() => return Ok(progress.stopped(reply)),
                Err(_) if self.sightings.is_empty() => {
                    self.has_missed_tree = true;
                    return Ok(self.run(call, next));
                }
                // Some of the call has run, and must not run again.
                Err(_) if !done.is_empty() => return Ok(progress.stopped(Reply::error(UNREADABLE))),
                Err(_) => {
                    let reply = self.run(call, next);
                    reply.prepend_text(UNCHECKED);
                    return Ok(reply);
                }
            };
            let mut wanted = Wanted::all(call.arguments());
            wanted.retain(|it| !progress.has_filled(&it.pointer));
            let resolutions = match self.resolve(call.tool(), &wanted, &current) {
                Ok(resolutions) => resolutions,
                Err(refusal) => {
                    log::count("refused", 1);
                    return Ok(progress.stopped(refusal.reply(&current)?));
                }
            };
            let mut arguments = with_refs(call.arguments(), &resolutions);
            let held_back = progress.cut(&mut arguments, &resolutions);
            let reply = self.run(&call.with_arguments(&arguments)?, next);
            progress.renumber(&reply)?;

            done.retain(|it| progress.has_filled(&it.target.pointer));
            done.extend(resolutions);
            // Only this failure is known to come before the action. A timeout does not.
            let lost = reply.get::<Refused>().filter(|it| it.reason == Refusal::Stale);
            let go_on_at = match lost {
                Some(lost) if retries < MAX_RETRIES => {
                    self.sightings.doubt();
                    Some(lost.pointer)
                }
                _ => held_back.filter(|_| !reply.is_error()),
            };
            let Some(pointer) = go_on_at else {
                progress.conclude(&reply);
                return report(reply, done);
            };
            retries = if progress.advance(&pointer, &reply) { 0 } else { retries + 1 };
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
    if reply.get::<Refused>().is_some() {
        return Ok(reply);
    }
    let notices: Vec<&str> = resolutions.iter().filter_map(|it| it.notice.as_deref()).collect();
    if !notices.is_empty() {
        log::count("healed", notices.len() as u32);
        reply.prepend_text(&notices.join("\n"));
    }
    reply.put(&Targets { targets: resolutions.into_iter().map(|it| it.target).collect() })?;
    Ok(reply)
}

pwproxy_sdk::export!(Heal);
