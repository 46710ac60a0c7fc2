//! What came of running the steps.

use pwproxy_sdk::{Reply, Value};

use super::expect::Unmet;

#[derive(Default)]
pub struct Outcome {
    pub answers: Vec<Answered>,
    pub stop: Option<Stop>,
    /// What the chain had to say while the runner waited.
    pub notices: Vec<String>,
    /// The newest reply with a page, unless a step closed the page after it.
    pub latest: Option<Reply>,
    /// An image block of the page on which a replay failed.
    pub screenshot: Option<Value>,
}

/// A step's call that was made.
pub struct Answered {
    /// Its place in the plan.
    pub index: usize,
    pub reply: Reply,
    /// Where it is in history.
    pub ref_id: Option<String>,
}

pub struct Stop {
    pub index: usize,
    pub cause: Cause,
}

pub enum Cause {
    /// The step's call failed, and its reply says why.
    Failed,
    Unmet(Unmet),
    /// Time ran out before the step began. In milliseconds: what it needs, what was left, and
    /// what the call had for all steps.
    NoTime {
        needed: u64,
        room: u64,
        budget: u64,
    },
    /// Time ran out while the step waited for its element or its text.
    StillWaiting,
    /// Time ran out while the step waited for what it expects.
    StillUnmet(Unmet),
}

impl Cause {
    pub fn is_out_of_time(&self) -> bool {
        !matches!(self, Self::Failed | Self::Unmet(_))
    }
}
