//! Saves what only a reply's `structuredContent` says, since adding a line to the reply drops that.

use pwproxy_sdk::{Reply, Value, serde_json};

/// Looking for every value in a long text would take too long.
const VALUES_COMPARED: usize = 50;

/// Adds the structured content to the text as JSON, unless the reply says the same already.
pub fn keep_as_text(reply: &Reply) {
    let Some(json) = reply.structured() else { return };
    let (structured, mut said) = (serde_json::from_str(&json).unwrap_or_default(), reply.text());
    if serde_json::from_str::<Value>(&said).is_ok_and(|parsed| parsed == structured) {
        return;
    }
    let others = (0..).zip(reply.blocks()).filter(|(_, block)| block.kind != "text");
    said.extend(others.filter_map(|(index, _)| Some(reply.block(index)?.to_string())));
    let mut values = Vec::new();
    collect(&structured, &mut values);
    let is_said = |value: &&Value| {
        value.as_str().is_some_and(|text| said.contains(text)) || said.contains(&value.to_string())
    };
    if said.is_empty() || !values.iter().all(is_said) {
        reply.append_text(&json);
    }
}

fn collect<'a>(value: &'a Value, values: &mut Vec<&'a Value>) {
    match value {
        _ if values.len() >= VALUES_COMPARED => {}
        Value::Null => {}
        Value::Array(items) => items.iter().for_each(|item| collect(item, values)),
        Value::Object(fields) => fields.values().for_each(|field| collect(field, values)),
        plain => values.push(plain),
    }
}
