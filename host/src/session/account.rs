//! Says what was and was not done of a call that was given up.

use std::sync::Arc;

use super::activity::Activity;
use crate::chain::{Position, TurnStatus};
use crate::text;

/// Of a longer run of calls, only the last are named.
const MOST_NAMED: usize = 12;

const MAX_PROGRESS_BYTES: usize = 500;

const FOR_SEAT: &str = "it waited for another session to make room (PWPROXY_MAX_LIVE_SESSIONS)";

pub struct Account<'a> {
    /// The start of the first sentence, such as "The call timed out after 5 s".
    pub cause: &'a str,
    pub activity: &'a Activity,
    pub fronts_browser: bool,
}

impl Account<'_> {
    pub fn in_queue(&self) -> String {
        let ahead = match (self.listening(), self.activity.running()) {
            (Some(plugin), _) => format!(", where {plugin}"),
            (None, Some(running)) => format!(
                " behind an earlier call of {}",
                text::clip(&running.progress.call.tool, 60)
            ),
            (None, None) => String::new(),
        };
        self.did_not_run(&format!("it waited in the session's queue{ahead}"))
    }

    pub fn loading_plugins(&self) -> String {
        self.did_not_run(&self.listening().unwrap_or_else(|| "the plugins were loading".into()))
    }

    pub fn starting_upstream(&self) -> String {
        self.did_not_run(&self.before_upstream())
    }

    /// `is_upstreams` is whether only upstream could have carried the call out.
    pub fn in_chain(&self, status: &TurnStatus, is_upstreams: bool) -> String {
        let mut account = self.of_calls(status, is_upstreams);
        if let Some(progress) = &status.progress {
            text::add_line(&mut account, &text::clip(progress, MAX_PROGRESS_BYTES));
        }
        account
    }

    fn of_calls(&self, status: &TurnStatus, is_upstreams: bool) -> String {
        let check = if self.fronts_browser { "look at the page" } else { "check" };
        let (cause, finished) = (self.cause, &status.finished);
        if let Some(tool) = &status.in_flight {
            let before = match finished.is_empty() {
                true => String::new(),
                false => format!(" Finished before it: {}.", list(finished)),
            };
            return format!(
                "{cause} while {} was in flight: outcome unknown. It may yet take effect, so {check} \
                 before repeating it.{before} Nothing more will be sent.",
                text::clip(tool, 60)
            );
        }
        let doing = match &status.position {
            Position::Plugin(_) if self.activity.for_seat.is_on() => FOR_SEAT.into(),
            Position::Plugin(id) if self.activity.for_browser.is_on() => {
                format!("the plugin `{id}` waited for the browser")
            }
            Position::Plugin(id) => format!("the plugin `{id}` was still working"),
            Position::End => self.before_upstream(),
            Position::Outside => "it was with pwproxy".into(),
        };
        match (finished.is_empty(), is_upstreams) {
            (true, true) => self.did_not_run(&doing),
            (true, false) => format!(
                "{cause} while {doing}. No call had been sent to {}, and none will be.",
                self.upstream()
            ),
            (false, _) => format!(
                "{cause} while {doing}. Already finished: {}. Nothing more will be sent, so {check} \
                 before repeating it.",
                list(finished)
            ),
        }
    }

    fn did_not_run(&self, doing: &str) -> String {
        format!("{} while {doing}, so it did not run.", self.cause)
    }

    fn listening(&self) -> Option<String> {
        let plugin = self.activity.listener.lock().clone()?;
        Some(format!("the plugin `{plugin}` was still working"))
    }

    fn before_upstream(&self) -> String {
        match self.activity.for_seat.is_on() {
            true => FOR_SEAT.into(),
            false => format!("{} was still starting", self.upstream()),
        }
    }

    fn upstream(&self) -> &str {
        if self.fronts_browser { "Playwright MCP" } else { "the server" }
    }
}

/// Such as `browser_click (3 times), browser_type (with an error)`.
fn list(finished: &[(Arc<str>, bool)]) -> String {
    let runs: Vec<_> = finished.chunk_by(PartialEq::eq).collect();
    let (earlier, named) = runs.split_at(runs.len().saturating_sub(MOST_NAMED));
    let earlier = earlier.iter().map(|run| run.len()).reduce(|all, more| all + more);
    let named = named.iter().map(|run| {
        let (tool, is_error) = (text::clip(&run[0].0, 60), run[0].1);
        match (run.len(), is_error) {
            (1, false) => tool.into(),
            (1, true) => format!("{tool} (with an error)"),
            (times, false) => format!("{tool} ({times} times)"),
            (times, true) => format!("{tool} ({times} times, with errors)"),
        }
    });
    let earlier = earlier.map(|count| format!("{count} earlier calls"));
    Vec::from_iter(earlier.into_iter().chain(named)).join(", ")
}
