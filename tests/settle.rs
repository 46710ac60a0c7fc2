//! Waiting for quiet, on the pages in tests/pages/late.

use std::time::Duration;

use crate::support::*;

const EFFECT: &str = "Effect arrived";
const BUSY: &str = "still busy";

fn late_site() -> Site {
    Site::new(|request| {
        let (path, query) = request.path.split_once('?').unwrap_or((&request.path, ""));
        let answer_after = |delay| {
            std::thread::sleep(delay);
            Response::new(200, "text/plain", "ok").header("Cache-Control", "no-store")
        };
        match path {
            "/hang" => answer_after(PATIENCE),
            "/delay" => {
                let ms = query.split(['=', '&']).nth(1).unwrap();
                answer_after(Duration::from_millis(ms.parse().unwrap()))
            }
            // The browser reconnects for each event.
            "/events" => Response::new(200, "text/event-stream", "retry: 100\ndata: tick\n\n"),
            _ => match std::fs::read(repository(&format!("tests/pages/late{path}"))) {
                Ok(script) if path.ends_with(".js") => {
                    Response::new(200, "text/javascript", script)
                }
                Ok(page) => Response::html(page),
                Err(_) => Response::not_found(),
            },
        }
    })
}

fn chain(settle_config: Option<&str>) -> String {
    let entry = |name: &str| format!("[[interceptor]]\nname = \"{name}\"\n");
    let settle = settle_config.map(|config| format!("{}config = {config}\n", entry("settle")));
    ["shrink", "diff", "page"].map(entry).concat() + &settle.unwrap_or_default()
}

fn open(proxy: &mut Proxy, site: &Site, query: &str) -> Reply {
    proxy.navigate(&site.url(&format!("/index.html?{query}")))
}

fn open_and_click(proxy: &mut Proxy, site: &Site, query: &str) -> Reply {
    let button = open(proxy, site, query).lacks(EFFECT).ref_of("button \"Go\"");
    proxy.click(&button)
}

#[track_caller]
fn assert_caught(proxy: &mut Proxy, site: &Site, key: &str, names: &str) {
    for name in names.split_whitespace() {
        let Reply { text, .. } = open_and_click(proxy, site, &format!("{key}={name}"));
        assert!(text.contains(EFFECT) && !text.contains(BUSY), "{key}={name}:\n{text}");
    }
}

#[test]
fn late_effects_are_in_the_reply_of_their_action() {
    let (home, site) = (Home::new(), late_site());
    let mut proxy = home.proxy();
    let effects = "timer long-debounce chained-timers idle fetch delayed-fetch fetch-then-timer \
        unread-fetch xhr image transition fade drawer animation route hash back navigation iframe \
        shadow database";
    assert_caught(&mut proxy, &site, "effect", effects);

    // Upstream does not wait after typing at all.
    let field = open(&mut proxy, &site, "effect=fetch").ref_of("textbox \"Search\"");
    proxy.ok("browser_type", json!({ "target": field, "text": "a" })).has(EFFECT);
    proxy.navigate(&site.url("/arrived.html")).has(EFFECT);
}

#[test]
fn open_ended_work_gets_as_long_as_upstream_would_sleep() {
    let (home, site) = (Home::new(), late_site());
    // A longer sleep leaves room for a loaded machine.
    let mut proxy = home.proxy_with(&["--timeout-settle", "1500"]);
    let effects = "countdown frames sliced-work chained-fetches fetch-and-long-timer shared-worker \
                   smooth-scroll first-event";
    assert_caught(&mut proxy, &site, "effect", effects);
}

#[test]
fn a_page_that_is_never_still_is_not_busy() {
    let (home, site) = (Home::new(), late_site());
    let mut proxy = home.proxy();
    let noises = "clock frame-clock&noise=scheduled-clock&noise=spinner&noise=events \
        polling&effect=fetch polling-loop&noise=xhr-polling long-poll";
    assert_caught(&mut proxy, &site, "noise", noises);
    assert_caught(&mut proxy, &site, "starts", "clock&starts=polling-loop");
    // A spinner that the action starts is the page's own word that it is at work.
    open_and_click(&mut proxy, &site, "starts=spinner").has(EFFECT).has("it shows a spinner");
    open_and_click(&mut proxy, &site, "starts=feed").has("content is being added");
}

#[test]
fn the_cap_leaves_a_note_and_without_settle_upstream_waits_again() {
    let (home, site) = (Home::new().with_pipeline(&chain(Some("{ cap_ms = 400 }"))), late_site());
    let mut proxy = home.proxy();
    open_and_click(&mut proxy, &site, "effect=never")
        .has(BUSY)
        .has(&format!("waiting for GET {}", site.url("/hang")));

    home.write("pipeline.toml", chain(None));
    let reply = eventually("the reload", || {
        let reply = open_and_click(&mut proxy, &site, "effect=slow-fetch");
        (!reply.text.contains(BUSY)).then_some(reply)
    });
    reply.has(EFFECT);
}

#[test]
fn the_older_upstream_settles_too() {
    let older = repository("node_modules/playwright-mcp-older/cli.js");
    let home = Home::new().with("PLAYWRIGHT_MCP_CLI_PATH", older.to_str().unwrap());
    let (mut proxy, site) = (home.proxy(), late_site());
    assert_caught(
        &mut proxy,
        &site,
        "effect",
        "chained-timers delayed-fetch transition navigation",
    );
}

#[test]
fn a_button_that_is_moving_is_pressed_only_once_it_has_stopped() {
    let page =
        "<button onclick=\"result.textContent = 'Pressed while ' + slide.playState\">Go</button>
                <p id=result></p>";
    let (home, site) = (Home::new().without(&["settle"]), Site::pages(&[("/", page)]));
    let mut proxy = home.proxy();
    let button = proxy.navigate(&site.url("/")).ref_of("button");
    let slide =
        "() => { slide = document.querySelector('button').animate({ translate: '20px' }, 3000) }";
    proxy.ok("browser_evaluate", json!({ "function": slide }));
    proxy.click(&button).has("Pressed while finished");
}
