//! Passwords are in no reply and in nothing that is stored.

mod learned;

use std::path::Path;

use crate::support::*;

const TYPED: &str = "c0rrect h&rse\"s";
const PREFILLED: &str = "prefilled-Zq81";
const CONFIGURED: &str = "configured-Xw47";

fn site() -> Site {
    Site::new(|request| match request.path.split('?').next() {
        Some("/") => Response::html(include_str!("pages/account/login.html")),
        Some("/partner") => Response::html("<input type=password aria-label='Partner key'>"),
        Some("/get") => Response::html("<form><input type=password name=q aria-label=Code></form>"),
        _ => Response::html("<h1>Welcome, admin</h1>"),
    })
}

/// A proxy that keeps all that it has said.
struct Watched {
    proxy: Proxy,
    said: String,
}

impl Watched {
    fn call(&mut self, tool: &str, arguments: Value) -> Reply {
        let reply = self.proxy.call(tool, arguments);
        self.said += &reply.text;
        reply
    }

    #[track_caller]
    fn ok(&mut self, tool: &str, arguments: Value) -> Reply {
        let reply = self.call(tool, arguments);
        assert!(!reply.is_error, "{tool} failed:\n{}", reply.text);
        reply
    }

    #[track_caller]
    fn type_into(&mut self, target: &str, text: &str) -> Reply {
        self.ok("browser_type", json!({ "target": target, "text": text }))
    }

    /// The number of the last request whose line holds `marker`.
    fn request(&mut self, marker: &str) -> u32 {
        let listed = self.ok("browser_network_requests", json!({ "static": true, "all": true }));
        let line = listed.text.lines().rfind(|line| line.contains(marker)).expect(&listed.text);
        line.split('.').next().unwrap().parse().unwrap()
    }

    /// Searches while the proxy runs, when the WAL and upstream's output folder are still there.
    #[track_caller]
    fn assert_nowhere(&self, home: &Home, secrets: &[&str]) {
        let mut places =
            vec![("replies".into(), self.said.clone()), ("stderr".into(), self.proxy.stderr())];
        read_files(&home.data(""), &mut places);
        read_files(&home.path(""), &mut places);
        let database = home.database();
        let mut blobs = database.prepare("SELECT data FROM blobs").unwrap();
        for blob in blobs.query_map([], |row| row.get::<_, Vec<u8>>(0)).unwrap() {
            let text = String::from_utf8(zstd::decode_all(&blob.unwrap()[..]).unwrap()).unwrap();
            places.push(("a blob".into(), text));
        }
        for wanted in ["proxy.db-wal", "a blob"] {
            assert!(
                places.iter().any(|(place, _)| place.ends_with(wanted)),
                "{wanted} was not searched"
            );
        }
        for (place, text) in &places {
            for secret in secrets {
                if let Some(at) = text.find(secret) {
                    let around =
                        text.floor_char_boundary(at.saturating_sub(200))..at + secret.len();
                    panic!("{secret:?} is in {place}: {:?}", &text[around]);
                }
            }
        }
    }
}

/// Links are not followed: one leads to the compile cache.
fn read_files(folder: &Path, places: &mut Vec<(String, String)>) {
    for entry in std::fs::read_dir(folder).unwrap().flatten() {
        let kind = entry.file_type().unwrap();
        if kind.is_dir() {
            read_files(&entry.path(), places);
        } else if kind.is_file() && entry.file_name() != "config.toml" {
            let bytes = std::fs::read(entry.path()).unwrap_or_default();
            places
                .push((entry.path().display().to_string(), String::from_utf8_lossy(&bytes).into()));
        }
    }
}

/// Makes the page large enough to be stored compressed.
const GROW: &str = "() => { document.body.append('many words '.repeat(3000)) }";

