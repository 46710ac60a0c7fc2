//! Runs planned steps through the rest of the chain, until one fails or time runs out.

use page_tree::Tree;
use pwproxy_sdk::parts::{Page, Refusal, Refused, TREE, Typed};
use pwproxy_sdk::{Call, Next, Reply, Result, Value, hints, history, json, session};
use tool_arguments::{only_reads, withhold};

use super::Toolbox;
use super::clock::{ACTION_MS, Clock, Fit, PAUSE_MS, WaitBudget};
use super::expect::{self, Unmet};
use super::outcome::{Answered, Cause, Outcome, Stop};
use super::plan::Planned;
use super::progress;
use crate::save;
use crate::scenario::{Expect, Step};

const SCREENSHOT: &str = "browser_take_screenshot";

pub struct Runner<'a> {
    parent: &'a Call,
    next: &'a mut dyn Next,
    toolbox: &'a Toolbox,
    wait_ms: u64,
    clock: Clock,
    /// What the host says of the steps, should the call time out now.
    progress: String,
    /// Whether the newest page came without a tree because none was asked for.
    owes_tree: bool,
    outcome: Outcome,
}

/// What came of wanting to wait a moment longer.
#[derive(PartialEq)]
enum Pause {
    Taken,
    /// The step's own time is up, or the call was cancelled.
    GivenUp,
    OutOfTime,
}

impl<'a> Runner<'a> {
    pub fn new(
        parent: &'a Call,
        next: &'a mut dyn Next,
        toolbox: &'a Toolbox,
        wait_ms: u64,
    ) -> Self {
        let (clock, outcome) = (Clock::new(parent), Outcome::default());
        Self {
            parent,
            next,
            toolbox,
            wait_ms,
            clock,
            progress: String::new(),
            owes_tree: false,
            outcome,
        }
    }

    pub fn run(mut self, plan: &[Planned]) -> Result<Outcome> {
        let last_with_page = plan.iter().rposition(|planned| gives_page(&planned.step));
        for (index, planned) in plan.iter().enumerate() {
            self.progress = progress::during(plan, index);
            self.parent.report_progress(index as u32, Some(plan.len() as u32), &self.progress);
            if let Some(cause) = self.step(index, planned, Some(index) == last_with_page)? {
                self.outcome.stop = Some(Stop { index, cause });
                break;
            }
        }
        self.progress = progress::afterwards(plan, self.outcome.stop.as_ref());
        // The step that was to bring the tree did not run, or had no page to show.
        if self.owes_tree && self.outcome.latest.is_some() && self.clock.allows_look() {
            self.look()?;
        }
        if let Some(stop) = &self.outcome.stop
            && plan[stop.index].replayed().is_some()
            && !stop.cause.is_out_of_time()
        {
            self.photograph()?;
        }
        Ok(self.outcome)
    }

    /// Runs and checks one step. Says why the steps stop there, if they do.
    fn step(&mut self, index: usize, planned: &Planned, is_last: bool) -> Result<Option<Cause>> {
        let (step, before) = (&planned.step, self.page());
        let shortened = match self.clock.fit(step, self.toolbox.wait_time_is_timeout()) {
            Fit::Whole => None,
            Fit::Shortened(arguments) => Some(arguments),
            Fit::TooLong(needed) => {
                let (room, budget) = (self.clock.room(), self.clock.budget);
                return Ok(Some(Cause::NoTime { needed, room, budget }));
            }
        };
        if step.tool.is_some() {
            let gathers = step.tool() == "browser_scroll" && !step.arguments["gather"].is_null();
            let wants_tree = is_last || step.expect.needs_tree() || is_look(step) || gathers;
            let arguments = shortened.as_ref().unwrap_or(&step.arguments);
            match self.call(index, planned, arguments, wants_tree)? {
                None => {}
                Some(_) if shortened.is_some() && self.clock.room() < PAUSE_MS => {
                    return Ok(Some(Cause::StillWaiting));
                }
                cause => return Ok(cause),
            }
        }
        match planned.replayed() {
            Some(replayed) => self.check(planned, replayed.base.as_deref(), before),
            None => Ok(None),
        }
    }

    /// Makes a step's call and stores it.
    fn call(
        &mut self,
        index: usize,
        planned: &Planned,
        arguments: &Value,
        wants_tree: bool,
    ) -> Result<Option<Cause>> {
        let step = &planned.step;
        let mut wait_budget = WaitBudget::new(planned.replayed().map_or(0, |_| self.wait_ms));
        let (call, reply, pause) = loop {
            let call = self.derive(step.tool(), arguments, wants_tree)?;
            if planned.replayed().is_some() {
                call.set_hint(hints::FRESH_TARGETS, "1");
            }
            let reply = self.send(&call);
            // Only a refusal proves that nothing was done. Any other failure is never repeated.
            let is_late = reply.is_error()
                && reply.text().starts_with("Nothing was done.")
                && reply.get::<Refused>().is_some_and(|it| {
                    matches!(it.reason, Refusal::NoMatch | Refusal::Stale | Refusal::Unready)
                });
            let pause = if is_late { self.pause(&mut wait_budget, false)? } else { Pause::GivenUp };
            if pause != Pause::Taken {
                break (call, reply, pause);
            }
        };
        let public = reply.get::<Typed>().unwrap_or_default().public;
        let kept = withhold(step.tool(), &planned.kept, &public);
        // With history off, the steps still run. The host says so on the reply.
        let ref_id = history::store(&call, &kept, &reply).ok();
        if !self.note_page(&call, &reply) && !reply.is_error() && closes(step) {
            self.outcome.latest = None;
        }
        let cause = if pause == Pause::OutOfTime { Cause::StillWaiting } else { Cause::Failed };
        let cause = reply.is_error().then_some(cause);
        self.outcome.answers.push(Answered { index, reply, ref_id });
        Ok(cause)
    }

