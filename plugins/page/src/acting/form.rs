//! `browser_fill_form`: each field in the way that suits it, with a word on how each went.

use pwproxy_sdk::{Value, json};

use super::gesture::{Aim, Gesture, Outcome};
use super::{Attempt, Halt, Outgoing};
use crate::{PagePlugin, action, tools};

/// What one field sets going may be needed by the next, but its debounce is not worth waiting for.
const BETWEEN_FIELDS_MS: u64 = 100;

impl Outcome {
    /// Whether the page took the value as it was given.
    pub(super) fn words(&self, wanted: &str) -> (String, bool) {
        match (self.did.as_deref(), &self.value) {
            (Some("ignored"), _) => ("was pressed, and did not change".into(), false),
            (Some("altered"), _) => ("filled, and the page changed the text".into(), true),
            (Some("moved"), Some(value))
                if value.parse::<f64>().ok() == wanted.trim().parse().ok() =>
            {
                (format!("set to {value}"), true)
            }
            (Some("moved"), Some(value)) if value == "NaN" => {
                ("moved, but shows no value".into(), true)
            }
            (Some("moved"), Some(value)) => {
                (format!("went to {value}, the nearest value it accepts"), false)
            }
            (did, _) => (did.unwrap_or("filled").into(), true),
        }
    }
}

impl PagePlugin {
    pub(super) fn fill_form(&mut self, outgoing: &mut Outgoing) -> Result<Attempt, Halt> {
        let fields = outgoing.call.arguments()["fields"]
            .as_array()
            .filter(|it| !it.is_empty())
            .ok_or(Halt::NoReader)?;
        let submits = tools::is_given(&outgoing.call.arguments()["submit"]);
        let (mut whole, mut outcomes, mut last) = (Attempt::default(), Vec::new(), None);
        for (index, field) in fields.iter().enumerate() {
            let is_last = index + 1 == fields.len() && !submits;
            let (attempt, said) = match self.fill_field(outgoing, index, is_last, &mut last) {
                Ok(filled) => filled,
                Err(Halt::With(attempt)) => (*attempt, String::new()),
                Err(Halt::NoReader) if index == 0 => return Err(Halt::NoReader),
                Err(Halt::NoReader) if outgoing.binding().is_some() => {
                    (Attempt::failed(super::preview::UNCHECKED), String::new())
                }
                // A selector that fits nothing is left to upstream, which says so.
                Err(Halt::NoReader) => {
                    let field = &outgoing.arguments()["fields"][index];
                    (
                        Attempt::of(outgoing.send(&json!({ "fields": [field] }), None)?),
                        "filled".into(),
                    )
                }
                Err(fault) => return Err(fault),
            };
            let failure = attempt
                .reply
                .as_ref()
                .filter(|it| it.is_error())
                .map(|it| action::error_of(outgoing.call, it));
            let must_stop = attempt.has_failed && said.is_empty()
                || attempt
                    .declined
                    .as_ref()
                    .is_some_and(|it| it.is_about_identity() || whole.declined.is_some());
            let name = page_tree::clip(field["target"].as_str().unwrap_or_default(), 40);
            outcomes.push(match (&failure, &attempt.declined) {
                (Some(error), _) => {
                    format!("{} failed ({})", page_tree::inert(&name), error.replace('\n', " "))
                }
                _ if attempt.declined.is_some() || said.is_empty() => {
                    format!("{} not set", page_tree::inert(&name))
                }
                _ => format!("{} {said}", page_tree::inert(&name)),
            });
            let has_acted = attempt.has_acted || attempt.reply.is_some();
            let reply = attempt.reply.filter(|_| failure.is_none());
            whole.follow(
                outgoing.call,
                Attempt {
                    reply,
                    has_acted,
                    has_failed: attempt.has_failed || failure.is_some(),
                    ..attempt
                },
            );
            if must_stop && index + 1 < fields.len() {
                outcomes.push("the rest not tried".into());
                break;
            }
        }
        let went_well = whole.went_well();
        if let Some(aim) = last.filter(|_| submits && went_well) {
            let arguments = json!({ "fields": [{ "target": "", "name": "submit", "type": "textbox", "value": "" }] });
            let gesture = Gesture::on(&aim, json!({ "gesture": "submit" }));
            let gesture = Gesture {
                arguments: Some(arguments),
                pointer: Some("/fields/0/target"),
                ..gesture
            };
            let attempt = match self.perform(outgoing, gesture) {
                Ok((attempt, outcome)) => {
                    Attempt { has_failed: outcome.did.as_deref() == Some("ignored"), ..attempt }
                }
                Err(Halt::With(attempt)) => *attempt,
                Err(other) => return Err(other),
            };
            whole.follow(outgoing.call, attempt);
        }
        if submits {
            outcomes.push(if whole.went_well() { "submitted" } else { "not submitted" }.into());
        }
        if whole.has_acted || whole.declined.is_none() {
            whole.lines.push(format!("Form: {}.", outcomes.join(", ")));
        }
        Ok(whole)
    }

    fn fill_field(
        &mut self,
        outgoing: &mut Outgoing,
        index: usize,
        is_last: bool,
        last: &mut Option<Aim>,
    ) -> Result<(Attempt, String), Halt> {
        let aim = last
            .insert(self.aim(outgoing, &format!("/fields/{index}/target"))?.ok_or(Halt::NoReader)?);
        let field: Value = outgoing.arguments()["fields"][index].clone();
        let wanted = field["value"].as_str().unwrap_or_default();
        let gesture = Gesture {
            arguments: Some(json!({ "fields": [field] })),
            pointer: Some("/fields/0/target"),
            brief_wait_ms: (!is_last).then_some(BETWEEN_FIELDS_MS),
            ..Gesture::on(
                aim,
                json!({ "gesture": "field", "text": wanted, "type": field["type"], "isLast": is_last }),
            )
        };
        let (mut attempt, outcome) = self.perform(outgoing, gesture)?;
        let (said, is_taken) = outcome.words(wanted);
        attempt.has_failed |= !is_taken;
        Ok((attempt, said))
    }
}
