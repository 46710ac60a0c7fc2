//! What holds a session whose calls come from someone other than the user.

use std::collections::HashSet;
use std::sync::Arc;

use async_trait::async_trait;
use serde_json::Value;

use super::tools;
use crate::chain::{Call, Catalog, Reply, Turn};
use crate::pipeline::Pipeline;
use crate::secrets::Secrets;
use crate::upstream::Supervisor;

#[async_trait]
pub trait Confinement: Send + Sync {
    /// Asked before each plugin and before upstream, so no plugin can carry a call past it.
    fn refusal(&self, call: &Call) -> Option<String>;

    /// Tells it of the tools that the user's own plugins add.
    fn allow(&self, tools: Vec<String>);

    /// Takes out of a tool list what would be refused.
    fn narrow(&self, tools: &mut Vec<Value>);

    /// A tool that stands at the end of the chain, beside upstream's.
    fn own_tool(&self) -> Option<&Value>;

    /// Runs a call of that tool.
    async fn run(
        &self,
        call: &Call,
        turn: &Turn,
        upstream: &Supervisor,
        secrets: &Secrets,
    ) -> Reply;
}

impl dyn Confinement {
    pub(super) fn runs(&self, tool: &str) -> bool {
        self.own_tool().is_some_and(|own| own["name"] == tool)
    }

    /// Every plugin's list is narrowed, since any of them may show its own to the caller.
    pub async fn catalog(
        &self,
        pipeline: &Pipeline,
        upstream_tools: &str,
    ) -> Result<Arc<Catalog>, String> {
        let mut innermost = tools::parse_list(upstream_tools);
        innermost.extend(self.own_tool().cloned());
        let whole = tools::catalog(pipeline, &Value::from(innermost).to_string(), true).await?;
        self.allow(added_by_users_plugins(pipeline, &whole));
        let narrowed = |list: &Arc<str>| {
            let mut list = tools::parse_list(list);
            self.narrow(&mut list);
            Value::from(list).to_string().into()
        };
        Ok(Arc::new(Catalog(whole.0.iter().map(narrowed).collect())))
    }
}

/// A name that upstream, the host or a built-in also has is not among them, as a call could reach that.
fn added_by_users_plugins(pipeline: &Pipeline, catalog: &Catalog) -> Vec<String> {
    let names_at = |position: usize| -> HashSet<String> {
        let list = tools::parse_list(catalog.at(position));
        list.iter().filter_map(|tool| tool["name"].as_str().map(String::from)).collect()
    };
    let mut taken = names_at(pipeline.plugins.len());
    let mut added = Vec::new();
    for (position, plugin) in pipeline.plugins.iter().enumerate() {
        if plugin.built_in {
            taken.extend(plugin.manifest().tools.iter().map(|tool| tool.name.to_string()));
        } else {
            added.extend(&names_at(position) - &names_at(position + 1));
        }
    }
    added.retain(|name| !taken.contains(name));
    added
}
