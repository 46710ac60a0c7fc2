//! One reply for many steps: how far they got, what each had to say, and the page at the end.

use page_tree::{clip, quote};
use pwproxy_sdk::parts::{CODE, Look, Page, Part, Screen, TREE};
use pwproxy_sdk::{Reply, Result};

use super::outcome::{Answered, Outcome, Stop};
use super::plan::Planned;
use super::progress;
use super::runner::{is_look, news};
use crate::scenario::UNIQUE;

/// So that one long result cannot push the others, and the page, out of the budget.
const MAX_STEP_BYTES: usize = 2000;

pub fn reply(plan: &[Planned], outcome: &Outcome, success: &str) -> Result<Reply> {
    let reply = Reply::new(match &outcome.stop {
        Some(stop) => stopped(plan, stop, outcome),
        None => success.into(),
    });
    reply.set_error(outcome.stop.is_some());
    for line in unique_values(&plan[..outcome.stop.as_ref().map_or(plan.len(), |it| it.index + 1)])
    {
        reply.append_text(&line);
    }
    // First, since a budget leaves out the last images.
    if let Some(screenshot) = &outcome.screenshot {
        reply.add_block(screenshot)?;
    }

    // The page is shown further out, and only once: a look is answered if no step acts after it.
    let last_with_page = outcome.answers.iter().rfind(|it| it.reply.has_part(Page::NAME));
    let look = last_with_page.filter(|it| outcome.stop.is_none() && is_look(&plan[it.index].step));
    for answer in outcome.answers.iter().filter(|answer| !answer.reply.is_error()) {
        let is_shown = look.is_some_and(|look| look.index == answer.index);
        if let Some(text) = result(&plan[answer.index], answer, is_shown) {
            reply.append_text(&text);
        }
    }
    if !outcome.notices.is_empty() {
        reply.append_text(&outcome.notices.join("\n"));
    }
    copy_images_and_code(outcome, &reply)?;

    for name in [Page::NAME, TREE, Screen::NAME] {
        if let Some(part) = outcome.latest.as_ref().and_then(|latest| latest.part(name)) {
            reply.set_part(name, &part);
        }
    }
    // Whoever takes over from a replay has seen none of its pages, so a diff would say little.
    let hands_back =
        (outcome.stop.as_ref()).is_some_and(|stop| plan[stop.index].replayed().is_some());
    let gathered = last_with_page.filter(|it| plan[it.index].step.tool() == "browser_scroll");
    let look =
        look.or(gathered).and_then(|it| it.reply.get::<Look>()).or(hands_back.then(Look::default));
    if let Some(look) = look.filter(|_| reply.has_part(TREE)) {
        reply.put(&look)?;
    }
    Ok(reply)
}

fn stopped(plan: &[Planned], stop: &Stop, outcome: &Outcome) -> String {
    let mut lines = vec![progress::how_far(plan, stop)];
    // Before the reason, which may be long enough to be cut.
    lines.extend(progress::how_to_go_on(plan, stop));
    let place = progress::line(plan, stop).map(|line| format!("Line {line}: "));
    lines.push(place.unwrap_or_default() + &progress::reason(stop, outcome));
    lines.join("\n")
}

/// What a run that goes on must be given, and what names the things that this one has made.
fn unique_values(begun: &[Planned]) -> Vec<String> {
    let values = begun.iter().filter_map(|planned| planned.replayed()?.unique.as_deref());
    let mut lines = Vec::from_iter(
        values.map(|value| format!("The parameter `{UNIQUE}` was {}.", quote(value))),
    );
    lines.dedup();
    lines
}

fn result(planned: &Planned, answer: &Answered, is_shown: bool) -> Option<String> {
    let whole = news(&answer.reply);
    let mut text = match &answer.ref_id {
        Some(ref_id) if !is_shown && clip(&whole, MAX_STEP_BYTES) != whole => format!(
            "{}\n({} bytes in all: get_content(ref_id=\"{ref_id}\"))",
            clip(&whole, MAX_STEP_BYTES),
            whole.len()
        ),
        _ => whole.trim().into(),
    };
    if is_look(&planned.step) && !is_shown && text.is_empty() {
        let ref_id = answer.ref_id.as_ref()?;
        let search = answer.reply.get::<Look>().and_then(|look| look.search);
        let rest = search.map_or("view=\"full\"".into(), |it| format!("search_for={}", quote(&it)));
        text = format!("its result is left out. Read it: get_content(ref_id=\"{ref_id}\", {rest})");
    }
    (!text.is_empty()).then(|| format!("Step {}: {text}", planned.label))
}

fn copy_images_and_code(outcome: &Outcome, reply: &Reply) -> Result<()> {
    let mut code = Vec::new();
    for answer in &outcome.answers {
        code.extend(answer.reply.part(CODE));
        let blocks = (0..).zip(answer.reply.blocks()).filter(|(_, block)| block.kind != "text");
        for block in blocks.filter_map(|(index, _)| answer.reply.block(index)) {
            reply.add_block(&block)?;
        }
    }
    if !code.is_empty() {
        reply.set_part(CODE, &code.join("\n"));
    }
    Ok(())
}
