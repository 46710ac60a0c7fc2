//! A step as Playwright statements.

use serde_json::Value;
use tool_arguments::quote;

use super::locator::{all, one};
use super::text::{expression, literal};
use crate::scenario::{Expect, Step};

type Statements = Result<Vec<String>, String>;

/// What Playwright must be told before a step, because of the steps right after it.
pub fn preparations(step: &Step, later: &[Step]) -> Option<String> {
    let dialogs = later.iter().take_while(|it| it.tool() == "browser_handle_dialog");
    let answers: Vec<String> = dialogs
        .map(|it| match (it.arguments["accept"] == true, it.arguments["promptText"].as_str()) {
            (true, Some(text)) => expression(text),
            (accept, _) => accept.to_string(),
        })
        .collect();
    if step.tool() != "browser_handle_dialog" && !answers.is_empty() {
        return Some(format!("dialogsLeft = answerDialogs(page, [{}]);", answers.join(", ")));
    }
    let opens_chooser = later.first().is_some_and(|next| next.tool() == "browser_file_upload");
    opens_chooser.then(|| "chooser = page.waitForEvent(\"filechooser\");".into())
}

pub fn action(step: &Step) -> Statements {
    let arguments = &step.arguments;
    let value = |name: &str| code(&arguments[name]);
    let element = |name: &str| one(arguments[name].as_str().unwrap_or_default());
    let on_target = |method: String| {
        Ok(vec![
            format!("const target = {};", element("target")?),
            format!("await target.{method};"),
        ])
    };
    let just = |statement: String| Ok(vec![format!("await {statement};")]);
    match step.tool().strip_prefix("browser_").unwrap_or(step.tool()) {
        "" => Ok(Vec::new()),
        "navigate" => just(format!("page.goto(under(baseUrl, {}))", value("url"))),
        "navigate_back" => just("page.goBack()".into()),
        "navigate_forward" => just("page.goForward()".into()),
        "reload" => just("page.reload()".into()),
        "click" => {
            let method = if arguments["doubleClick"] == true { "dblclick" } else { "click" };
            on_target(format!("{method}({})", options(arguments, &["button", "modifiers"])))
        }
        "hover" => on_target("hover()".into()),
        "type" => {
            let method = if arguments["slowly"] == true { "pressSequentially" } else { "fill" };
            let mut statements = on_target(format!("{method}({})", value("text")))?;
            if arguments["submit"] == true {
                statements.push("await target.press(\"Enter\");".into());
            }
            Ok(statements)
        }
        "select_option" => on_target(format!("selectOption({})", value("values"))),
        "fill_form" => arguments["fields"].as_array().into_iter().flatten().map(field).collect(),
        "press_key" => just(format!("page.keyboard.press({})", value("key"))),
        "drag" => just(format!("({}).dragTo({})", element("startTarget")?, element("endTarget")?)),
        "handle_dialog" => just("expect.poll(dialogsLeft).toBe(0)".into()),
        "file_upload" if arguments["paths"].is_null() => just("chooser".into()),
        "file_upload" => just(format!("(await chooser).setFiles({})", value("paths"))),
        "resize" => {
            just(format!("page.setViewportSize({})", options(arguments, &["width", "height"])))
        }
        "emulate_media" => just(format!("page.emulateMedia({})", code(arguments))),
        "evaluate" if arguments["target"].is_null() => {
            just(format!("runScript(page, {})", value("function")))
        }
        "evaluate" => {
            just(format!("runScript(page, {}, {})", value("function"), element("target")?))
        }
        "wait_for" => just(wait(arguments)),
        "tabs" => Ok(tabs(arguments)),
        "mouse_move_xy" => just(format!("page.mouse.move({}, {})", value("x"), value("y"))),
        "mouse_click_xy" => {
            let options = options(arguments, &["button", "clickCount", "delay"]);
            just(format!("page.mouse.click({}, {}, {options})", value("x"), value("y")))
        }
        "mouse_wheel" => {
            just(format!("page.mouse.wheel({}, {})", value("deltaX"), value("deltaY")))
        }
        "verify_text_visible" => {
            checks(&Expect { text: vec![step.argument("/text").into()], ..Expect::default() })
        }
        "verify_element_visible" => just(format!(
            "one(page, (frame) => frame.getByRole({}, {{ name: {} }}))",
            value("role"),
            value("accessibleName")
        )),
        "verify_value" => just(holds_value(step.argument("/target"), step.argument("/value"))?),
        // Only an agent has use for what these return.
        "snapshot" | "find" | "take_screenshot" | "console_messages" | "network_requests" => {
            Ok(Vec::new())
        }
        _ => Err(format!("{} has no counterpart in a Playwright test.", quote(step.tool()))),
    }
}

