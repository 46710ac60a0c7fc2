//! Masks a password where upstream repeats it: in the code that it ran, and in its errors.

use pwproxy_sdk::json;
use pwproxy_sdk::secrets::MASK;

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
pub fn in_error(text: &str, hidden: &[String]) -> String {
    let literals =
        hidden.iter().filter(|value| !value.is_empty()).flat_map(|value| literals(value));
    literals.fold(text.into(), |text, (quote, literal)| {
        text.replace(&literal, &format!("{quote}{MASK}{quote}"))
    })
}

/// An error previews the element that it is about, and a script can return markup.
pub fn in_markup(text: &str) -> String {
    let mut pieces = text.split("<input ");
    let mut masked = String::from(pieces.next().unwrap_or_default());
    for piece in pieces {
        masked.push_str("<input ");
        masked.push_str(&mask_input(piece).unwrap_or_else(|| piece.into()));
    }
    masked
}

/// `rest` starts with an input's attributes. Their quotes are escaped if the markup is within JSON.
fn mask_input(rest: &str) -> Option<String> {
    let quote = if rest[..rest.find('"')?].ends_with('\\') { "\\\"" } else { "\"" };
    let (mut at, mut value, mut is_password) = (0, None, false);
    let mut pieces = rest.split(quote);
    while let (Some(name), Some(content)) = (pieces.next(), pieces.next()) {
        if name.contains('>') {
            break;
        }
        at += name.len() + quote.len();
        match name.rsplit(' ').next() {
            Some("value=") if !content.is_empty() => value = Some(at..at + content.len()),
            Some("type=") => is_password = content.eq_ignore_ascii_case("password"),
            _ => {}
        }
        at += content.len() + quote.len();
    }
    let value = value.filter(|_| is_password)?;
    Some([&rest[..value.start], MASK, &rest[value.end..]].concat())
}
