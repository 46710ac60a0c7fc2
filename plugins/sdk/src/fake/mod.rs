//! A host in memory, with the same functions as the generated bindings. It grants everything.

pub mod audit;
pub mod browser;
pub mod checkpoints;
pub mod history;
pub mod http;
pub mod kv;
pub mod log;
pub mod masking;
pub mod network;
pub mod next;
pub mod numbers;
pub mod output_files;
pub mod page_script;
pub mod person;
pub mod secrets;
pub mod session;
pub mod types;

use std::cell::RefCell;
use std::collections::BTreeMap;

use serde_json::Value;

use crate::browser::Answer;

pub(crate) type Browser = Box<dyn FnMut(&str, &Value) -> Answer<Value>>;
pub(crate) type Script = Box<dyn FnMut(u32, &str, &Value) -> page_script::Outcome>;
pub(crate) type Person = Box<dyn FnMut(&person::Question) -> person::Answer>;
pub(crate) type Network = Box<dyn FnMut(&str, &str, &[u8]) -> Result<http::Response, String>>;

#[derive(Default)]
pub(crate) struct Host {
    pub ids: u32,
    pub session: u32,
    pub now: u64,
    pub settings: BTreeMap<String, String>,
    pub tools: Vec<crate::Tool>,
    pub log: Vec<String>,
    pub counters: BTreeMap<String, u32>,
    /// By session (none for the shared scope) and key.
    pub kv: BTreeMap<(Option<u32>, String), String>,
    pub history: Vec<history::Entry>,
    pub cursors: BTreeMap<String, history::Entry>,
    pub console: Vec<(String, history::ConsoleEntry)>,
    pub checkpoints: BTreeMap<u32, checkpoints::Checkpoint>,
    pub logins: BTreeMap<String, checkpoints::Checkpoint>,
    pub concealed: Vec<String>,
    /// By name: the value, and the origin that it is allowed on.
    pub secrets: BTreeMap<String, (String, String)>,
    pub files: BTreeMap<String, String>,
    pub browser: Option<Browser>,
    pub script: Option<Script>,
    pub network: Option<Network>,
    pub rules: Vec<Vec<network::Rule>>,
    pub incidents: Vec<network::Incident>,
    pub person: Option<Person>,
    pub decisions: Vec<String>,
    /// Each with the id of the session that took them.
    pub numbers: Vec<(std::ops::Range<u64>, String)>,
}

thread_local! {
    static HOST: RefCell<Host> = RefCell::default();
}

pub(crate) fn with<T>(work: impl FnOnce(&mut Host) -> T) -> T {
    HOST.with_borrow_mut(work)
}

pub(crate) fn uuid(number: u32) -> String {
    format!("{number:08x}-0000-4000-8000-000000000000")
}
