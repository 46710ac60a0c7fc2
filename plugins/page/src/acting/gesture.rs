//! Drives one of the reader's gestures: it says when to wait and where each input goes, and the call's
//! own tool makes the input. So a policy that allows the tool allows all that it takes.

use pwproxy_sdk::parts::CODE;
use pwproxy_sdk::script::{self, Failure};
use pwproxy_sdk::{Value, json};
use serde::Deserialize;

use super::declined::Reason;
use super::{Attempt, Declined, Halt, Outgoing};
use crate::PagePlugin;
use crate::refs::Node;
use crate::targets::MappedRef;

/// After an input that only prepares the next, such as the click that opens a list.
const BRIEF_WAIT_MS: u64 = 100;

/// A target that the reader has a node for.
pub struct Aim {
    pub pointer: String,
    pub node: Node,
    /// None for a selector, which promises nothing.
    pub mapped: Option<MappedRef>,
}

pub struct Gesture<'a> {
    /// Without one, it is for what has the focus in `frame`.
    pub aim: Option<&'a Aim>,
    pub frame: u32,
    pub end: Option<&'a Aim>,
    pub intent: Value,
    /// For upstream, if not the call's own.
    pub arguments: Option<Value>,
    /// Where the target goes in those. Upstream has no place for that of a key.
    pub pointer: Option<&'a str>,
    /// Set if more input of the same call follows.
    pub brief_wait_ms: Option<u64>,
}

impl<'a> Gesture<'a> {
    pub fn on(aim: &'a Aim, intent: Value) -> Self {
        let (frame, pointer) = (aim.node.frame, Some(&*aim.pointer));
        Self {
            aim: Some(aim),
            frame,
            end: None,
            intent,
            arguments: None,
            pointer,
            brief_wait_ms: None,
        }
    }

    /// For what has the focus in a frame, or lies at a point of it.
    pub fn in_frame(frame: u32, intent: Value) -> Self {
        Self {
            aim: None,
            frame,
            end: None,
            intent,
            arguments: None,
            pointer: None,
            brief_wait_ms: None,
        }
    }

    pub(super) fn opening(&self) -> Value {
        let mut intent = self.intent.clone();
        if let Some(Aim { node, mapped, .. }) = self.aim {
            (intent["id"], intent["instance"]) = (node.id.into(), node.instance.as_str().into());
            intent["isChecked"] = mapped.is_some().into();
        }
        intent
    }
}

/// What became of a field.
#[derive(Default, Deserialize)]
pub struct Outcome {
    pub did: Option<String>,
    pub value: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Step {
    Pause(u32),
    Input {
        targets: Vec<String>,
        is_last: bool,
        #[serde(default)]
        healed: bool,
    },
    Done(Outcome),
    Refused(Reason),
}

impl PagePlugin {
    pub(super) fn perform(
        &mut self,
        outgoing: &mut Outgoing,
        gesture: Gesture,
    ) -> Result<(Attempt, Outcome), Halt> {
        let mut attempt = Attempt::default();
        let mut opening = gesture.opening();
        opening["binding"] = json!(outgoing.binding());
        let mut answer = self.reader.ask(gesture.frame, "begin", &opening, false);
        loop {
            let (document, step) = match answer {
                Ok((status, Some(step))) => (status.document, step),
                // The input has opened a dialog, or taken the page or its frame away.
                _ if attempt.reply.is_some() => return Ok((attempt, Outcome::default())),
                Ok((status, None)) => return Err(gone(gesture.aim, Some(&status.document))),
                Err(failure) => return Err(self.halt(failure, gesture.aim)),
            };
            match step {
                Step::Done(outcome) => return Ok((attempt, outcome)),
                Step::Pause(milliseconds) => _ = script::pause(milliseconds),
                Step::Refused(reason) => {
                    let aim = if reason.is_of_end { gesture.end } else { gesture.aim };
                    // An input that the guard stopped has done nothing.
                    attempt.has_acted = attempt.reply.take().is_some() && reason.has_acted;
                    attempt.declined = Some(Declined::of(reason, aim, gesture.frame, &document));
                    return Ok((attempt, Outcome::default()));
                }
                Step::Input { targets, is_last, healed } => {
                    if let Some(mapped) =
                        gesture.aim.and_then(|it| it.mapped.as_ref()).filter(|_| healed)
                    {
                        pwproxy_sdk::log::count("healed", 1);
                        attempt.lines.push(format!(
                            "Healed stale ref {}: its element was redrawn.",
                            mapped.ours
                        ));
                    }
                    if !self.make_input(outgoing, &gesture, targets, is_last, &mut attempt)? {
                        _ = self.reader.ask::<Value>(gesture.frame, "cancel", &Value::Null, false);
                        return Ok((attempt, Outcome::default()));
                    }
                }
            }
            answer = self.reader.ask(gesture.frame, "step", &Value::Null, false);
        }
    }

