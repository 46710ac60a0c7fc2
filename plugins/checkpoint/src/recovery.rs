//! The first call after the browser was lost: restore it, say so, and show the page.

use pwproxy_sdk::parts::{Page, Part, TREE};
use pwproxy_sdk::{Call, Next, Reply, Result, checkpoints, log};

use crate::channel::{self, Leave, Options, Restored};
use crate::restore_status::{Loss, RestoreStatus};
use crate::{Checkpoint, calls, wording};

/// After this many failures in a row the page is taken for the cause, and is not loaded again.
const MAX_FAILURES: u32 = 2;

impl Checkpoint {
    pub(crate) fn recover(
        &mut self,
        loss: Loss,
        call: &Call,
        next: &mut dyn Next,
    ) -> Result<Reply> {
        let behind = self.progress().behind;
        let (outcome, restored) = match bring_back(&loss, calls::leaves(call), behind) {
            Ok(done) => done,
            Err(reason) => {
                let reply = Reply::error(wording::not_restored(&loss.story, &reason, call.tool()));
                self.set_restore_status(RestoreStatus::Lost(Loss {
                    failures: loss.failures + 1,
                    ..loss
                }));
                return Ok(reply);
            }
        };
        // Until the page has been shown, this restore counts as one that failed.
        let crashed = restored.as_ref().is_some_and(|restored| restored.crashed);
        let failures = if crashed { MAX_FAILURES } else { loss.failures + 1 };
        let left = restored.as_ref().and_then(|restored| Some(restored.left.as_ref()?.index));
        self.set_restore_status(restored.map_or(RestoreStatus::New, |it| RestoreStatus::Live {
            browser: it.browser,
            failures,
        }));
        self.unsaved = true;

        // A tab that is to be closed may have another index now, if only some had to be reopened.
        let index = &call.arguments()["index"];
        let is_at_hand = left.is_some_and(|left| index.is_null() || *index == left);
        let goes_on = calls::outlives_the_page(call) || (calls::closes_a_tab(call) && is_at_hand);
        let reply = if goes_on { self.run(call, next)? } else { calls::look(call, next)? };
        let shown = if goes_on { show_page(&reply, call, next)? } else { !reply.is_error() };
        if shown && !crashed {
            self.trust();
        }
        if !goes_on {
            reply.set_error(true);
            reply.prepend_text(&wording::not_run(call.tool()));
        }
        reply.prepend_text(&format!("{} {outcome}", loss.story));
        Ok(reply)
    }
}

/// Restores the last checkpoint, if there is one, and says how it went.
fn bring_back(
    loss: &Loss,
    leave: Option<Leave>,
    behind: bool,
) -> Result<(String, Option<Restored>), String> {
    let saved = match checkpoints::latest() {
        Ok(Some(saved)) => saved,
        Ok(None) => return Ok((wording::blank("No checkpoint had been taken"), None)),
        Err(reason) => {
            return Ok((
                wording::blank(&format!("The checkpoint cannot be read ({reason})")),
                None,
            ));
        }
    };
    let tabs = loss.failures < MAX_FAILURES;
    let viewport = !loss.new_profile;
    let mut restored =
        channel::restore(&saved.state, Options { login: false, viewport, tabs, leave })?;
    log::count("recoveries", 1);
    // A browser that has kept its tabs and its storage lacks nothing.
    if behind && (restored.written || restored.survivors < restored.tabs) {
        restored.lost.insert(0, wording::BEHIND.into());
    }
    if !tabs {
        restored.lost.insert(0, format!("the tabs, as {} kept failing to load", saved.url));
    }
    Ok((wording::recovered(&restored, saved.time), Some(restored)))
}

/// Adds the page to a reply that has none, for the plugins further out to show.
fn show_page(reply: &Reply, call: &Call, next: &mut dyn Next) -> Result<bool> {
    if reply.has_part(TREE) {
        return Ok(true);
    }
    let look = calls::look(call, next)?;
    for name in [Page::NAME, TREE] {
        if let Some(part) = look.part(name) {
            reply.set_part(name, &part);
        }
    }
    Ok(!look.is_error())
}
