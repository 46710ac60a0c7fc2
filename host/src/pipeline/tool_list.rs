//! What one plugin makes of the tool list that it is given.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::plugin::{Plugin, check_name};

pub async fn outside(plugin: &Arc<Plugin>, mut tools: Arc<str>) -> Result<Arc<str>> {
    let manifest = plugin.manifest();
    if !manifest.tools.is_empty() {
        let mut listed: Vec<Value> = serde_json::from_str(&tools)?;
        // The plugin answers such a call before it gets any further in.
        listed.retain(|inner| manifest.tools.iter().all(|own| inner["name"] != *own.name));
        listed.extend(manifest.tools.iter().map(|tool| tool.to_mcp()));
        tools = Value::from(listed).to_string().into();
    }
    if manifest.rewrites_tools {
        let rewritten = plugin.rewrite_tools(&tools).await?;
        check_rewritten(&tools, &rewritten)
            .with_context(|| format!("the plugin `{}` made a bad tool list", plugin.id))?;
        tools = rewritten.into();
    }
    Ok(tools)
}

/// A plugin answers only for the names that it brought in or doubled, not for upstream's.
fn check_rewritten(given: &str, rewritten: &str) -> Result<()> {
    let is_tool = |tool: &Value| tool["name"].is_string() && tool["inputSchema"].is_object();
    let given: Vec<Value> = serde_json::from_str(given)?;
    let listed = serde_json::from_str::<Vec<Value>>(rewritten)
        .ok()
        .filter(|listed| listed.iter().all(is_tool))
        .context("it is not a JSON array of MCP tools")?;
    for name in listed.iter().filter_map(|tool| tool["name"].as_str()) {
        let count = |tools: &[Value]| tools.iter().filter(|tool| tool["name"] == name).count();
        if count(&given) == 0 {
            check_name("tool", name)?;
        }
        ensure!(count(&listed) <= count(&given).max(1), "the tool `{name}` is in it twice");
    }
    Ok(())
}
