//! `browser_type` and `browser_press_key`.

use pwproxy_sdk::script::TOP;
use pwproxy_sdk::{Value, json};

use super::gesture::Gesture;
use super::{Attempt, Halt, Outgoing};
use crate::{PagePlugin, tools};

const MOST_REPEATS: f64 = 200.0;

impl PagePlugin {
    pub(super) fn type_text(&mut self, outgoing: &mut Outgoing) -> Result<Attempt, Halt> {
        let given = outgoing.call.arguments();
        let aim = self.aim(outgoing, "/target")?;
        if tools::is_given(&given["caret"]) {
            // Key by key, Playwright leaves what is there.
            let mut arguments = outgoing.arguments();
            arguments["slowly"] = true.into();
            let frame = match &aim {
                Some(aim) => aim.node.frame,
                None => self.focused_frame()?,
            };
            let (intent, arguments) = (json!({ "gesture": "caret" }), Some(arguments));
            let pointer = Some("/target");
            let gesture = Gesture {
                aim: aim.as_ref(),
                frame,
                end: None,
                intent,
                arguments,
                pointer,
                brief_wait_ms: None,
            };
            return Ok(self.perform(outgoing, gesture)?.0);
        }
        let aim = aim.ok_or_else(|| {
            String::from("browser_type needs a `target`, or `caret` to type where the focus is.")
        })?;
        let intent =
            json!({ "gesture": "type", "text": given["text"], "submits": given["submit"] });
        let (mut attempt, outcome) = self.perform(outgoing, Gesture::on(&aim, intent))?;
        if outcome.did.as_deref() == Some("moved") {
            let (said, is_taken) = outcome.words(given["text"].as_str().unwrap_or_default());
            attempt.lines.push(format!("The slider {}{said}.", if is_taken { "was " } else { "" }));
            attempt.has_failed |= !is_taken;
        }
        Ok(attempt)
    }

    pub(super) fn focused_frame(&mut self) -> Result<u32, Halt> {
        let frames = self.reader.ask_all::<Option<u32>>("focus", |_| Value::Null);
        Ok(frames
            .map_err(|it| self.halt(it, None))?
            .into_iter()
            .flatten()
            .next_back()
            .unwrap_or(TOP))
    }

    pub(super) fn press_key(&mut self, outgoing: &mut Outgoing) -> Result<Attempt, Halt> {
        let mut left = tools::number(outgoing.call.arguments(), "repeat", 1.0, MOST_REPEATS)?
            .unwrap_or(1.0) as u32;
        let brief_wait = |left: u32| (left > 0).then_some(0);
        let mut attempt = Attempt::default();
        if let Some(aim) = self.aim(outgoing, "/target")? {
            left -= 1;
            let gesture = Gesture::on(&aim, json!({ "gesture": "key" }));
            attempt = self
                .perform(
                    outgoing,
                    Gesture { pointer: None, brief_wait_ms: brief_wait(left), ..gesture },
                )?
                .0;
        }
        while left > 0 && attempt.went_well() {
            left -= 1;
            // One press may move the focus to something that no policy has seen.
            let later = if outgoing.binding().is_some_and(|it| it.keys.can_press()) {
                let gesture = Gesture::in_frame(self.focused_frame()?, json!({ "gesture": "key" }));
                self.perform(outgoing, Gesture { brief_wait_ms: brief_wait(left), ..gesture })?.0
            } else {
                Attempt::of(outgoing.send(&outgoing.arguments(), brief_wait(left))?)
            };
            attempt.follow(outgoing.call, later);
        }
        Ok(attempt)
    }
}
