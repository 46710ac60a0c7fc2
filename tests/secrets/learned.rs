//! A secret that was learned from a page belongs to its session, and damages nothing.

use super::*;

const SIGN_IN: &str = "<input type=password aria-label=Key><input aria-label=User value=ada>";
const HOME: &str = "<h1>Your dashboard</h1><input type=checkbox aria-label=Remember>";

fn watched(home: &Home) -> Watched {
    Watched { proxy: home.proxy(), said: String::new() }
}

#[test]
fn a_password_is_masked_in_its_session_and_forks_through_hibernation_and_in_no_other() {
    let site = Site::pages(&[("/", SIGN_IN), ("/home", HOME)]);
    let home = Home::new().with("PWPROXY_MAX_LIVE_SESSIONS", "1");
    let mut proxy = home.proxy();
    let first = proxy.ok("create_new_session", json!({})).field("session_id");
    proxy.navigate(&site.url("/"));
    proxy.ok("browser_type", json!({ "target": "[type=password]", "text": "dashboard" }));
    proxy.navigate(&site.url("/home")).has("Your [redacted]");

    proxy.ok("create_new_session", json!({}));
    let other = proxy.navigate(&site.url("/home")).has("Your dashboard").field("ref_id");
    assert_has(&home.ok(&["history", "show", &other, "--part", "tree@1"]), "Your dashboard");

    proxy.ok("browser_snapshot", json!({ "session_id": first })).has("Your [redacted]");
    proxy.ok("create_new_session", json!({ "from": first }));
    proxy.ok("browser_snapshot", json!({})).has("Your [redacted]");
}

#[test]
fn a_page_cannot_have_roles_refs_or_our_own_words_masked() {
    let chosen =
        ["checkbox", "ref=e1", "[ref=e", "heading \"Your", "ref_id", "No changes", "document"];
    let fields = chosen.map(|value| format!("<input type=password hidden value='{value}'>"));
    let hostile = format!("{}<input aria-label=User value=ada>", fields.concat());
    let (site, home) = (Site::pages(&[("/", &hostile), ("/home", HOME)]), Home::new());
    let mut proxy = home.proxy();
    proxy.navigate(&site.url("/")).lacks("[redacted]");
    let page = proxy.navigate(&site.url("/home"));
    page.has("Your dashboard").lacks("[redacted]");
    proxy.click(&page.ref_of("checkbox \"Remember\"")).has("checked").lacks("[redacted]");
    proxy.click("css=h1").lacks("[redacted]");
    proxy.click("css=h1").has("No changes");
    let stored = home.ok(&["history", "show", &page.field("ref_id"), "--json"]);
    assert_lacks(&stored, "[redacted]");
}

#[test]
fn a_password_that_stood_in_the_pages_text_is_masked_only_in_its_field() {
    let typed = format!("<h1>Sign in to the dashboard</h1>{SIGN_IN}");
    let prefilled = "<h1>Invoice-2041</h1><input type=password aria-label=Key value=Invoice-2041>";
    let echoing = "<input type=password oninput='said.textContent = value'><p id=said>";
    let site = Site::pages(&[("/", &typed), ("/prefilled", prefilled), ("/echoing", echoing)]);
    let home = Home::new();
    let mut proxy = home.proxy();
    // The steps of a batch show no page before the password is typed.
    let steps = json!([
        { "tool": "browser_navigate", "arguments": { "url": site.url("/") } },
        { "tool": "browser_type", "arguments": { "target": "[type=password]", "text": "dashboard" } },
    ]);
    proxy.ok("browser_batch", json!({ "steps": steps }));
    let page = proxy.ok("browser_snapshot", json!({}));
    page.has("Sign in to the dashboard").has("[redacted]");
    assert_eq!(page.text.matches("dashboard").count(), 1, "{}", page.text);
    assert_lacks(&home.ok(&["history", "list", "--json"]), "dashboard");

    let page = proxy.navigate(&site.url("/prefilled"));
    assert_eq!(page.has("[redacted]").text.matches("Invoice-2041").count(), 1, "{}", page.text);

    proxy.navigate(&site.url("/echoing"));
    proxy.ok("browser_type", json!({ "target": "input", "text": "marmalade" })).lacks("marmalade");
}

