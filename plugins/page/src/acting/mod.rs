//! Carries out a call that is no look: through the reader's gestures where it can, and else as it came.

mod declined;
mod form;
mod gesture;
mod keys;
mod picture;
mod preview;
mod scroll;
mod wait;

use pwproxy_sdk::browser::{self, Chore};
use pwproxy_sdk::parts::Refusal;
use pwproxy_sdk::{Call, Next, Reply, Result, Value, hints, json};

pub use self::declined::Declined;
use self::gesture::{Aim, Gesture};
use crate::refs::{Element, Node};
use crate::targets::{self, MappedRef};
use crate::{PagePlugin, tools};

/// What came of a call, before the page is read.
#[derive(Default)]
pub struct Attempt {
    /// Upstream's answer to the last input, if there was one.
    pub reply: Option<Reply>,
    /// Our own lines, which come first.
    pub lines: Vec<String>,
    /// The Playwright code of the inputs before the last.
    pub code: Vec<String>,
    pub declined: Option<Declined>,
    pub has_failed: bool,
    /// Whether the page was touched, although there is no reply.
    pub has_acted: bool,
    /// The frame in which a list was gathered.
    pub gathered: Option<u32>,
}

impl Attempt {
    fn of(reply: Reply) -> Self {
        Self { reply: Some(reply), ..Self::default() }
    }

    fn failed(sentence: impl Into<String>) -> Self {
        Self { lines: vec![sentence.into()], has_failed: true, ..Self::default() }
    }

    fn declined(declined: Declined) -> Self {
        Self { declined: Some(declined), ..Self::default() }
    }

    pub fn went_well(&self) -> bool {
        !self.has_failed
            && self.declined.is_none()
            && !self.reply.as_ref().is_some_and(Reply::is_error)
    }
}

/// A call on its way to upstream.
pub struct Outgoing<'a> {
    pub call: &'a Call,
    pub next: &'a mut dyn Next,
    pub mapped: &'a [MappedRef],
    /// Whether this plugin reads the page afterwards, in upstream's place.
    pub takes_snapshot: bool,
}

impl Outgoing<'_> {
    /// Its arguments as upstream takes them.
    fn arguments(&self) -> Value {
        targets::for_upstream(
            tools::for_upstream(self.call.tool(), self.call.arguments()),
            self.mapped,
        )
    }

    /// With `brief_wait_ms`, more input is to follow.
    fn send(&mut self, arguments: &Value, brief_wait_ms: Option<u64>) -> Result<Reply> {
        let is_changed = arguments != self.call.arguments() || brief_wait_ms.is_some();
        let rewritten = is_changed.then(|| self.call.with_arguments(arguments)).transpose()?;
        let call = rewritten.as_ref().unwrap_or(self.call);
        if self.takes_snapshot {
            // If this fails, upstream links a snapshot file, which is read afterwards.
            _ = browser::take_over(call, Chore::Snapshot);
        }
        if let Some(milliseconds) = brief_wait_ms {
            call.set_hint(hints::BRIEF_WAIT, &milliseconds.to_string());
        }
        Ok(self.next.run(call))
    }

    /// Without the reader, upstream can do only what it knows.
    fn send_as_it_came(&mut self) -> Result<Attempt> {
        if self.binding().is_some() {
            return Ok(Attempt::failed(preview::UNCHECKED));
        }
        match tools::first_added(self.call.tool(), self.call.arguments()) {
            Some(name) => Ok(Attempt::failed(format!(
                "Nothing was done. Either no page is open, the target matches nothing, or `{name}` is not supported here."
            ))),
            None => self.send(&self.arguments(), None).map(Attempt::of),
        }
    }
}

/// Why a call ends early.
pub enum Halt {
    With(Box<Attempt>),
    /// The reader cannot help, so upstream gets the call as it came.
    NoReader,
    Fault(pwproxy_sdk::Error),
}

impl From<String> for Halt {
    fn from(problem: String) -> Self {
        Self::With(Box::new(Attempt::failed(problem)))
    }
}

impl From<Declined> for Halt {
    fn from(declined: Declined) -> Self {
        Self::With(Box::new(Attempt::declined(declined)))
    }
}

impl From<pwproxy_sdk::Error> for Halt {
    fn from(error: pwproxy_sdk::Error) -> Self {
        Self::Fault(error)
    }
}

impl PagePlugin {
    pub fn attempt(&mut self, outgoing: &mut Outgoing) -> Result<Attempt> {
        let attempt = match outgoing.call.tool().strip_prefix("browser_").unwrap_or_default() {
            "scroll" => self.scroll(outgoing),
            "wait_for" => self.wait(outgoing),
            "fill_form" => self.fill_form(outgoing),
            "press_key" => self.press_key(outgoing),
            "type" => self.type_text(outgoing),
            "take_screenshot" => self.take_picture(outgoing),
            "drag" => self.drag(outgoing),
            "mouse_click_xy" if outgoing.binding().is_some() => self.press_at_point(outgoing),
            tool => self.act_on_target(tool, outgoing),
        };
        match attempt {
            Ok(attempt) => Ok(attempt),
            Err(Halt::With(attempt)) => Ok(*attempt),
            Err(Halt::NoReader) => outgoing.send_as_it_came(),
            Err(Halt::Fault(error)) => Err(error),
        }
    }

