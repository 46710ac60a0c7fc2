//! Keeps the tool list lean, mends arguments, and allows or hides tools.

mod catalog;
mod lean;
mod plain_schema;
mod signature;

use pwproxy_sdk::{Call, Next, Plugin, Reply, Result, Tool, Value, json};
use serde::Deserialize;
use tool_arguments::{POLICY_HINT, Policy, matches_glob, prepare, unknown_tool};

const MORE_TOOLS: &str = "more_tools";

/// The host answers these itself and denies them when they are not listed, so they cannot be rare.
const SESSION_TOOLS: [&str; 3] = ["create_new_session", "list_sessions", "resume_session"];

/// Some clients refuse a whole list for one name that is longer.
const MAX_LISTED_NAME: usize = 48;

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Config {
    allow: Option<Vec<String>>,
    hide: Vec<String>,
    rare: Vec<String>,
    lean: bool,
}

impl Default for Config {
    fn default() -> Self {
        Self { allow: None, hide: Vec::new(), rare: Vec::new(), lean: true }
    }
}

struct Toolset {
    policy: Policy,
    /// The one that the current call came with.
    outer: Policy,
    rare: Vec<String>,
    lean: bool,
    /// The tools further in, as last seen. Pages and reloads change them.
    inner: Vec<Tool>,
}

impl Plugin for Toolset {
    type Config = Config;

    fn new(Config { allow, hide, rare, lean }: Config) -> Result<Self> {
        let policy = Policy { allow, hide, also: Vec::new() };
        Ok(Self { policy, outer: Policy::default(), rare, lean, inner: Vec::new() })
    }

    fn tools(&mut self, mut tools: Vec<Tool>) -> Result<Vec<Tool>> {
        tools.retain(|tool| self.permits(&tool.name) && !self.is_unlisted(tool));
        if self.lean {
            let wording = lean::Wording::built_in()?;
            tools.iter_mut().for_each(|tool| wording.shorten(tool));
        }
        Ok(tools)
    }

    fn handle(&mut self, call: Call, next: &mut dyn Next) -> Result<Reply> {
        self.outer = Policy::from_hint(call.hint(POLICY_HINT).as_deref());
        if !self.permits(call.tool()) {
            return Ok(Reply::error(Policy::refusal(call.tool())));
        }
        if call.tool() == MORE_TOOLS {
            return self.more_tools(&call, next);
        }
        match self.checked(call.tool(), call.arguments(), next) {
            Ok(arguments) => self.forward(&call, call.tool(), &arguments, next),
            Err(problem) => Ok(Reply::error(problem)),
        }
    }
}

impl Toolset {
    /// `more_tools` need not be named in `allow`, since it reaches only what is permitted anyway.
    fn permits(&self, tool: &str) -> bool {
        match tool {
            MORE_TOOLS => !self.policy.hide.iter().any(|glob| matches_glob(glob, tool)),
            _ => self.policy.permits(tool),
        }
    }

    fn is_unlisted(&self, tool: &Tool) -> bool {
        let name = tool.name.as_str();
        let is_fixed = name == MORE_TOOLS || SESSION_TOOLS.contains(&name);
        let is_moved = self.rare.iter().any(|glob| matches_glob(glob, name));
        !is_fixed && (tool.is_rare() || is_moved || name.len() > MAX_LISTED_NAME)
    }

    fn permitted(&self) -> impl Iterator<Item = &Tool> {
        let permits = |name: &str| self.policy.permits(name) && self.outer.permits(name);
        self.inner.iter().filter(move |tool| permits(&tool.name))
    }

    fn find(&self, name: &str) -> Option<&Tool> {
        self.inner.iter().find(|tool| tool.name == name)
    }

    /// The arguments as the tool wants them. A call is refused only on a fresh list.
    fn checked(&mut self, name: &str, arguments: &Value, next: &dyn Next) -> Result<Value, String> {
        let attempt = |toolset: &Self| {
            toolset.find(name).map(|tool| prepare(name, &tool.input_schema, arguments))
        };
        if let Some(Ok(arguments)) = attempt(self) {
            return Ok(arguments);
        }
        self.inner = next.tools();
        attempt(self).unwrap_or_else(|| {
            let known = self.permitted().map(|tool| tool.name.as_str());
            Err(format!("{} {MORE_TOOLS} lists the tools.", unknown_tool(name, known)))
        })
    }

    fn forward(
        &self,
        call: &Call,
        tool: &str,
        arguments: &Value,
        next: &mut dyn Next,
    ) -> Result<Reply> {
        if self.policy != Policy::default() {
            call.set_hint(POLICY_HINT, &self.policy.to_hint());
        }
        if tool == call.tool() && arguments == call.arguments() {
            return Ok(next.run(call));
        }
        Ok(next.run(&call.rewrite(tool, arguments)?))
    }

    fn more_tools(&mut self, call: &Call, next: &mut dyn Next) -> Result<Reply> {
        let schema = json!({
            "properties": { "name": { "type": "string" }, "arguments": { "type": "object" } },
            "additionalProperties": false,
        });
        let request = match prepare(MORE_TOOLS, &schema, call.arguments()) {
            Ok(request) => request,
            Err(problem) => return Ok(Reply::error(problem)),
        };
        let name = request["name"].as_str().unwrap_or_default();
        let mut arguments = request["arguments"].as_object().cloned().unwrap_or_default();
        if name.is_empty() && !arguments.is_empty() {
            return Ok(Reply::error("more_tools: `arguments` needs the `name` of a tool to call."));
        }
        if name.is_empty() || name.contains('*') {
            self.inner = next.tools();
            return Ok(Reply::new(self.list(name)));
        }
        if name == MORE_TOOLS || SESSION_TOOLS.contains(&name) {
            return Ok(Reply::error(format!("Call {name} directly, not through {MORE_TOOLS}.")));
        }
        if let Err(refusal) = self.policy.check(name).and_then(|()| self.outer.check(name)) {
            return Ok(Reply::error(refusal));
        }
        if arguments.contains_key("session_id") {
            return Ok(Reply::error(
                "more_tools: put `session_id` beside `name`, not in `arguments`.",
            ));
        }
        // The host strips this from a client's own arguments, because upstream obeys it.
        arguments.remove("_meta");

        match self.checked(name, &arguments.into(), next) {
            Ok(arguments) => self.forward(call, name, &arguments, next),
            Err(problem) => {
                let usage = self.find(name).map(catalog::entry);
                Ok(Reply::error(usage.into_iter().fold(problem, |all, line| all + "\n" + &line)))
            }
        }
    }

    /// Describes the tools that match `glob`, or without one those that are not in the list.
    fn list(&self, glob: &str) -> String {
        let reachable =
            self.permitted().filter(|tool| !SESSION_TOOLS.contains(&tool.name.as_str()));
        if !glob.is_empty() {
            let matching = reachable.filter(|tool| matches_glob(glob, &tool.name));
            return catalog::matching(glob, matching.collect());
        }
        let (unlisted, listed) = reachable.partition(|tool| self.is_unlisted(tool));
        catalog::overview(unlisted, listed)
    }
}

pwproxy_sdk::export!(Toolset);

#[cfg(test)]
mod tests;
