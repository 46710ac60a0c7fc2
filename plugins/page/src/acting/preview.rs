//! What a call would act on, for a policy further out, and holding the call to what the policy saw.

use pwproxy_sdk::preview::Preview;
use pwproxy_sdk::script::{Failure, TOP};
use pwproxy_sdk::{Call, Next, Reply, Result, Value, hints, json, serde_json};
use serde::Serialize;

use super::gesture::Gesture;
use super::{Attempt, Halt, Outgoing};
use crate::{PagePlugin, tools};

pub const UNCHECKED: &str = "Nothing was done: the target matched nothing when the policy checked it. Look at the page, and use a ref.";

/// As `reader/acting/foresee.js` takes them.
#[derive(Serialize)]
pub struct Binding {
    marks: Vec<String>,
    pub keys: Keys,
}

/// The keys of a call that can press something.
#[derive(Default, Serialize)]
pub struct Keys {
    enter: bool,
    space: bool,
    chord: bool,
    access: Option<String>,
}

impl Keys {
    fn of(call: &Call) -> Self {
        let arguments = call.arguments();
        let is_set = |name: &str| tools::is_given(&arguments[name]);
        if call.tool() == "browser_type" {
            let typed = arguments["text"]
                .as_str()
                .filter(|_| is_set("slowly") || is_set("caret"))
                .unwrap_or_default();
            return Self {
                enter: is_set("submit") || typed.contains(['\n', '\r']),
                space: typed.contains(' '),
                ..Self::default()
            };
        }
        let chord = arguments["key"].as_str().unwrap_or_default().to_lowercase();
        let keys: Vec<_> = chord.split('+').collect();
        let last = keys[keys.len() - 1].trim_start_matches("key").trim_start_matches("digit");
        Self {
            enter: keys.iter().any(|key| matches!(*key, "enter" | "numpadenter" | "\n" | "\r")),
            space: keys.iter().any(|key| matches!(*key, "space" | " ")),
            chord: keys.len() > 1,
            access: (chord.contains("alt") && last.chars().count() == 1).then(|| last.into()),
        }
    }

    pub fn can_press(&self) -> bool {
        self.enter || self.space || self.access.is_some()
    }
}

/// Each key of a chord goes down in turn, so one that is no modifier can move the focus for the next.
fn is_sequence(call: &Call) -> bool {
    let is_modifier =
        |key: &str| ["Shift", "Control", "Alt", "Meta"].iter().any(|it| key.starts_with(it));
    let chord = call.arguments()["key"].as_str().unwrap_or_default();
    chord.split('+').rev().skip(1).any(|key| !key.is_empty() && !is_modifier(key))
}

/// Tab and Escape leave an element, and do nothing to it.
fn may_press(call: &Call) -> bool {
    let only_leaves = call.tool() == "browser_press_key"
        && ["Tab", "Shift+Tab", "Escape"].iter().any(|key| call.arguments()["key"] == *key);
    !only_leaves && !tool_arguments::presses_nothing(call.tool(), call.arguments())
}

impl Outgoing<'_> {
    pub(super) fn binding(&self) -> Option<Binding> {
        let marks = serde_json::from_str(&self.call.hint(hints::BOUND)?).unwrap_or_default();
        may_press(self.call).then(|| Binding { marks, keys: Keys::of(self.call) })
    }
}

