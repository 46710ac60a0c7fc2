//! A client's config, in JSON with comments or in TOML. An edit leaves all else as it was.

use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstObject, CstRootNode};
use serde_json::{Value, json};
use toml_edit::{DocumentMut, Item, Table, TableLike};

use super::surrogates;
use crate::config::toml_file::TomlFile;

/// What no client reads is an error here too, so that a broken file is not made to look mended.
const JSON_WITH_COMMENTS: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

#[derive(Clone, Copy)]
pub enum Format {
    Json,
    Toml,
}

/// One key to set, in the table that `table` leads to.
pub struct Edit {
    pub table: Vec<String>,
    pub key: String,
    pub value: Setting,
}

pub enum Setting {
    Text(String),
    List(Vec<String>),
}

impl Format {
    /// `file` is only named in errors.
    pub fn read(self, file: &Path, source: &str) -> Result<Value> {
        let config = match self {
            Self::Json => parse_json(file, source)?.to_serde_value().unwrap_or_else(|| json!({})),
            Self::Toml => TomlFile::parse(&file.display().to_string(), source)?.deserialize()?,
        };
        ensure!(config.is_object(), "{} must hold an object, in {{ }}.", file.display());
        Ok(config)
    }

    /// The new text. It is read back, and must differ from the old by the edits alone.
    pub fn edit(self, file: &Path, source: &str, edits: &[Edit]) -> Result<String> {
        let mut expected = self.read(file, source)?;
        for edit in edits {
            edit.apply(&mut expected).with_context(|| file.display().to_string())?;
        }
        let edited = match self {
            Self::Json => edit_json(&parse_json(file, source)?, edits),
            Self::Toml => edit_toml(source, edits)?,
        };
        ensure!(
            self.read(file, &edited).is_ok_and(|found| found == expected),
            "{} cannot be edited safely; a key may be in it twice. --print shows what to add.",
            file.display()
        );
        Ok(edited)
    }
}

impl Edit {
    fn apply(&self, config: &mut Value) -> Result<()> {
        let mut table = config;
        for key in &self.table {
            table = &mut table[key];
            ensure!(table.is_null() || table.is_object(), "`{key}` must be a table of names");
        }
        table[&self.key] = match &self.value {
            Setting::Text(text) => json!(text),
            Setting::List(words) => json!(words),
        };
        Ok(())
    }
}

fn parse_json(file: &Path, source: &str) -> Result<CstRootNode> {
    CstRootNode::parse(&surrogates::hide(source), &JSON_WITH_COMMENTS).map_err(|error| {
        let (file, line) = (file.display(), error.line_display());
        anyhow!("{file}:{line}: {}. Mend the file, and run this again.", error.kind())
    })
}

fn edit_json(root: &CstRootNode, edits: &[Edit]) -> String {
    for Edit { table, key, value } in edits {
        let descend = |object: CstObject, key: &String| object.object_value_or_set(key);
        let object = table.iter().fold(root.object_value_or_set(), descend);
        match (value, object.get(key)) {
            (Setting::Text(text), Some(property)) => property.set_value(text.as_str().into()),
            (Setting::Text(text), None) => drop(object.append(key, text.as_str().into())),
            (Setting::List(words), None) => {
                object.append(key, CstInputValue::from(words.clone()));
            }
            // Words that stay are not touched, so the comments beside them stay too.
            (Setting::List(words), Some(property)) => {
                let (list, mut wanted) = (property.array_value_or_set(), words.iter().peekable());
                for old in list.elements() {
                    let word = old.to_serde_value().unwrap_or_default();
                    if wanted.next_if(|next| word == **next).is_none() {
                        old.remove();
                    }
                }
                wanted.for_each(|word| drop(list.append(word.as_str().into())));
            }
        }
    }
    surrogates::restore(&root.to_string())
}

fn edit_toml(source: &str, edits: &[Edit]) -> Result<String> {
    let mut document: DocumentMut = source.parse()?;
    for Edit { table: keys, key, value } in edits {
        let mut table: &mut dyn TableLike = document.as_table_mut();
        for key in keys {
            if !table.contains_key(key) {
                let mut new = Table::new();
                new.set_implicit(true);
                table.insert(key, Item::Table(new));
            }
            table = table.get_mut(key).and_then(Item::as_table_like_mut).context("not a table")?;
        }
        match (value, table.get_mut(key).and_then(Item::as_value_mut)) {
            (Setting::List(words), Some(toml_edit::Value::Array(list))) => set_list(list, words),
            (value, old) => {
                let mut new: toml_edit::Value = match value {
                    Setting::Text(text) => text.into(),
                    Setting::List(words) => words.iter().collect(),
                };
                match old {
                    Some(old) => {
                        *new.decor_mut() = old.decor().clone();
                        *old = new;
                    }
                    None => drop(table.insert(key, Item::Value(new))),
                }
            }
        }
    }
    // toml_edit writes every line end as LF.
    let edited = document.to_string();
    Ok(match source.contains("\r\n") {
        true => edited.replace("\r\n", "\n").replace('\n', "\r\n"),
        false => edited,
    })
}

fn set_list(list: &mut toml_edit::Array, words: &[String]) {
    let mut wanted = words.iter().peekable();
    list.retain(|old| wanted.next_if(|next| old.as_str() == Some(next)).is_some());
    wanted.for_each(|word| list.push(word));
    if !list.to_string().contains('\n') {
        let decor = list.decor().clone();
        list.fmt();
        *list.decor_mut() = decor;
    }
}
