//! Reads a scenario file.

use std::collections::BTreeMap;

use page_tree::inert;
use serde_json::{Map, Number, Value};
use toml::Spanned;
use toml::de::{DeTable, DeValue};
use tool_arguments::{nearest, quote};

use super::{Scenario, VERSION, schema};

const MAX_BYTES: usize = 1 << 20;

/// Where a step stands in its file.
#[derive(Clone)]
pub struct Lines {
    pub step: usize,
    /// By key of `expect`.
    pub expect: BTreeMap<String, usize>,
}

/// The error says where the text is wrong. It repeats no value, which may be a password.
pub fn read(text: &str) -> Result<Scenario, String> {
    Ok(read_with_lines(text)?.0)
}

/// Like [`read`], with the lines of each step.
pub fn read_with_lines(text: &str) -> Result<(Scenario, Vec<Lines>), String> {
    if text.len() > MAX_BYTES {
        return Err(format!("it has {} bytes, and the limit is {MAX_BYTES}.", text.len()));
    }
    let source = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
    let file =
        File { source: &source, breaks: source.match_indices('\n').map(|it| it.0).collect() };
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
    let mut lines = table.get("steps").map(|steps| file.lines(steps)).unwrap_or_default();
    let scenario = Scenario::from_json(&file.table(table, schema())?, &lines)?;
    // Steps that are written as JSON text all stand on its line.
    if let Some(last) = lines.last().cloned() {
        lines.resize(scenario.steps.len(), last);
    }
    Ok((scenario, lines))
}

/// Turns TOML into JSON, and refuses unknown keys while their lines are still known.
struct File<'a> {
    source: &'a str,
    /// The offsets of the line ends.
    breaks: Vec<usize>,
}

impl File<'_> {
    fn line_of(&self, offset: usize) -> usize {
        self.breaks.partition_point(|&end| end < offset) + 1
    }

    fn at(&self, offset: usize, problem: &str) -> String {
        format!("line {}: {problem}", self.line_of(offset))
    }

    fn lines(&self, steps: &Spanned<DeValue>) -> Vec<Lines> {
        let of_step = |step: &Spanned<DeValue>| {
            let member = |name: &str| step.get_ref().as_table()?.get(name);
            let expect = member("expect").and_then(|expect| expect.get_ref().as_table());
            let expect = (expect.into_iter().flatten())
                .map(|(key, _)| (key.get_ref().to_string(), self.line_of(key.span().start)));
            let start = member("tool").unwrap_or(step).span().start;
            Lines { step: self.line_of(start), expect: expect.collect() }
        };
        match steps.get_ref() {
            DeValue::Array(steps) => steps.iter().map(of_step).collect(),
            _ => vec![of_step(steps)],
        }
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
