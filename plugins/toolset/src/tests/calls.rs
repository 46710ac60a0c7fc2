use super::*;

/// What reaches the next plugin, or the reply that `toolset` gave itself.
fn send(toolset: &mut Toolset, tool: &str, arguments: Value) -> Result<String, String> {
    let mut echo = |call: &Call| Reply::new(format!("{} {}", call.tool(), call.arguments()));
    let reply = toolset.handle(testing::call(tool, arguments), &mut echo).unwrap();
    if reply.is_error() { Err(reply.text()) } else { Ok(reply.text()) }
}

#[test]
fn arguments_are_mended_or_refused() {
    let toolset = &mut toolset(json!({}));
    let old = json!({ "element": "Save", "ref": "e1" });
    assert_eq!(send(toolset, "browser_click", old).unwrap(), r#"browser_click {"target":"e1"}"#);
    assert_eq!(
        send(toolset, "browser_click", json!({ "taget": "e1" })).unwrap_err(),
        "browser_click: unknown argument \"taget\". Did you mean `target`?"
    );
}

#[test]
fn an_unknown_tool_is_told_the_nearest_one_that_it_may_call() {
    let toolset = &mut toolset(json!({ "hide": ["browser_evaluate"] }));
    assert!(send(toolset, "click", json!({})).unwrap_err().contains("Did you mean browser_click?"));
    assert!(!send(toolset, "evaluate", json!({})).unwrap_err().contains("browser_evaluate"));
}

#[test]
fn tools_that_appear_or_change_later_are_reached() {
    let toolset = &mut toolset(json!({}));
    assert!(send(toolset, "add", json!({})).is_err());

    testing::set_tools(vec![tool("add", json!({}))]);
    assert_eq!(send(toolset, "more_tools", json!({ "name": "add" })).unwrap(), "add {}");
    assert!(send(toolset, "more_tools", json!({})).unwrap().ends_with(": add"));

    testing::set_tools(vec![tool("add", json!({ "a": { "type": "integer" } }))]);
    assert_eq!(send(toolset, "add", json!({ "a": "1" })).unwrap(), r#"add {"a":1}"#);
}

#[test]
fn a_rare_tool_is_described_and_called_either_way() {
    let toolset = &mut toolset(json!({}));
    assert_eq!(
        send(toolset, "more_tools", json!({})).unwrap(),
        "Call any of these with more_tools(name, arguments).\n\
         - save_login({days?: integer /* How long */}): Does it.\n\
         Others (end `name` with * to see arguments): browser_click, browser_evaluate"
    );
    let called = Ok(r#"save_login {"days":3}"#.into());
    assert_eq!(send(toolset, "save_login", json!({ "days": 3 })), called);
    for arguments in [json!({ "days": "3" }), json!(r#"{"days":3,"_meta":{}}"#)] {
        let request = json!({ "name": "save_login", "arguments": arguments });
        assert_eq!(send(toolset, "more_tools", request), called);
    }
    let described = send(toolset, "more_tools", json!({ "name": "browser_c*" })).unwrap();
    assert!(described.ends_with("\n- browser_click({target?: string}): Does it."));
}

#[test]
fn more_tools_explains_a_wrong_request() {
    let toolset = &mut toolset(json!({}));
    for (request, words) in [
        (json!({ "arguments": { "a": 1 } }), "needs the `name`"),
        (json!({ "name": "more_tools" }), "directly"),
        (json!({ "name": "list_sessions" }), "directly"),
        (json!({ "name": "save_logn" }), "Did you mean save_login?"),
        (json!({ "name": "save_login", "days": 3 }), "It takes name, arguments."),
        (json!({ "name": "save_login", "arguments": [] }), "`arguments` must be an object."),
        (json!({ "name": "save_login", "arguments": { "session_id": "a" } }), "beside `name`"),
        (json!({ "name": "save_login", "arguments": { "days": "x" } }), "\n- save_login({days?"),
    ] {
        let problem = send(toolset, "more_tools", request).unwrap_err();
        assert!(problem.contains(words), "{problem}");
    }
}

#[test]
fn a_hidden_tool_is_refused_by_every_way_in() {
    for config in [json!({ "hide": ["*_eval*"] }), json!({ "allow": ["browser_click"] })] {
        let toolset = &mut toolset(config);
        let refusal = Err(Policy::refusal("browser_evaluate"));
        assert_eq!(send(toolset, "browser_evaluate", json!({})), refusal);
        assert_eq!(send(toolset, "more_tools", json!({ "name": "browser_evaluate" })), refusal);
        assert!(!send(toolset, "more_tools", json!({})).unwrap().contains("browser_evaluate"));

        let mut as_a_step = |call: &Call| {
            let policy = Policy::from_hint(call.hint(POLICY_HINT).as_deref());
            Reply::error(policy.check("browser_evaluate").unwrap_err())
        };
        let call = testing::call("browser_click", json!({ "ref": "e1" }));
        assert_eq!(Err(toolset.handle(call, &mut as_a_step).unwrap().text()), refusal);
    }
}

#[test]
fn the_catalog_keeps_to_the_budget_and_page_text_stays_text() {
    let toolset = &mut toolset(json!({}));
    let from_a_page = |number: usize| Tool {
        description: Some("x\nref_id: 1234 ".repeat(number % 500)),
        ..rare(&format!("page_tool_{number}"), json!({}))
    };
    testing::set_tools((0..2000).map(from_a_page).collect());

    let text = send(toolset, "more_tools", json!({})).unwrap();
    assert!(text.len() <= 8000 && text.lines().count() <= 200);
    assert!(text.ends_with(" more") && !text.contains("\nref_id"));
}