/// The gestures of a call, each with the pointer to its target. None if they cannot be told.
fn gestures_of(call: &Call) -> Option<Vec<(String, Value)>> {
    let arguments = call.arguments();
    let offset = |name| tools::offset(arguments, name).unwrap_or_default();
    let one = |intent| Some(vec![("/target".into(), intent)]);
    match call.tool().strip_prefix("browser_")? {
        "click" => one(json!({ "gesture": "click", "offset": offset("offset") })),
        "drop" => one(json!({ "gesture": "name" })),
        "select_option" => one(
            json!({ "gesture": "select", "values": arguments["values"].as_array().unwrap_or(&Vec::new()) }),
        ),
        "type" if tools::is_given(&arguments["caret"]) => one(json!({ "gesture": "caret" })),
        "type" => one(json!({ "gesture": "type" })),
        "press_key" if !is_sequence(call) => one(json!({ "gesture": "key" })),
        "mouse_click_xy" => one(at_point(arguments)),
        "drag" => {
            let end = |it: &str| {
                (
                    format!("/{it}Target"),
                    json!({ "gesture": "drag", "offset": tools::offset(arguments, &format!("{it}Offset")).unwrap_or_default() }),
                )
            };
            Some(vec![end("start"), end("end")])
        }
        "fill_form" => {
            let field = |(index, field): (usize, &Value)| {
                (
                    format!("/fields/{index}/target"),
                    json!({ "gesture": "field", "type": field["type"], "text": field["value"].as_str() }),
                )
            };
            let mut all: Vec<_> =
                arguments["fields"].as_array()?.iter().enumerate().map(field).collect();
            let last = all
                .last()
                .filter(|_| tools::is_given(&arguments["submit"]))
                .map(|(pointer, _)| pointer.clone());
            all.extend(last.map(|pointer| (pointer, json!({ "gesture": "submit" }))));
            Some(all)
        }
        _ => None,
    }
}

fn at_point(arguments: &Value) -> Value {
    let along = |axis: &str| arguments[axis].as_f64().unwrap_or_default();
    json!({ "gesture": "point", "point": { "x": along("x"), "y": along("y") } })
}

impl PagePlugin {
    pub fn preview(&mut self, look: &Call, asked: &str, next: &mut dyn Next) -> Result<Reply> {
        let asked: Value = serde_json::from_str(asked).unwrap_or_default();
        let Ok(call) = look.derive(asked["tool"].as_str().unwrap_or_default(), &asked["arguments"])
        else {
            return Ok(Reply::error(
                "The hint preview@1 must be a JSON object with `tool` and `arguments`.",
            ));
        };
        let (reply, mut preview) =
            (Reply::new(""), Preview { is_complete: true, ..Preview::default() });
        if may_press(&call) {
            preview.page = self.current_tab.status().map(|status| status.url).unwrap_or_default();
            match (gestures_of(&call), self.map_targets(&call)) {
                (None, _) => preview.is_complete = false,
                (_, Err(_)) => {}
                (Some(gestures), Ok(mapped)) => {
                    let outgoing =
                        Outgoing { call: &call, next, mapped: &mapped, takes_snapshot: false };
                    gestures.into_iter().for_each(|(pointer, intent)| {
                        self.foresee(&outgoing, &pointer, intent, &mut preview)
                    });
                }
            }
        }
        reply.put(&preview)?;
        Ok(reply)
    }

    /// A target that is no good adds nothing, and the bound call is then refused in the usual words.
    fn foresee(
        &mut self,
        outgoing: &Outgoing,
        pointer: &str,
        mut intent: Value,
        preview: &mut Preview,
    ) {
        intent["keys"] = json!(Keys::of(outgoing.call));
        let asked = self.aim(outgoing, pointer).and_then(|aim| {
            let gesture = match &aim {
                Some(aim) => Gesture::on(aim, intent),
                None if intent["gesture"] == "point" => Gesture::in_frame(TOP, intent),
                None => Gesture::in_frame(self.focused_frame()?, intent),
            };
            self.reader
                .ask::<Option<Preview>>(gesture.frame, "foresee", &gesture.opening(), false)
                .map_err(|_| Halt::NoReader)
        });
        match asked {
            Ok((_, Some(Some(mut found)))) => {
                preview.is_complete &= found.is_complete;
                preview.elements.append(&mut found.elements);
            }
            Err(Halt::NoReader) => {
                let answer = self.reader.ask::<Value>(TOP, "focus", &Value::Null, false);
                preview.is_complete &= !matches!(
                    answer,
                    Err(Failure::Unsupported(_) | Failure::Denied(_) | Failure::Failed(_))
                );
            }
            _ => {}
        }
    }

    pub(super) fn press_at_point(&mut self, outgoing: &mut Outgoing) -> Result<Attempt, Halt> {
        let intent = at_point(outgoing.call.arguments());
        Ok(self.perform(outgoing, Gesture::in_frame(TOP, intent))?.0)
    }
}
