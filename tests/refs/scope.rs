//! Where a ref holds.

use crate::support::*;

const PAGE: &str = "<nav id=menu><a href=/>Home</a> <a href=/>Help</a></nav>
    <button onclick='this.after(` pressed`)'>Pay</button><iframe srcdoc='<button>Inner</button>'></iframe>";

fn refs_hold_in_their_own_document_only(home: Home) {
    let site = Site::pages(&[("/", PAGE)]);
    let mut proxy = home.proxy();
    proxy.ok("browser_snapshot", json!({})).has("about:blank");
    let first = proxy.navigate(&site.url("/"));
    let pay = first.ref_of("button \"Pay\"");

    proxy.ok("browser_snapshot", json!({ "target": "#menu" })).has("Help").lacks("Pay");
    proxy.ok("browser_snapshot", json!({ "target": first.ref_of("link \"Home\"") })).lacks("Pay");
    proxy
        .ok("browser_snapshot", json!({ "target": "#menu", "filename": "menu.yml" }))
        .has("menu.yml");
    assert_has(&std::fs::read_to_string(home.path("menu.yml")).unwrap(), "Help");
    if proxy.tool_names().contains(&"browser_find".into()) {
        assert_eq!(
            proxy.ok("browser_find", json!({ "regex": "P[a]y" })).ref_of("button \"Pay\""),
            pay
        );
    }
    proxy.click(&format!("[ref={pay}]")).has("pressed").lacks("Healed");
    proxy.click(&first.ref_of("button \"Inner\"")).lacks("Healed");
    proxy
        .fails("browser_click", json!({ "target": "body >> aria-ref=e5" }))
        .has("A ref cannot be part");

    let refuses = |proxy: &mut Proxy, target: &str| {
        proxy.fails("browser_click", json!({ "target": target })).has("earlier page");
        proxy.ok("browser_snapshot", json!({})).lacks("pressed").ref_of("button \"Pay\"")
    };
    proxy.ok("browser_tabs", json!({ "action": "new", "url": site.url("/") }));
    refuses(&mut proxy, &pay);
    proxy.ok("browser_tabs", json!({ "action": "close" }));
    proxy.click(&pay);

    proxy.navigate(&site.url("/"));
    let pay = refuses(&mut proxy, &pay);
    proxy.ok("browser_close", json!({}));
    proxy.navigate(&site.url("/"));
    refuses(&mut proxy, &pay);
}

#[test]
fn with_the_default_chain() {
    refs_hold_in_their_own_document_only(Home::new());
}

#[test]
fn without_heal_on_the_older_upstream_that_numbers_each_page_from_one() {
    let older = repository("node_modules/playwright-mcp-older/cli.js");
    let home = Home::new().with("PLAYWRIGHT_MCP_CLI_PATH", older.to_str().unwrap());
    refs_hold_in_their_own_document_only(home.without(&["heal", "cache"]));
}

#[test]
fn the_reader_runs_on_the_older_upstream() {
    let older = repository("node_modules/playwright-mcp-older/cli.js");
    let home = Home::new().with("PLAYWRIGHT_MCP_CLI_PATH", older.to_str().unwrap());
    // Upstream's snapshot gives no ref to a word that only listens for clicks.
    let html = "<p>Please <span id=word>sign</span> here.</p> <input aria-label=Name>
        <select aria-label=Size><option>S<option>L</select>
        <script>word.addEventListener('click', () => (document.title = 'Signed'))</script>";
    let site = Site::pages(&[("/", html)]);
    let mut proxy = home.proxy();
    let page = proxy.navigate(&site.url("/"));
    proxy.click(&page.ref_of("generic \"sign\"")).has("Signed");
    proxy.ok("browser_type", json!({ "target": page.ref_of("textbox"), "text": "Ada" })).has("Ada");
    let choice = json!({ "target": page.ref_of("combobox"), "values": ["L"] });
    proxy.ok("browser_select_option", choice).has(": L");
    assert_lacks(&home.log(), "the page reader cannot run");
}

#[test]
fn a_ref_from_before_the_proxy_was_killed_is_refused() {
    let site = Site::pages(&[("/", PAGE)]);
    let home = Home::new();
    let mut proxy = home.proxy();
    let session = proxy.ok("create_new_session", json!({})).field("session_id");
    let pay = proxy.navigate(&site.url("/")).ref_of("button \"Pay\"");
    proxy.ok("browser_tabs", json!({ "action": "list" }));
    proxy.kill();

    let mut proxy = home.proxy();
    proxy.ok("resume_session", json!({ "session_id": session }));
    proxy.fails("browser_click", json!({ "target": pay })).has("earlier browser");
    let page = proxy.ok("browser_snapshot", json!({}));
    page.lacks(&format!("[ref={pay}]")).lacks("pressed");
    proxy.click(&page.ref_of("button \"Pay\"")).has("pressed");
}

#[test]
fn refs_outlive_a_reload_and_upstreams_own_work_without_the_page_plugin() {
    let site = Site::pages(&[("/", PAGE)]);
    let home = Home::new().without(&[]);
    let mut proxy = home.proxy();
    let pay = proxy.navigate(&site.url("/")).ref_of("button \"Pay\"");
    let reload = |proxy: &mut Proxy, without: &str| {
        let reloads = |proxy: &Proxy| proxy.stderr().matches("reloaded the pipeline").count();
        let (before, text) =
            (reloads(proxy), std::fs::read_to_string(home.path("pipeline.toml")).unwrap());
        let entry = format!("name = \"{without}\"");
        home.write("pipeline.toml", text.replace(&entry, &format!("{entry}\nenabled = false")));
        eventually("a reload", || (reloads(proxy) > before).then_some(()));
    };

    reload(&mut proxy, "cache");
    proxy.click(&pay).has("pressed").lacks("Healed");
    // The first two declare that they need it.
    for plugin in ["diff", "redact", "page"] {
        reload(&mut proxy, plugin);
    }
    let pay = proxy.ok("browser_snapshot", json!({})).ref_of("button \"Pay\"");
    proxy.click(&pay);
}
