//! What a policy asks of a person, and what comes of it.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Question {
    pub plugin: Arc<str>,
    pub text: String,
    pub page: String,
    pub element: String,
    /// The method, address and body of a request that is held.
    pub request: String,
    /// Equal only for the very same action.
    #[serde(skip)]
    pub action: String,
}

/// A yes or a no names who gave it.
#[derive(Clone, Debug, PartialEq)]
pub enum Answer {
    Yes(String),
    No(String),
    Unanswered,
}

impl Question {
    /// Each detail that it has, with its heading.
    pub fn details(&self) -> impl Iterator<Item = (&str, &str)> {
        let all = [("Page", &self.page), ("Element", &self.element), ("Request", &self.request)];
        all.into_iter().filter(|(_, text)| !text.is_empty()).map(|(name, text)| (name, &**text))
    }
}

impl std::fmt::Display for Question {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{} asks: {}", self.plugin, self.text)?;
        self.details().try_for_each(|(name, text)| write!(out, "\n{name}: {text}"))
    }
}