fn field(field: &Value) -> Result<String, String> {
    let value = code(&field["value"]);
    let method = match field["type"].as_str() {
        Some("checkbox" | "radio") if field["value"] == "true" => "check()".into(),
        Some("checkbox" | "radio") if field["value"] == "false" => "uncheck()".into(),
        Some("checkbox" | "radio") => format!("setChecked(String({value}) === \"true\")"),
        Some("combobox") => format!("selectOption({{ label: {value} }})"),
        _ => format!("fill({value})"),
    };
    Ok(format!("await ({}).{method};", one(field["target"].as_str().unwrap_or_default())?))
}

fn wait(arguments: &Value) -> String {
    let milliseconds = arguments["time"].as_f64().map(|seconds| (seconds * 1000.0).round() as u64);
    let conditions: Vec<String> = [("text", ""), ("textGone", "!")]
        .into_iter()
        .filter(|(name, _)| arguments[name].is_string())
        .map(|(name, not)| format!("{not}(await shows(page, {}))", code(&arguments[name])))
        .collect();
    if conditions.is_empty() {
        return format!("page.waitForTimeout({})", milliseconds.unwrap_or_default());
    }
    let timeout = milliseconds.map(|it| format!(", {{ timeout: {it} }}")).unwrap_or_default();
    format!("expect.poll(async () => {}{timeout}).toBe(true)", conditions.join(" || "))
}

fn tabs(arguments: &Value) -> Vec<String> {
    let index = arguments["index"].as_u64();
    let tab = index.map_or("page".into(), |index| format!("await tab(page, {index})"));
    match arguments["action"].as_str() {
        Some("new") => {
            let url = arguments["url"].as_str().filter(|url| !url.is_empty());
            let open =
                url.map(|url| format!("await page.goto(under(baseUrl, {}));", expression(url)));
            ["page = await page.context().newPage();".into()].into_iter().chain(open).collect()
        }
        Some("select") => vec![format!("page = {tab};"), "await page.bringToFront();".into()],
        Some("close") => vec![format!("page = await closeTab(page, {tab});")],
        _ => Vec::new(),
    }
}

pub fn checks(expect: &Expect) -> Statements {
    let mut checks = Vec::new();
    let url = expect.url.as_deref().map(expression);
    checks.extend(url.map(|url| format!("expect(page).toHaveURL(urlLike(baseUrl, {url}))")));
    checks.extend(expect.status.map(|it| format!("expect.poll(() => statusOf(page)).toBe({it})")));
    checks.extend(
        expect
            .title
            .as_deref()
            .map(expression)
            .map(|title| format!("expect(page).toHaveTitle(looselySpelt({title}))")),
    );
    for (texts, is_shown) in [(&expect.text, true), (&expect.no_text, false)] {
        for text in texts.iter().map(|text| expression(text)) {
            checks.push(format!("expect.poll(() => shows(page, {text})).toBe({is_shown})"));
        }
    }
    for (targets, count) in [(&expect.element, 1), (&expect.no_element, 0)] {
        for target in targets {
            checks.push(format!("expect.poll(() => {}).toHaveLength({count})", all(target)?));
        }
    }
    for (target, value) in expect.values() {
        checks.push(holds_value(target, value)?);
    }
    Ok(checks.into_iter().map(|check| format!("await {check};")).collect())
}

fn holds_value(target: &str, value: &str) -> Result<String, String> {
    Ok(format!(
        "expect.poll(async () => valueOf({})).toBe(tidy({}))",
        one(target)?,
        expression(value)
    ))
}

/// An object of those of the named arguments that are given, or nothing.
fn options(arguments: &Value, names: &[&str]) -> String {
    let given =
        names.iter().filter_map(|&name| Some((name.to_owned(), arguments.get(name)?.clone())));
    let given = Value::Object(given.collect());
    if given.as_object().is_some_and(|it| it.is_empty()) { String::new() } else { code(&given) }
}

fn code(value: &Value) -> String {
    match value {
        Value::String(template) => expression(template),
        Value::Array(items) => {
            format!("[{}]", items.iter().map(code).collect::<Vec<_>>().join(", "))
        }
        Value::Object(members) => {
            let pairs = members.iter().map(|(key, it)| format!("{}: {}", literal(key), code(it)));
            format!("{{ {} }}", pairs.collect::<Vec<_>>().join(", "))
        }
        Value::Null | Value::Bool(_) | Value::Number(_) => value.to_string(),
    }
}
