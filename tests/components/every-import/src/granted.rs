//! The functions that need a capability.

use pwproxy_sdk::browser::{self, Chore};
use pwproxy_sdk::history::{self, ConsoleEntry};
use pwproxy_sdk::{Call, Next, Reply, Result, Value, json};
use pwproxy_sdk::{checkpoints, http, output_files, secrets, session};

/// Calls them all, so that each must be granted or refused by itself.
fn all_or_none<const N: usize>(outcomes: [Result<String, String>; N]) -> Result<String> {
    match outcomes.iter().filter(|outcome| outcome.is_ok()).count() {
        0 => Err(outcomes.into_iter().find_map(Result::err).unwrap_or_default().into()),
        count if count == N => Ok(outcomes.into_iter().flatten().collect::<Vec<_>>().join(" ")),
        _ => Ok(format!("only in part: {outcomes:?}")),
    }
}

fn shown<T: std::fmt::Debug>(outcome: Result<T, String>) -> Result<String, String> {
    outcome.map(|value| format!("{value:?}"))
}

pub fn call(call: &Call, next: &mut dyn Next) -> Result<String> {
    let reply = next.run(&call.derive("echo", &json!({ "from": "probe" }))?);
    if reply.is_error() { Err(reply.text().into()) } else { Ok(reply.text()) }
}

pub fn write_history(call: &Call) -> Result<String> {
    let reply = Reply::new("stored");
    reply.set_part("probe@1", "part");
    let entry = ConsoleEntry {
        call: call.id(),
        document: "probe".into(),
        level: "info".into(),
        text: "logged".into(),
        location: String::new(),
        stack: String::new(),
        time: session::now(),
    };
    all_or_none([
        shown(history::store(call, &json!({ "kept": 1 }), &reply).map(|id| id.len())),
        shown(history::add_console(&[entry])),
    ])
}

pub fn read_history() -> Result<String> {
    let newest = || {
        let Some(entry) = history::recent(Some("probe@1"), 1)?.pop() else { return Ok(None) };
        history::set_cursor("probe", &history::get(&entry.ref_id())?)?;
        let is_ours = entry.session() == session::id() && entry.time() > 0;
        Ok(Some((
            (is_ours, entry.parent(), entry.tool(), entry.arguments().to_string()),
            (entry.is_error(), entry.reply()?.text(), entry.part("probe@1")?),
        )))
    };
    let texts = |all: Vec<ConsoleEntry>| all.into_iter().map(|it| it.text).collect::<Vec<_>>();
    all_or_none([
        shown(newest()),
        shown(history::cursor("probe").map(|at| at.map(|entry| entry.id().len()))),
        shown(history::console(&session::id(), Some("probe")).map(texts)),
    ])
}

pub fn checkpoints() -> Result<String> {
    all_or_none([
        shown(checkpoints::save("{}", "about:blank")),
        shown(checkpoints::latest().map(|found| found.map(|it| it.url))),
        shown(checkpoints::save_login("probe", "{}", "about:blank")),
        shown(checkpoints::load_login("probe").map(|found| found.map(|it| it.state))),
        shown(checkpoints::logins().map(|all| all.len())),
    ])
}

pub fn secrets() -> Result<String> {
    let reply = Reply::new("probe-secret-1");
    all_or_none([
        shown(secrets::conceal("probe-secret-1")),
        shown(secrets::scrub(&reply).map(|()| reply.text().contains("probe-secret-1"))),
        shown(secrets::names()),
        shown(secrets::reveal("PROBE", "https://example.org").map(|value| value.len())),
    ])
}

pub fn browser() -> Result<String> {
    Ok(format!("{:?}", browser::request::<Value>("status", &json!({}))?))
}

pub fn chore(call: &Call) -> Result<String> {
    Ok(shown(browser::take_over(call, Chore::Wait))?)
}

pub fn output_file() -> Result<String> {
    Ok(output_files::take("probe.txt")?)
}

pub fn http(call: &Call) -> Result<String> {
    let url = call.arguments()["url"].as_str().unwrap_or_default();
    let response = http::fetch("POST", url, &[("x-probe".into(), "1".into())], b"ping")?;
    Ok(format!("{} {}", response.status, String::from_utf8_lossy(&response.body)))
}
