//! A TOML file whose mistakes are reported with file, line and a suggestion.

use std::ops::Range;
use std::path::Path;

use anyhow::{Error, Result, anyhow};
use serde::de::DeserializeOwned;
use toml_edit::Document;

use crate::text;

#[derive(Clone)]
pub struct TomlFile {
    /// What to call the file in messages.
    pub name: String,
    pub document: Document<String>,
}

impl TomlFile {
    pub fn read(path: &Path) -> Result<Self> {
        Self::parse(&path.display().to_string(), &text::read_file(path)?)
    }

    pub fn parse(name: &str, source: &str) -> Result<Self> {
        let document = Document::parse(source.to_owned()).map_err(|error| {
            let line = text::line_of(source, error.span().map_or(0, |span| span.start));
            let written = source.lines().nth(line - 1).unwrap_or_default();
            anyhow!(
                "{name}:{line}: {}{}",
                error.message().replace('\n', ": "),
                syntax_hint(written)
            )
        })?;
        Ok(Self { name: name.into(), document })
    }

    pub fn deserialize<T: DeserializeOwned>(&self) -> Result<T> {
        toml_edit::de::from_document(self.document.clone())
            .map_err(|error| self.error(error.span(), explain(error.message())))
    }

    /// `file:line`
    pub fn place(&self, span: Option<Range<usize>>) -> String {
        let line = text::line_of(self.document.raw(), span.map_or(0, |span| span.start));
        format!("{}:{line}", self.name)
    }

    pub fn error(&self, span: Option<Range<usize>>, message: impl std::fmt::Display) -> Error {
        anyhow!("{}: {message}", self.place(span))
    }
}

/// Adds the nearest known word to serde's "unknown field `a`, expected one of `b`, `c`".
fn explain(message: &str) -> String {
    let mut quoted = message.split('`').skip(1).step_by(2);
    let suggestion = match quoted.next() {
        Some(word) if message.starts_with("unknown") => text::did_you_mean(word, quoted),
        _ => String::new(),
    };
    format!("{}.{suggestion}", message.replace("unknown field", "unknown key"))
}

fn syntax_hint(line: &str) -> &'static str {
    let value = line.split_once('=').map_or("", |(_, value)| value.trim()).to_lowercase();
    if line.contains(['“', '”', '‘', '’']) {
        ". Use straight quotes."
    } else if line.contains(['\u{a0}', '\u{202f}', '\u{200b}', '\u{3000}']) {
        ". The line has a no-break or invisible space, as text from a web page may. Type it again."
    } else if line.starts_with("```") {
        ". Remove the ``` lines, which are Markdown's."
    } else if line.starts_with("<<<<<<<") {
        ". Resolve the merge conflict."
    } else if line.contains('\\') {
        ". Put a path with backslashes in single quotes."
    } else if ["true", "false", "yes", "no", "on", "off"].contains(&value.as_str()) {
        ". Write true or false, in lower case."
    } else {
        "."
    }
}
