//! A checkpoint that says how it differs from the last whole one, so that large storage which has not
//! changed is not stored again.

use serde::Deserialize;

use super::edits::{self, Piece};
use crate::files;

const OPENING: &str = r#"{"patches":"#;

#[derive(Deserialize)]
struct Patch {
    /// The SHA-256 of the whole state.
    patches: String,
    pieces: Vec<Piece>,
}

pub fn is_patch(state: &str) -> bool {
    state.starts_with(OPENING)
}

/// Nothing if the patch is malformed, or was made for another state.
pub fn apply(patch: &str, whole: &str) -> Option<String> {
    let Patch { patches, pieces } = serde_json::from_str(patch).ok()?;
    if patches != files::sha256(whole.as_bytes()) {
        return None;
    }
    // A plugin wrote it, and must not have the host repeat a range until memory runs out.
    edits::apply(&pieces, whole, whole.len() + patch.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_patch_fits_its_own_state_and_no_other() {
        let whole = "é".repeat(100);
        let patch = |pieces: &str| {
            format!(r#"{{"patches":"{}","pieces":[{pieces}]}}"#, files::sha256(whole.as_bytes()))
        };
        let fitting = patch(r#""<",[0,4],">""#);
        assert!(is_patch(&fitting));
        assert_eq!(apply(&fitting, &whole).as_deref(), Some("<éé>"));
        assert_eq!(apply(&fitting, "another"), None);
        for pieces in ["[0,1]", "[4,2]", "[0,202]", "[0,200],[0,200]", "7"] {
            assert_eq!(apply(&patch(pieces), &whole), None, "{pieces}");
        }
    }
}
