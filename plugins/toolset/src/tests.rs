mod calls;
mod list;
mod schemas;

use pwproxy_sdk::{serde_json, testing};

use super::*;

fn tool(name: &str, properties: Value) -> Tool {
    let schema =
        json!({ "type": "object", "properties": properties, "additionalProperties": false });
    from_json(json!({ "name": name, "description": "Does it.", "inputSchema": schema }))
}

fn rare(name: &str, properties: Value) -> Tool {
    let mut tool = tool(name, properties);
    tool.rest.insert("_meta".into(), json!({ "pwproxy/rare": true }));
    tool
}

fn from_json(tool: Value) -> Tool {
    serde_json::from_value(tool).unwrap()
}

fn some_tools() -> Vec<Tool> {
    vec![
        tool("browser_click", json!({ "target": { "type": "string" } })),
        tool("browser_evaluate", json!({})),
        rare("save_login", json!({ "days": { "type": "integer", "description": "How long" } })),
    ]
}

fn toolset(config: Value) -> Toolset {
    testing::set_tools(some_tools());
    testing::plugin(config)
}
