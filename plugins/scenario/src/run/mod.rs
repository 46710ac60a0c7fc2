//! `browser_batch` and `browser_run_test`: plan every step, run them, and make one reply of theirs.

mod clock;
mod expect;
mod outcome;
mod plan;
mod progress;
mod replay;
mod report;
mod runner;
mod toolbox;
mod values;

pub use expect::unmet;
use page_tree::count;
use pwproxy_sdk::parts::Typed;
use pwproxy_sdk::{Call, Next, Reply, Result, log};
pub use toolbox::Toolbox;
pub use values::{Audience, Values};

use self::outcome::Outcome;
use self::plan::{Planned, Source};
use self::replay::Replay;
use self::runner::Runner;
use crate::parts::{Failure, Report};
use crate::{library, save};

pub fn batch(call: &Call, next: &mut dyn Next, wait_ms: u64) -> Result<Reply> {
    let toolbox = Toolbox::new(call, next);
    let plan = plan::batch(call, &toolbox).map_err(nothing_ran)?;
    let outcome = Runner::new(call, next, &toolbox, wait_ms).run(&plan)?;
    log::count("batched steps", outcome.answers.len() as u32);

    let reply = report::reply(&plan, &outcome, &format!("Ran {}.", count(plan.len(), "step")))?;
    reply.put(&Typed { public: public_values(&plan, &outcome) })?;
    Ok(reply)
}

pub fn replay(call: &Call, next: &mut dyn Next, wait_ms: u64) -> Result<Reply> {
    let (replay, toolbox) = (Replay::new(call.arguments(), call)?, Toolbox::new(call, next));
    let plan = replay.plan(&toolbox).map_err(nothing_ran)?;
    let outcome = Runner::new(call, next, &toolbox, wait_ms).run(&plan)?;
    log::count("replayed steps", outcome.answers.len() as u32);

    let name = &replay.scenario.name;
    let passed = format!("Passed {}: {}.", page_tree::quote(name), count(plan.len(), "step"));
    let reply = report::reply(&plan, &outcome, &passed)?;
    if let Some(notice) = remove_passwords(&replay, &outcome) {
        reply.append_text(&notice);
    }
    let failure = outcome.stop.as_ref().map(|stop| Failure {
        step: replay.skipped() + stop.index + 1,
        action: plan[stop.index].shown.summary(),
        reason: progress::reason(stop, &outcome),
        line: progress::line(&plan, stop),
        out_of_time: stop.cause.is_out_of_time().then(|| progress::how_far(&plan, stop)),
        has_screenshot: outcome.screenshot.is_some(),
    });
    reply.put(&Report { name: name.clone(), steps: replay.scenario.steps.len(), failure })?;
    Ok(reply)
}

fn nothing_ran(problem: pwproxy_sdk::Error) -> String {
    format!("{problem}\nNo step ran.")
}

/// The typed values of a batch that history may keep: those that it keeps of the steps.
fn public_values(plan: &[Planned], outcome: &Outcome) -> Vec<String> {
    let mut public = Vec::new();
    for answer in &outcome.answers {
        if let Source::Batch { pointer } = &plan[answer.index].source {
            let typed = answer.reply.get::<Typed>().unwrap_or_default();
            public.extend(typed.public.iter().map(|inner| format!("{pointer}{inner}")));
        }
    }
    public
}

/// Steps that were written out, not recorded, show only now which of their fields take a password.
fn remove_passwords(replay: &Replay, outcome: &Outcome) -> Option<String> {
    let mut scenario = replay.scenario.clone();
    let mut names = Vec::new();
    for answer in outcome.answers.iter().filter(|answer| !answer.reply.is_error()) {
        // Without `redact` there is no such part, and nothing is known.
        let Some(typed) = answer.reply.get::<Typed>() else { continue };
        let index = replay.skipped() + answer.index;
        for pointer in save::field_values(&scenario.steps[index]) {
            if !typed.public.contains(&pointer) {
                names.extend(save::make_secret(&mut scenario, index, &pointer));
            }
        }
    }
    let names = Some(names.join(", ")).filter(|names| !names.is_empty())?;
    Some(match replay.is_saved().then(|| library::store(&scenario)) {
        Some(Ok(())) => format!("The scenario held a password. From now on it needs: {names}."),
        _ => {
            format!("The scenario holds a password. Use a parameter with no default for: {names}.")
        }
    })
}
