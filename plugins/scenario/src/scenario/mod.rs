//! A scenario: steps with durable targets, what each should lead to, and parameters.

mod read;
mod step;
pub mod template;
mod write;

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tool_arguments::{nearest, quote};

pub use read::read;
pub use step::{Expect, Place, Step};
pub use write::write;

use crate::address;

/// The version of the format, in files and in the library alike.
pub const VERSION: u64 = 1;

pub const MAX_STEPS: usize = 500;
const MAX_PARAMETERS: usize = 100;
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

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Parameter {
    /// Without one, every run must give a value.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub default: Option<String>,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub description: String,
}

impl Scenario {
    /// Reads and checks the JSON form of a scenario.
    pub fn from_json(value: &Value) -> Result<Self, String> {
        let mut value = value.clone();
        // `name = "text"` is short for a default.
        let parameters = value.get_mut("parameters").and_then(Value::as_object_mut);
        for (_, parameter) in parameters.into_iter().flatten().filter(|(_, it)| !it.is_object()) {
            *parameter = json!({ "default": parameter });
        }
        let scenario: Self = typed(schema(), &value)?;
        scenario.check()?;
        Ok(scenario)
    }

    /// Finds what is wrong whichever tools there are.
    pub fn check(&self) -> Result<(), String> {
        check_name(&self.name)?;
        if !(1..=MAX_STEPS).contains(&self.steps.len()) {
            let count = self.steps.len();
            return Err(format!("it has {count} steps, and must have from 1 to {MAX_STEPS}."));
        }
        self.base_url.as_deref().map(address::base).transpose()?;
        self.check_parameters()?;
        self.steps.iter().enumerate().try_for_each(|(index, step)| {
            (step.check().and_then(|()| self.check_declared(step.parameters())))
                .map_err(|problem| format!("step {}: {problem}", index + 1))
        })
    }

    fn check_parameters(&self) -> Result<(), String> {
        if self.parameters.len() > MAX_PARAMETERS {
            return Err(format!("it has more than {MAX_PARAMETERS} parameters."));
        }
        for name in self.parameters.keys() {
            if !template::is_name(name) {
                let name = quote(name);
                return Err(format!(
                    "the parameter {name} must be named with letters, digits and _, and no digit first."
                ));
            }
            // They would share one environment variable.
            if let Some(twin) =
                self.parameters.keys().find(|it| *it != name && it.eq_ignore_ascii_case(name))
            {
                return Err(format!("the parameters `{name}` and `{twin}` differ only in case."));
            }
        }
        self.check_declared(self.base_parameters())
    }

    fn check_declared(&self, used: Vec<String>) -> Result<(), String> {
        let Some(name) = used.iter().find(|name| !self.parameters.contains_key(*name)) else {
            return Ok(());
        };
        let advice = match nearest(name, self.parameters.keys().map(String::as_str)) {
            Some(meant) => format!("Did you mean `{meant}`?"),
            None => "Add it there, or write {{{{ for plain braces.".into(),
        };
        Err(format!("the parameter {} is not under [parameters]. {advice}", quote(name)))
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

    /// The parameters that `base_url` uses.
    pub fn base_parameters(&self) -> Vec<String> {
        self.base_url.iter().flat_map(|url| template::parameters(url)).map(String::from).collect()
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
