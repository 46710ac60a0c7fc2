//! Unit tests without WebAssembly: make a call, give the plugin a closure as `next`, read the reply.
//!
//! The host is a fake in memory that grants everything. Each test thread has its own.

use serde_json::Value;

use crate::browser::{Answer, Chore};
use crate::host::{self, Host, types};
use crate::parts::{Page, TREE};
use crate::{Call, Plugin, Reply, Tool, http, network, person};

/// A plugin with this config.
///
/// # Panics
/// If the plugin refuses the config.
pub fn plugin<P: Plugin>(config: Value) -> P {
    P::new(serde_json::from_value(config).expect("a valid config")).expect("a working plugin")
}

/// A call from the client.
///
/// # Panics
/// If `arguments` is not an object.
pub fn call(tool: &str, arguments: Value) -> Call {
    Call::wrap(types::Call::mint(tool, &arguments.to_string()).expect("an object of arguments"))
}

/// The same call, as the next plugin would get it. It lets a test nest plugins.
///
/// # Panics
/// Never: a call's arguments are an object.
pub fn pass(call: &Call) -> Call {
    call.with_arguments(call.arguments()).expect("an object of arguments")
}

/// A reply with a page on it, as `page` gives after an action. Its title is `Title`, and its status 200.
///
/// # Panics
/// Never: a page is plain data.
pub fn with_page(reply: Reply, document: &str, url: &str, tree: &str) -> Reply {
    let (document, url, title) = (document.into(), url.into(), "Title".into());
    reply.put(&Page { document, url, title, http_status: Some(200) }).expect("plain data");
    reply.set_part(TREE, tree);
    reply
}

/// The chores that were taken over for a call.
pub fn chores(call: &Call) -> Vec<Chore> {
    call.raw.chores.borrow().clone()
}

/// Empties the fake host.
pub fn reset() {
    host::with(|host| *host = Host::default());
}

/// Goes on in another session. Tests start in session 0.
pub fn enter_session(number: u32) {
    host::with(|host| host.session = number);
}

pub fn set_now(milliseconds: u64) {
    host::with(|host| host.now = milliseconds);
}

pub fn set_setting(name: &str, value: &str) {
    host::with(|host| host.settings.insert(name.into(), value.into()));
}

/// Sets what [`crate::Next::tools`] returns.
pub fn set_tools(tools: Vec<Tool>) {
    host::with(|host| host.tools = tools);
}

/// Answers side channel operations, by name and arguments. Until then there is no browser.
pub fn set_browser(browser: impl FnMut(&str, &Value) -> Answer<Value> + 'static) {
    host::with(|host| host.browser = Some(Box::new(browser)));
}

/// Answers for the plugin's page script, by frame, method and argument. [`set_browser`] gives the status.
pub fn set_script(script: impl FnMut(u32, &str, &Value) -> crate::script::Outcome + 'static) {
    host::with(|host| host.script = Some(Box::new(script)));
}

/// Answers HTTP requests, by method, URL and body.
///
/// ```
/// use pwproxy_sdk::{http, testing};
///
/// testing::set_network(|_, _, body| Ok(http::Response { status: 200, headers: vec![], body: body.into() }));
/// assert_eq!(http::fetch("POST", "http://localhost/", &[], b"ping").unwrap().body, b"ping");
/// ```
pub fn set_network(
    network: impl FnMut(&str, &str, &[u8]) -> Result<http::Response, String> + 'static,
) {
    host::with(|host| host.network = Some(Box::new(network)));
}

/// Answers the plugin's questions. Until then nobody does.
pub fn set_person(person: impl FnMut(&person::Question) -> person::Answer + 'static) {
    host::with(|host| host.person = Some(Box::new(person)));
}

/// The network rules that the plugin has set. The fake host neither checks nor enforces them.
pub fn rules() -> Vec<Vec<network::Rule>> {
    host::with(|host| host.rules.clone())
}

pub fn add_incident(incident: network::Incident) {
    host::with(|host| host.incidents.push(incident));
}

/// The audit trail so far, as `Verdict: subject (reason)` lines.
pub fn decisions() -> Vec<String> {
    host::with(|host| host.decisions.clone())
}

/// Configures a secret that may be typed on one origin.
pub fn add_secret(name: &str, value: &str, origin: &str) {
    host::with(|host| {
        host.concealed.push(value.into());
        host.secrets.insert(name.into(), (value.into(), origin.into()));
    });
}

pub fn add_output_file(path: &str, text: &str) {
    host::with(|host| host.files.insert(path.into(), text.into()));
}

/// The values that the host would mask everywhere.
pub fn concealed() -> Vec<String> {
    host::with(|host| host.concealed.clone())
}

/// The log so far, as `Level: message` lines.
pub fn log() -> Vec<String> {
    host::with(|host| host.log.clone())
}

pub fn counter(name: &str) -> u32 {
    host::with(|host| host.counters.get(name).copied().unwrap_or_default())
}
