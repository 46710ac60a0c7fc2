//! Runs planned steps through the rest of the chain, until one fails.

use pwproxy_sdk::parts::{Page, Refusal, Refused, TREE, Typed};
use pwproxy_sdk::{Call, Next, Reply, Result, Value, hints, history, json, session};
use tool_arguments::{POLICY_HINT, only_reads, withhold};

use super::expect;
use super::plan::{Planned, Source};
use crate::scenario::{Expect, Step};

/// How long to pause between two looks for something that is late.
const PAUSE_MS: u64 = 200;

/// A step's call that was made.
pub struct Answered {
    /// Its place in the plan.
    pub index: usize,
    pub reply: Reply,
    /// Where it is in history.
    pub ref_id: Option<String>,
}

/// Why the steps stopped.
pub struct Stop {
    pub index: usize,
    /// If none, the step's call failed and its reply says why.
    pub unmet: Option<String>,
}

pub struct Outcome {
    pub answers: Vec<Answered>,
    pub stop: Option<Stop>,
    /// What the chain had to say while the runner waited.
    pub notices: Vec<String>,
    /// The newest reply with a [`Page`], unless a step closed the page after it.
    pub latest: Option<Reply>,
}

pub struct Runner<'a> {
    parent: &'a Call,
    next: &'a mut dyn Next,
    wait_ms: u64,
    /// Whether the newest page came without a tree because none was asked for.
    owes_tree: bool,
    outcome: Outcome,
}

impl<'a> Runner<'a> {
    pub fn new(parent: &'a Call, next: &'a mut dyn Next, wait_ms: u64) -> Self {
        let outcome =
            Outcome { answers: Vec::new(), stop: None, notices: Vec::new(), latest: None };
        Self { parent, next, wait_ms, owes_tree: false, outcome }
    }

    pub fn run(mut self, plan: &[Planned]) -> Result<Outcome> {
        let last_with_page = plan.iter().rposition(|planned| gives_page(&planned.step));
        for (index, planned) in plan.iter().enumerate() {
            let before = self.page();
            if planned.step.tool.is_some() {
                let wants_tree = Some(index) == last_with_page
                    || planned.step.expect.needs_tree()
                    || is_look(&planned.step);
                if !self.call(index, planned, wants_tree)? {
                    self.outcome.stop = Some(Stop { index, unmet: None });
                    break;
                }
            }
            if let Source::Scenario { base } = &planned.source
                && let Some(unmet) = self.check(planned, base.as_deref(), before)?
            {
                self.outcome.stop = Some(Stop { index, unmet: Some(unmet) });
                break;
            }
        }
        // The step that was to bring the tree did not run, or had no page to show.
        if self.owes_tree && self.outcome.latest.is_some() {
            self.look()?;
        }
        Ok(self.outcome)
    }

    /// Makes a step's call and stores it. Says whether it succeeded.
    fn call(&mut self, index: usize, planned: &Planned, wants_tree: bool) -> Result<bool> {
        let step = &planned.step;
        let is_replayed = matches!(planned.source, Source::Scenario { .. });
        let mut patience = Patience::new(if is_replayed { self.wait_ms } else { 0 });
        let (call, reply) = loop {
            let call = self.derive(step.tool(), &step.arguments, wants_tree)?;
            let reply = self.next.run(&call);
            // Only a refusal proves that nothing was done. Any other failure is never repeated.
            let is_late = reply.is_error()
                && (reply.get::<Refused>())
                    .is_some_and(|it| matches!(it.reason, Refusal::NoMatch | Refusal::Stale));
            if !(is_late && patience.allows() && self.pause(false)?) {
                break (call, reply);
            }
        };
        let public = reply.get::<Typed>().unwrap_or_default().public;
        let kept = withhold(step.tool(), &planned.kept, &public);
        // With history off, the steps still run. The host says so on the reply.
        let ref_id = history::store(&call, &kept, &reply).ok();
        if !self.note_page(&call, &reply) && !reply.is_error() && closes(step) {
            self.outcome.latest = None;
        }
        let succeeded = !reply.is_error();
        self.outcome.answers.push(Answered { index, reply, ref_id });
        Ok(succeeded)
    }

