//! The time that a call has for its steps, and whether the next one fits into it.

use std::collections::BTreeMap;

use pwproxy_sdk::{Call, Value, session};

use crate::scenario::Step;

/// How long to pause between two looks for something that is late.
pub const PAUSE_MS: u64 = 200;

/// Upstream's default limit on an action, a screenshot or a wait for text.
pub const ACTION_MS: u64 = 5000;

/// Upstream cuts a longer `time` down to this.
const LONGEST_WAIT_MS: u64 = 30_000;

/// An eighth of the time is kept back for a step that runs long and for the reply, up to this.
const MAX_RESERVE_MS: u64 = ACTION_MS + 1000;

pub struct Clock {
    deadline: u64,
    reserve: u64,
    /// The time for steps at the start.
    pub budget: u64,
    /// The longest that a call of each tool has taken.
    longest: BTreeMap<String, u64>,
}

pub enum Fit {
    Whole,
    /// A wait for text, with these arguments, which end it in time.
    Shortened(Value),
    /// It needs this many milliseconds.
    TooLong(u64),
}

impl Clock {
    pub fn new(call: &Call) -> Self {
        let deadline = call.deadline();
        let deadline = deadline.unwrap_or(u64::MAX);
        let whole = deadline.saturating_sub(session::now());
        let reserve = (whole / 8).min(MAX_RESERVE_MS);
        Self { deadline, reserve, budget: whole - reserve, longest: BTreeMap::new() }
    }

    /// The time until the call times out.
    pub fn left(&self) -> u64 {
        self.deadline.saturating_sub(session::now())
    }

    /// The time that is left for steps.
    pub fn room(&self) -> u64 {
        self.left().saturating_sub(self.reserve)
    }

    /// The deadline for the plugins further in, after which the reply is still to be made.
    pub fn inner_deadline(&self) -> u64 {
        self.deadline - self.reserve / 2
    }

    pub fn note(&mut self, tool: &str, started: u64) {
        let longest = self.longest.entry(tool.into()).or_default();
        *longest = session::now().saturating_sub(started).max(*longest);
    }

    /// Whether the reserve still allows for a look at the page.
    pub fn allows_look(&self) -> bool {
        self.left() > self.expected("browser_snapshot").max(self.reserve / 3)
    }

    /// A wait says how long it takes. Any other step is taken to be as slow as its tool has been.
    pub fn fit(&self, step: &Step, time_is_timeout: bool) -> Fit {
        let (room, arguments) = (self.room(), &step.arguments);
        let time = arguments["time"].as_f64().filter(|seconds| *seconds > 0.0);
        let time = time.map(|seconds| ((seconds * 1000.0) as u64).min(LONGEST_WAIT_MS));
        let awaits_text = ["/text", "/textGone"].iter().any(|it| !step.argument(it).is_empty());
        let timeout = arguments["timeout"].as_f64().filter(|seconds| *seconds > 0.0);
        let needed = match step.tool() {
            "browser_wait_for" if timeout.is_some() || arguments["quiet"] == true => {
                let wanted =
                    timeout.map_or(time.unwrap_or(ACTION_MS), |seconds| (seconds * 1000.0) as u64);
                if (PAUSE_MS..=wanted).contains(&room) {
                    let mut shortened = arguments.clone();
                    shortened["timeout"] = (room as f64 / 1000.0).into();
                    return Fit::Shortened(shortened);
                }
                wanted
            }
            "browser_wait_for" if awaits_text && time_is_timeout => {
                if (PAUSE_MS..=time.unwrap_or(ACTION_MS)).contains(&room) {
                    let mut shortened = arguments.clone();
                    shortened["time"] = (room as f64 / 1000.0).into();
                    return Fit::Shortened(shortened);
                }
                time.unwrap_or(ACTION_MS)
            }
            "browser_wait_for" if awaits_text => time.unwrap_or_default() + ACTION_MS,
            "browser_wait_for" => time.unwrap_or_default(),
            tool => self.expected(tool),
        };
        if needed < room { Fit::Whole } else { Fit::TooLong(needed) }
    }

    fn expected(&self, tool: &str) -> u64 {
        self.longest.get(tool).copied().unwrap_or_default()
    }
}

/// Time left to wait. Tries are counted too, so that a clock that was set back cannot prolong it.
pub struct WaitBudget {
    deadline: u64,
    tries: u64,
}

impl WaitBudget {
    pub fn new(wait_ms: u64) -> Self {
        Self { deadline: session::now() + wait_ms, tries: wait_ms.div_ceil(PAUSE_MS) }
    }

    pub fn allows(&mut self) -> bool {
        let allowed = self.tries > 0 && session::now() < self.deadline;
        self.tries = self.tries.saturating_sub(1);
        allowed
    }
}
