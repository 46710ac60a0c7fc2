//! A scenario's parameters: where each gets its value, and in which order.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::{Deserialize, Serialize};
use tool_arguments::{nearest, quote};
use unicode_normalization::UnicodeNormalization;

use super::template::{self, Piece};
use super::{Scenario, Step};

/// The parameter that has a new value at each run, unless the scenario declares one of that name.
pub const UNIQUE: &str = "unique";

const MAX_PARAMETERS: usize = 100;
const MAX_FROM_CHARS: usize = 200;

/// What JavaScript's `encodeURIComponent` escapes.
const RESERVED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'_')
    .remove(b'.')
    .remove(b'!')
    .remove(b'~')
    .remove(b'*')
    .remove(b'\'')
    .remove(b'(')
    .remove(b')');

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Parameter {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub default: Option<String>,
    /// In place of a default: a template that makes the value of other parameters.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub from: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub form: Option<Form>,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub description: String,
    /// It is [`UNIQUE`], which no file declares.
    #[serde(skip)]
    pub is_built_in: bool,
}

/// Another spelling of a value. Each has a twin in export/support.ts.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Form {
    Url,
    Slug,
}

impl Form {
    pub fn of(self, value: &str) -> String {
        match self {
            Self::Url => utf8_percent_encode(value, RESERVED).to_string(),
            Self::Slug => {
                let is_dropped = |char: &char| matches!(char, '\u{300}'..='\u{36f}' | '\'' | '’');
                let plain: String = value.nfkd().filter(|char| !is_dropped(char)).nfc().collect();
                let plain = plain.to_lowercase();
                let words = plain.split(|char: char| !char.is_alphanumeric() && char != '_');
                words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-")
            }
        }
    }
}

impl Parameter {
    pub fn is_required(&self) -> bool {
        self.default.is_none() && self.from.is_none() && !self.is_built_in
    }

    /// The parameters that its value is made of.
    pub fn sources(&self) -> impl Iterator<Item = &str> {
        self.from.iter().flat_map(|from| template::parameters(from))
    }

    fn check(&self) -> Result<(), String> {
        let Some(from) = &self.from else {
            return self.form.map_or(Ok(()), |_| Err("has a `form`, which needs `from`.".into()));
        };
        if self.default.is_some() {
            return Err("has both `default` and `from`. Keep one.".into());
        }
        if from.chars().count() > MAX_FROM_CHARS {
            return Err(format!("has a `from` of more than {MAX_FROM_CHARS} characters."));
        }
        match template::pieces(from)[..] {
            ref pieces if pieces.iter().any(|piece| matches!(piece, Piece::Secret(_))) => {
                Err("has a secret in `from`. Put the secret in the step.".into())
            }
            [] | [Piece::Text(_)] => {
                Err("has a `from` that names no parameter. Write it as \"{{name}}\".".into())
            }
            _ => Ok(()),
        }
    }
}

impl Scenario {
    /// Declares [`UNIQUE`], if it is used and nothing else has its name.
    pub fn declare_unique(&mut self) {
        let mut used = self.base_parameters();
        used.extend(self.steps.iter().flat_map(Step::parameters));
        used.extend(self.parameters.values().flat_map(Parameter::sources).map(String::from));
        if used.iter().any(|name| name == UNIQUE) {
            let built_in = Parameter { is_built_in: true, ..Parameter::default() };
            self.parameters.entry(UNIQUE.into()).or_insert(built_in);
        }
    }

    /// The parameters, each after those that it is made of.
    pub fn parameters_in_order(&self) -> Result<Vec<(&str, &Parameter)>, String> {
        let mut ordered: Vec<(&str, &Parameter)> = Vec::new();
        let mut left = Vec::from_iter(self.parameters.iter().map(|(name, it)| (&**name, it)));
        while let Some(&(first, _)) = left.first() {
            let is_known = |source: &str| ordered.iter().any(|(name, _)| *name == source);
            let Some(ready) = left.iter().position(|(_, it)| it.sources().all(is_known)) else {
                return Err(format!("the `from` of the parameter `{first}` leads in a circle."));
            };
            ordered.push(left.remove(ready));
        }
        Ok(ordered)
    }

    /// `stem`, with a number after it if a parameter has that name.
    pub fn unused_name(&self, stem: &str) -> String {
        let is_taken = |name: &str| self.parameters.keys().any(|it| it.eq_ignore_ascii_case(name));
        let numbered = (2..).map(|number| format!("{stem}_{number}"));
        [stem.to_owned()].into_iter().chain(numbered).find(|it| !is_taken(it)).unwrap_or_default()
    }

    /// The parameters that `base_url` uses.
    pub fn base_parameters(&self) -> Vec<String> {
        self.base_url.iter().flat_map(|url| template::parameters(url)).map(String::from).collect()
    }

    pub(super) fn check_parameters(&self) -> Result<(), String> {
        if self.parameters.len() > MAX_PARAMETERS {
            return Err(format!("it has more than {MAX_PARAMETERS} parameters."));
        }
        for (name, parameter) in &self.parameters {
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
            parameter.check().map_err(|problem| format!("the parameter `{name}` {problem}"))?;
            self.check_declared(parameter.sources().map(String::from).collect())?;
        }
        self.parameters_in_order()?;
        self.check_declared(self.base_parameters())
    }

    pub(super) fn check_declared(&self, used: Vec<String>) -> Result<(), String> {
        let Some(name) = used.iter().find(|name| !self.parameters.contains_key(*name)) else {
            return Ok(());
        };
        let advice = match nearest(name, self.parameters.keys().map(String::as_str)) {
            Some(meant) => format!("Did you mean `{meant}`?"),
            None => "Add it there, or write {{{{ for plain braces.".into(),
        };
        Err(format!("the parameter {} is not under [parameters]. {advice}", quote(name)))
    }
}
