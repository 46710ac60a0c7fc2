//! Every call but a look: carry it out, read the page, and say tersely what came of it.

use page_tree::defuse;
use pwproxy_sdk::browser::Status;
use pwproxy_sdk::parts::{CODE, Look, Refusal};
use pwproxy_sdk::{Call, Next, Reply, Result, Value, hints, json, log, session};

use crate::acting::{Attempt, Outgoing};
use crate::capture::{Capture, attach_status};
use crate::reader::ReadOptions;
use crate::sections::{self, Expected, Sections};
use crate::targets::{self, MappedRef};
use crate::{PagePlugin, error_text, notices, stuck, tools};

pub const BLOCKED: &str = "Nothing was done: a dialog or file chooser blocks the page.";
const VANISHED: &str = "Outcome unknown: the browser or its last tab went away while this call was running. \
    It was not repeated. Check whether it took effect before you try it again.";

impl PagePlugin {
    pub fn act(&mut self, call: &Call, next: &mut dyn Next) -> Result<Reply> {
        let mapped = match self.map_targets(call) {
            Ok(mapped) => mapped,
            Err(unusable) => return unusable.reply(),
        };
        if self.current_tab.was_stuck
            && stuck::needs_the_page(call)
            && self.current_tab.check_stuck()
        {
            return Ok(stuck::refusal());
        }
        let changes_page = !tool_arguments::only_reads(call.tool(), call.arguments());
        // With no look between two calls, the reader has to be told what is whose doing.
        if changes_page
            && call.hint(hints::NO_SNAPSHOT).is_some()
            && mapped.is_empty()
            && !leaves_document(call.tool())
        {
            self.mark(false);
        }
        // An older upstream takes a snapshot even after a read, and would wait for a stuck page.
        let takes_snapshot = changes_page || self.current_tab.was_stuck;
        let began = session::now();
        let attempt =
            self.attempt(&mut Outgoing { call, next, mapped: &mapped, takes_snapshot })?;
        let was_slow = session::now().saturating_sub(began) >= stuck::SUSPICIOUS_MS;
        self.report(call, next, &mapped, attempt, was_slow)
    }

    fn mark(&mut self, is_effect: bool) {
        _ = self.reader.ask_all::<Value>("mark", |_| json!({ "isEffect": is_effect }));
    }

    fn report(
        &mut self,
        call: &Call,
        next: &mut dyn Next,
        mapped: &[MappedRef],
        mut attempt: Attempt,
        was_slow: bool,
    ) -> Result<Reply> {
        let is_upstreams = attempt.reply.is_some();
        let reply = attempt.reply.take().unwrap_or_else(|| Reply::new(""));
        let changes_page = !tool_arguments::only_reads(call.tool(), call.arguments());
        let text = reply.text();
        // After a read, upstream's own sections show whether there is anything to ask about.
        let is_plain = !changes_page
            && self.current_tab.has_channel
            && is_upstreams
            && !sections::mentions_page(&text);
        let mut status = if is_plain { None } else { self.current_tab.status() };
        let sections = match Sections::read(&text, expected(call, &reply, status.as_ref())) {
            Some(sections) => sections,
            // The host has refused the call or given up on it, and the page may still be busy.
            None if reply.is_error() => return Ok(reply),
            None => Sections { body: &text, ..Sections::default() },
        };
        let mut lines = std::mem::take(&mut attempt.lines);
        lines.append(&mut outcome(&reply, &sections, mapped)?);
        if lines.is_empty() && call.tool() == "browser_network_requests" {
            lines.push("No requests to list.".into());
        }
        if !attempt.code.is_empty() {
            attempt.code.extend(reply.part(CODE));
            reply.set_part(CODE, &attempt.code.join("\n"));
        }
        let was_rejected = is_rejection(&reply, &sections);
        let has_acted = attempt.has_acted || is_upstreams && !was_rejected;
        reply.set_error(reply.is_error() || attempt.has_failed || attempt.declined.is_some());

        // A click returns before the load that it starts, so the host has not seen the browser die in it.
        let had_page = self.current_tab.has_channel && !mapped.is_empty();
        if changes_page && has_acted && had_page && status.is_none() && !reply.is_error() {
            reply.set_error(true);
            lines.push(VANISHED.into());
        }

        let mut has_tree = false;
        let is_suspect = self.current_tab.was_stuck || was_slow || reply.is_error() && is_upstreams;
        if is_suspect && self.current_tab.check_stuck() {
            lines.push(stuck::NOTICE.into());
            status.iter().try_for_each(|status| attach_status(&reply, status))?;
        } else if changes_page && has_acted || attempt.declined.is_some() {
            let is_wanted = call.hint(hints::NO_SNAPSHOT).is_none() || attempt.declined.is_some();
            let options = ReadOptions {
                is_effect: has_acted && !only_pauses(call),
                // The agent gets an error in place of a reply that is late.
                is_told: attempt.gathered.is_none() && call.time_left() > 0,
                gathered: attempt.gathered,
                ..ReadOptions::default()
            };
            if !is_wanted && !leaves_document(call.tool()) {
                self.mark(options.is_effect);
            }
            let wish = is_wanted.then_some(options);
            let found = self.after(call, reply.is_error(), &sections, status.take(), wish, next)?;
            if let Some(capture) =
                found.inspect_err(|notice| lines.push((*notice).into())).unwrap_or_default()
            {
                has_tree = self.attach(&reply, &capture)?;
                if let Some(list) = capture.list {
                    reply.put(&Look {
                        target: Some(format!("e{list}")),
                        brief: true,
                        ..Look::default()
                    })?;
                }
                status = Some(capture.status);
            }
        }
        if let Some(declined) = &attempt.declined {
            let part = declined.part();
            log::count("refused", u32::from(part.reason != Refusal::Unready));
            reply.put(&part)?;
            lines.push(declined.sentence(&mut self.refs));
            lines.splice(..0, (!has_acted).then(|| "Nothing was done.".into()));
        }
        lines.extend(self.surroundings(call, status.as_ref(), &sections));
        if lines.is_empty() && !(has_tree && call.hint(hints::RENDERS_PAGE).is_some()) {
            lines.push("Done.".into());
        }
        reply.set_text(&lines.join("\n"));
        Ok(reply)
    }

