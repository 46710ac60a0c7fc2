//! The tool list, as real upstreams give it.

use super::configured;
use crate::support::*;

/// The list may take 3,200 tokens. Its JSON has over four bytes to a token; bench/ counts exactly.
const MAX_LIST_BYTES: usize = 12_000;

fn names(tools: &[Value]) -> Vec<&str> {
    tools.iter().map(|tool| tool["name"].as_str().unwrap()).collect()
}

#[track_caller]
fn assert_every_client_accepts(tools: &[Value]) {
    let text = json!(tools).to_string();
    for keyword in ["$ref", "$schema", "anyOf", "oneOf", "allOf", "\"type\":["] {
        assert_lacks(&text, keyword);
    }
    assert!(names(tools).iter().all(|name| name.len() <= 48));
}

#[test]
fn the_default_list_is_lean_and_has_every_upstream_tool() {
    let tools = Home::new().proxy().tools();
    assert_every_client_accepts(&tools);
    assert!(tools.len() <= 40 && json!(tools).to_string().len() <= MAX_LIST_BYTES);

    for original in Home::new().with_pipeline("").proxy().tools() {
        let lean = tools.iter().find(|tool| tool["name"] == original["name"]).unwrap();
        let only_reads = |tool: &Value| tool["annotations"]["readOnlyHint"] == true;
        assert_eq!(only_reads(lean), only_reads(&original), "{lean}");
        for name in original["inputSchema"]["properties"].as_object().unwrap().keys() {
            let is_label = name.to_lowercase().ends_with("element");
            assert!(is_label || lean["inputSchema"]["properties"][name].is_object(), "{name}");
        }
    }

    let lines: Vec<String> = tools.iter().map(Value::to_string).collect();
    insta::assert_snapshot!("default_tools", lines.join("\n"));
}

/// VS Code has the user review a result only if this hint is stated, although it is MCP's default.
#[test]
fn every_tool_that_can_return_page_text_says_so() {
    let closed = |home: Home| {
        let tools = home.proxy().tools();
        let closed = tools.iter().filter(|tool| tool["annotations"]["openWorldHint"] != true);
        json!(Vec::from_iter(closed.map(|tool| &tool["name"])))
    };
    assert_eq!(closed(Home::new()), json!([]));
    assert_eq!(
        closed(Home::new().without(&["toolset"])),
        json!(["clear_cache", "browser_find_similar_tests", "browser_delete_test"])
    );
}

#[test]
fn the_tools_of_other_capabilities_are_listed_or_moved_as_configured() {
    let home = configured("toolset", r#"{ rare = ["browser_cookie_*"] }"#);
    let tools = home.proxy_with(&["--caps", "vision,pdf,storage,testing,network,devtools"]).tools();
    assert_every_client_accepts(&tools);
    for name in ["browser_mouse_click_xy", "browser_pdf_save", "browser_verify_value"] {
        assert!(names(&tools).contains(&name), "{name}");
    }
    assert!(!names(&tools).contains(&"browser_cookie_list"));
}

#[test]
fn an_older_upstreams_list_is_lean_too() {
    let older = repository("node_modules/playwright-mcp-older/cli.js");
    let tools =
        Home::new().with("PLAYWRIGHT_MCP_CLI_PATH", older.to_str().unwrap()).proxy().tools();
    assert_every_client_accepts(&tools);
    assert!(names(&tools).contains(&"browser_click"));
    assert!(json!(tools).to_string().len() <= MAX_LIST_BYTES);
}

#[test]
fn the_reference_names_every_tool() {
    let reference = std::fs::read_to_string(repository("docs/tools.md")).unwrap();
    let home = Home::new();
    let mut proxy = home.proxy();
    let more = proxy.ok("more_tools", json!({}));
    more.has("\n- browser_run_test({").has("\n- browser_session_list(): ").lacks("list_sessions");

    let rare =
        more.text.lines().filter_map(|line| Some(line.strip_prefix("- ")?.split_once('(')?.0));
    for name in rare.chain(names(&proxy.tools())) {
        assert_has(&reference, &format!("`{name}`"));
    }
}
