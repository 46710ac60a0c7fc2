//! Masks a password where upstream repeats it: in the code that it ran, and in its errors.

use pwproxy_sdk::json;
use pwproxy_sdk::secrets::MASK;

use crate::pairs::Pair;

/// The ways in which Playwright writes a value between quotes.
fn literals(value: &str) -> [(char, String); 3] {
    let json = json!(value).to_string();
    let escaped = json[1..json.len() - 1].replace("\\\"", "\"");
    [
        ('"', json),
        ('\'', format!("'{}'", escaped.replace('\'', "\\'"))),
        ('"', format!("\"{value}\"")),
    ]
}

/// A value is masked as the last argument of a statement, so that a locator with the same word stays.
pub fn in_code(code: &str, hidden: &[String]) -> String {
    let mask_line = |line: &str| {
        if line.starts_with("// Press ") {
            return format!("// Press {MASK}");
        }
        let call = line.trim_end_matches([')', ';']);
        let mut literals = hidden.iter().flat_map(|value| literals(value));
        let masked = literals.find_map(|(quote, literal)| {
            let start = call.strip_suffix(&literal)?;
            Some(format!("{start}{quote}{MASK}{quote}{}", &line[call.len()..]))
        });
        masked.unwrap_or_else(|| line.into())
    };
    code.split('\n').map(mask_line).collect::<Vec<_>>().join("\n")
}

/// An error's call log has lines such as `fill("…")`.
pub fn in_error(text: &str, hidden: &[String]) -> Vec<Pair> {
    let literals =
        hidden.iter().filter(|value| !value.is_empty()).flat_map(|value| literals(value));
    let mut found = Vec::new();
    for (_, literal) in literals {
        let inside = |(start, _)| Pair { start, value: start + 1..start + literal.len() - 1 };
        found.extend(text.match_indices(&literal).map(inside));
    }
    found
}
