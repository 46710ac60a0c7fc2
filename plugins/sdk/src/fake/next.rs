//! The tools further in of the fake host.

pub fn tools() -> String {
    super::with(|host| serde_json::json!(host.tools).to_string())
}
