use serde_json::json;

use crate::{only_reads, targets, typed_values, withhold};

#[test]
fn targets_are_found_by_name() {
    assert_eq!(
        targets(&json!({ "startTarget": "e1", "endTarget": "e2" })),
        ["/startTarget", "/endTarget"]
    );
    let form = json!({ "fields": [{ "target": 1 }, { "target": "e2" }], "target": null });
    assert_eq!(targets(&form), ["/fields/1/target"]);
}

#[test]
fn only_a_key_that_types_a_character_is_a_typed_value() {
    let is_typed = |key| !typed_values("browser_press_key", &json!({ "key": key })).is_empty();
    assert!(["a", "é", "+", "Shift+A"].into_iter().all(is_typed));
    assert!(!["Enter", "Control+a", "Shift+Tab"].into_iter().any(is_typed));
}

#[test]
fn steps_and_parameters_are_searched() {
    let arguments = json!({
        "steps": [
            { "tool": "browser_click", "arguments": { "target": "e1" } },
            { "tool": "browser_type", "arguments": { "text": "ada" } },
            { "tool": "browser_fill_form", "arguments": { "fields": [{ "value": 1234 }] } },
            { "tool": "browser_handle_dialog", "arguments": { "promptText": "pin" } },
        ],
        "parameters": { "a/b~": "hunter2" },
    });
    let mut expected = arguments.clone();
    expected["steps"][2]["arguments"]["fields"][0]["value"] = "[redacted]".into();
    expected["steps"][3]["arguments"]["promptText"] = "[redacted]".into();
    expected["parameters"]["a/b~"] = "[redacted]".into();
    assert_eq!(
        withhold("browser_save_test", &arguments, &["/steps/1/arguments/text".into()]),
        expected
    );
}

#[test]
fn a_malformed_call_gives_nothing_away() {
    for (tool, arguments) in [
        ("browser_fill_form", json!({ "fields": r#"[{"value":"hunter2"}]"# })),
        ("browser_fill_form", json!({ "fields": ["hunter2"] })),
        ("browser_batch", json!({ "steps": { "tool": "browser_type", "text": "hunter2" } })),
        ("browser_batch", json!({ "steps": [{ "tool": "browser_type", "text": "hunter2" }] })),
        (
            "browser_batch",
            json!({ "steps": [{ "tool": "browser_type", "args": { "text": "hunter2" } }] }),
        ),
        (
            "browser_batch",
            json!({ "steps": [{ "tool": "type", "arguments": { "text": "hunter2" } }] }),
        ),
        ("browser_batch", json!({ "steps": [{ "arguments": { "text": "hunter2" } }] })),
        ("browser_batch", json!({ "steps": [{ "tool": "browser_type", "arguments": "hunter2" }] })),
        ("browser_run_test", json!({ "parameters": ["hunter2"], "scenario": "hunter2" })),
        ("browser_test_library", json!({ "scenario": "hunter2" })),
        ("more_tools", json!({ "name": "browser_type", "arguments": { "text": "hunter2" } })),
    ] {
        let kept = withhold(tool, &arguments, &[]).to_string();
        assert!(!kept.contains("hunter2"), "{kept}");
    }
}

#[test]
fn a_tool_acts_unless_it_is_known_not_to() {
    assert!(only_reads("browser_network_requests", &json!({})));
    assert!(only_reads("browser_tabs", &json!({ "action": "list" })));
    assert!(!only_reads("browser_tabs", &json!({ "action": "select" })));
    assert!(!only_reads("browser_wait_for", &json!({})));
    assert!(!only_reads("snapshot", &json!({})));
}
