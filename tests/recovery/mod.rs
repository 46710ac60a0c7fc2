//! The browser's state through crashes, restarts and named logins.

mod borrowed;
mod faults;
mod large;
mod leaving;
pub mod person;
mod stuck;

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use crate::support::*;

const EVERYTHING: &str = "local kept, session kept, database 5,7,a, scroll 700";

fn site() -> Site {
    Site::new(|request| match request.path.as_str() {
        "/login" => Response::redirect("/").header("Set-Cookie", "user=ada; HttpOnly"),
        "/order" => Response::html("<h1>Receipt</h1>"),
        "/hang" => {
            std::thread::sleep(PATIENCE);
            Response::not_found()
        }
        "/user" => {
            // Late enough that a restore which did not wait for it would show an empty page.
            std::thread::sleep(Duration::from_millis(150));
            Response::html(request.header("cookie").strip_prefix("user=").unwrap_or("nobody"))
        }
        _ => Response::html(include_str!("../pages/account/home.html")),
    })
}

fn evaluate(proxy: &mut Proxy, function: &str) -> Reply {
    proxy.ok("browser_evaluate", json!({ "function": function }))
}

fn look(proxy: &mut Proxy) -> Reply {
    proxy.ok("browser_snapshot", json!({}))
}

/// The next call waits for the checkpoint that follows an action.
fn tabs(proxy: &mut Proxy) -> Reply {
    proxy.ok("browser_tabs", json!({ "action": "list" }))
}

fn sign_in(proxy: &mut Proxy, site: &Site) -> Reply {
    let page = proxy.navigate(&site.url("/"));
    let page = proxy.click(&page.ref_of("button \"Sign in\""));
    page.has("Signed in as ada");
    evaluate(proxy, "remember");
    // A capture that finds the page busy is made up for after a later call.
    tabs(proxy);
    tabs(proxy);
    page
}

fn kill_renderers(proxy: u32) {
    let all = descendants(proxy);
    let renderers = all.iter().filter(|process| process.command.contains("--type=renderer"));
    renderers.for_each(|process| signal(process.pid, "KILL"));
}

fn kill_first(proxy: &Proxy, marker: &str) {
    let all = descendants(proxy.pid());
    signal(all.iter().find(|process| process.command.contains(marker)).unwrap().pid, "KILL");
}

/// A call that is sent before the proxy hears of a death fails instead, and restores nothing.
fn once_noticed(proxy: &mut Proxy, tool: &str, arguments: Value) -> Reply {
    eventually("the recovery", || {
        Some(proxy.call(tool, arguments.clone())).filter(|reply| reply.text.contains("Restored"))
    })
}

fn survives_each_death(home: &Home) {
    let (site, mut proxy) = (site(), home.proxy());
    proxy.ok("browser_resize", json!({ "width": 700, "height": 500 }));
    sign_in(&mut proxy, &site);
    let whole = format!("{EVERYTHING}, width 700");

    kill_renderers(proxy.pid());
    let page = once_noticed(&mut proxy, "browser_snapshot", json!({}));
    page.has("crash").has("Signed in as ada").lacks("Not restored");
    evaluate(&mut proxy, "report").has(&whole);

    let click = proxy.start("browser_click", json!({ "target": page.ref_of("button \"Hang\"") }));
    eventually("the click to arrive", || (site.hits("/hang") == 1).then_some(()));
    kill_first(&proxy, "--remote-debugging-");
    let interrupted = proxy.finish(click);
    assert!(interrupted.has("unknown").is_error);

    let order = json!({ "target": page.ref_of("button \"Order\"") });
    let page = proxy.fails("browser_click", order.clone());
    page.has("Restored").has("browser_click was not run").has("Signed in as ada");
    proxy.fails("browser_click", order);
    assert_eq!((site.hits("/hang"), site.hits("/order")), (1, 0));
    // The click scrolled its button into view, but no checkpoint was taken after it.
    evaluate(&mut proxy, "report").has(&whole);

    proxy.click(&page.ref_of("button \"Order\"")).has("Receipt");
    proxy.ok("browser_tabs", json!({ "action": "new" }));
    proxy.navigate(&site.url("/second#part"));
    tabs(&mut proxy);
    kill_first(&proxy, "entry/main.js");
    let listed = once_noticed(&mut proxy, "browser_tabs", json!({ "action": "list" }));
    listed
        .has("2 tabs")
        .has("/order (it was the result of a form")
        .has("/second#part")
        .has("Signed in as ada");
    assert_eq!((site.hits("/login"), site.hits("/order")), (1, 1));
}

