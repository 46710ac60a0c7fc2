//! Storage that is slow to read, large to store or impossible to write: it is kept, or it is named.

use super::{evaluate, kill_first, once_noticed, tabs};
use crate::support::*;

/// Half a surrogate pair is what a compressed value looks like, and is no valid UTF-8.
const PAGE: &str = r#"<h1></h1>
<button onclick="localStorage.token = 'tok-1'; localStorage.large = 'é'.repeat(5e6) + '\ud800'">Store</button>
<script>
  const large = localStorage.large === 'é'.repeat(5e6) + '\ud800';
  document.querySelector('h1').textContent = `token ${localStorage.token}, large ${large}`;
  localStorage.visited = Math.random();
</script>"#;

fn site() -> Site {
    Site::new(|_| Response::html(PAGE))
}

fn resume(home: &Home, session: &str) -> Reply {
    home.proxy().ok("resume_session", json!({ "session_id": session }))
}

#[test]
fn the_last_capture_waits_for_a_slow_read() {
    let (site, home) = (site(), Home::warming());
    let mut proxy = home.proxy();
    let session = proxy.ok("create_new_session", json!({})).field("session_id");
    let page = proxy.navigate(&site.url("/"));
    proxy.click(&page.ref_of("button \"Store\""));
    proxy.close();
    resume(&home, &session).has("token tok-1, large true").lacks("Not restored");
}

#[test]
fn large_storage_is_stored_once_and_comes_back_past_the_size_of_a_line() {
    let (site, home) = (site(), Home::warming().with("PWPROXY_MAX_SESSION_SNAPSHOTS", "1"));
    let mut proxy = home.proxy();
    let session = proxy.ok("create_new_session", json!({})).field("session_id");
    // Two origins have 20 MB between them, which is more than the MCP SDK reads in one line.
    let elsewhere = site.url("/").replace("127.0.0.1", "localhost");
    for url in [&elsewhere, &site.url("/")] {
        let page = proxy.navigate(url);
        proxy.click(&page.ref_of("button \"Store\""));
        eventually("the whole of it to be read", || {
            let saved = proxy.ok("browser_session_save", json!({ "name": "large" }));
            (!saved.text.contains("latest changes")).then_some(())
        });
    }
    let oldest = || {
        let sql = "SELECT min(seq) FROM checkpoints";
        home.database().query_row(sql, [], |row| row.get::<_, i64>(0)).unwrap()
    };
    evaluate(&mut proxy, "() => { localStorage.token = 'tok-2' }");
    tabs(&mut proxy);
    let whole = oldest();
    for page in 3..6 {
        proxy.navigate(&site.url(&format!("/{page}")));
        evaluate(&mut proxy, &format!("() => {{ localStorage.token = 'tok-{page}' }}"));
    }
    proxy.close();
    assert_eq!(oldest(), whole, "the large values were stored again");

    let mut proxy = home.proxy();
    let resumed = proxy.ok("resume_session", json!({ "session_id": session }));
    resumed.has("/5").has("token tok-5, large true");
    proxy.navigate(&elsewhere).has("token tok-1, large true");
}

#[test]
fn what_a_capture_could_not_read_is_named() {
    let (site, home) = (site(), Home::warming());
    let mut proxy = home.proxy();
    let elsewhere = site.url("/").replace("127.0.0.1", "localhost");
    proxy.navigate(&elsewhere);
    let leave = format!("() => {{ localStorage.token = 'lost'; location = '{}' }}", site.url("/"));
    evaluate(&mut proxy, &leave);
    evaluate(
        &mut proxy,
        "() => new Promise((done) => {
            const opening = indexedDB.open('files');
            opening.onupgradeneeded = () => opening.result.createObjectStore('all').put(new Blob(['a']), 1);
            opening.onsuccess = () => done();
        })",
    );
    proxy
        .ok("browser_session_save", json!({ "name": "ada" }))
        .has("Not saved: IndexedDB \"files\"");
    evaluate(&mut proxy, "() => { localStorage.token = 'unread'; alert('Stored') }");
    let saved = proxy.ok("browser_session_save", json!({ "name": "ada" }));
    saved.has("except as listed").has("Not saved: the latest changes to the storage of");
    proxy.ok("browser_session_list", json!({}));

    kill_first(&proxy, "--remote-debugging-");
    once_noticed(&mut proxy, "browser_snapshot", json!({}))
        .has("except as listed")
        .has(&format!("Not restored: the latest changes to the storage of {}", site.origin))
        .has("Not restored: anything stored by http://localhost");
}

#[test]
fn a_value_over_the_quota_is_named_and_costs_no_other() {
    let (site, home) = (site(), Home::warming());
    let items = json!([
        { "name": "archive", "value": "x".repeat(6_000_000) },
        { "name": "token", "value": "imported" },
    ]);
    let broken = json!([{ "name": "broken", "version": 0, "stores": [] }]);
    let origin = json!({ "origin": site.origin, "localStorage": items, "indexedDB": broken });
    let file = home.write("state.json", json!({ "cookies": [], "origins": [origin] }).to_string());
    home.ok(&["sessions", "import", "big", file.to_str().unwrap()]);
    let mut proxy = home.proxy();
    proxy
        .ok("browser_session_restore", json!({ "name": "big" }))
        .has("Not restored: localStorage \"archive\"")
        .has("Not restored: IndexedDB \"broken\"");
    proxy.navigate(&site.url("/")).has("token imported");
}

#[test]
fn a_state_that_is_too_large_loses_its_largest_value_and_says_which() {
    let (site, home) = (site(), Home::warming());
    let mut proxy = home.proxy();
    proxy.navigate(&site.url("/"));
    // JSON takes six bytes for each of these.
    evaluate(
        &mut proxy,
        r"() => { localStorage.token = 'kept'; localStorage.wide = '\x01'.repeat(4.3e6) }",
    );
    eventually("the whole of it to be read", || {
        let saved = proxy.ok("browser_session_save", json!({ "name": "wide" }));
        Some(saved).filter(|saved| !saved.text.contains("latest changes"))
    })
    .has("Not saved: localStorage \"wide\"")
    .has("24 MiB");
    proxy
        .ok("browser_session_restore", json!({ "name": "wide" }))
        .has("token kept")
        .has("\"wide\"");
}
