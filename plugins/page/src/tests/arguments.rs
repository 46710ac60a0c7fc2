//! The arguments that the plugin adds to upstream's tools.

use pwproxy_sdk::{Plugin, json, serde_json};

use super::upstream::Bench;

#[test]
fn they_are_listed_beside_upstreams_own() {
    let tool = |name: &str, properties| {
        let schema = json!({ "properties": properties, "required": ["target", "text"] });
        serde_json::from_value(json!({ "name": name, "inputSchema": schema })).unwrap()
    };
    let tools = vec![
        tool("browser_type", json!({})),
        tool("browser_click", json!({})),
        tool("browser_wait_for", json!({ "timeout": "upstream's" })),
    ];
    let tools = Bench::without_channel().plugin.tools(tools).unwrap();
    let [typing, click, wait] = [0, 1, 2].map(|it| &tools[it].input_schema);
    assert_eq!(typing["properties"]["caret"]["type"], "boolean");
    assert_eq!(typing["required"], json!(["text"]));
    assert_eq!(click["properties"]["offset"]["items"]["type"], "number");
    assert_eq!(click["required"], json!(["target", "text"]));
    assert_eq!(wait["properties"]["timeout"], "upstream's");
}

#[test]
fn a_bad_one_is_named_and_nothing_reaches_upstream() {
    let mut bench = Bench::showing("- button [ref=e1]");
    let cases = [
        ("click", json!({ "target": "#a", "offset": [1] }), "`offset` must be [x, y]"),
        ("hover", json!({ "target": "#a", "offset": [1, "2"] }), "`offset` must be [x, y]"),
        ("drag", json!({ "endOffset": { "x": 1, "y": 2 } }), "`endOffset` must be [x, y]"),
        ("press_key", json!({ "repeat": 201 }), "`repeat` must be a number from 1 to 200."),
        ("press_key", json!({ "repeat": -1 }), "`repeat` must be a number"),
        ("wait_for", json!({ "timeout": "soon" }), "`timeout` must be a number"),
        ("take_screenshot", json!({ "zoom": 1e9 }), "`zoom` must be a number"),
        ("scroll", json!({ "direction": "back" }), "`direction` must be one of down, up,"),
        ("scroll", json!({ "gather": 5001 }), "`gather` must be a number from 1 to 5000."),
        ("type", json!({ "text": "a" }), "browser_type needs a `target`"),
    ];
    for (tool, arguments, start) in cases {
        let reply = bench.call(&format!("browser_{tool}"), arguments);
        assert!(reply.is_error() && reply.text().starts_with(start), "{}", reply.text());
    }
    assert_eq!(bench.calls, []);
}

#[test]
fn one_that_needs_the_reader_is_refused_without_it_unless_it_is_blank() {
    let mut bench = Bench::showing("- button [ref=e1]");
    let reply = bench.call("browser_click", json!({ "target": "#a", "offset": [0, 0] }));
    assert!(reply.is_error() && reply.text().contains("`offset` is not supported here"));
    bench.call("browser_click", json!({ "target": "#a", "offset": [] }));
    bench.call("browser_press_key", json!({ "key": "a", "target": "", "repeat": 0 }));
    let sent: Vec<_> = bench.calls.into_iter().map(|it| it.1).collect();
    assert_eq!(sent, [json!({ "target": "#a" }), json!({ "key": "a" })]);
}

#[test]
fn a_key_is_repeated_until_upstream_fails() {
    let mut bench = Bench::showing("- button [ref=e1]");
    let arguments = json!({ "key": "a", "repeat": 3 });
    bench.call("browser_press_key", arguments.clone());
    assert_eq!(bench.calls, vec![("browser_press_key".into(), json!({ "key": "a" })); 3]);
    assert!(bench.answered("browser_press_key", arguments, "### Error\nUnknown key").is_error());
    assert_eq!(bench.calls.len(), 4);
}
