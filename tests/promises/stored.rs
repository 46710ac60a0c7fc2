//! Each folder in tests/fixtures/releases was written by that release, and is never edited.

use std::path::{Path, PathBuf};

use crate::support::*;

/// The files of `PWPROXY_HOME` that hold what a user stored.
const STORED: [&str; 4] = ["proxy.db", "checkpoint.key", "config.toml", "pipeline.toml"];

const CONFIG: &str = "retention_days = 36500\nplaywright_headless = true\n";

const SHOP: &str = "http://shop.test";

/// Cookies belong to a host and storage to a port, so the site needs an address that never changes.
struct Shop {
    _site: Site,
    config: PathBuf,
}

impl Shop {
    fn open(home: &Home) -> Self {
        let site = Site::new(|request| {
            match request.path.as_str() {
            "/login" => Response::redirect("/").header("Set-Cookie", "user=ada; HttpOnly"),
            _ => Response::html(format!(
                "<title>Shop</title><h1>Cookie: [{}]</h1>
                 <button onclick=\"localStorage.cart = 'Bolt ✓'; console.error('Low stock'); show()\">Add</button>
                 <h2 id=cart></h2><ul>{}</ul>
                 <script>show = () => cart.textContent = 'Cart: ' + localStorage.cart; show()</script>",
                request.header("cookie"),
                String::from_iter((1..=300).map(|number| format!("<li>Part number {number}")))
            )),
        }
        });
        let rule =
            format!("--host-resolver-rules=MAP shop.test {}", &site.url("")["http://".len()..]);
        let config =
            json!({ "browser": { "launchOptions": { "args": [rule, "--no-proxy-server"] } } });
        Self { config: home.write("upstream.json", config.to_string()), _site: site }
    }

    fn proxy(&self, home: &Home) -> Proxy {
        let mut command = home.command(&["--config", self.config.to_str().unwrap()]);
        // A session records its working directory.
        command.current_dir("/");
        Proxy::spawn(command).initialized()
    }
}

fn ask(home: &Home, command: &[&str]) -> Value {
    let printed = home.ok(command);
    let json_lines = |_| printed.lines().map(serde_json::from_str::<Value>).collect();
    serde_json::from_str(&printed).or_else(json_lines).unwrap_or(printed.as_str().into())
}

/// A later release may say more, but all that was said must still be.
#[track_caller]
fn assert_still_holds(then: &Value, now: &Value, path: &str) {
    match (then, now) {
        (Value::Object(then), Value::Object(_)) => {
            let changes_with_time = |key: &str| ["state", "snapshot_age_seconds"].contains(&key);
            for (key, value) in then.iter().filter(|(key, _)| !changes_with_time(key)) {
                assert_still_holds(value, &now[key], &format!("{path}.{key}"));
            }
        }
        (Value::Array(then), Value::Array(now)) if then.len() == now.len() => {
            then.iter().zip(now).for_each(|(then, now)| assert_still_holds(then, now, path));
        }
        _ => assert_eq!(then, now, "{path}"),
    }
}

fn opens_whole(release: &Path) {
    // Its session is stale on the day of the release too, so that the test does not change with time.
    let home = Home::new().with("PWPROXY_MAX_SESSION_AGE", "0.001");
    for name in STORED {
        std::fs::copy(release.join(name), home.data(name)).unwrap();
    }
    let record: Value =
        serde_json::from_slice(&std::fs::read(release.join("record.json")).unwrap()).unwrap();
    for answer in record["answers"].as_array().unwrap() {
        let command =
            Vec::from_iter(answer["command"].as_array().unwrap().iter().flat_map(Value::as_str));
        assert_still_holds(&answer["printed"], &ask(&home, &command), &command.join(" "));
    }
    home.ok(&["pipeline", "check"]);

    let shop = Shop::open(&home);
    let mut proxy = shop.proxy(&home);
    let signed_in = |proxy: &mut Proxy| {
        proxy.navigate(SHOP).has("Cookie: [user=ada]").has("Cart: Bolt ✓");
    };
    proxy.ok("resume_session", json!({ "session_id": record["session"] }));
    let search = json!({ "ref_id": record["click"], "search_for": "Part number 300" });
    proxy.ok("get_content", search).has("listitem");
    signed_in(&mut proxy);

    proxy.ok("create_new_session", json!({}));
    proxy.navigate(SHOP).has("Cookie: []");
    proxy.ok("browser_session_restore", json!({ "name": "shopper" }));
    signed_in(&mut proxy);

    proxy.ok("create_new_session", json!({}));
    proxy.ok("browser_run_test", json!({ "name": "add a part" })).has("Passed");
    let (file, config) = (release.join("add-a-part.scenario.toml"), shop.config.to_str().unwrap());
    home.ok(&["test", "run", file.to_str().unwrap(), "--config", config]);
}

