//! What a shell command and a proxy say to each other. The two may be of different versions.

use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::chain::JsonObject;

/// A tool call as a command line gives it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Step {
    pub tool: String,
    pub arguments: JsonObject,
    /// More arguments, as `KEY=VALUE` gives them. The tool's schema decides which are JSON.
    pub words: Vec<(String, String)>,
    /// Those of a batch.
    pub steps: Vec<Step>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Request {
    pub step: Step,
    /// With none, the call has a new session.
    pub session_id: Option<String>,
    /// Whether `pwproxy browser` knows the session by a name. Such a one is never let go for room.
    pub is_named: bool,
    /// Where the command was run.
    #[serde(serialize_with = "crate::files::lossily")]
    pub folder: PathBuf,
    pub timeout: Option<Duration>,
    /// Whether the command has the proxy's pipeline as the user's own choice, which approves it.
    pub approves: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Response {
    Answered(Answer),
    /// There is no such session to go on with, for this reason.
    Gone(String),
    /// The proxy is ending, and has not run the call.
    Ending,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Answer {
    /// As MCP's `tools/call` gives it.
    pub result: Value,
    pub ref_id: Option<String>,
    /// The session that a later command can go on in.
    pub session_id: Option<String>,
    /// Whether the tool made another session current.
    pub has_switched: bool,
    /// What paths in the reply are relative to.
    #[serde(serialize_with = "crate::files::lossily")]
    pub folder: PathBuf,
}