#[test]
fn a_typed_or_prefilled_password_is_in_no_reply_log_database_or_file() {
    let (site, home) = (site(), Home::new());
    let mut proxy = Watched { proxy: home.proxy(), said: String::new() };
    let page = proxy.ok("browser_navigate", json!({ "url": site.url("/") }));
    let field = |name: &str| page.ref_of(&format!("textbox \"{name}\""));
    page.has("[redacted]");
    let request = proxy.request("/api");
    proxy
        .ok("browser_network_request", json!({ "index": request }))
        .has("authorization: [redacted]");

    // Short passwords: after "show password", key by key, slowly, and in an error.
    proxy.ok("browser_click", json!({ "target": page.ref_of("button \"Show\"") }));
    proxy.type_into(&field("Key"), "wren");
    proxy.ok("browser_press_key", json!({ "key": "~" }));
    proxy
        .ok("browser_type", json!({ "target": field("Shadowed"), "text": "lynx", "slowly": true }));
    proxy.type_into(&field("Partner key"), "heron");
    assert!(
        proxy.call("browser_type", json!({ "target": field("Locked"), "text": "stoat" })).is_error
    );
    assert!(proxy.call("browser_snapshot", json!({ "filename": "page.yml" })).is_error);

    proxy.type_into("[name=k]", TYPED);
    let values = "() => [...document.querySelectorAll('input')].slice(1, 3).map((it) => it.value)";
    proxy.ok("browser_evaluate", json!({ "function": values })).has("[redacted]");
    proxy.ok("get_console_content", json!({})).has("long: [redacted]");

    let filled = |name, value| json!({ "target": field(name), "name": name, "type": "textbox", "value": value });
    proxy.ok(
        "browser_fill_form",
        json!({ "fields": [filled("User", "admin"), filled("Key", "admin")] }),
    );
    let shown = proxy.ok("browser_snapshot", json!({}));
    let line = |name: &str| shown.text.lines().find(|line| line.contains(name)).expect(&shown.text);
    shown.has("Site admin").lacks("Key admin");
    assert!(line("textbox \"User\"").ends_with(": admin"), "{}", shown.text);
    assert!(line("textbox \"Key\"").ends_with(": [redacted]"), "{}", shown.text);

    proxy.ok("browser_evaluate", json!({ "function": GROW }));
    proxy
        .ok("browser_click", json!({ "target": page.ref_of("button \"Enter\"") }))
        .has("Welcome, admin");
    assert_eq!(site.requests().last().unwrap().body, "user=admin&k=admin");
    let request = proxy.request("/session");
    let body =
        proxy.ok("browser_network_request", json!({ "index": request, "part": "request-body" }));
    body.has("user=admin&k=[redacted]");

    proxy.ok("browser_navigate", json!({ "url": site.url("/get") }));
    proxy.ok("browser_type", json!({ "target": "input", "text": "newt", "submit": true }));
    proxy.ok("browser_tabs", json!({ "action": "list" }));
    proxy.ok("list_sessions", json!({}));
    assert_eq!(site.hits("/get?q=newt"), 1);

    let short = ["otter", "wren", "\"~\"", "'~'", "lynx", "heron", "stoat", "k=admin", "newt"];
    let long = [PREFILLED, "c0rrect", "urltoken", "headertoken"];
    proxy.assert_nowhere(&home, &[&short[..], &long].concat());
    let stored = "SELECT arguments FROM requests WHERE tool = 'browser_fill_form'";
    let stored: String = home.database().query_row(stored, [], |row| row.get(0)).unwrap();
    assert_eq!(stored.matches("admin").count(), 1, "{stored}");
}

#[test]
fn a_pages_scripts_cannot_disguise_its_password_field() {
    let page = "<input id=key type=password aria-label=Key value=otter><input id=name>
        <button onclick=\"key.setAttribute('type', 'text')\">Show</button>
        <script>Document.prototype.createTreeWalker = () => ({ nextNode() {} })</script>";
    let framing = "<iframe src=/></iframe>";
    let (site, home) = (Site::pages(&[("/", page), ("/framing", framing)]), Home::new());
    let mut proxy = Watched { proxy: home.proxy(), said: String::new() };
    proxy.ok("browser_navigate", json!({ "url": site.url("/framing") })).has("[redacted]");
    // Text is stored only if its field is known to be plain, so this shows that the field was found.
    proxy.type_into("iframe >> internal:control=enter-frame >> #name", "plain words");
    let stored = "SELECT arguments FROM requests WHERE tool = 'browser_type'";
    let stored: String = home.database().query_row(stored, [], |row| row.get(0)).unwrap();
    assert_has(&stored, "plain words");

    proxy.ok("browser_navigate", json!({ "url": site.url("/") })).has("[redacted]");
    proxy.ok("browser_click", json!({ "target": "css=button" }));
    proxy.type_into("#key", "wren");
    proxy.ok("browser_evaluate", json!({ "function": GROW }));
    proxy.assert_nowhere(&home, &["otter", "wren"]);
}

#[test]
fn a_secret_is_typed_by_name_on_its_own_origin_only() {
    let older = repository("node_modules/playwright-mcp-older/cli.js");
    // Without `console`, upstream would write what the page logs to a file.
    let home = Home::new().without(&["console"]);
    let home = home.with("PLAYWRIGHT_MCP_CLI_PATH", older.to_str().unwrap());
    let site = site();
    let config =
        format!("[secrets.APP]\nvalue = \"{CONFIGURED}\"\norigins = [\"{}\"]", site.origin);
    std::fs::write(home.data("config.toml"), config).unwrap();
    let mut proxy = Watched { proxy: home.proxy(), said: String::new() };

    let page = proxy.ok("browser_navigate", json!({ "url": site.url("/") }));
    page.has("{{secret:APP}}");
    for (target, reason) in [
        (page.ref_of("textbox \"Partner key\""), "not allowed on http://localhost:"),
        ("iframe".into(), "whose site is known"),
    ] {
        let arguments = json!({ "target": target, "text": "{{secret:APP}}", "slowly": true });
        assert!(proxy.call("browser_type", arguments).has(reason).is_error);
    }
    proxy.type_into(&page.ref_of("textbox \"Key\""), "{{secret:APP}}");
    // This version names a cell after the value of the field in it.
    proxy.type_into(&page.ref_of("textbox \"Key\""), "wren");
    proxy.type_into("textbox \"User\"", "{{secret:APP}}");
    proxy.ok("browser_evaluate", json!({ "function": GROW }));
    proxy.ok("browser_click", json!({ "target": "button \"Enter\"" }));
    assert_eq!(site.requests().last().unwrap().body, format!("user={CONFIGURED}&k=wren"));
    proxy.assert_nowhere(&home, &[CONFIGURED, PREFILLED, "wren", "otter"]);
}