#[test]
fn no_beginning_or_key_of_a_slowly_typed_password_is_kept_from_the_console() {
    let page = "<input type=password onkeydown=\"console.log('key «' + event.key + '»')\"
        oninput=\"console.error('now «' + value + '»'); fetch('/strength/' + value)\">";
    let (site, home) = (Site::pages(&[("/", page)]), Home::new());
    let mut proxy = watched(&home);
    proxy.ok("browser_navigate", json!({ "url": site.url("/") }));
    let slowly = json!({ "target": "input", "text": "Zq7-walrus-Kite9", "slowly": true });
    proxy.ok("browser_type", slowly);
    proxy.ok("browser_press_key", json!({ "key": "Z" }));
    let console = proxy.ok("get_console_content", json!({ "level": "debug" }));
    console.has("now «[redacted]»").has("key «[redacted]»");
    proxy.ok("browser_network_requests", json!({})).has("/strength/[redacted]");
    proxy.ok("browser_evaluate", json!({ "function": GROW }));
    proxy.assert_nowhere(&home, &["«Z", "«q", "«7", "«-", "«w", "«9", "Zq7-wa", "walrus", "Kite"]);
}

#[test]
fn the_password_of_a_url_is_in_no_reply_and_nowhere_on_disk() {
    let page = "<a href=/next>Next</a><script>console.error('at', document.URL)</script>";
    let (site, home) = (Site::pages(&[("/", page), ("/next", "<h1>Next</h1>")]), Home::new());
    let mut proxy = watched(&home);
    for password in ["Xk29-plover", "newt", "p%40ss-Egret"] {
        let url = site.url("/").replace("://", &format!("://demo:{password}@"));
        proxy.ok("browser_navigate", json!({ "url": url })).has("[redacted]@127.0.0.1");
        proxy.ok("browser_click", json!({ "target": "css=a" }));
        proxy.ok("browser_snapshot", json!({}));
        proxy.ok("get_content", json!({}));
        proxy.ok("browser_tabs", json!({ "action": "list" }));
        proxy.ok("get_console_content", json!({ "ref_id": "all" }));
        proxy.ok("list_sessions", json!({}));
    }
    proxy.ok("browser_session_save", json!({ "name": "demo" }));
    let closed = format!("http://demo:vole@127.0.0.1:{}/", free_port());
    assert!(proxy.call("browser_navigate", json!({ "url": closed })).is_error);
    let refused =
        json!({ "url": site.url("/").replace("://", "://demo:ibis@"), "session_id": "x" });
    assert!(proxy.call("browser_navigate", refused).is_error);
    proxy.ok("browser_navigate", json!({ "url": site.url("/next") }));
    proxy.ok("browser_evaluate", json!({ "function": GROW }));
    proxy.assert_nowhere(&home, &["plover", "newt", "Egret", ":vole", "ibis@"]);
}

#[test]
fn a_short_password_is_masked_in_markup_whatever_its_other_attributes_hold() {
    let page = "<input title='<input ' type=password value=wren><INPUT value='lynx' TYPE=password>";
    let fetching = "<script>fetch('/source')</script>";
    let site = Site::pages(&[("/", &format!("{page}{fetching}")), ("/source", page)]);
    let home = Home::new();
    let mut proxy = watched(&home);
    proxy.ok("browser_navigate", json!({ "url": site.url("/") }));
    let markup = json!({ "function": "() => document.body.innerHTML" });
    proxy.ok("browser_evaluate", markup).has("[redacted]");
    // This error previews both fields.
    assert!(proxy.call("browser_click", json!({ "target": "css=input" })).is_error);
    let body = json!({ "index": proxy.request("/source"), "part": "response-body" });
    proxy.ok("browser_network_request", body).has("value=[redacted]>");
    proxy.ok("browser_evaluate", json!({ "function": GROW }));
    proxy.assert_nowhere(&home, &["wren", "lynx"]);
}
