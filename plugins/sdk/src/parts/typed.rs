//! What `redact` learns about typed text.

use serde::{Deserialize, Serialize};

use super::Part;

/// Which of a call's typed values may be kept. Any typed value that is not listed must be withheld.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Typed {
    /// JSON pointers into the arguments, such as `/text` or `/fields/0/value`.
    pub public: Vec<String>,
}

impl Part for Typed {
    const NAME: &'static str = "typed@1";
}