    /// Waits for what a replayed step expects.
    fn check(
        &mut self,
        planned: &Planned,
        base: Option<&str>,
        before: Option<Page>,
    ) -> Result<Option<Cause>> {
        let wanted = &planned.step.expect;
        let diverged = |words: String| Ok(Some(Cause::Unmet(Unmet { key: "", words })));
        if let Some(page) = self.page()
            && let Some(status) = page.http_status.filter(|&status| status >= 400)
            && wanted.status.is_none()
            && before.map_or(planned.step.url().is_some(), |it| it.document != page.document)
        {
            return diverged(format!("It led to a page with the HTTP status {status}."));
        }
        if *wanted == Expect::default() {
            return Ok(None);
        }
        if self.outcome.latest.is_none() || (wanted.needs_tree() && self.owes_tree) {
            self.look()?;
        }
        let mut wait_budget = WaitBudget::new(self.wait_ms);
        loop {
            let Some(page) = self.page() else {
                return diverged(
                    "There is no page to check. Ask the user to enable pwproxy's plugin `page`."
                        .into(),
                );
            };
            let tree = wanted.needs_tree().then(|| self.tree()).flatten();
            let shown = &planned.shown.expect;
            let Some(unmet) = expect::unmet(wanted, shown, base, &page, tree.as_deref()) else {
                return Ok(None);
            };
            match self.pause(&mut wait_budget, true)? {
                Pause::Taken => {}
                Pause::GivenUp => return Ok(Some(Cause::Unmet(unmet))),
                Pause::OutOfTime => return Ok(Some(Cause::StillUnmet(unmet))),
            }
        }
    }

    fn pause(&mut self, wait_budget: &mut WaitBudget, wants_tree: bool) -> Result<Pause> {
        if !wait_budget.allows() {
            return Ok(Pause::GivenUp);
        }
        if self.clock.room() <= PAUSE_MS {
            return Ok(Pause::OutOfTime);
        }
        let time = json!({ "time": PAUSE_MS as f64 / 1000.0 });
        let is_taken = self.aside("browser_wait_for", &time, wants_tree)?;
        Ok(if is_taken { Pause::Taken } else { Pause::GivenUp })
    }

    fn look(&mut self) -> Result<bool> {
        self.aside("browser_snapshot", &json!({}), true)
    }

    /// Takes a screenshot, unless that is turned off, could outlast the call or would show a secret.
    fn photograph(&mut self) -> Result<()> {
        let Ok(step) = self.toolbox.prepare(&Step::call(SCREENSHOT, json!({}))) else {
            return Ok(());
        };
        let Some(tree) = self.tree().filter(|_| self.clock.room() > ACTION_MS) else {
            return Ok(());
        };
        if save::shows_secret(&Tree::parse(&tree)) {
            self.outcome.notices.push("No screenshot was taken: the page shows a secret.".into());
            return Ok(());
        }
        let reply = self.send(&self.derive(SCREENSHOT, &step.arguments, false)?);
        let image = (0..).zip(reply.blocks()).find(|(_, block)| block.kind == "image");
        self.outcome.screenshot = image.and_then(|(index, _)| reply.block(index));
        Ok(())
    }

    /// Makes a call that is no step. Says whether it succeeded.
    fn aside(&mut self, tool: &str, arguments: &Value, wants_tree: bool) -> Result<bool> {
        let call = self.derive(tool, arguments, wants_tree)?;
        call.set_hint(hints::RENDERS_PAGE, "1");
        let reply = self.send(&call);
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
        call.set_hint(hints::DEADLINE, &self.clock.inner_deadline().to_string());
        call.set_hint(hints::PROGRESS, &self.progress);
        if let Some(value) = self.parent.hint(hints::RENDERS_PAGE) {
            call.set_hint(hints::RENDERS_PAGE, &value);
        }
        if !wants_tree {
            call.set_hint(hints::NO_SNAPSHOT, "1");
        }
        Ok(call)
    }

    fn send(&mut self, call: &Call) -> Reply {
        let started = session::now();
        let reply = self.next.run(call);
        self.clock.note(call.tool(), started);
        reply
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

    fn tree(&self) -> Option<String> {
        self.outcome.latest.as_ref()?.part(TREE)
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
