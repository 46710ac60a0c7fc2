//! The `[secrets.NAME]` tables of the user's config file.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::Deserialize;

use super::toml_file::TomlFile;
use crate::secrets::NamedSecret;

#[derive(Deserialize)]
struct Tables {
    #[serde(default)]
    secrets: BTreeMap<String, Table>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Table {
    value: Option<String>,
    env: Option<String>,
    origins: Vec<String>,
}

pub fn read(file: Option<&TomlFile>) -> Result<BTreeMap<String, NamedSecret>> {
    let Some(file) = file else { return Ok(BTreeMap::new()) };
    let mut secrets = BTreeMap::new();
    for (name, table) in file.deserialize::<Tables>()?.secrets {
        let refuse = |problem: String| {
            file.error(
                file.document["secrets"][&name].span(),
                format!("the secret {name} {problem}"),
            )
        };
        let value = match (table.value, &table.env) {
            (Some(value), None) => Some(value),
            // Each client starts the proxy with its own environment, so a missing one is no error.
            (None, Some(variable)) => std::env::var(variable).ok(),
            _ => return Err(refuse("needs either `value` or `env`.".into())),
        };
        let checked = |written: &String| {
            origin(written).ok_or_else(|| {
                refuse(format!("has the origin {written:?}. Write it as https://host, or *."))
            })
        };
        let origins = table.origins.iter().map(checked).collect::<Result<_>>()?;
        if let Some(value) = value {
            secrets.insert(name, NamedSecret { value, variable: table.env, origins });
        }
    }
    Ok(secrets)
}

fn origin(written: &str) -> Option<String> {
    if written == "*" {
        return Some(written.into());
    }
    let origin = url::Url::parse(written).ok()?.origin();
    origin.is_tuple().then(|| origin.ascii_serialization())
}
