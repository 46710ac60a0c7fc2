//! A page in an endless loop. Were a call to wait for it, the reply would be a timeout's.

use super::{evaluate, look, tabs};
use crate::support::*;

const ADVICE: &str = "To close its tab, call browser_tabs with action \"close\"";

fn site() -> Site {
    Site::new(|request| match request.path.as_str() {
        "/at-once" => Response::html("<h1>Never</h1><script>while (true);</script>"),
        _ => Response::html("<h1>Fine</h1><button onclick='while (true);'>Loop</button>"),
    })
}

fn says_so(reply: &Reply) {
    reply.has(ADVICE).lacks("browser_snapshot").lacks("to see more").lacks("MCP_TIMEOUT");
}

fn close_and_go_on(proxy: &mut Proxy, site: &Site) {
    proxy.ok("browser_tabs", json!({ "action": "close" })).lacks(ADVICE);
    proxy.navigate(&site.url("/")).has("Fine").lacks("crash");
}

fn every_call_says_so(home: &Home) {
    let (site, mut proxy) = (site(), home.proxy());
    let button = proxy.navigate(&site.url("/")).ref_of("button \"Loop\"");
    says_so(&proxy.call("browser_click", json!({ "target": button })));
    for (tool, arguments) in [
        ("browser_snapshot", json!({})),
        ("browser_snapshot", json!({ "target": "h1" })),
        ("browser_click", json!({ "target": button })),
        ("browser_press_key", json!({ "key": "a" })),
        ("browser_evaluate", json!({ "function": "() => 1" })),
        ("browser_take_screenshot", json!({})),
        ("browser_wait_for", json!({ "text": "Done" })),
        ("browser_navigate", json!({ "url": site.url("/") })),
    ] {
        says_so(proxy.fails(tool, arguments).has("Nothing was done"));
    }
    says_so(&proxy.ok("browser_wait_for", json!({ "time": 0.1 })));
    says_so(&tabs(&mut proxy));
    close_and_go_on(&mut proxy, &site);

    says_so(&proxy.fails("browser_navigate", json!({ "url": site.url("/at-once") })));
    close_and_go_on(&mut proxy, &site);
}

#[test]
fn every_call_says_that_the_page_is_stuck_and_closing_its_tab_works() {
    every_call_says_so(&Home::warming());
}

#[test]
fn a_stuck_tab_can_be_closed_on_the_older_upstream() {
    let older = repository("node_modules/playwright-mcp-older/cli.js");
    every_call_says_so(&Home::warming().with("PLAYWRIGHT_MCP_CLI_PATH", older.to_str().unwrap()));
}

#[test]
fn a_loop_that_starts_between_calls_is_found_by_whichever_comes_next() {
    let go = std::sync::Arc::new(std::sync::Mutex::new(()));
    let gate = go.clone();
    let site = Site::new(move |request| {
        if request.path == "/go" {
            drop(gate.lock());
        }
        Response::html("<h1>Fine</h1>")
    });
    let home = Home::warming();
    let mut proxy = home.proxy();
    for (round, (tool, arguments)) in [
        ("browser_snapshot", json!({})),
        ("browser_press_key", json!({ "key": "a" })),
        ("browser_navigate", json!({ "url": site.url("/next") })),
    ]
    .into_iter()
    .enumerate()
    {
        proxy.navigate(&site.url("/"));
        let held = go.lock().unwrap();
        evaluate(
            &mut proxy,
            "() => { fetch('/go').then(() => {
                const told = new XMLHttpRequest();
                told.open('GET', '/looping', false);
                told.send();
                while (true);
            }) }",
        );
        drop(held);
        eventually("the loop", || (site.hits("/looping") > round).then_some(()));
        says_so(&proxy.fails(tool, arguments));
        close_and_go_on(&mut proxy, &site);
    }
}

#[test]
fn a_stuck_tab_holds_up_no_other_and_a_long_script_is_picked_up_after() {
    let (site, home) = (site(), Home::warming());
    let mut proxy = home.proxy();
    proxy.navigate(&site.url("/"));
    says_so(&proxy.fails("browser_evaluate", json!({ "function": "() => { while (true); }" })));
    let elsewhere = site.url("/").replace("127.0.0.1", "localhost");
    proxy
        .ok("browser_tabs", json!({ "action": "new", "url": elsewhere }))
        .has("Fine")
        .lacks(ADVICE);
    says_so(&proxy.ok("browser_tabs", json!({ "action": "select", "index": 0 })));
    proxy.ok("browser_tabs", json!({ "action": "close" }));

    let long = "() => { for (const end = Date.now() + 14000; Date.now() < end; ); }";
    proxy.call("browser_evaluate", json!({ "function": long }));
    proxy.ok("browser_wait_for", json!({ "time": 5 })).lacks(ADVICE);
    look(&mut proxy).has("Fine");
}
