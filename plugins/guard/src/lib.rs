//! A team's policy: where the browser may go, and what needs the user's yes. docs/policy.md describes it.

mod config;
mod confirm;
mod rules;
mod wording;

#[cfg(test)]
mod tests;

use pwproxy_sdk::audit::{self, Verdict};
use pwproxy_sdk::network::{self, Outcome};
use pwproxy_sdk::person::{self, Answer, Question};
use pwproxy_sdk::preview::Preview;
use pwproxy_sdk::{Call, Next, Plugin, Reply, Result, hints, json, secrets};

use crate::config::{Config, Mode};
use crate::confirm::Pattern;

/// Pages that the browser makes itself, which no network rule sees.
const BROWSERS_OWN: [&str; 5] = ["chrome", "edge", "devtools", "view-source", "about"];

struct Guard {
    config: Config,
    patterns: Vec<Pattern>,
    /// Whether there are network rules, or why they cannot hold.
    has_rules: Result<bool, String>,
}

impl Plugin for Guard {
    type Config = Config;

    /// It also runs on `activated`, which makes the instance, so the rules precede any request.
    fn new(config: Config) -> Result<Self> {
        Ok(Self {
            patterns: Pattern::parse_all(&config.confirm)?,
            has_rules: rules::impose(&config)?,
            config,
        })
    }

    fn handle(&mut self, call: Call, next: &mut dyn Next) -> Result<Reply> {
        let reply = match self.objection(&call, next)? {
            Some(objection) => Reply::error(format!("Nothing was done. {objection}")),
            None => next.run(&call),
        };
        let acts = !tool_arguments::only_reads(call.tool(), call.arguments());
        // The reply to a look that a plugin makes for itself may never be shown.
        let is_shown = call.parent().is_none() || acts;
        if self.has_rules == Ok(true) && is_shown {
            let incidents = network::incidents()?;
            let is_dropped = incidents
                .iter()
                .any(|it| matches!(it.outcome, Outcome::Refused | Outcome::Unanswered));
            let lines = wording::incidents(&incidents);
            if !lines.is_empty() {
                reply.prepend_text(&lines.join("\n"));
                reply.set_error(reply.is_error() || is_dropped && acts);
            }
        }
        Ok(reply)
    }
}

impl Guard {
    /// Why the call may not run.
    fn objection(&self, call: &Call, next: &mut dyn Next) -> Result<Option<String>> {
        if let Some(reason) = self.way_round(call) {
            let enforces = self.config.mode == Mode::Enforce;
            audit::decide(
                if enforces { Verdict::Refused } else { Verdict::Noted },
                call.tool(),
                &reason,
            );
            return Ok(enforces.then(|| format!("Refused by guard: {reason}")));
        }
        let looks_ahead = !(self.patterns.is_empty() && self.config.confirm_requests.is_empty());
        if !looks_ahead || tool_arguments::presses_nothing(call.tool(), call.arguments()) {
            audit::decide(Verdict::Allowed, call.tool(), "");
            return Ok(None);
        }
        let preview = Preview::of(call, next)?;
        let elements = wording::elements(&preview.elements);
        let subject = if elements.is_empty() { call.tool() } else { &elements };
        call.set_hint(hints::ELEMENT, &elements);
        match (self.doubt(&preview), self.config.mode) {
            (None, _) => audit::decide(Verdict::Allowed, subject, ""),
            (Some((reason, _)), Mode::Audit) => audit::decide(Verdict::Noted, subject, &reason),
            (Some((reason, element)), Mode::Enforce) => {
                if let Some(objection) = ask(call, &preview, &reason, &element)? {
                    return Ok(Some(objection));
                }
                // The page has had all the time that the user took.
                if action(call, &Preview::of(call, next)?) != action(call, &preview) {
                    audit::decide(
                        Verdict::Refused,
                        subject,
                        "the page changed while the user was asked",
                    );
                    return Ok(Some("The page changed while the user was asked, so the approval is void. Look at the page and try again.".into()));
                }
            }
        }
        if preview.is_complete && !self.patterns.is_empty() && self.config.mode == Mode::Enforce {
            preview.bind(call);
        }
        Ok(None)
    }

