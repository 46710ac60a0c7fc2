//! What goes wrong in one session is seen in no other.

use super::*;

const MARK: &str = "() => { window.mark = 'still here'; }";

/// Bob's page is the very one that was marked, and he has been told nothing.
#[track_caller]
fn assert_untouched(proxy: &mut Proxy, bob: &Session) {
    let reply = bob.evaluate(proxy, "() => window.mark");
    for sign in ["lost", "Restored", "Console", "Anns", "anns", "dialog", "Error"] {
        reply.has("still here").lacks(sign);
    }
    assert_eq!(bob.tabs(proxy).text.matches("http://").count(), 1);
}

fn pair(home: &Home, site: &Site) -> (Proxy, Session, Session) {
    let mut proxy = home.proxy();
    let [ann, bob] = ["ann", "bob"].map(|name| Session::signed_in(&mut proxy, site, name));
    bob.evaluate(&mut proxy, MARK);
    assert_eq!(browsers(&proxy).len(), 1);
    (proxy, ann, bob)
}

#[test]
fn a_dialog_a_download_an_error_a_flood_and_a_crash_stay_in_their_session() {
    let (home, site) = (Home::warming(), Site::with_login());
    let (mut proxy, ann, bob) = pair(&home, &site);

    ann.evaluate(&mut proxy, "() => { setTimeout(() => confirm('Anns question')); }")
        .has("Anns question");
    assert_untouched(&mut proxy, &bob);
    ann.ok(&mut proxy, "browser_handle_dialog", json!({ "accept": true }));

    let download = "() => Object.assign(document.createElement('a'), { href: '/', download: 'anns.txt' }).click()";
    ann.evaluate(&mut proxy, download).has("anns.txt");
    assert_untouched(&mut proxy, &bob);

    let stray = "async (page) => { page.waitForTimeout(300).then(() => { throw new Error('Anns ' + 'stray'); }); }";
    let mut heard = proxy.call("browser_run_code_unsafe", ann.with(json!({ "code": stray }))).text;
    eventually("the stray error", || {
        assert_untouched(&mut proxy, &bob);
        heard += &proxy.call("browser_tabs", ann.with(json!({ "action": "list" }))).text;
        heard.contains("Anns stray").then_some(())
    });

    ann.evaluate(
        &mut proxy,
        "() => { for (let n = 0; n < 20000; n++) console.error('Anns noise'); }",
    );
    assert_untouched(&mut proxy, &bob);
    eventually("the count of what was left out", || {
        let console = ann.ok(&mut proxy, "get_console_content", json!({ "level": "warn" }));
        console.text.contains("pwproxy left out").then_some(())
    });

    proxy.call("browser_navigate", ann.with(json!({ "url": "chrome://crash" })));
    ann.look_after_a_death(&mut proxy).has("a page crashed").has("user=ann");
    assert_untouched(&mut proxy, &bob);

    let close = "async (page) => page.context().browser().close()";
    proxy.call("browser_run_code_unsafe", ann.with(json!({ "code": close })));
    assert_untouched(&mut proxy, &bob);
}

#[test]
fn a_hung_page_and_a_call_that_never_ends_cost_only_their_own_session() {
    let (home, site) = (Home::warming().with("MCP_TIMEOUT_SECONDS", "20"), Site::with_login());
    let (mut proxy, ann, bob) = pair(&home, &site);
    let running = browsers(&proxy);
    let looping =
        proxy.start("browser_evaluate", ann.with(json!({ "function": "() => { for (;;); }" })));
    assert_untouched(&mut proxy, &bob);
    assert!(proxy.finish(looping).is_error);
    ann.ok(&mut proxy, "browser_tabs", json!({ "action": "close" }));

    let forever = "() => new Promise(() => {})";
    let hung = proxy.start("browser_run_code_unsafe", ann.with(json!({ "code": forever })));
    assert_untouched(&mut proxy, &bob);
    assert!(proxy.finish(hung).is_error);
    eventually("a page again", || {
        let reply = proxy.call("browser_navigate", ann.with(json!({ "url": site.url("/") })));
        reply.text.contains("user=ann").then_some(())
    });
    assert_untouched(&mut proxy, &bob);
    assert_eq!(browsers(&proxy), running);
}

#[test]
fn when_the_browser_or_the_process_dies_each_session_gets_its_own_state_back() {
    let (home, site) = (Home::warming(), Site::with_login());
    let (mut proxy, ann, bob) = pair(&home, &site);
    for victims in [browsers, entries] {
        signal(victims(&proxy)[0], "KILL");
        for (session, own, other) in [(&ann, "user=ann", "bob"), (&bob, "user=bob", "ann]")] {
            session.look_after_a_death(&mut proxy).has("Restored").has(own).lacks(other);
            session.tabs(&mut proxy);
        }
        assert_eq!(entries(&proxy).len(), 1);
    }
}

#[test]
fn a_cancelled_navigation_leaves_no_snapshot_on_disk() {
    for upstream in ["@playwright/mcp", "playwright-mcp-older"] {
        let (release, released) = std::sync::mpsc::channel::<()>();
        let released = std::sync::Mutex::new(released);
        let site = Site::new(move |request| match request.path.as_str() {
            "/slow" if released.lock().unwrap().recv().is_ok() => {
                Response::html("<h1>Arrived</h1><input type=password value=Prefilled-7-secret>")
            }
            _ => Response::html("Start"),
        });
        let cli = repository(&format!("node_modules/{upstream}/cli.js"));
        let home = Home::warming().with("PLAYWRIGHT_MCP_CLI_PATH", cli.to_str().unwrap());
        let mut proxy = home.proxy();
        proxy.navigate(&site.url("/"));
        let slow = proxy.start("browser_navigate", json!({ "url": site.url("/slow") }));
        eventually("the request", || (site.hits("/slow") > 0).then_some(()));
        proxy.cancel(slow);
        // This call takes over no snapshot. The navigation ends while it is the latest.
        let listing = proxy.start("browser_network_requests", json!({}));
        std::thread::sleep(std::time::Duration::from_secs(2));
        release.send(()).unwrap();
        proxy.finish(listing);
        std::thread::sleep(std::time::Duration::from_secs(2));
        proxy.ok("browser_snapshot", json!({})).has("Arrived");
        proxy.close();
        let folders = std::fs::read_dir(home.data("output")).into_iter().flatten();
        let files: Vec<_> = folders.flat_map(|it| it.unwrap().path().read_dir().unwrap()).collect();
        assert!(files.is_empty(), "{upstream} wrote {files:?}");
    }
}
