//! `pwproxy plugins test`

use super::*;

fn replay(home: &Home, flags: &[&str]) -> Value {
    serde_json::from_str(&home.ok(&[&["plugins", "test", "--json"], flags].concat())).unwrap()
}

fn figures<'a>(report: &'a Value, plugin: &str) -> &'a Value {
    report["plugins"].as_array().unwrap().iter().find(|it| it["plugin"] == plugin).unwrap()
}

fn changed_tools(report: &Value) -> Vec<&str> {
    report["changed"].as_array().unwrap().iter().map(|it| it["tool"].as_str().unwrap()).collect()
}

#[test]
fn history_from_a_browser_is_replayed_without_one() {
    let rows: String = (0..60).map(|n| format!("<a href='#{n}'>Link number {n}</a>")).collect();
    let page = format!(
        "<button onclick=\"this.textContent += '!'; console.error('Oh')\">Go</button>\
         <input type=password aria-label=Password>{rows}"
    );
    let site = Site::pages(&[("/", &page)]);
    let strict = default_with(&entry("url-policy", "deny = ['127.0.0.1']"));
    let home = Home::new().with_pipeline(&default_with(&entry("url-policy", "deny = ['a.test']")));
    assert_has(&home.fails(&["plugins", "test"]), "no stored calls");

    let mut proxy = home.proxy();
    let button = proxy.navigate(&site.url("/")).ref_of("button \"Go\"");
    proxy.click(&button);
    proxy.ok("get_content", json!({}));
    proxy.ok("browser_type", json!({ "target": "input", "text": "tangerine-48-Bicycle" }));
    let steps = json!([
        { "tool": "browser_navigate", "arguments": { "url": site.url("/?again") } },
        { "tool": "browser_click", "arguments": { "target": "button" } },
    ]);
    proxy.ok("browser_batch", json!({ "steps": steps }));
    proxy.ok("more_tools", json!({ "name": "browser_session_list", "arguments": {} }));
    proxy.ok("browser_snapshot", json!({}));
    proxy.ok("browser_click", json!({ "ref": "button" }));
    proxy.close();

    let home = home.with("PLAYWRIGHT_MCP_CLI_PATH", "no-such-upstream.js");
    let files =
        || ["proxy.db", "trust/approved.json"].map(|file| std::fs::read(home.data(file)).unwrap());
    let (database, requests) = (home.database(), site.requests().len());
    let version = || database.query_row("PRAGMA data_version", [], |row| row.get::<_, i64>(0));
    let before = (version(), files());

    let same = replay(&home, &[]);
    assert_eq!((&same["calls"], &same["changed"]), (&json!(9), &json!([])), "{same:#}");
    assert_eq!(same["tokens_before"], same["tokens_after"]);
    assert_eq!(figures(&same, "page")["left_out"], "needs a browser");
    assert!(figures(&same, "shrink")["micros"].as_u64() > Some(0));
    let newest = replay(&home, &["--limit", "1"]);
    assert_eq!((&newest["calls"], &newest["changed"]), (&json!(1), &json!([])));

    let small = "name = \"shrink\"\nconfig.max_bytes = 1000";
    home.write("small.toml", default_with("").replace("name = \"shrink\"", small));
    let small = replay(&home, &["--pipeline", "small.toml"]);
    assert!(changed_tools(&small).contains(&"browser_navigate"));
    assert!(small["tokens_after"].as_i64() < small["tokens_before"].as_i64());

    home.write("strict.toml", strict);
    let printed = home.ok(&["plugins", "test", "--pipeline", "strict.toml"]);
    assert_has(&printed, "browser_navigate, is now an error");
    assert_has(&printed, "browser_navigate, a step of");
    assert_has(&printed, "+ The URL was not opened");

    assert!((version(), files()) == before, "the database or the approvals were written to");
    assert_eq!(site.requests().len(), requests);
}

#[test]
fn a_plugin_is_not_run_over_its_own_work_or_let_on_the_network() {
    let site = Site::pages(&[]);
    let fixture = repository("tests/fixtures/every-import-1.0.0.wasm");
    let storage = "[[interceptor]]\nname = 'storage'\n\n";
    let prober = |allow| {
        format!("[[interceptor]]\nname = 'prober'\nsource = {fixture:?}\nallow = [{allow}]\n\n")
    };
    let home = Home::new().with_pipeline(&(storage.to_owned() + &prober("")));
    let mut proxy = home.scripted();
    let first = proxy.ok("create_new_session", json!({})).field("session_id");
    proxy.ok("probe", json!({ "url": site.url("/") }));
    proxy.ok("create_new_session", json!({}));
    proxy.ok("echo", json!({}));
    proxy.close();

    let same = replay(&home, &[]);
    assert_eq!((&same["calls"], &same["changed"]), (&json!(2), &json!([])));
    assert_eq!(figures(&same, "prober")["already_applied"], 1);
    assert_eq!(replay(&home, &["--session", &first])["calls"], 1);
    assert_has(&home.fails(&["plugins", "test", "--session", "ffffffff"]), "ffffffff");

    home.write(
        "other.toml",
        storage.to_owned() + &prober("'http:*', 'checkpoints'").replace("'prober'", "'other'"),
    );
    let offline = replay(&home, &["--pipeline", "other.toml"]);
    assert_eq!(figures(&offline, "other")["left_out"], "needs --network");
    assert!(site.requests().is_empty());
    assert_eq!(
        changed_tools(&replay(&home, &["--pipeline", "other.toml", "--network"])),
        ["probe"]
    );
    assert_eq!(site.hits("/"), 1);
    let logins = home.database().query_row("SELECT count(*) FROM logins", [], |row| row.get(0));
    assert_eq!(logins, Ok(0));
}
