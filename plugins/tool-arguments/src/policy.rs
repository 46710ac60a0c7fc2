//! Which tools a team allows.

use serde_json::{Value, json};

/// The hint by which `toolset` hands on its [`Policy`]. The host holds the plugins further in to it.
pub const POLICY_HINT: &str = "tool-policy";

/// Globs of tool names, with `*` and `?`. The default permits everything.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Policy {
    /// If given, only these are permitted.
    pub allow: Option<Vec<String>>,
    /// These are not permitted, even if allowed.
    pub hide: Vec<String>,
    /// Policies that the host found further in. A tool must pass them too.
    pub also: Vec<Policy>,
}

impl Policy {
    /// Reads the value of [`POLICY_HINT`]. No hint permits everything, and a damaged one nothing.
    pub fn from_hint(hint: Option<&str>) -> Self {
        let Some(hint) = hint else { return Self::default() };
        let read = serde_json::from_str(hint).ok().as_ref().and_then(Self::from_json);
        read.unwrap_or(Self { allow: Some(Vec::new()), ..Self::default() })
    }

    fn from_json(value: &Value) -> Option<Self> {
        let also = value["also"].as_array().into_iter().flatten().map(Self::from_json);
        Some(Self {
            allow: serde_json::from_value(value["allow"].clone()).ok()?,
            hide: serde_json::from_value(value["hide"].clone()).ok()?,
            also: also.collect::<Option<_>>()?,
        })
    }

    /// Its own globs. The host adds the policy that the call came with.
    pub fn to_hint(&self) -> String {
        json!({ "allow": self.allow, "hide": self.hide }).to_string()
    }

    pub fn permits(&self, tool: &str) -> bool {
        let any = |globs: &[String]| globs.iter().any(|glob| matches_glob(glob, tool));
        self.allow.as_deref().is_none_or(any)
            && !any(&self.hide)
            && self.also.iter().all(|further| further.permits(tool))
    }

    /// [`Self::permits`], with a refusal that is fit for a reply.
    pub fn check(&self, tool: &str) -> Result<(), String> {
        if self.permits(tool) { Ok(()) } else { Err(Self::refusal(tool)) }
    }

    pub fn refusal(tool: &str) -> String {
        format!(
            "The tool {} is turned off here, by `toolset` in pipeline.toml or by pwproxy's settings.",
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
