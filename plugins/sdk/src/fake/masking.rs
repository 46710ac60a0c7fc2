//! Masking in the fake host, which knows values and no patterns.

use super::types::{Call, Failure};
use crate::secrets::MASK;

pub fn arguments(call: &Call) -> String {
    let known = super::with(|host| host.concealed.clone());
    known.iter().fold(call.arguments(), |text, secret| text.replace(secret, MASK))
}

pub fn set_patterns(_patterns: &[String]) -> Result<(), Failure> {
    Ok(())
}
