//! What the built-in plugins know about the arguments of tools.
//!
//! Places in arguments are JSON pointers, for use with [`serde_json::Value::pointer`].

mod coerce;
mod effects;
mod nearest;
mod optional;
mod policy;
mod schema;
mod spelling;
mod targets;
mod typed;
mod validate;

use serde_json::Value;

pub use effects::{is_look, only_reads, presses_nothing, scheme_of};
pub use nearest::{nearest, quote, unknown_tool};
pub use optional::optional_text;
pub use policy::{POLICY_HINT, Policy, matches_glob};
pub use spelling::is_filled_in;
pub use targets::targets;
pub use typed::{WITHHELD, typed_values, withhold};
pub use validate::validate;

/// The arguments as the tool's `schema` wants them: older spellings renamed, values converted where
/// their meaning is plain, and defaults filled in. What cannot be mended is left for [`validate`].
pub fn normalize(tool: &str, schema: &Value, arguments: &Value) -> Value {
    let mut arguments = arguments.clone();
    // The first pass unpacks JSON text, so that the spellings inside it can be seen.
    coerce::coerce(schema, &mut arguments);
    spelling::respell(tool, schema, &mut arguments);
    coerce::coerce(schema, &mut arguments);
    arguments
}

/// [`normalize`], then [`validate`]. The error is a sentence that is fit for a reply.
pub fn prepare(tool: &str, schema: &Value, arguments: &Value) -> Result<Value, String> {
    let arguments = normalize(tool, schema, arguments);
    validate(schema, &arguments).map_err(|problem| format!("{tool}: {problem}"))?;
    Ok(arguments)
}

#[cfg(test)]
mod tests;
