//! Every call but a look: run it, take the snapshot, and say tersely what came of it.

use page_tree::defuse;
use pwproxy_sdk::browser::{self, Chore, Snapshot, Status};
use pwproxy_sdk::parts::CODE;
use pwproxy_sdk::{Call, Next, Reply, Result, hints, json, log, session};

use crate::capture::attach_status;
use crate::sections::{self, Expected, Sections};
use crate::targets::{self, Mapped};
use crate::{PagePlugin, error_text, notices, stuck};

impl PagePlugin {
    pub fn act(&mut self, call: Call, next: &mut dyn Next) -> Result<Reply> {
        let mapped = match self.map_targets(&call) {
            Ok(mapped) => mapped,
            Err(unusable) => return unusable.reply(),
        };
        if self.camera.was_stuck && stuck::needs_the_page(&call) && self.camera.check_stuck() {
            return Ok(stuck::refusal());
        }
        let call = targets::for_upstream(call, &mapped)?;
        let changes_page = !tool_arguments::only_reads(call.tool(), call.arguments());
        // An older upstream takes a snapshot even after a read, and would wait for a stuck page.
        if changes_page || self.camera.was_stuck {
            // If this fails, upstream links a snapshot file, which is read below.
            _ = browser::take_over(&call, Chore::Snapshot);
            self.camera.token = None;
        }
        let began = session::now();
        let reply = next.run(&call);
        let was_slow = session::now().saturating_sub(began) >= stuck::SUSPICIOUS_MS;

        let text = reply.text();
        // After a read, upstream's own sections show whether there is anything to ask about.
        let is_plain = !changes_page && self.camera.has_channel && !sections::mentions_page(&text);
        let mut status = if is_plain { None } else { self.camera.status() };
        let sections = match Sections::read(&text, expected(&call, &reply, status.as_ref())) {
            Some(sections) => sections,
            // The host has refused the call or given up on it, and the page may still be busy.
            None if reply.is_error() => return Ok(reply),
            None => Sections { body: &text, ..Sections::default() },
        };
        let mut lines = outcome(&reply, &sections, &mapped)?;

        let mut has_tree = false;
        let is_suspect = self.camera.was_stuck || was_slow || reply.is_error();
        if is_suspect && self.camera.check_stuck() {
            lines.push(stuck::NOTICE.into());
            if let Some(status) = &status {
                attach_status(&reply, status)?;
            }
        } else if changes_page && !is_rejection(&reply, &sections) {
            if !reply.is_error() {
                self.refs.note_action(call.tool(), mapped.into_iter().map(|it| it.ours));
            }
            if let Some(snapshot) =
                self.after(&call, &reply, &sections, status.take(), &mut lines, next)?
            {
                has_tree = self.attach(&reply, &snapshot)?.is_some();
                status = Some(snapshot.status);
            }
        }
        lines.extend(self.surroundings(&call, status.as_ref(), &sections));
        if lines.is_empty() && !(has_tree && call.hint(hints::RENDERS_PAGE).is_some()) {
            lines.push("Done.".into());
        }
        reply.set_text(&lines.join("\n"));
        Ok(reply)
    }

    /// The page after an action. A snapshot that fails is noted in `lines`: the action has run.
    fn after(
        &mut self,
        call: &Call,
        reply: &Reply,
        sections: &Sections,
        status: Option<Status>,
        lines: &mut Vec<String>,
        next: &mut dyn Next,
    ) -> Result<Option<Snapshot>> {
        let is_wanted = call.hint(hints::NO_SNAPSHOT).is_none();
        if !self.camera.has_channel && leaves_document(call.tool()) {
            self.camera.forget_page();
        }
        // The file is read even so, because that removes it.
        let linked = self.camera.read(sections);
        if let Some(status) = status {
            if is_wanted {
                match self.camera.shoot(None) {
                    Ok(snapshot) => return Ok(snapshot),
                    Err(_) if self.camera.check_stuck() => lines.push(stuck::NOTICE.into()),
                    Err(reason) => {
                        log::warn(format!("no snapshot after {}: {reason}", call.tool()));
                        lines.push(
                            "The page could not be read afterwards. Try browser_snapshot.".into(),
                        );
                    }
                }
            }
            return Ok(Some(Snapshot { status, tree: None }));
        }
        // Asking upstream would start a browser that has just been closed.
        let is_open = !self.camera.has_channel && !sections.body.starts_with("No open tabs.");
        if linked.is_none()
            && is_wanted
            && is_open
            && !reply.is_error()
            && sections.modal.is_empty()
        {
            return Ok(self.camera.ask_upstream(call, &json!({}), next)?.1);
        }
        Ok(linked)
    }

    /// Lines about what is open, and what has happened beside the page.
    pub fn surroundings(
        &mut self,
        call: &Call,
        status: Option<&Status>,
        sections: &Sections,
    ) -> Vec<String> {
        let status = status.filter(|_| self.camera.has_channel);
        let mut lines: Vec<String> =
            status.iter().flat_map(|it| &it.modals).map(notices::modal).collect();
        // The text of a plugin's own look may never be shown, so news waits for the next call.
        let is_shown = call.tool() != "browser_snapshot" || call.parent().is_none();
        if is_shown && self.camera.has_channel {
            lines.extend(self.notices.news(status, call.tool() == "browser_tabs"));
        }
        lines.extend(notices::from_upstream(sections, self.camera.has_channel));
        lines
    }
}

pub fn expected<'a>(call: &'a Call, reply: &Reply, status: Option<&'a Status>) -> Expected<'a> {
    Expected {
        tool: call.tool(),
        is_error: reply.is_error(),
        modal: status.map(|it| !it.modals.is_empty()),
        url: status.map(|it| it.url.as_str()),
    }
}

/// The result or the error, as lines. The code and a refusal go on the reply as parts.
pub fn outcome(reply: &Reply, sections: &Sections, mapped: &[Mapped]) -> Result<Vec<String>> {
    let said = if !reply.is_error() {
        if !sections.code.is_empty() {
            reply.set_part(CODE, sections.code);
        }
        defuse(sections.body)
    } else if let Some(unusable) = targets::not_found(sections.body, mapped) {
        reply.put(&unusable.part())?;
        unusable.sentence()
    } else if is_blocked(sections) {
        "Nothing was done: a dialog or file chooser blocks the page.".into()
    } else {
        defuse(&targets::with_our_refs(&error_text::trim(sections.body), mapped))
    };
    let lines = [sections.preamble.into(), said, defuse(sections.closed)];
    let mut lines: Vec<String> = lines.into_iter().filter(|it| !it.is_empty()).collect();
    if lines.is_empty() && reply.is_error() {
        lines.push("The call failed, and upstream gave no reason.".into());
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