#[test]
fn what_each_release_stored_opens_whole() {
    let releases = Vec::from_iter(repository("tests/fixtures/releases").read_dir().unwrap());
    assert!(!releases.is_empty());
    releases.into_iter().for_each(|release| opens_whole(&release.unwrap().path()));
}

#[test]
#[ignore = "run once for each release, which it adds to tests/fixtures/releases"]
fn write_this_releases_fixture() {
    let folder = repository("tests/fixtures/releases").join(env!("CARGO_PKG_VERSION"));
    assert!(!folder.exists(), "{} is never written again", folder.display());
    let home = Home::new();
    std::fs::write(home.data("config.toml"), CONFIG).unwrap();
    home.ok(&["pipeline", "init", "--user"]);
    let (audit, confirm) = ("mode=audit", r#"confirm=['button "Add"']"#);
    home.ok(&["plugins", "add", "guard", "--config", audit, "--config", confirm]);
    let shop = Shop::open(&home);
    let mut proxy = shop.proxy(&home);
    let page = proxy.navigate(&format!("{SHOP}/login"));
    let click = proxy.click(&page.ref_of("button \"Add\"")).field("ref_id");
    proxy.ok(
        "browser_save_test",
        json!({ "name": "add a part", "expect": { "text": "Cart: Bolt" } }),
    );
    proxy.ok("browser_session_save", json!({ "name": "shopper" }));
    proxy.ok("get_content", json!({}));
    proxy.fails("browser_click", json!({ "target": "e9999" }));
    proxy.close();

    let session = ask(&home, &["sessions", "list", "--json"])[0]["session_id"].clone();
    std::fs::create_dir_all(&folder).unwrap();
    let mut write = home.command(&["test", "write", "add a part", "--output"]);
    assert!(write.arg(&folder).current_dir("/").status().unwrap().success());
    home.ok(&["db", "vacuum"]);
    let tables = "SELECT name FROM sqlite_schema WHERE type = 'table'";
    let database = home.database();
    for table in database.prepare(tables).unwrap().query_map([], |row| row.get(0)).unwrap() {
        let table: String = table.unwrap();
        let count =
            database.query_row(&format!("SELECT count(*) FROM {table}"), [], |row| row.get(0));
        assert_ne!(count, Ok(0), "the fixture has nothing in {table}");
    }
    for name in STORED {
        std::fs::copy(home.data(name), folder.join(name)).unwrap();
    }

    let calls = ask(&home, &["history", "list", "--json"]);
    let shown = calls.as_array().unwrap().iter().map(|call| call["ref_id"].as_str().unwrap());
    let mut commands = Vec::from_iter(shown.map(|id| vec!["history", "show", id, "--json"]));
    commands.extend([
        vec!["history", "list", "--json"],
        vec!["history", "show", &click, "--part", "tree@1"],
        vec!["sessions", "list", "--json"],
        vec!["sessions", "logins", "--json"],
        vec!["sessions", "export", "shopper"],
        vec!["stats", "--json"],
        vec!["history", "export"],
        // It is last because it makes a call, which the others would show.
        vec!["test", "list", "--json"],
    ]);
    let answer =
        |command: &Vec<&str>| json!({ "command": command, "printed": ask(&home, command) });
    let answers = Vec::from_iter(commands.iter().map(answer));
    let record = json!({ "session": session, "click": click, "answers": answers });
    std::fs::write(folder.join("record.json"), format!("{record}\n")).unwrap();
}
