//! Operations on form fields.

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Answer, request};

/// The text fields of the current tab, in all its frames.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Fields {
    /// False if a frame was busy or blocked, so that its fields are missing.
    pub complete: bool,
    /// Those that have a value, and the password fields that have none.
    pub filled: Vec<FilledField>,
    pub focus_on_password: bool,
    /// For each target asked about, the field that it means, if that can be learned.
    pub targets: Vec<Option<TargetField>>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct FilledField {
    /// The first [`Self::SHOWN_LENGTH`] characters of the value, as a snapshot shows it.
    pub shown: String,
    /// There if it is a password field, or ever was.
    pub password: Option<Password>,
}

impl FilledField {
    pub const SHOWN_LENGTH: usize = 100;
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Password {
    pub value: String,
    /// The name under which a form sends it, or empty.
    pub name: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TargetField {
    /// The origin of the field's own frame.
    pub origin: String,
    pub password: bool,
}

/// An element to ask about.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct FieldQuery {
    /// Upstream's ref, or a selector.
    pub target: String,
    /// A secret is about to be typed into it, so from now on it counts as a password field.
    pub secret: bool,
}

pub fn fields(targets: &[FieldQuery]) -> Answer<Fields> {
    request("fields", &json!({ "targets": targets }))
}
