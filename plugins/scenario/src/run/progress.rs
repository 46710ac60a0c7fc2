//! Says where the steps stopped and why, which of them ran, and how to go on.

use super::outcome::{Cause, Outcome, Stop};
use super::plan::Planned;

/// Which steps ran and which did not.
pub fn how_far(plan: &[Planned], stop: &Stop) -> String {
    let stopped = &plan[stop.index];
    let (label, summary) = (&stopped.label, stopped.shown.summary());
    let acts = stopped.step.tool.is_some();
    let stopped = match stop.cause {
        Cause::Unmet(_) if acts => format!("Step {label} ran, but diverged: {summary}."),
        Cause::Failed | Cause::Unmet(_) => format!("Step {label} failed: {summary}."),
        Cause::StillUnmet(_) if acts => {
            format!("Out of time. Step {label} ran, but its outcome is uncertain: {summary}.")
        }
        _ => format!("Out of time at step {label}: {summary}."),
    };
    stopped + &ran_and_not(&plan[..stop.index], rest(plan, stop))
}

/// What the host is to say if the call times out during a step.
pub fn during(plan: &[Planned], index: usize) -> String {
    let others = ran_and_not(&plan[..index], &plan[index + 1..]);
    format!("Step {} had begun, and its outcome is uncertain.{others}", plan[index].label)
}

fn ran_and_not(ran: &[Planned], not: &[Planned]) -> String {
    let say = |steps, verb| Some(format!(" S{} {verb}.", &range(steps)?[1..]));
    say(ran, "ran").into_iter().chain(say(not, "did not run")).collect()
}

/// What the host is to say if the call times out while the page is read at the end.
pub fn afterwards(plan: &[Planned], stop: Option<&Stop>) -> String {
    stop.map_or("Every step ran.".into(), |stop| how_far(plan, stop))
}

/// Why the step stopped, in its own words or in ours.
pub fn reason(stop: &Stop, outcome: &Outcome) -> String {
    let own_words = || outcome.answers.last().map(|last| last.reply.text()).unwrap_or_default();
    match &stop.cause {
        Cause::Failed => own_words(),
        Cause::Unmet(unmet) => unmet.words.clone(),
        Cause::NoTime { needed: 0, .. } => "No time was left to start it.".into(),
        Cause::NoTime { needed, room, .. } => {
            format!("It may take {}, and {} were left for steps.", seconds(*needed), seconds(*room))
        }
        Cause::StillWaiting => format!("It was still waiting: {}", own_words()),
        Cause::StillUnmet(unmet) => format!("Its check was cut short. {}", unmet.words),
    }
}

/// The line of the scenario's file that has the step, or the expectation that did not hold.
pub fn line(plan: &[Planned], stop: &Stop) -> Option<usize> {
    let lines = &plan[stop.index].replayed()?.lines;
    let expected = match &stop.cause {
        Cause::Unmet(unmet) | Cause::StillUnmet(unmet) => lines.expect.get(unmet.key),
        _ => None,
    };
    Some(*expected.unwrap_or(&lines.step))
}

/// What to call next, after time ran out.
pub fn how_to_go_on(plan: &[Planned], stop: &Stop) -> Option<String> {
    let rest = rest(plan, stop);
    let next = rest.first().filter(|_| stop.cause.is_out_of_time())?;
    let as_batch = |steps| Some(format!("send {} as a new batch", range(steps)?));
    let call = match next.replayed() {
        None => as_batch(rest)?,
        Some(replayed) => {
            let replay = format!("call browser_run_test with from_step={}", replayed.number);
            let scenario = |step: &Planned| step.label.rsplit_once('.').map(|it| it.0.to_owned());
            let own = rest.iter().take_while(|step| scenario(step) == scenario(next)).count();
            as_batch(&rest[own..]).map_or(replay.clone(), |batch| format!("{replay}, then {batch}"))
        }
    };
    let mut text = format!("To go on, {call}.");
    if rest.len() < plan.len() {
        text += " Do not repeat the steps that ran.";
    }
    if matches!(stop.cause, Cause::StillUnmet(_)) && plan[stop.index].step.tool.is_some() {
        text += &format!(" First check that step {} worked.", plan[stop.index].label);
    }
    if let Cause::NoTime { needed, budget, .. } = stop.cause
        && needed >= budget
    {
        text += &format!(
            " This call had only {} for all steps: split the wait, or have MCP_TIMEOUT_SECONDS raised.",
            seconds(budget)
        );
    }
    Some(text)
}

/// The steps that did not run. One that ran out of time without acting is among them.
fn rest<'p>(plan: &'p [Planned], stop: &Stop) -> &'p [Planned] {
    let is_untouched = match stop.cause {
        Cause::NoTime { .. } | Cause::StillWaiting => true,
        Cause::StillUnmet(_) => plan[stop.index].step.tool.is_none(),
        Cause::Failed | Cause::Unmet(_) => false,
    };
    &plan[stop.index + usize::from(!is_untouched)..]
}

fn range(steps: &[Planned]) -> Option<String> {
    match steps {
        [] => None,
        [only] => Some(format!("step {}", only.label)),
        [first, .., last] => Some(format!("steps {}-{}", first.label, last.label)),
    }
}

fn seconds(milliseconds: u64) -> String {
    format!("{}.{} s", milliseconds / 1000, milliseconds % 1000 / 100)
}
