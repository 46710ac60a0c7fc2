//! Upstream's INI: the dialect of npm's `ini`, with keys such as `browser.launchOptions.headless`.

use serde_json::{Value, json};

use crate::upstream::pinned::PINNED;

/// The config that upstream makes of the text. No line is an error to it.
pub fn parse(source: &str) -> Value {
    let mut config = json!({});
    for (key, value) in entries(source).as_object().into_iter().flatten() {
        if let Some(value) = typed(key, value) {
            *place(&mut config, key.split('.')) = value;
        }
    }
    config
}

/// The keys as they are written, and each `[section]` as a table.
fn entries(source: &str) -> Value {
    let (mut entries, mut section) = (json!({}), Vec::new());
    let lines = source.split(['\r', '\n']).map(str::trim);
    for line in lines.filter(|line| !line.is_empty() && !line.starts_with([';', '#', '='])) {
        if let Some(name) = line.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
            section = name.trim().split('.').collect();
            continue;
        }
        let (key, value) = line.split_once('=').unwrap_or((line, "true"));
        let (key, value) = (text(&unquoted(key)), unquoted(value));
        let value = match value.as_str() {
            Some(word @ ("true" | "false" | "null")) => word.parse().unwrap_or_default(),
            _ => value,
        };
        let list = key.strip_suffix("[]");
        match place(&mut entries, section.iter().copied().chain([list.unwrap_or(&key)])) {
            Value::Array(items) => items.push(value),
            slot if list.is_none() => *slot = value,
            slot @ Value::Null => *slot = json!([value]),
            slot => *slot = json!([slot.take(), value]),
        }
    }
    entries
}

/// In quotes it may be JSON. Outside them, `;` and `#` start a comment unless `\` stands before.
fn unquoted(written: &str) -> Value {
    let written = written.trim();
    let within = |quote| written.strip_prefix(quote)?.strip_suffix(quote);
    if let Some(quoted) = within('\'').or(within('"').map(|_| written)) {
        return quoted.parse().unwrap_or_else(|_| quoted.into());
    }
    let (mut letters, mut plain) = (written.chars().peekable(), String::new());
    while let Some(letter) = letters.next_if(|letter| !";#".contains(*letter)) {
        let escaped = letters.next_if(|next| letter == '\\' && "\\;#".contains(*next));
        plain.push(escaped.unwrap_or(letter));
    }
    plain.trim().into()
}

/// Nothing for a size that is not one.
fn typed(key: &str, value: &Value) -> Option<Value> {
    let number = |text: &str| {
        let number = text.trim().parse::<f64>().ok().filter(|number| number.is_finite())?;
        number.to_string().parse::<Value>().ok()
    };
    Some(match (PINNED.ini_types.get(key).copied(), value) {
        (Some("string"), _) => text(value).into(),
        (Some("boolean"), _) => (*value == true || *value == "1").into(),
        (Some("string[]"), Value::Array(items)) => items.iter().map(text).collect(),
        (Some("string[]"), _) => json!([text(value)]),
        (Some("size"), _) => {
            let (width, height) = value.as_str()?.split_once('x')?;
            json!({ "width": number(width)?, "height": number(height)? })
        }
        _ => value.as_str().and_then(number).unwrap_or_else(|| value.clone()),
    })
}

fn text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), String::from)
}

/// Makes the tables on the way, in place of whatever else stands there.
fn place<'a, 'k>(root: &'a mut Value, keys: impl Iterator<Item = &'k str>) -> &'a mut Value {
    // Deeper than any option, and shallow enough for the stack.
    keys.take(32).fold(root, |table, key| {
        if !table.is_object() {
            *table = json!({});
        }
        &mut table[key]
    })
}
