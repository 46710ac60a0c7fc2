//! The tools that a step may use.

use pwproxy_sdk::{Call, Next, Tool, json};
use tool_arguments::{POLICY_HINT, Policy, quote, unknown_tool};

use crate::scenario::Step;

/// Built-in tools that the host, or a plugin further out, answers. Calls only travel inward.
const FURTHER_OUT: [&str; 5] =
    ["get_content", "more_tools", "create_new_session", "list_sessions", "resume_session"];

pub struct Toolbox {
    tools: Vec<Tool>,
    pub policy: Policy,
}

impl Toolbox {
    pub fn new(call: &Call, next: &dyn Next) -> Self {
        Self { tools: next.tools(), policy: Policy::from_hint(call.hint(POLICY_HINT).as_deref()) }
    }

    pub fn get(&self, name: &str) -> Option<&Tool> {
        self.tools.iter().find(|tool| tool.name == name)
    }

    /// Whether `time` limits a wait for text. An older upstream sleeps that long first.
    pub fn wait_time_is_timeout(&self) -> bool {
        let time = self.get("browser_wait_for").map(|it| &it.input_schema["properties"]["time"]);
        time.and_then(|time| time["description"].as_str()).is_some_and(|it| it.contains("timeout"))
    }

    /// The step with its arguments as its tool wants them, or why it cannot run.
    pub fn prepare(&self, step: &Step) -> Result<Step, String> {
        let Some(name) = step.tool.as_deref() else { return Ok(step.clone()) };
        self.policy.check(name)?;
        let tool = self.get(name).ok_or_else(|| self.unknown(name))?;
        let given = if step.arguments.is_null() { &json!({}) } else { &step.arguments };
        if given.get("session_id").is_some() || given.get("_meta").is_some() {
            return Err(
                "A step takes no `session_id` or `_meta`: it runs in its caller's session.".into(),
            );
        }
        let arguments = tool_arguments::prepare(name, &tool.input_schema, given)?;
        Ok(Step { arguments, ..step.clone() })
    }

    fn unknown(&self, name: &str) -> String {
        if FURTHER_OUT.contains(&name) || crate::TOOLS.contains(&name) {
            return format!(
                "{} cannot be a step. Call it by itself, before or after.",
                quote(name)
            );
        }
        let known =
            self.tools.iter().map(|it| it.name.as_str()).filter(|it| self.policy.permits(it));
        let problem = unknown_tool(name, known);
        format!("{problem} If it is in your tool list, it cannot be a step: call it by itself.")
    }
}