    /// Waits for what a replayed step expects. Says what is still unmet when the time is up.
    fn check(
        &mut self,
        planned: &Planned,
        base: Option<&str>,
        before: Option<Page>,
    ) -> Result<Option<String>> {
        let wanted = &planned.step.expect;
        if let Some(page) = self.page()
            && let Some(status) = page.http_status.filter(|&status| status >= 400)
            && wanted.status.is_none()
            && before.map_or(planned.step.url().is_some(), |it| it.document != page.document)
        {
            return Ok(Some(format!("It led to a page with the HTTP status {status}.")));
        }
        if *wanted == Expect::default() {
            return Ok(None);
        }
        if self.outcome.latest.is_none() || (wanted.needs_tree() && self.owes_tree) {
            self.look()?;
        }
        let mut patience = Patience::new(self.wait_ms);
        loop {
            let Some(page) = self.page() else {
                return Ok(Some(
                    "There is no page to check. The chain needs the plugin `page`.".into(),
                ));
            };
            let latest = self.outcome.latest.as_ref().filter(|_| wanted.needs_tree());
            let tree = latest.and_then(|reply| reply.part(TREE));
            let unmet = expect::unmet(planned, base, &page, tree.as_deref());
            if !(unmet.is_some() && patience.allows() && self.pause(true)?) {
                return Ok(unmet);
            }
        }
    }

    /// Lets a moment pass. Says no if that was refused, as when the call is cancelled.
    fn pause(&mut self, wants_tree: bool) -> Result<bool> {
        let time = json!({ "time": PAUSE_MS as f64 / 1000.0 });
        self.aside("browser_wait_for", &time, wants_tree)
    }

    fn look(&mut self) -> Result<bool> {
        self.aside("browser_snapshot", &json!({}), true)
    }

    /// Makes a call that is no step.
    fn aside(&mut self, tool: &str, arguments: &Value, wants_tree: bool) -> Result<bool> {
        let call = self.derive(tool, arguments, wants_tree)?;
        call.set_hint(hints::RENDERS_PAGE, "1");
        let reply = self.next.run(&call);
        self.note_page(&call, &reply);
        if !reply.is_error() {
            let text = news(&reply);
            let notices = text.lines().filter(|line| !line.starts_with("Waited for "));
            self.outcome.notices.extend(notices.map(String::from));
        }
        Ok(!reply.is_error())
    }

    fn derive(&self, tool: &str, arguments: &Value, wants_tree: bool) -> Result<Call> {
        let call = self.parent.derive(tool, arguments)?;
        for name in [hints::RENDERS_PAGE, POLICY_HINT] {
            if let Some(value) = self.parent.hint(name) {
                call.set_hint(name, &value);
            }
        }
        if !wants_tree {
            call.set_hint(hints::NO_SNAPSHOT, "1");
        }
        Ok(call)
    }

    fn note_page(&mut self, call: &Call, reply: &Reply) -> bool {
        let has_page = reply.get::<Page>().is_some();
        if has_page {
            self.owes_tree = call.hint(hints::NO_SNAPSHOT).is_some() && !reply.has_part(TREE);
            self.outcome.latest = Some(reply.clone());
        }
        has_page
    }

    fn page(&self) -> Option<Page> {
        self.outcome.latest.as_ref()?.get()
    }
}

/// A reply's text, unless it only says that there is nothing to say.
pub fn news(reply: &Reply) -> String {
    let text = reply.text();
    let said = text.strip_suffix("Done.").filter(|rest| rest.is_empty() || rest.ends_with('\n'));
    said.unwrap_or(&text).trim_end().into()
}

pub fn is_look(step: &Step) -> bool {
    tool_arguments::is_look(step.tool())
}

fn closes(step: &Step) -> bool {
    step.tool() == "browser_close"
        || (step.tool() == "browser_tabs" && step.arguments["action"] == "close")
}

/// Whether the step's reply should have the page as it is after all earlier steps.
fn gives_page(step: &Step) -> bool {
    step.tool.is_some() && (is_look(step) || !only_reads(step.tool(), &step.arguments))
}

/// Time left to wait. Tries are counted too, so that a clock that was set back cannot prolong it.
struct Patience {
    deadline: u64,
    tries: u64,
}

impl Patience {
    fn new(wait_ms: u64) -> Self {
        Self { deadline: session::now() + wait_ms, tries: wait_ms.div_ceil(PAUSE_MS) }
    }

    fn allows(&mut self) -> bool {
        let allowed = self.tries > 0 && session::now() < self.deadline;
        self.tries = self.tries.saturating_sub(1);
        allowed
    }
}