    /// Says whether upstream could make it.
    fn make_input(
        &mut self,
        outgoing: &mut Outgoing,
        gesture: &Gesture,
        targets: Vec<String>,
        is_last: bool,
        attempt: &mut Attempt,
    ) -> Result<bool, Halt> {
        let mut arguments = gesture.arguments.clone().unwrap_or_else(|| outgoing.arguments());
        let pointers = gesture.pointer.into_iter().chain(gesture.end.map(|it| &*it.pointer));
        for (pointer, target) in pointers.zip(targets) {
            match arguments.pointer_mut(pointer) {
                Some(place) => *place = target.into(),
                None => arguments[&pointer[1..]] = target.into(),
            }
        }
        let brief_wait_ms = gesture.brief_wait_ms.or((!is_last).then_some(BRIEF_WAIT_MS));
        let reply = outgoing.send(&arguments, brief_wait_ms)?;
        let went_well = !reply.is_error();
        attempt.follow(outgoing.call, Attempt::of(reply));
        Ok(went_well)
    }

    /// What upstream takes for a target whose promise holds.
    pub(super) fn name(&mut self, aim: &Aim, mut intent: Value) -> Result<String, Halt> {
        intent["gesture"] = json!("name");
        match self.reader.ask(aim.node.frame, "begin", &Gesture::on(aim, intent).opening(), false) {
            Ok((_, Some(Step::Input { mut targets, .. }))) if !targets.is_empty() => {
                Ok(targets.remove(0))
            }
            Ok((status, Some(Step::Refused(reason)))) => {
                Err(Declined::of(reason, Some(aim), aim.node.frame, &status.document).into())
            }
            Ok((status, _)) => Err(gone(Some(aim), Some(&status.document))),
            Err(failure) => Err(self.halt(failure, Some(aim))),
        }
    }

    /// What it means for a call that the reader could not be asked.
    pub(super) fn halt(&mut self, failure: Failure, aim: Option<&Aim>) -> Halt {
        let has_ref = aim.is_some_and(|it| it.mapped.is_some());
        match failure {
            Failure::Blocked => String::from(crate::action::BLOCKED).into(),
            Failure::Abandoned => {
                String::from("The call was cancelled or timed out, so it went no further.").into()
            }
            Failure::Stuck => {
                self.current_tab.was_stuck = true;
                String::from("Nothing was done.").into()
            }
            Failure::Absent if has_ref => gone(aim, None),
            Failure::Failed(reason) if has_ref => {
                self.reader.note_obstacle(reason);
                String::from("Nothing was done: the page could not be read. Try browser_snapshot.")
                    .into()
            }
            _ => Halt::NoReader,
        }
    }
}

fn gone(aim: Option<&Aim>, document: Option<&str>) -> Halt {
    aim.map_or(Halt::NoReader, |aim| aim.gone(document).into())
}

impl Attempt {
    /// Goes on with a later part of the same call.
    pub(super) fn follow(&mut self, call: &pwproxy_sdk::Call, mut later: Self) {
        if let Some(earlier) = self.reply.take_if(|_| later.reply.is_some()) {
            crate::action::keep_code(call, &earlier);
            self.code.extend(earlier.part(CODE));
        }
        self.has_acted |= later.has_acted;
        self.has_failed |= later.has_failed;
        self.lines.append(&mut later.lines);
        self.code.append(&mut later.code);
        self.reply = later.reply.or(self.reply.take());
        self.declined = self.declined.take().or(later.declined);
    }
}
