//! A scenario: steps with durable targets, what each should lead to, and parameters.

mod parameter;
mod read;
mod step;
pub mod template;
mod write;

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

pub use parameter::{Form, Parameter, UNIQUE};
pub use read::{Lines, read, read_with_lines};
pub use step::{Expect, Place, Step};
pub use write::write;

use crate::address;

/// The version of the format, in files and in the library alike.
pub const VERSION: u64 = 1;

pub const MAX_STEPS: usize = 500;
const MAX_NAME_CHARS: usize = 100;

pub fn schema() -> &'static Value {
    static SCHEMA: LazyLock<Value> = LazyLock::new(|| {
        serde_json::from_str(include_str!("../../scenario.schema.json")).expect("valid JSON")
    });
    &SCHEMA
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Scenario {
    pub version: u64,
    pub name: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub description: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tags: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub base_url: Option<String>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub parameters: BTreeMap<String, Parameter>,
    pub steps: Vec<Step>,
}

impl Scenario {
    /// Reads and checks the JSON form of a scenario.
    pub fn from_json(value: &Value, lines: &[Lines]) -> Result<Self, String> {
        let mut value = value.clone();
        // `name = "text"` is short for a default.
        let parameters = value.get_mut("parameters").and_then(Value::as_object_mut);
        for (_, parameter) in parameters.into_iter().flatten().filter(|(_, it)| !it.is_object()) {
            *parameter = json!({ "default": parameter });
        }
        let mut scenario: Self = typed(schema(), &value)?;
        scenario.declare_unique();
        scenario.check(lines)?;
        Ok(scenario)
    }

    /// Finds what is wrong whichever tools there are. `lines` is empty if there is no file.
    pub fn check(&self, lines: &[Lines]) -> Result<(), String> {
        check_name(&self.name)?;
        if !(1..=MAX_STEPS).contains(&self.steps.len()) {
            let count = self.steps.len();
            return Err(format!("it has {count} steps, and must have from 1 to {MAX_STEPS}."));
        }
        self.base_url.as_deref().map(address::base).transpose()?;
        self.check_parameters()?;
        self.steps.iter().enumerate().try_for_each(|(index, step)| {
            (step.check().and_then(|()| self.check_declared(step.parameters()))).map_err(
                |problem| {
                    let line = lines.get(index).map(|lines| format!("line {}, ", lines.step));
                    format!("{}step {}: {problem}", line.unwrap_or_default(), index + 1)
                },
            )
        })
    }

    /// The step with its URLs relative to `base_url`, so that they move when another base is given.
    pub fn rebased(&self, step: &Step) -> Step {
        let relative = |url: &str| address::relative(url, self.base_url.as_deref()?);
        let mut step = step.clone();
        if let Some(url) = step.url().and_then(relative) {
            step.arguments["url"] = url.into();
        }
        step.expect.url = step.expect.url.map(|url| relative(&url).unwrap_or(url));
        step
    }
}

/// Reads JSON by a part of the [`schema`], which words the errors.
pub fn typed<T: serde::de::DeserializeOwned>(schema: &Value, value: &Value) -> Result<T, String> {
    let value = tool_arguments::normalize("", schema, value);
    tool_arguments::validate(schema, &value)?;
    serde_json::from_value(value).map_err(|error| error.to_string())
}

pub fn check_name(name: &str) -> Result<(), String> {
    let is_fit = (1..=MAX_NAME_CHARS).contains(&name.chars().count())
        && name.trim() == name
        && page_tree::inert(name) == name;
    if is_fit {
        return Ok(());
    }
    Err(format!(
        "`name` must be one line of 1 to {MAX_NAME_CHARS} characters, with no space at either end."
    ))
}
