//! Snapshots of all that is offered. One may gain lines. A line that goes or changes is a break.

use crate::support::*;

fn read(path: &str) -> String {
    std::fs::read_to_string(repository(path)).unwrap()
}

#[track_caller]
fn assert_unchanged(name: &str, text: &str) {
    insta::with_settings!({ prepend_module_to_snapshot => false, omit_expression => true }, {
        insta::assert_snapshot!(name, text);
    });
}

fn help(home: &Home, path: &[&str]) -> String {
    let page = home.ok(&[path, &["--help"]].concat());
    let listed = page.lines().skip_while(|line| *line != "Commands:").skip(1);
    let listed = listed.take_while(|line| !line.is_empty()).filter(|line| !line.starts_with("   "));
    let names = listed.filter_map(|line| line.split_whitespace().next());
    let inner =
        names.filter(|name| *name != "help").map(|name| help(home, &[path, &[name]].concat()));
    format!("==== pwproxy {}\n{page}\n{}", path.join(" "), String::from_iter(inner))
}

#[test]
fn commands_and_flags() {
    let pages = help(&Home::new().with("COLUMNS", "100"), &[]);
    assert_unchanged("help", &Vec::from_iter(pages.lines().map(str::trim_end)).join("\n"));
}

#[test]
fn upstreams_flags() {
    let pinned: Value = serde_json::from_str(&read("host/src/upstream/pinned.json")).unwrap();
    assert_unchanged("upstream_flags", &format!("{:#}", pinned["flags"]));
}

/// tests/tools has the default list. This one has the rare tools and every capability's too.
#[test]
fn tools_and_their_arguments() {
    // With no upstream, the recorded list is never replaced by the live one, whose order differs.
    let home = Home::new().with("PLAYWRIGHT_MCP_CLI_PATH", "no-such-upstream.js");
    let mut proxy = home.proxy_with(&["--caps", "vision,pdf,storage,testing,network,devtools"]);
    let listed = proxy.tools().into_iter();
    let listed = listed.map(|tool| format!("{} {}\n", tool["name"], tool["inputSchema"]));
    let rare = proxy.ok("more_tools", json!({})).text;
    assert_unchanged("tools", &(String::from_iter(listed) + &rare));
}

#[test]
fn built_in_plugins_and_their_config() {
    let home = Home::new();
    let entries: Value = serde_json::from_str(&home.ok(&["plugins", "list", "--json"])).unwrap();
    let manifest = |entry: &Value| {
        let name = entry["name"].as_str().unwrap();
        let manifest = read(&format!("plugins/{name}/plugin.toml"));
        let manifest: Value = toml_edit::de::from_str(&manifest).unwrap();
        let parts = ["provides", "config_schema", "tools"].map(|key| (key, &manifest[key]));
        String::from_iter(parts.map(|(key, value)| format!("{name} {key} {value}\n")))
    };
    assert_unchanged(
        "plugins",
        &String::from_iter(entries.as_array().unwrap().iter().map(manifest)),
    );
}

/// The inspector's own routes and the relay are reached only through links that the server hands out.
#[test]
fn routes() {
    let sources = read("host/src/server/http/mod.rs") + &read("host/src/agent/routes.rs");
    let routes = sources.lines().filter_map(|line| line.trim().strip_prefix(".route(\""));
    let describe = |route: &str| {
        let (path, handlers) = route.split_once('"').unwrap();
        let takes = |method: &&str| {
            [" ", "."].iter().any(|at| handlers.contains(&format!("{at}{method}(")))
        };
        let methods = ["any", "get", "post", "put", "patch", "delete"].into_iter().filter(takes);
        format!("{path} {}\n", Vec::from_iter(methods).join(" "))
    };
    let routes = routes.filter(|route| !route.starts_with("/inspector/")).map(describe);
    assert_unchanged("routes", &String::from_iter(routes));
    assert_unchanged("openapi", &without_descriptions(&read("host/src/server/http/openapi.json")));
}

#[test]
fn file_formats() {
    let mut pipeline: Value =
        serde_json::from_str(&Home::new().ok(&["pipeline", "schema"])).unwrap();
    // What 0.1.0 lacked goes last in its list, so that the lines before it keep their numbers.
    for (list, name, later) in [
        ("properties/name/anyOf", "/const", &["guard"][..]),
        ("allOf", "/if/properties/name/const", &["guard", "redact"]),
    ] {
        let list = pipeline.pointer_mut(&format!("/definitions/entry/{list}")).unwrap();
        let place =
            |it: &Value| later.iter().position(|late| it.pointer(name) == Some(&json!(late)));
        list.as_array_mut().unwrap().sort_by_key(place);
    }
    assert_unchanged("pipeline_schema", &without_descriptions(&pipeline.to_string()));
    let scenario = read("plugins/scenario/scenario.schema.json");
    assert_unchanged("scenario_schema", &without_descriptions(&scenario));
}

#[test]
fn wit() {
    let mut files =
        Vec::from_iter(repository("wit").read_dir().unwrap().map(|file| file.unwrap().path()));
    files.sort();
    let text = String::from_iter(files.iter().map(|path| std::fs::read_to_string(path).unwrap()));
    let code =
        text.lines().filter(|line| !line.trim().is_empty() && !line.trim().starts_with("//"));
    assert_unchanged("wit", &Vec::from_iter(code).join("\n"));
}

/// One line for each value, with the path to it. Wording is free to change.
fn without_descriptions(json: &str) -> String {
    fn lines(path: &str, value: &Value) -> String {
        match value {
            Value::Object(fields) if !fields.is_empty() => fields
                .iter()
                .filter(|(key, value)| {
                    !(["description", "summary"].contains(&key.as_str()) && value.is_string())
                })
                .map(|(key, value)| lines(&format!("{path} {key}"), value))
                .collect(),
            Value::Array(items) if items.iter().any(Value::is_object) => {
                let item = |(index, item)| lines(&format!("{path} {index}"), item);
                items.iter().enumerate().map(item).collect()
            }
            _ => format!("{} = {value}\n", path.trim()),
        }
    }
    lines("", &serde_json::from_str(json).unwrap())
}