    /// The reader's node for the target at a pointer, if there is a target.
    fn aim(&mut self, outgoing: &Outgoing, pointer: &str) -> Result<Option<Aim>, Halt> {
        let target = outgoing.call.arguments().pointer(pointer).and_then(Value::as_str);
        let Some(target) = target.filter(|it| !it.trim().is_empty()) else { return Ok(None) };
        let pointer = pointer.to_owned();
        if let Some(mapped) = outgoing.mapped.iter().find(|it| it.pointer == pointer) {
            let Element::Reader(node) = mapped.element.clone() else { return Err(Halt::NoReader) };
            return Ok(Some(Aim { pointer, node, mapped: Some(mapped.clone()) }));
        }
        // Upstream says best why a selector is no good.
        let mut selected = self.select(target).filter(|it| !it.is_empty()).ok_or(Halt::NoReader)?;
        match selected.len() {
            1 => Ok(Some(Aim { pointer, node: selected.remove(0).element, mapped: None })),
            _ => Err(Declined::Ambiguous { pointer, selected }.into()),
        }
    }

    fn act_on_target(&mut self, tool: &str, outgoing: &mut Outgoing) -> Result<Attempt, Halt> {
        let arguments = outgoing.call.arguments();
        let intent = match tool {
            "click" | "hover" => {
                json!({ "gesture": tool, "offset": tools::offset(arguments, "offset")? })
            }
            "select_option" => json!({ "gesture": "select", "values": arguments["values"] }),
            _ if outgoing.binding().is_some() && tool != "drop" => return Err(Halt::NoReader),
            // Any other tool finds a selector by itself.
            _ if outgoing.mapped.is_empty() && outgoing.binding().is_none() => {
                return Err(Halt::NoReader);
            }
            _ => json!({ "gesture": "name", "isExact": tool == "generate_locator" }),
        };
        let aim = self.aim(outgoing, "/target")?.ok_or(Halt::NoReader)?;
        if matches!(tool, "click" | "hover") {
            self.reach_frame_of(outgoing, &aim)?;
        }
        Ok(self.perform(outgoing, Gesture::on(&aim, intent))?.0)
    }

    /// A frame's reader cannot see what covers the frame, so the one around it is asked.
    fn reach_frame_of(&mut self, outgoing: &mut Outgoing, aim: &Aim) -> Result<(), Halt> {
        let owner = self.refs.latest().and_then(|document| {
            document.frames.iter().find_map(|(&frame, it)| {
                let child = it.children.iter().find(|child| child.frame == Some(aim.node.frame))?;
                Some(Node { frame, instance: it.instance.clone(), id: child.id })
            })
        });
        let Some(node) = owner else { return Ok(()) };
        let owner = Aim { pointer: aim.pointer.clone(), node, mapped: None };
        self.reach_frame_of(outgoing, &owner)?;
        match self.perform(outgoing, Gesture::on(&owner, json!({ "gesture": "reach" })))?.0.declined
        {
            Some(Declined::Unready { pointer, frame, reason, .. }) => {
                let reference = aim.mapped.as_ref().map(|it| it.ours.clone());
                Err(Declined::Unready { pointer, reference, frame, reason }.into())
            }
            _ => Ok(()),
        }
    }

    fn drag(&mut self, outgoing: &mut Outgoing) -> Result<Attempt, Halt> {
        let arguments = outgoing.call.arguments();
        let (from, to) =
            (tools::offset(arguments, "startOffset")?, tools::offset(arguments, "endOffset")?);
        let start = self.aim(outgoing, "/startTarget")?.ok_or(Halt::NoReader)?;
        let end = self.aim(outgoing, "/endTarget")?.ok_or(Halt::NoReader)?;
        if (start.node.frame, &start.node.instance) == (end.node.frame, &end.node.instance) {
            let ending =
                json!({ "id": end.node.id, "isChecked": end.mapped.is_some(), "offset": to });
            let gesture =
                Gesture::on(&start, json!({ "gesture": "drag", "offset": from, "end": ending }));
            return Ok(self.perform(outgoing, Gesture { end: Some(&end), ..gesture })?.0);
        }
        // No one reader sees both ends, so each is checked, and Playwright does the rest.
        let mut arguments = outgoing.arguments();
        arguments["endTarget"] =
            self.name(&end, json!({ "offset": to, "binding": outgoing.binding() }))?.into();
        let gesture = Gesture::on(&start, json!({ "gesture": "name", "offset": from }));
        Ok(self.perform(outgoing, Gesture { arguments: Some(arguments), ..gesture })?.0)
    }
}

impl Aim {
    fn gone(&self, document: Option<&str>) -> Declined {
        match &self.mapped {
            Some(mapped) if document == Some(&mapped.document) => {
                Declined::Unusable(mapped.unusable(Refusal::Stale))
            }
            Some(mapped) => Declined::Unusable(mapped.unusable(Refusal::Elsewhere)),
            None => Declined::Vanished { pointer: self.pointer.clone() },
        }
    }
}
