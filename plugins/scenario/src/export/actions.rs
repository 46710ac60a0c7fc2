//! A step as Playwright statements.

use page_tree::roles;
use serde_json::Value;
use tool_arguments::quote;

use super::locator::{all, one, role};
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
            on_target(format!(
                "{method}({})",
                options(&placed(arguments), &["button", "modifiers", "position"])
            ))
        }
        "hover" => on_target(format!("hover({})", options(&placed(arguments), &["position"]))),
        "type" if arguments["target"].is_null() => {
            let enter = (arguments["submit"] == true)
                .then(|| "await page.keyboard.press(\"Enter\");".into());
            Ok([format!("await page.keyboard.type({});", value("text"))]
                .into_iter()
                .chain(enter)
                .collect())
        }
        "type" => {
            let (role, text) = (role(step.argument("/target")), value("text"));
            let by_keys = arguments["slowly"] == true || arguments["caret"] == true;
            let typing = match role.as_deref() {
                Some("slider") => format!("enter(target, {text})"),
                _ if by_keys => format!("target.pressSequentially({text})"),
                Some(role) if roles::is_typed_into(role) => format!("target.fill({text})"),
                _ => format!("enter(target, {text})"),
            };
            let mut statements =
                vec![format!("const target = {};", element("target")?), format!("await {typing};")];
            if arguments["submit"] == true {
                statements.push("await target.press(\"Enter\");".into());
            }
            Ok(statements)
        }
        "select_option" => just(format!("choose({}, {})", element("target")?, value("values"))),
        "fill_form" => {
            let fields = || arguments["fields"].as_array().into_iter().flatten();
            let last = fields().next_back().filter(|_| arguments["submit"] == true);
            let submit = last.map(|it| {
                let field = one(it["target"].as_str().unwrap_or_default())?;
                Ok(format!("await ({field}).evaluate((field: HTMLInputElement) => field.form?.requestSubmit());"))
            });
            fields().map(field).chain(submit).collect()
        }
        "press_key" => {
            let focus = if arguments["target"].is_string() {
                on_target("focus()".into())?
            } else {
                Vec::new()
            };
            let press = format!("await page.keyboard.press({});", value("key"));
            let press = match arguments["repeat"].as_u64() {
                Some(times @ 2..) => {
                    format!("for (let count = 0; count < {times}; count++) {press}")
                }
                _ => press,
            };
            Ok(focus.into_iter().chain([press]).collect())
        }
        "drag" => {
            let places = options(&placed(arguments), &["sourcePosition", "targetPosition"]);
            let places = if places.is_empty() { places } else { format!(", {places}") };
            just(format!("({}).dragTo({}{places})", element("startTarget")?, element("endTarget")?))
        }
        "scroll" if arguments["gather"].is_null() => {
            let hover = if arguments["target"].is_string() {
                on_target("hover()".into())?
            } else {
                Vec::new()
            };
            Ok(hover.into_iter().chain([wheel(arguments)]).collect())
        }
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

/// The arguments, with each offset also as Playwright takes it.
fn placed(arguments: &Value) -> Value {
    let mut placed = arguments.clone();
    for (ours, theirs) in
        [("offset", "position"), ("startOffset", "sourcePosition"), ("endOffset", "targetPosition")]
    {
        if let Some([x, y]) = arguments[ours].as_array().map(Vec::as_slice) {
            placed[theirs] = serde_json::json!({ "x": x, "y": y });
        }
    }
    placed
}

fn wheel(arguments: &Value) -> String {
    const SCREEN_PX: f64 = 650.0;
    const FAR_PX: f64 = 1e7;
    let distance = SCREEN_PX * arguments["screens"].as_f64().unwrap_or(1.0);
    let (x, y) = match arguments["direction"].as_str() {
        Some("up") => (0.0, -distance),
        Some("left") => (-distance, 0.0),
        Some("right") => (distance, 0.0),
        Some("top") => (0.0, -FAR_PX),
        Some("bottom") => (0.0, FAR_PX),
        _ => (0.0, distance),
    };
    format!("await page.mouse.wheel({x}, {y});")
}

fn field(field: &Value) -> Result<String, String> {
    let (target, value) = (field["target"].as_str().unwrap_or_default(), code(&field["value"]));
    let (element, role) = (one(target)?, role(target));
    let is_text = matches!(role.as_deref(), Some("textbox" | "searchbox" | "spinbutton"));
    let call = match field["type"].as_str() {
        Some("checkbox" | "radio") => match field["value"].as_str() {
            Some("true") => format!("({element}).check()"),
            Some("false") => format!("({element}).uncheck()"),
            _ => format!("({element}).setChecked(String({value}) === \"true\")"),
        },
        Some("combobox") => format!("choose({element}, [{value}])"),
        Some("slider") => format!("enter({element}, {value})"),
        _ if is_text => format!("({element}).fill({value})"),
        _ => format!("setField({element}, {value})"),
    };
    Ok(format!("await {call};"))
}

fn wait(arguments: &Value) -> String {
    let seconds = arguments["timeout"].as_f64().or(arguments["time"].as_f64());
    let milliseconds = seconds.map(|seconds| (seconds * 1000.0).round() as u64);
    let conditions: Vec<String> = [("text", ""), ("textGone", "!")]
        .into_iter()
        .filter(|(name, _)| arguments[name].is_string())
        .map(|(name, not)| format!("{not}(await shows(page, {}))", code(&arguments[name])))
        .collect();
    if conditions.is_empty() && arguments["quiet"] == true {
        return "page.waitForLoadState(\"networkidle\")".into();
    }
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
