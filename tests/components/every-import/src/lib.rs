//! The source of tests/fixtures/every-import-1.0.0.wasm. Its tool `probe` uses every function of the
//! WIT, and answers with a line for each capability.

mod granted;

use pwproxy_sdk::kv::{self, Scope};
use pwproxy_sdk::{Call, Event, Next, Plugin, Reply, Result, Tool, json, log, session};
use serde::Deserialize;
use wasip2::clocks::{monotonic_clock, wall_clock};
use wasip2::random::random;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Config {
    greeting: String,
}

struct EveryImport {
    greeting: String,
    events: Vec<Event>,
}

impl Plugin for EveryImport {
    type Config = Config;

    fn new(Config { greeting }: Config) -> Result<Self> {
        Ok(Self { greeting, events: Vec::new() })
    }

    fn handle(&mut self, call: Call, next: &mut dyn Next) -> Result<Reply> {
        if call.tool() != "probe" {
            return Ok(next.run(&call));
        }
        log::info("probing");
        log::count("probes", 1);
        let outcomes = [
            ("config", Ok(self.greeting.clone())),
            ("events", Ok(format!("{:?}", self.events))),
            ("tools", Ok(next.tools().iter().any(|tool| tool.name == "echo").to_string())),
            ("session", Ok(format!("{} {:?}", session::id().len(), session::setting("base-url")))),
            ("wasi", Ok(wasi())),
            ("call", calls(&call)),
            ("reply", replies()),
            ("kv", values()),
            ("call:echo", granted::call(&call, next)),
            ("history:write", granted::write_history(&call)),
            ("history:read", granted::read_history()),
            ("checkpoints", granted::checkpoints()),
            ("secrets", granted::secrets()),
            ("browser:status", granted::browser()),
            ("browser:wait", granted::chore(&call)),
            ("output-files", granted::output_file()),
            ("http:127.0.0.1", granted::http(&call)),
        ];
        let line = |(name, outcome): (&str, Result<String>)| {
            format!("{name}: {}", outcome.unwrap_or_else(|error| format!("refused: {error}")))
        };
        Ok(Reply::new(outcomes.map(line).join("\n")))
    }

    fn tools(&mut self, mut tools: Vec<Tool>) -> Result<Vec<Tool>> {
        tools.retain(|tool| tool.name != "crash");
        Ok(tools)
    }

    fn on_event(&mut self, event: Event) -> Result<()> {
        self.events.push(event);
        Ok(())
    }
}

fn wasi() -> String {
    let clocks_agree = wall_clock::now().seconds.abs_diff(session::now() / 1_000) < 600;
    let goes_on = monotonic_clock::now() <= monotonic_clock::now();
    format!("{clocks_agree} {goes_on} {}", random::get_random_bytes(4).len())
}

fn calls(call: &Call) -> Result<String> {
    call.set_hint("probe", "hinted");
    let (same, child) = (call.rewrite("a", &json!({ "b": 1 }))?, call.derive("c", &json!({}))?);
    let related = same.id() == call.id() && child.parent() == Some(call.id());
    let hints = [same.hint("probe"), child.hint("probe")];
    Ok(format!("{related} {} {} {hints:?}", same.tool(), same.arguments()))
}

fn replies() -> Result<String> {
    let reply = Reply::error("b");
    reply.prepend_text("a");
    reply.append_text("c");
    reply.set_structured(Some(&json!({ "d": 1 })))?;
    reply.set_part("probe@1", "e");
    reply.add_block(&json!({ "type": "resource_link", "uri": "note://f", "name": "f" }))?;
    let copy = reply.clone();
    reply.remove_block(1);
    reply.remove_part("probe@1");
    let kinds: Vec<_> = copy.blocks().into_iter().map(|block| block.kind).collect();
    Ok(format!(
        "{:?}",
        (
            (copy.text(), copy.text_size(), copy.is_error(), copy.structured()),
            (kinds, reply.block(1).is_none(), copy.fit_image(0, 10, 10).is_err()),
            (copy.part("probe@1"), reply.part_names()),
        )
    ))
}

fn values() -> Result<String> {
    kv::set(Scope::Session, "a", "1")?;
    kv::set(Scope::Session, "b", "2")?;
    kv::set(Scope::Shared, "a", "3")?;
    kv::delete(Scope::Session, "b")?;
    Ok(format!("{:?} {:?}", kv::keys(Scope::Session, "")?, kv::get(Scope::Shared, "a")?))
}

pwproxy_sdk::export!(EveryImport);
