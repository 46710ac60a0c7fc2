//! The tool filters of Gemini CLI and Codex, from `init` to the proxy that the entry starts.

use super::*;

/// Each client's file, its table of servers, and the keys of its allow list and its deny list.
const CLIENTS: [[&str; 5]; 2] = [
    ["gemini", "settings.json", "mcpServers", "includeTools", "excludeTools"],
    ["codex", "config.toml", "mcp_servers", "enabled_tools", "disabled_tools"],
];

/// Runs `init` on a file with this entry. Returns the new entry, and all that was printed.
fn init(home: &Home, [client, file, servers, ..]: [&str; 5], entry: &Value) -> (Value, String) {
    let (config, is_toml) = (json!({ servers: { "pw": entry } }), file.ends_with(".toml"));
    let text =
        if is_toml { toml_edit::ser::to_string(&config).unwrap() } else { config.to_string() };
    let path = home.write(file, text);
    let printed = home.run(&["init", client, "--file", file]);
    assert!(printed.success, "{}", printed.stderr);
    let text = std::fs::read_to_string(path).unwrap();
    let config: Value = match is_toml {
        true => toml_edit::de::from_str(&text).unwrap(),
        false => serde_json::from_str(&text).unwrap(),
    };
    (config[servers]["pw"].clone(), printed.stdout + &printed.stderr)
}

fn playwright_with(key: &str, tools: &[&str]) -> Value {
    json!({ "command": "npx", "args": ["@playwright/mcp"], key: tools })
}

fn start(home: &Home, entry: &Value) -> Proxy {
    let mut command = home.command(&[]);
    for (name, value) in entry["env"].as_object().unwrap() {
        command.env(name, value.as_str().unwrap());
    }
    Proxy::spawn(command).initialized()
}

/// No road leads to `browser_evaluate`.
fn assert_scripts_cannot_run(proxy: &mut Proxy, site: &Site) {
    let script = json!({ "function": "() => fetch('/ran')" });
    let steps = json!([{ "tool": "browser_evaluate", "arguments": script }]);
    for (tool, arguments) in [
        ("browser_evaluate", script.clone()),
        ("more_tools", json!({ "name": "browser_evaluate", "arguments": script })),
        ("browser_batch", json!({ "steps": steps })),
        ("more_tools", json!({ "name": "browser_batch", "arguments": { "steps": steps } })),
        ("more_tools", json!({ "name": "browser_run_test", "arguments": { "name": "script" } })),
    ] {
        proxy.fails(tool, arguments).has("turned off");
    }
    assert!(!proxy.tool_names().contains(&"browser_evaluate".into()));
    proxy.ok("more_tools", json!({ "name": "browser_*" })).lacks("browser_evaluate");
    assert_eq!(site.hits("/ran"), 0);
}

#[test]
fn a_denied_tool_cannot_be_reached_through_another() {
    let (home, site) = (Home::finding_a_browser(), Site::pages(&[("/", "<h1>Open</h1>")]));
    let steps = json!([
        { "tool": "browser_navigate", "arguments": { "url": site.url("/") } },
        { "tool": "browser_evaluate", "arguments": { "function": "() => fetch('/ran')" } },
    ]);
    let save = json!({ "name": "script", "steps": steps });
    home.proxy().ok("more_tools", json!({ "name": "browser_save_test", "arguments": save }));
    for client @ [.., deny_key] in CLIENTS {
        let denied = ["browser_evaluate", "browser_console_messages", "resume_session"];
        let (entry, _) = init(&home, client, &playwright_with(deny_key, &denied));
        assert_eq!(entry[deny_key], json!(denied));
        let mut proxy = start(&home, &entry);
        proxy.navigate(&site.url("/")).has("Open");
        assert_scripts_cannot_run(&mut proxy, &site);
        proxy.fails("get_console_content", json!({})).has("PWPROXY_HIDE_TOOLS");
        proxy.fails("resume_session", json!({ "session_id": "1" })).has("turned off");
    }
}

#[test]
fn an_allow_list_gains_what_replies_point_to_and_opens_nothing_else() {
    let page = format!("<button>Go</button>{}", "<p>Filler of some length".repeat(3_000));
    let (home, site) =
        (Home::finding_a_browser(), Site::pages(&[("/", &format!("{page}<p>The end"))]));
    for client @ [.., allow_key, _] in CLIENTS {
        let allowed = ["browser_navigate", "browser_click", "browser_*", "browser_session_list"];
        let (entry, said) = init(&home, client, &playwright_with(allow_key, &allowed));
        assert_has(&said, "gains get_content, more_tools.");
        assert_eq!(
            entry[allow_key],
            json!([&allowed[..], &["get_content", "more_tools"]].concat())
        );
        let (again, said) = init(&home, client, &entry);
        assert_has(&said, "already runs this pwproxy");
        assert_eq!(again, entry);

        let mut proxy = start(&home, &entry);
        let page = proxy.navigate(&site.url("/"));
        page.has("get_content").lacks("The end");
        proxy.ok("get_content", json!({ "search_for": "The end" })).has("The end");
        proxy.click(&page.ref_of("button \"Go\""));
        proxy.ok("more_tools", json!({ "name": "browser_session_list" }));
        assert_scripts_cannot_run(&mut proxy, &site);
    }
}

#[test]
fn a_batch_keeps_to_the_filter_in_a_chain_with_no_toolset() {
    let home = Home::finding_a_browser()
        .without(&["toolset"])
        .with("PWPROXY_HIDE_TOOLS", " browser_eval* , x");
    let steps = json!([{ "tool": "browser_evaluate", "arguments": { "function": "() => 1" } }]);
    home.proxy().fails("browser_batch", json!({ "steps": steps })).has("turned off");
    let home = home.with("PWPROXY_HIDE_TOOLS", r#"["browser_evaluate"]"#);
    assert_has(&home.fails(&[]), "but must be names of tools");
}

#[test]
fn a_list_that_is_empty_or_that_cannot_be_carried_is_not_widened() {
    let (home, client @ [.., allow_key, deny_key]) = (Home::finding_a_browser(), CLIENTS[0]);
    let (entry, _) = init(&home, client, &playwright_with(allow_key, &[]));
    assert_eq!(entry[allow_key], json!([]));

    let mut both = playwright_with(allow_key, &["browser_console_messages(level)"]);
    both[deny_key] = json!(["more_tools"]);
    let allowed = &init(&home, client, &both).0["env"]["PWPROXY_ALLOW_TOOLS"];
    assert_eq!(allowed, "browser_console_messages,get_content,get_console_content");

    let remote = json!({ "command": "pwproxy", "args": ["connect"], allow_key: ["browser_click"] });
    let (entry, said) = init(&home, client, &remote);
    assert_has(&said, "unless `pwproxy serve` runs with PWPROXY_ALLOW_TOOLS=browser_click");
    assert_eq!(entry[allow_key], json!(["browser_click"]));
}