    /// The page after an action, with its tree if that is wished for. The inner error is a line for the
    /// reply: the action has run.
    fn after(
        &mut self,
        call: &Call,
        has_failed: bool,
        sections: &Sections,
        status: Option<Status>,
        wish: Option<ReadOptions>,
        next: &mut dyn Next,
    ) -> Result<Result<Option<Capture>, &'static str>> {
        if !self.current_tab.has_channel && leaves_document(call.tool()) {
            self.current_tab.forget_page();
        }
        // The file is read even so, because that removes it.
        let linked = self.current_tab.read(sections);
        if let Some(status) = status {
            let Some(options) = wish else { return Ok(Ok(Some(Capture::without_tree(status)))) };
            return Ok(self.capture(options).map_err(|reason| {
                if self.current_tab.check_stuck() {
                    return stuck::NOTICE;
                }
                log::warn(format!("no snapshot after {}: {reason}", call.tool()));
                "The page could not be read afterwards. Try browser_snapshot."
            }));
        }
        // Asking upstream would start a browser that has just been closed.
        let is_open = !self.current_tab.has_channel && !sections.body.starts_with("No open tabs.");
        let asks = linked.is_none()
            && wish.is_some()
            && is_open
            && !has_failed
            && sections.modal.is_empty();
        let snapshot =
            if asks { self.current_tab.ask_upstream(call, &json!({}), next)?.1 } else { linked };
        Ok(Ok(snapshot.map(|it| self.adopt(it))))
    }

    /// Lines about what is open, and what has happened beside the page.
    pub fn surroundings(
        &mut self,
        call: &Call,
        status: Option<&Status>,
        sections: &Sections,
    ) -> Vec<String> {
        let status = status.filter(|_| self.current_tab.has_channel);
        let mut lines: Vec<String> =
            status.iter().flat_map(|it| &it.modals).map(notices::modal).collect();
        // The text of a plugin's own look may never be shown, so news waits for the next call.
        let is_shown = call.tool() != "browser_snapshot" || call.parent().is_none();
        if is_shown && self.current_tab.has_channel {
            lines.extend(self.notices.news(status, call.tool() == "browser_tabs"));
        }
        lines.extend(notices::from_upstream(sections, self.current_tab.has_channel));
        lines
    }
}

/// What changes while the agent merely lets time pass is none of its doing.
fn only_pauses(call: &Call) -> bool {
    let awaits = |name: &&str| tools::is_given(&call.arguments()[name]);
    call.tool() == "browser_wait_for" && !["text", "textGone", "quiet"].iter().any(awaits)
}

pub fn expected<'a>(call: &'a Call, reply: &Reply, status: Option<&'a Status>) -> Expected<'a> {
    Expected {
        tool: call.tool(),
        is_error: reply.is_error(),
        modal: status.map(|it| !it.modals.is_empty()),
        url: status.map(|it| it.url.as_str()),
    }
}

/// Puts the code that upstream echoed on its reply, as a part.
pub fn keep_code(call: &Call, reply: &Reply) {
    let text = reply.text();
    if let Some(sections) =
        Sections::read(&text, expected(call, reply, None)).filter(|it| !it.code.is_empty())
    {
        reply.set_part(CODE, sections.code);
    }
}

/// What a failed reply of upstream's says, without its noise.
pub fn error_of(call: &Call, reply: &Reply) -> String {
    let text = reply.text();
    defuse(&error_text::trim(
        Sections::read(&text, expected(call, reply, None)).map_or(&text, |it| it.body),
    ))
}

/// The result or the error, as lines. The code and a refusal go on the reply as parts.
pub fn outcome(reply: &Reply, sections: &Sections, mapped: &[MappedRef]) -> Result<Vec<String>> {
    let said = if !reply.is_error() {
        if !sections.code.is_empty() {
            reply.set_part(CODE, sections.code);
        }
        defuse(sections.body)
    } else if let Some(unusable) = targets::not_found(sections.body, mapped) {
        reply.put(&unusable.part())?;
        format!("Nothing was done.\n{}", unusable.sentence())
    } else if is_blocked(sections) {
        BLOCKED.into()
    } else {
        defuse(&targets::with_our_refs(&error_text::trim(sections.body), mapped))
    };
    let lines = [sections.preamble.into(), said, defuse(sections.closed)];
    let mut lines: Vec<String> = lines.into_iter().filter(|it| !it.is_empty()).collect();
    if lines.is_empty() && reply.is_error() {
        lines.push("The call failed, and gave no reason.".into());
    }
    Ok(lines)
}

fn is_blocked(sections: &Sections) -> bool {
    sections.body.starts_with("Error: Tool \"")
        && sections.body.ends_with("does not handle the modal state.")
}

/// Whether upstream turned the call down before it touched the page.
fn is_rejection(reply: &Reply, sections: &Sections) -> bool {
    let starts = ["Invalid arguments for tool ", "Tool \"", "Error: The tool \""];
    reply.is_error()
        && (is_blocked(sections) || starts.iter().any(|it| sections.body.starts_with(it)))
}

fn leaves_document(tool: &str) -> bool {
    tool.starts_with("browser_navigate")
        || matches!(tool, "browser_reload" | "browser_tabs" | "browser_close")
}
