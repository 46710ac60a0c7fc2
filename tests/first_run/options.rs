//! Playwright MCP's own options: its flags, its variables and its config file.

use super::*;

const TOKEN: &str = "gateway-token-4711";

/// What upstream says that it was configured with.
fn config_in_effect(proxy: &mut Proxy) -> Value {
    let text = proxy.ok("browser_get_config", json!({})).text;
    let mut values =
        serde_json::Deserializer::from_str(&text[text.find('{').unwrap()..]).into_iter();
    values.next().unwrap().unwrap_or_else(|error| panic!("{error} in:\n{text}"))
}

fn evaluate(proxy: &mut Proxy, expression: &str) -> Reply {
    proxy.ok("browser_evaluate", json!({ "function": format!("() => {expression}") }))
}

#[test]
fn paths_in_a_config_start_at_its_folder_with_and_without_a_provider() {
    let (home, site) = (Home::finding_a_browser(), Site::with_login());
    let (_services, gateway) = remote_chromium(&home, TOKEN);
    let cookie = json!({ "name": "user", "value": "ada", "url": site.url("/") });
    home.write("conf/state.json", json!({ "cookies": [cookie] }).to_string());
    home.write("conf/script.js", "window.script = 'script ran'");
    home.write(
        "conf/page.js",
        "exports.default = ({ page }) => page.addInitScript(`window.hook = 'hook ran'`)",
    );
    let browser = json!({
        "initPage": ["page.js"],
        "initScript": ["./script.js"],
        "contextOptions": { "storageState": "../conf/state.json" },
    });
    home.write("conf/mcp.json", json!({ "browser": browser, "outputDir": "out" }).to_string());
    let check = |home: &Home| {
        let mut proxy = home.proxy_with(&["--config", "conf/mcp.json"]);
        proxy.navigate(&site.url("/")).has("user=ada");
        evaluate(&mut proxy, "[script, hook].join()").has("script ran,hook ran");
        proxy.ok("browser_take_screenshot", json!({}));
        assert!(home.path("conf/out").read_dir().unwrap().next().is_some());
        assert!(!home.path("out").exists());
    };
    check(&home);
    let home = home
        .with("PWPROXY_PROVIDER", "cdp")
        .with("PWPROXY_PROVIDER_URL", &format!("{}/cdp", gateway.replace("http", "ws")))
        .with("PWPROXY_PROVIDER_HEADERS", &format!("Authorization: Bearer {TOKEN}"));
    check(&home);
}

const INI: &str = r#"; As people write it
capabilities[] = config
capabilities[] = pdf
outputDir = out ; beside this file
testIdAttribute = 42
browser.userDataDir = "my profile"
browser.initScript = script.js
browser.contextOptions.viewport = 700x500
browser.contextOptions.bypassCSP = 1
browser.contextOptions.ignoreHTTPSErrors
browser.contextOptions.userAgent = Agent (a\; b) C:\x # not this
browser.contextOptions.locale = 'de-DE'
browser.contextOptions.geolocation.latitude = 52.5
browser.contextOptions.geolocation.longitude = -13
timeouts.action=7000

[console]
level = debug
"#;

/// A file in UTF-16 reaches upstream as our copy, and so shows how we read it.
#[test]
fn an_ini_config_is_read_as_upstream_reads_it() {
    let home =
        Home::finding_a_browser().with_pipeline("").with("PWPROXY_SESSIONS_PER_BROWSER", "1");
    home.write("conf/script.js", "");
    home.write("conf/mcp.ini", INI);
    let utf16 = format!("\u{feff}{}", INI.replace('\n', "\r\n"));
    home.write("conf/wide.conf", Vec::from_iter(utf16.encode_utf16().flat_map(u16::to_le_bytes)));
    let [upstreams, ours] = ["conf/mcp.ini", "conf/wide.conf"].map(|file| {
        let mut proxy = home.proxy_with(&["--config", file]);
        assert!(proxy.tool_names().contains(&"browser_pdf_save".into()));
        let mut config = config_in_effect(&mut proxy);
        proxy.fails("create_new_session", json!({})).has("With --user-data-dir");
        proxy.close();
        // These name the folder of one run.
        config["configFile"].take();
        config["browser"]["initPage"].take();
        config
    });
    assert_eq!(upstreams["browser"]["contextOptions"]["userAgent"], r"Agent (a; b) C:\x");
    assert_eq!(ours, upstreams);
    assert!(home.path("conf/my profile/Default").is_dir());
}

