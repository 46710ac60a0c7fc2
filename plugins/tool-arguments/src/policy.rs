//! Which tools a team allows.

use serde_json::{Value, json};

/// The hint by which `toolset` hands its [`Policy`] to plugins that make calls of their own.
pub const POLICY_HINT: &str = "tool-policy";

/// Globs of tool names, with `*` and `?`. The default permits everything.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Policy {
    /// If given, only these are permitted.
    pub allow: Option<Vec<String>>,
    /// These are not permitted, even if allowed.
    pub hide: Vec<String>,
}

impl Policy {
    /// Reads the value of [`POLICY_HINT`]. No hint permits everything, and a damaged one nothing.
    pub fn from_hint(hint: Option<&str>) -> Self {
        let Some(hint) = hint else { return Self::default() };
        let read = || {
            let mut value: Value = serde_json::from_str(hint).ok()?;
            let allow = serde_json::from_value(value.get_mut("allow")?.take()).ok()?;
            let hide = serde_json::from_value(value.get_mut("hide")?.take()).ok()?;
            Some(Self { allow, hide })
        };
        read().unwrap_or(Self { allow: Some(Vec::new()), hide: Vec::new() })
    }

    pub fn to_hint(&self) -> String {
        json!({ "allow": self.allow, "hide": self.hide }).to_string()
    }

    pub fn permits(&self, tool: &str) -> bool {
        let any = |globs: &[String]| globs.iter().any(|glob| matches_glob(glob, tool));
        self.allow.as_deref().is_none_or(any) && !any(&self.hide)
    }

    /// [`Self::permits`], with a refusal that is fit for a reply.
    pub fn check(&self, tool: &str) -> Result<(), String> {
        if self.permits(tool) { Ok(()) } else { Err(Self::refusal(tool)) }
    }

    pub fn refusal(tool: &str) -> String {
        format!(
            "The tool {} is turned off here, by `toolset` in pipeline.toml.",
            crate::quote(tool)
        )
    }
}

/// Whether the whole of `name` matches a glob with `*` and `?`.
pub fn matches_glob(glob: &str, name: &str) -> bool {
    let name: Vec<char> = name.chars().collect();
    // `reached[n]`: the glob so far matches the first `n` characters.
    let mut reached = vec![false; name.len() + 1];
    reached[0] = true;
    for wanted in glob.chars() {
        if wanted == '*' {
            let first = reached.iter().position(|&hit| hit).unwrap_or(reached.len());
            reached[first..].fill(true);
        } else {
            for n in (0..name.len()).rev() {
                reached[n + 1] = reached[n] && (wanted == '?' || wanted == name[n]);
            }
            reached[0] = false;
        }
    }
    reached[name.len()]
}