#[test]
fn the_page_comes_back_after_the_renderer_the_browser_and_upstream_die() {
    survives_each_death(&Home::warming());
}

#[test]
fn the_page_comes_back_on_the_older_upstream() {
    let older = repository("node_modules/playwright-mcp-older/cli.js");
    survives_each_death(&Home::warming().with("PLAYWRIGHT_MCP_CLI_PATH", older.to_str().unwrap()));
}

#[test]
fn background_checkpoints_disturb_nothing_and_outlive_the_proxy() {
    let (site, home) = (site(), Home::warming().with("PWPROXY_SESSION_SNAPSHOT_INTERVAL", "1"));
    let checkpoints = || {
        let newest = "SELECT max(seq) FROM checkpoints";
        home.database().query_row(newest, [], |row| row.get::<_, i64>(0)).unwrap()
    };
    let mut proxy = home.proxy();
    let session = proxy.ok("create_new_session", json!({})).field("session_id");
    let page = sign_in(&mut proxy, &site);

    // Nothing but the timer can notice a change that the page makes by itself.
    evaluate(&mut proxy, "() => { setInterval(() => { localStorage.tick = Date.now() }, 200) }");
    evaluate(&mut proxy, "() => { setTimeout(() => console.error('late entry'), 1000) }");
    tabs(&mut proxy);
    let before = checkpoints();
    eventually("timed checkpoints", || (checkpoints() > before + 1).then_some(()));
    proxy.ok("get_console_content", json!({})).has("late entry");
    assert_eq!(tabs(&mut proxy).text.matches(&site.origin).count(), 1);

    proxy.click(&page.ref_of("button \"Ask\"")).has("browser_handle_dialog");
    proxy.fails("browser_snapshot", json!({})).has("Sure?").lacks("crash");
    proxy.kill();

    let mut proxy = home.proxy();
    proxy.ok("resume_session", json!({ "session_id": session })).has("Signed in as ada");
    evaluate(&mut proxy, "report").has("local kept, session kept, database 5,7,a");
}

#[test]
fn a_closed_browser_stays_blank_until_a_named_login_is_restored() {
    let (site, home) = (site(), Home::warming());
    let mut proxy = home.proxy();
    proxy.fails("browser_session_save", json!({ "name": "ada" })).has("no browser is open");
    // This origin is no longer open when the login is saved.
    let elsewhere = site.url("/").replace("127.0.0.1", "localhost");
    proxy.navigate(&elsewhere);
    evaluate(&mut proxy, "remember");
    sign_in(&mut proxy, &site);
    proxy.ok("browser_session_save", json!({ "name": "ada" }));
    proxy.ok("browser_session_list", json!({})).has("\"ada\"").has(&site.origin);

    proxy.ok("browser_close", json!({}));
    proxy.navigate(&site.url("/")).has("Signed in as nobody").lacks("Restored");
    proxy.ok("browser_session_restore", json!({ "name": "ada" })).has("Signed in as ada");
    evaluate(&mut proxy, "report").has(EVERYTHING);
    assert_eq!(tabs(&mut proxy).text.matches("http").count(), 1);
    proxy.navigate(&elsewhere);
    evaluate(&mut proxy, "report").has("local kept, session kept, database 5,7,a");
    assert!(site.requests().iter().all(|request| !request.path.contains("pwproxy")));
}

#[test]
fn a_page_that_crashes_as_it_is_restored_is_given_up() {
    let (site, home) = (site(), Home::warming());
    let mut proxy = home.proxy();
    sign_in(&mut proxy, &site);
    // Each load of this page but the first kills its renderer.
    let pid = proxy.pid();
    let loads = AtomicUsize::new(0);
    let deadly = Site::new(move |request| {
        if request.path == "/script" && loads.fetch_add(1, Ordering::SeqCst) > 0 {
            kill_renderers(pid);
            std::thread::sleep(PATIENCE);
        }
        Response::html("<script src=/script></script>").header("Cache-Control", "no-store")
    });
    proxy.navigate(&deadly.url("/"));
    tabs(&mut proxy);

    kill_renderers(pid);
    once_noticed(&mut proxy, "browser_snapshot", json!({})).has("it crashed again");
    proxy.navigate(&site.url("/")).has("Signed in as ada");
    look(&mut proxy).lacks("Restored");
    assert_eq!(deadly.hits("/"), 2);
}
