//! Where a call holds text that is typed into the page, any of which may be a password.

use serde_json::Value;

/// What is stored in place of a typed value.
pub const WITHHELD: &str = "[redacted]";

const MISPLACED: [&str; 7] = ["text", "value", "fields", "promptText", "args", "params", "input"];

/// Pointers to a call's typed values, including those in the steps of a batch or a scenario.
///
/// Where arguments have the wrong shape, such as a list sent as JSON text, the pointer is to the
/// whole of that part: a call that fails is stored too.
pub fn typed_values(tool: &str, arguments: &Value) -> Vec<String> {
    let mut found = Vec::new();
    collect(tool, arguments, "", &mut found);
    found
}

/// The arguments with [`WITHHELD`] in place of every typed value whose pointer is not in `public`.
pub fn withhold(tool: &str, arguments: &Value, public: &[String]) -> Value {
    let mut kept = arguments.clone();
    for pointer in typed_values(tool, arguments) {
        if let Some(value) = kept.pointer_mut(&pointer).filter(|_| !public.contains(&pointer)) {
            *value = WITHHELD.into();
        }
    }
    kept
}

fn collect(tool: &str, arguments: &Value, at: &str, found: &mut Vec<String>) {
    match tool {
        "browser_type" | "browser_press_sequentially" => member(arguments, "text", at, found),
        "browser_handle_dialog" => member(arguments, "promptText", at, found),
        "browser_press_key" | "browser_keydown" | "browser_keyup"
            if arguments["key"].as_str().is_none_or(is_printable_key) =>
        {
            member(arguments, "key", at, found);
        }
        "browser_fill_form" => each(arguments, "fields", at, found, |field, at, found| {
            member(field, "value", at, found);
        }),
        "browser_batch" => steps(arguments, at, found),
        "browser_save_test" => {
            steps(arguments, at, found);
            parameters(arguments, at, found);
            member(arguments, "scenario", at, found);
        }
        "browser_run_test" => {
            parameters(arguments, at, found);
            member(arguments, "scenario", at, found);
        }
        "browser_test_library" => member(arguments, "scenario", at, found),
        "more_tools" => nested(&arguments["name"], arguments, at, found),
        _ => {}
    }
}

/// One character, with or without Shift: a password can be typed a key at a time.
fn is_printable_key(key: &str) -> bool {
    key.strip_prefix("Shift+").unwrap_or(key).chars().count() == 1
}

fn member(object: &Value, name: &str, at: &str, found: &mut Vec<String>) {
    if !object[name].is_null() {
        found.push(format!("{at}/{}", name.replace('~', "~0").replace('/', "~1")));
    }
}

fn each(
    object: &Value,
    name: &str,
    at: &str,
    found: &mut Vec<String>,
    visit: impl Fn(&Value, &str, &mut Vec<String>),
) {
    let Some(items) = object[name].as_array() else {
        return member(object, name, at, found);
    };
    for (index, item) in items.iter().enumerate() {
        let at = format!("{at}/{name}/{index}");
        if item.is_object() { visit(item, &at, found) } else { found.push(at) }
    }
}

fn steps(arguments: &Value, at: &str, found: &mut Vec<String>) {
    each(arguments, "steps", at, found, |step, at, found| {
        nested(&step["tool"], step, at, found);
        // Arguments that were put beside `tool`, or under another name.
        let names = step.as_object().into_iter().flat_map(|members| members.keys());
        for name in names.filter(|name| MISPLACED.contains(&name.as_str())) {
            member(step, name, at, found);
        }
    });
}

fn nested(tool: &Value, holder: &Value, at: &str, found: &mut Vec<String>) {
    // Under any other name, such as `type` for `browser_type`, nothing says which is the text.
    match (tool.as_str().filter(|name| name.starts_with("browser_")), &holder["arguments"]) {
        (Some(tool), arguments @ Value::Object(_)) => {
            collect(tool, arguments, &format!("{at}/arguments"), found);
        }
        _ => member(holder, "arguments", at, found),
    }
}

fn parameters(arguments: &Value, at: &str, found: &mut Vec<String>) {
    let parameters = &arguments["parameters"];
    let Some(values) = parameters.as_object() else {
        return member(arguments, "parameters", at, found);
    };
    for name in values.keys() {
        member(parameters, name, &format!("{at}/parameters"), found);
    }
}