    /// How the call would escape the policy.
    fn way_round(&self, call: &Call) -> Option<String> {
        let scheme = tool_arguments::scheme_of(call.arguments()).unwrap_or_default();
        let is_browsers_own =
            BROWSERS_OWN.iter().any(|own| scheme.split('-').next() == own.split('-').next())
                && call.arguments()["url"] != "about:blank";
        match &self.has_rules {
            Err(reason) => Some(reason.clone()),
            Ok(false) if self.patterns.is_empty() => None,
            _ if call.tool().starts_with("browser_run_code") => Some(format!(
                "{} could bypass the policy, so it is turned off. Use the other tools.",
                call.tool()
            )),
            _ if is_browsers_own => {
                Some("the browser's own pages could turn the policy off.".into())
            }
            _ if scheme == "file" && self.config.allow_origins.is_some() => {
                Some("the policy allows only some sites, and no file: URL.".into())
            }
            _ => None,
        }
    }

    /// Why the call needs a yes, and for what.
    fn doubt(&self, preview: &Preview) -> Option<(String, String)> {
        let fitting = |pattern: &Pattern| {
            // That element comes first, so that a long list cannot push it out of the question.
            let mut elements = preview.elements.clone();
            let index = elements.iter().position(|element| pattern.fits(element))?;
            elements[..=index].rotate_right(1);
            Some((format!("It fits {} in confirm.", pattern.written), wording::elements(&elements)))
        };
        let is_unknown = !preview.is_complete && !self.patterns.is_empty();
        let unknown = || ("What it would press is not known beforehand.".into(), String::new());
        self.patterns.iter().find_map(fitting).or_else(|| is_unknown.then(unknown))
    }
}

/// The same for the same input on the same nodes about the same things, however they were named.
fn action(call: &Call, preview: &Preview) -> String {
    let mut arguments = call.arguments().clone();
    for pointer in tool_arguments::targets(call.arguments()).iter().filter(|_| preview.is_complete)
    {
        arguments.pointer_mut(pointer).map(|target| target.take());
    }
    arguments.as_object_mut().map(|it| it.remove("element"));
    let elements = Vec::from_iter(preview.elements.iter().map(|it| [&it.mark, &it.subject]));
    json!([call.tool(), arguments, preview.page, elements]).to_string()
}

/// Gives the objection, unless the user says yes.
fn ask(call: &Call, preview: &Preview, reason: &str, element: &str) -> Result<Option<String>> {
    // What is typed may be a password that nobody knows for one yet, so arguments are shown only for a script and the like.
    let given = call.arguments();
    let details = match (&given["key"], &given["repeat"]) {
        _ if !preview.is_complete && given["text"].is_null() && given["fields"].is_null() => {
            format!(" {}", secrets::masked_arguments(call))
        }
        (pwproxy_sdk::Value::String(key), repeat) => format!(
            " {key}{}",
            repeat.as_f64().map(|it| format!(", {it} times")).unwrap_or_default()
        ),
        _ => String::new(),
    };
    let text = format!("{reason} May the agent call {}{details}?", call.tool());
    let question = Question {
        text,
        page: preview.page.clone(),
        element: element.into(),
        action: action(call, preview),
    };
    let what = if element.is_empty() { call.tool() } else { element };
    Ok(match person::ask(&question)? {
        Answer::Yes(_) => None,
        Answer::No(_) => Some(format!("The user said no to {what}. Do not try another way.")),
        Answer::Unanswered => {
            Some(format!("Waiting for the user's yes to {what}. {}", wording::HOW_TO_ANSWER))
        }
    })
}

pwproxy_sdk::export!(Guard);
