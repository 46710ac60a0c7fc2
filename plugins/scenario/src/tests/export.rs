use pwproxy_sdk::{Reply, Value, json, testing};

use super::replay::LOGIN;
use super::site::{Site, assert_says};
use crate::export::leading_locator;
use crate::scenario::{Step, read, write};

fn export(step: Step) -> Reply {
    let mut scenario = read(LOGIN).unwrap();
    scenario.steps.push(step);
    let arguments = json!({ "scenario": write(&scenario), "format": "playwright" });
    Site::new().call("browser_test_library", arguments)
}

/// A scenario of one step, whose tool takes just these arguments.
fn export_alone(tool: &str, arguments: Value) -> Reply {
    let (mut site, name) = (Site::new(), format!("browser_{tool}"));
    let names = arguments.as_object().unwrap().keys();
    let properties = Value::Object(names.map(|it| (it.clone(), json!({}))).collect());
    let listed = json!({ "name": name, "inputSchema": { "properties": properties } });
    testing::set_tools(vec![serde_json::from_value(listed).unwrap()]);
    let mut scenario = read(LOGIN).unwrap();
    scenario.steps = vec![Step::call(&name, arguments)];
    let arguments = json!({ "scenario": write(&scenario), "format": "playwright" });
    site.call("browser_test_library", arguments)
}

fn click(target: &str) -> Reply {
    export(Step::call("browser_click", json!({ "target": target })))
}

#[test]
fn takes_parameters_from_the_environment_and_only_the_support_it_needs() {
    let reply = click("button \"Delete\" in row \"{{user}}\"");
    assert_says(&reply, false, "password: fromEnvironment(\"PWPROXY_PARAM_PASSWORD\"),");
    assert_says(&reply, false, "holding(frame, \"row\", parameters.user).getByRole(\"button\"");
    assert_says(&reply, false, "\nfunction escapeCodeUnits(");
    assert!(!reply.text().contains("function closeTab") && !reply.text().contains("export "));
}

#[test]
fn an_empty_name_means_an_element_that_has_none() {
    assert_says(&click("button \"\""), false, "getByRole(\"button\", { name: /^$/ })");
    assert_says(&click("generic \"\""), true, "no role or text");
}

#[test]
fn recorded_text_stays_in_its_literal() {
    let text = "\"'`${x}*/\\\n\r\u{2028}</script>";
    let reply = export(Step::call("browser_type", json!({ "target": "#a", "text": text })));
    assert_says(&reply, false, r#"enter(target, "\"'`${x}*/\\\n\u000d\u2028</script>");"#);
}

#[test]
fn a_locator_is_written_anew_and_other_code_is_refused() {
    let reply = click(
        "getByRole('row').filter({ has: page.getByText(/a\\/b/i) }).getByText('it\\'s').nth(0)",
    );
    let wanted = r#"frame.getByRole("row").filter({ has: frame.getByText(new RegExp("a\\/b", "i")) }).getByText("it's").nth(0)"#;
    assert_says(&reply, false, wanted);
    for code in ["getByText('a'); process.exit()", "getByText(require('fs'))", "page.evaluate('1')"]
    {
        assert_says(&click(code), true, "step 5: ");
    }
    assert_says(&export(Step::call("browser_close", json!({}))), true, "no counterpart");
}

#[test]
fn upstreams_locator_is_used_unless_it_counts_elements() {
    let locator = leading_locator("await page.locator('#save').click();");
    assert_eq!(locator.unwrap(), "locator('#save')");
    assert_eq!(leading_locator("await page.getByRole('button').first().click();"), None);
}

#[test]
fn the_arguments_that_page_adds_have_their_counterparts() {
    let cases = [
        ("click", json!({ "target": "#a", "offset": [3, 4] }), "position"),
        (
            "drag",
            json!({ "startTarget": "#a", "endTarget": "#b", "endOffset": [3, 4] }),
            "targetPosition",
        ),
        ("type", json!({ "text": "hi", "caret": true }), "page.keyboard.type(\"hi\")"),
        (
            "press_key",
            json!({ "key": "Tab", "repeat": 3 }),
            "count < 3; count++) await page.keyboard.press(",
        ),
        ("scroll", json!({ "direction": "up", "screens": 2 }), "page.mouse.wheel(0, -1300)"),
        ("wait_for", json!({ "quiet": true }), "waitForLoadState(\"networkidle\")"),
    ];
    for (tool, arguments, code) in cases {
        assert_says(&export_alone(tool, arguments), false, code);
    }
    assert_says(&export_alone("scroll", json!({ "gather": 50 })), true, "no counterpart");
}

#[test]
fn a_field_that_may_be_an_aria_widget_is_set_by_a_helper() {
    let reply = export_alone("select_option", json!({ "target": "#a", "values": ["\"]);\n"] }));
    let call = r##"choose(await one(page, (frame) => frame.locator("#a")), ["\"]);\n"]);"##;
    for code in [call, "\nasync function choose(", "function optionsOf(", "function optionNamed("] {
        assert_says(&reply, false, code);
    }
    for (field, helpers) in [
        (json!({ "target": "textbox \"A\"", "value": "1" }), &[][..]),
        (json!({ "target": "#a", "type": "combobox", "value": "1" }), &["choose"]),
        (json!({ "target": "#a", "type": "slider", "value": "1" }), &["enter"]),
        (json!({ "target": "combobox \"A\"", "value": "1" }), &["setField", "enter", "choose"]),
    ] {
        let text = export_alone("fill_form", json!({ "fields": [field] })).text();
        let mut defined = vec!["setField", "enter", "choose"];
        defined.retain(|name| text.contains(&format!("function {name}(")));
        assert_eq!(defined, helpers, "{text}");
    }
}

#[test]
fn what_playwright_may_not_manage_is_said_at_the_top_and_at_its_step() {
    let reply = click("button \"trash\" in row \"*/\\nAlice\"");
    assert_says(&reply, false, "environment.\n// Warning: step 5: a name here reads like");
    assert_says(&reply, false, "async () => {\n    // Warning: a name here reads like");
    let text = reply.text();
    assert!(!text.lines().any(|line| line.contains("// ") && line.contains("Alice")), "{text}");
    for target in ["button \"Delete\"", "button \"{{user}}\"", "button \"\"", "#trash"] {
        assert!(!click(target).text().contains("Warning"), "{target}");
    }
    let reply = export_alone("type", json!({ "target": "slider \"Volume\"", "text": "3" }));
    assert_says(&reply, false, "// Warning: step 1: unless the slider is an <input>");
    assert_says(&reply, false, "await enter(target, \"3\");");
}
