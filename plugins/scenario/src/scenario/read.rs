//! Reads a scenario file.

use page_tree::inert;
use serde_json::{Map, Number, Value};
use toml::Spanned;
use toml::de::{DeTable, DeValue};
use tool_arguments::{nearest, quote};

use super::{Scenario, VERSION, schema};

const MAX_BYTES: usize = 1 << 20;

/// The error says where the text is wrong. It repeats no value, which may be a password.
pub fn read(text: &str) -> Result<Scenario, String> {
    if text.len() > MAX_BYTES {
        return Err(format!("it has {} bytes, and the limit is {MAX_BYTES}.", text.len()));
    }
    let source = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
    let file = File { source: &source };
    let table = DeTable::parse(&source).map_err(|error| {
        let offset = error.span().map_or(0, |span| span.start);
        let advice = file.pasted_at(offset).unwrap_or_default();
        file.at(offset, &format!("this is not valid TOML: {}.{advice}", inert(error.message())))
    })?;
    let table = table.get_ref();
    if table.is_empty() {
        return Err("it is empty.".into());
    }
    // First, since a newer file's new keys would pass for misspelt ones.
    if let Some(version) = table.get("version")
        && let Some(version) = file.value(version, &Value::Null)?.as_u64()
        && version > VERSION
    {
        return Err(format!(
            "it has version {version}, and this pwproxy reads version {VERSION}. Update pwproxy."
        ));
    }
    Scenario::from_json(&file.table(table, schema())?)
}

/// Turns TOML into JSON, and refuses unknown keys while their lines are still known.
struct File<'a> {
    source: &'a str,
}

impl File<'_> {
    fn at(&self, offset: usize, problem: &str) -> String {
        let breaks = self.source.bytes().take(offset).filter(|&byte| byte == b'\n').count();
        format!("line {}: {problem}", breaks + 1)
    }

    /// Names what copying from a web page may have left on a line. Some of it cannot be seen.
    fn pasted_at(&self, offset: usize) -> Option<&'static str> {
        let start = self.source.get(..offset)?.rfind('\n').map_or(0, |end| end + 1);
        let line = self.source[start..].lines().next()?;
        if line.starts_with("```") {
            return Some(" Remove the Markdown fence.");
        }
        line.contains('\u{a0}').then_some(" The line has a no-break space; use a plain one.")
    }

    fn table(&self, table: &DeTable, schema: &Value) -> Result<Value, String> {
        let mut members = Map::new();
        for (key, value) in table {
            let name: &str = key.get_ref();
            let member = schema["properties"].get(name).unwrap_or(&schema["additionalProperties"]);
            if *member == false {
                return Err(self.at(key.span().start, &unknown_key(name, schema)));
            }
            members.insert(name.into(), self.value(value, member)?);
        }
        Ok(members.into())
    }

    fn value(&self, value: &Spanned<DeValue>, schema: &Value) -> Result<Value, String> {
        match value.get_ref() {
            DeValue::String(text) => Ok(text.as_ref().into()),
            DeValue::Boolean(flag) => Ok((*flag).into()),
            DeValue::Table(table) => self.table(table, schema),
            DeValue::Array(items) => {
                items.iter().map(|item| self.value(item, &schema["items"])).collect()
            }
            // `1.50`, `+4930123` and `2024-01-02` may be text to type, so their spelling is kept.
            DeValue::Integer(_) | DeValue::Float(_) | DeValue::Datetime(_) => {
                let written = &self.source[value.span()];
                let number = written.parse::<Number>().ok().filter(|it| it.to_string() == written);
                Ok(number.map_or_else(|| written.into(), Value::Number))
            }
        }
    }
}

fn unknown_key(name: &str, schema: &Value) -> String {
    let known = schema["properties"].as_object().into_iter().flat_map(Map::keys);
    let known: Vec<&str> = known.map(String::as_str).collect();
    let advice = match nearest(name, known.iter().copied()) {
        Some(meant) => format!("Did you mean `{meant}`?"),
        None => format!("The keys here are {}.", known.join(", ")),
    };
    format!("unknown key {}. {advice}", quote(name))
}
