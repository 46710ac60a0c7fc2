//! A page that the next call leaves is not loaded again: its URL may do something.

use super::{kill_first, tabs};
use crate::support::*;

const ADD: &str = "/cart/add?id=7";

/// Opens the page that adds to the cart, and kills the browser.
fn add_then_crash(proxy: &mut Proxy, site: &Site, home: &Home) {
    let crashes = || home.log().matches("the browser closed").count();
    let page = proxy.navigate(&site.url("/"));
    proxy.click(&page.ref_of("link \"Add\""));
    tabs(proxy);
    let before = crashes();
    kill_first(proxy, "--remote-debugging-");
    // This tool needs no browser, so it has the crash noticed and restores nothing.
    eventually("the crash to be noticed", || {
        proxy.ok("browser_session_list", json!({}));
        (crashes() > before).then_some(())
    });
}

#[test]
fn a_page_that_is_about_to_be_left_is_not_requested_again() {
    let site = Site::new(|_| {
        Response::html(format!(
            "<a href={ADD}>Add</a><h1 id=count></h1>
             <script>count.textContent = 'Page ' + (sessionStorage.pages = +(sessionStorage.pages ?? 0) + 1);
             localStorage.seen = 1</script>"
        ))
    });
    let home = Home::warming();
    let mut proxy = home.proxy();
    add_then_crash(&mut proxy, &site, &home);
    proxy.navigate(&site.url("/other")).has("add?id=7 was not loaded").has("Page 3");
    assert_eq!(site.hits(ADD), 1);

    proxy.ok("browser_session_save", json!({ "name": "shop" }));
    add_then_crash(&mut proxy, &site, &home);
    proxy.ok("browser_session_restore", json!({ "name": "shop" })).has("not loaded").has("/other");
    assert_eq!(site.hits(ADD), 2);

    for (closing, hits) in [(json!({}), 3), (json!({ "index": 1 }), 4)] {
        proxy.ok("browser_tabs", json!({ "action": "new" }));
        add_then_crash(&mut proxy, &site, &home);
        let mut arguments = closing;
        arguments["action"] = "close".into();
        proxy.ok("browser_tabs", arguments).has("not loaded").lacks("was not run");
        tabs(&mut proxy).has("/other").lacks("- 1:");
        assert_eq!(site.hits(ADD), hits);
    }

    add_then_crash(&mut proxy, &site, &home);
    proxy.ok("browser_close", json!({}));
    proxy.navigate(&site.url("/other")).lacks("Restored");
    assert_eq!(site.hits(ADD), 5);

    // A login that does not exist leaves nothing, so the page is wanted.
    add_then_crash(&mut proxy, &site, &home);
    proxy.fails("browser_session_restore", json!({ "name": "none" })).has("and 1 tab");
}