#[test]
fn a_config_that_cannot_work_is_refused_with_its_place() {
    let home = Home::finding_a_browser();
    for (text, error) in [
        ("{\n\"browser\": {},\n}", "mcp.json is not valid JSON: trailing comma at line 3"),
        ("[]", "mcp.json must hold an object"),
        (r#"{"browser": "firefox"}"#, "its `browser` must be one too"),
        ("server.port = 8931", "`port` in --config cannot be used here"),
    ] {
        home.write("mcp.json", text);
        assert_has(&home.fails(&["--config", "mcp.json"]), error);
    }
}

#[test]
fn an_endpoint_keeps_its_own_context_unless_isolated_is_asked_for() {
    let (home, site) = (Home::finding_a_browser(), Site::with_login());
    let script = "const [core, executablePath, url] = process.argv.slice(1);
        require(core).chromium.launch({ executablePath }).then(async (browser) => {
          await (await (await browser.newContext()).newPage()).goto(url);
          console.log((await browser.bind('mine', { host: '127.0.0.1', port: 0 })).endpoint);
        });";
    let mut person = home.program("node");
    person.args(["-e", script]).env("PWTEST_SERVER_REGISTRY", home.data("bound"));
    person.arg(repository("node_modules/@playwright/mcp/node_modules/playwright-core"));
    person.arg(chromium()).arg(site.url("/login?ada"));
    let (_browser, endpoint) = Service::with_url(person);

    let mut isolated = home.proxy_with(&["--endpoint", &endpoint, "--isolated"]);
    isolated.navigate(&site.url("/")).has("Cookie: []");
    isolated.ok("create_new_session", json!({}));
    let mut proxy = home.proxy_with(&["--endpoint", &endpoint]);
    proxy.navigate(&site.url("/")).has("[user=ada]");
    proxy.ok("create_new_session", json!({}));
    proxy.navigate(&site.url("/")).has("Cookie: []");
}

#[test]
fn hidden_flags_are_passed_on() {
    let home = Home::finding_a_browser().with_pipeline("");
    let mut proxy =
        home.proxy_with(&["--vision", "--caps=config", "--remote-header", "X-Team: qa", "A: b"]);
    assert!(proxy.tool_names().contains(&"browser_mouse_click_xy".into()));
    let config = config_in_effect(&mut proxy);
    assert_eq!(config["capabilities"], json!(["config", "vision"]));
    assert_eq!(config["browser"]["remoteHeaders"], json!({ "X-Team": "qa", "A": "b" }));
}

#[test]
fn credentials_are_masked_from_every_place_that_upstream_takes_them() {
    let home = Home::finding_a_browser()
        .with("PLAYWRIGHT_MCP_SECRETS_FILE", "secrets.env")
        .with("PLAYWRIGHT_MCP_CDP_HEADERS", "Authorization: Bearer hidden-1")
        .with("PLAYWRIGHT_MCP_REMOTE_HEADERS", "X-Key:hidden-2");
    home.write("secrets.env", "PASSWORD=hidden-3");
    let browser = json!({
        "cdpHeaders": { "Authorization": "Basic hidden-4" },
        "remoteHeaders": { "X-Key": "hidden-5" },
        "contextOptions": { "httpCredentials": { "username": "ada", "password": "hidden-6" } },
    });
    let config = json!({ "browser": browser, "secrets": { "a/b": "hidden-7" } });
    home.write("mcp.json", config.to_string());
    let check = |flags: &[&str], numbers: &[u8]| {
        let words = String::from_iter(numbers.iter().map(|number| format!("hidden-{number} ")));
        let site = Site::pages(&[("/", &format!("<p>{words} shown-0"))]);
        home.proxy_with(flags).navigate(&site.url("/")).has("shown-0").lacks("hidden-");
    };
    check(&["--config", "mcp.json"], &[1, 2, 3, 4, 5, 6, 7]);
    check(&["--remote-header", "X-Key: hidden-8"], &[8]);
}

#[test]
fn variables_mean_what_they_mean_to_upstream() {
    // It has no such variables, and takes 0 for off.
    let home = Home::finding_a_browser()
        .with("PLAYWRIGHT_MCP_ENDPOINT", "ws://127.0.0.1:1")
        .with("PLAYWRIGHT_MCP_SAVE_SESSION", "true")
        .with("PLAYWRIGHT_MCP_EXTENSION", "0")
        .with("PLAYWRIGHT_MCP_ISOLATED", "false");
    let mut proxy = home.proxy();
    proxy.navigate("data:text/html,<h1>Local</h1>").has("Local");
    proxy.ok("create_new_session", json!({}));
    home.proxy_with(&["--user-data-dir", "profile"]).navigate("about:blank");
    assert!(home.path("profile/Default").is_dir());
}

#[test]
fn an_unknown_device_is_answered_with_the_nearest() {
    let home = Home::finding_a_browser();
    let said = home.fails(&["--device", "iphone15"]);
    assert_has(&said, "--device cannot be used: There is no device \"iphone15\".");
    assert_has(&said, "Did you mean `iPhone 15`?");
    let mut proxy = home.proxy();
    let mut create = |device| proxy.fails("create_new_session", json!({ "device": device }));
    create("Pixle 7").has("Did you mean `Pixel 7`?").lacks("stderr");
    create("a telephone").has("such as \"iPhone 15\"").lacks("stderr");
    home.proxy_with(&["--cdp-endpoint", "ws://127.0.0.1:1"])
        .fails("create_new_session", json!({ "device": "Pixel 7" }))
        .has("cannot emulate a device with --cdp-endpoint");

    let home = home.with("PLAYWRIGHT_MCP_DEVICE", "Pixel 99");
    assert_has(&home.fails(&["stats"]), "PLAYWRIGHT_MCP_DEVICE cannot be used");
    home.write("newer/package.json", r#"{"version": "9.0.0"}"#);
    let newer = home.write("newer/cli.js", "");
    home.with("PLAYWRIGHT_MCP_CLI_PATH", newer.to_str().unwrap()).ok(&["stats"]);
}
