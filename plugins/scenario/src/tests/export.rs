use pwproxy_sdk::{Reply, json};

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
    assert_says(&reply, false, r#"target.fill("\"'`${x}*/\\\n\u000d\u2028</script>");"#);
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
