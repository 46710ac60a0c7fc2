use super::*;

fn names(config: Value) -> Vec<String> {
    let mut tools = some_tools();
    tools
        .extend(["more_tools", "list_sessions", &"n".repeat(49)].map(|name| tool(name, json!({}))));
    toolset(config).tools(tools).unwrap().into_iter().map(|tool| tool.name).collect()
}

fn listed(config: Value, tool: Value) -> Value {
    json!(toolset(config).tools(vec![from_json(tool)]).unwrap()[0])
}

#[test]
fn config_decides_what_is_listed() {
    assert_eq!(
        names(json!({})),
        ["browser_click", "browser_evaluate", "more_tools", "list_sessions"]
    );
    assert_eq!(names(json!({ "rare": ["*"] })), ["more_tools", "list_sessions"]);
    assert_eq!(
        names(json!({ "allow": ["browser_*"], "hide": ["*e"] })),
        ["browser_click", "more_tools"]
    );
    assert_eq!(names(json!({ "hide": ["*s"] })), ["browser_click", "browser_evaluate"]);
}

#[test]
fn a_known_tool_is_reworded_but_an_argument_that_is_new_keeps_its_words() {
    let hover = json!({
        "name": "browser_hover",
        "description": "A long text",
        "inputSchema": {
            "$schema": "https://json-schema.org/draft/2020-12/schema",
            "type": "object",
            "properties": {
                "element": { "type": "string", "description": "Human-readable element description of…" },
                "target": { "type": "string", "description": "Exact target element reference from…" },
                "linger": { "type": "number", "description": "Seconds", "default": 1 },
            },
            "required": ["target", "linger"],
            "additionalProperties": false,
        },
    });
    let lean = json!({
        "name": "browser_hover",
        "description": "Hover",
        "inputSchema": {
            "type": "object",
            "properties": {
                "target": { "type": "string" },
                "linger": { "type": "number", "description": "Seconds", "default": 1 },
            },
            "required": ["target"],
        },
    });
    assert_eq!(listed(json!({}), hover.clone()), lean);
    assert_eq!(listed(json!({ "lean": false }), hover.clone()), hover);
}

#[test]
fn annotations_keep_their_meaning() {
    let kept = |read_only: bool, destructive: bool, open_world: bool| {
        let annotations = json!({
            "title": "Add",
            "readOnlyHint": read_only,
            "destructiveHint": destructive,
            "openWorldHint": open_world,
        });
        let tool = json!({ "name": "add", "inputSchema": {}, "annotations": annotations });
        listed(json!({}), tool)["annotations"].take()
    };
    assert_eq!(kept(false, true, true), json!({ "openWorldHint": true }));
    assert_eq!(kept(true, false, true), json!({ "readOnlyHint": true, "openWorldHint": true }));
    assert_eq!(
        kept(false, false, false),
        json!({ "destructiveHint": false, "openWorldHint": false })
    );
}
