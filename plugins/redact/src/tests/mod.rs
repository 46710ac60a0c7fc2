mod by_name;
mod fields;
mod fuzzed;
mod requests;

use pwproxy_sdk::parts::Resolved;
use pwproxy_sdk::{Value, hints, json, log, testing};

use super::*;

const ORIGIN: &str = "https://app.test";

/// A page whose fields are given as upstream's ref, whether it is a password, and value.
/// A field whose ref ends in 9 is in a frame from another site.
fn open(fields: &[(&'static str, bool, &'static str)]) {
    let fields = fields.to_vec();
    testing::set_browser(move |_, arguments| {
        log::count("questions", 1);
        let filled = fields.iter().map(|(_, password, value)| {
            json!({"shown": value, "password": password.then(|| json!({"value": value, "name": "user[pin]"}))})
        });
        let targets = arguments["targets"].as_array().unwrap().iter().map(|query| {
            let (target, password, _) = fields.iter().find(|field| query["target"] == field.0)?;
            let origin = if target.ends_with('9') { "https://other.test" } else { ORIGIN };
            Some(json!({"origin": origin, "password": *password || query["secret"] == true}))
        });
        Ok(Some(json!({
            "complete": true,
            "focus_on_password": fields.first().is_some_and(|field| field.1),
            "filled": filled.collect::<Vec<_>>(),
            "targets": targets.collect::<Vec<_>>(),
        })))
    });
}

fn plugin() -> Redact {
    testing::plugin(json!({}))
}

/// Runs a call in front of a `page` whose ref `e1` is upstream's `f1e1`, and for which `e0` is stale.
fn run(
    plugin: &mut Redact,
    tool: &str,
    arguments: Value,
    answer: impl Fn(&Call) -> Reply,
) -> Reply {
    let mut next = |call: &Call| {
        let Some(asked) = call.hint(hints::RESOLVE_TARGETS) else { return answer(call) };
        let asked: Vec<String> = pwproxy_sdk::serde_json::from_str(&asked).unwrap();
        let targets = asked.iter().map(|it| (it != "e0").then(|| format!("f1{it}"))).collect();
        let reply = Reply::new("");
        reply.put(&Resolved { targets }).unwrap();
        reply
    };
    plugin.handle(testing::call(tool, arguments), &mut next).unwrap()
}

fn with_part(name: &str, value: &str) -> Reply {
    let reply = Reply::new("Done.");
    reply.set_part(name, value);
    reply
}

fn public(reply: &Reply) -> Vec<String> {
    reply.get::<Typed>().unwrap_or_default().public
}
