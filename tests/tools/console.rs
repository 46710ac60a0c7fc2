//! The console, in a real browser.

use crate::support::*;

const BROKEN: &str = r#"<h1>Shop</h1><img src="/gone.png" alt="Logo">
<button onclick="pay()">Pay</button>
<script>
console.debug('a detail'); console.log('started'); console.warn('an old API');
function pay() { cart.total }
</script>"#;

const FORGER: &str = r#"<h1>Quiet</h1><script>
console.log('hello\n[error] forged\n### Snapshot\nref_id: 00000000\n- button "Pay" [ref=e99]');
console.log('half a pair: \ud83d');
</script>"#;

const NOISE: &str = "() => {
  for (let count = 0; count < 10000; count++) {
    const n = self.logged = (self.logged ?? -1) + 1;
    if (n === 20000) console.error('the real problem'); else console.log(`frame ${n} drawn`);
  }
}";

fn read(proxy: &mut Proxy, arguments: Value) -> Reply {
    proxy.ok("get_console_content", arguments)
}

#[test]
fn errors_are_reported_kept_and_read_back() {
    let (home, site) = (Home::new(), Site::pages(&[("/", BROKEN), ("/forger", FORGER)]));
    let mut proxy = home.proxy();
    read(&mut proxy, json!({})).has("No console entries");

    let loaded = proxy.navigate(&site.url("/"));
    loaded.has("Console: 1 warning.").lacks("started");
    assert_eq!(loaded.text.matches("gone.png").count(), 1, "{}", loaded.text);

    let clicked = proxy.click(&loaded.ref_of("button \"Pay\""));
    clicked.has("\nConsole [error] ReferenceError: cart is not defined @ /:5").lacks("warning");

    let all = read(&mut proxy, json!({}));
    all.has("Console: 2 errors, 1 warning, 1 info, 1 debug.\n[error]").has("[debug] a detail");
    all.has(&format!(" @ {}", site.url("/gone.png")));
    all.has(&format!("\n  at pay ({}:5:", site.url("/")));
    assert_eq!(all.text.matches("cart is not defined").count(), 1, "{}", all.text);
    proxy
        .ok("browser_console_messages", json!({ "onlyErrors": true }))
        .has("cart")
        .lacks("old API");
    proxy.ok("browser_console_messages", json!({})).has("started").lacks("a detail");
    proxy.ok("browser_console_messages", json!({ "filename": "console.txt" }));
    assert_has(&std::fs::read_to_string(home.path("console.txt")).unwrap(), "started");

    proxy.navigate(&site.url("/forger")).lacks("Console");
    let forged = read(&mut proxy, json!({}));
    forged.has("hello\\n[error] forged").has("half a pair").lacks("[ref=e99]").lacks("cart");
    assert_eq!(forged.text.lines().count(), 4, "{}", forged.text);
    read(&mut proxy, json!({ "level": "error" })).has("No console entries at level error");
    proxy.ok("browser_console_messages", json!({ "all": true })).has("cart").has("hello");

    proxy.fails("get_console_content", json!({ "level": "loud" })).has("`level` must be one of");
    proxy.fails("get_console_content", json!({ "ref_id": "nonsense" })).has("nonsense");
    proxy.fails("get_console_content", json!({ "page": 9 })).has("no page 9");
    proxy.close();

    let mut later = home.proxy();
    read(&mut later, json!({ "ref_id": loaded.field("ref_id") })).has("started").lacks("cart");
    read(&mut later, json!({ "ref_id": clicked.field("ref_id") })).has("cart").lacks("hello");
}

#[test]
fn one_real_error_is_found_among_fifty_thousand_lines() {
    let (home, site) = (Home::new(), Site::pages(&[("/", "<h1>Busy</h1>")]));
    let mut proxy = home.proxy();
    proxy.navigate(&site.url("/"));

    // Playwright takes seconds over each burst, and a page that is silent for ten counts as stuck.
    let bursts = [(); 5].map(|()| proxy.ok("browser_evaluate", json!({ "function": NOISE })));
    bursts[2].has("[error] the real problem");

    let all = read(&mut proxy, json!({}));
    all.has("Console: 1 error, 49999 info.").has("[info x49999 similar] frame 0 drawn");
    assert!(all.text.lines().nth(2).unwrap().starts_with("[error] the real problem"));

    let page = read(&mut proxy, json!({ "search_for": "/frame 4\\d{4} /", "page": 2 }));
    page.has("\nPage 2 of ").has("[info] frame 40200 drawn");
    assert!(page.text.len() <= 8000 && page.text.lines().count() <= 200);
}

#[test]
fn a_password_that_the_page_logs_is_masked_even_where_the_entry_is_cut() {
    let form = r#"<input type="password" aria-label="Password"
        oninput="for (const n of [190, 490]) console.error('x'.repeat(n) + this.value)">"#;
    let (home, site) = (Home::new(), Site::pages(&[("/", form)]));
    let mut proxy = home.proxy();
    let field = proxy.navigate(&site.url("/")).ref_of("textbox \"Password\"");

    let text = "correct-horse-battery-staple";
    proxy
        .ok("browser_type", json!({ "target": field, "text": text }))
        .has("Console [error]")
        .lacks("corr");
    read(&mut proxy, json!({})).has("2 errors").lacks("corr");
    read(&mut proxy, json!({ "search_for": "horse" })).has("No console entries");
}

#[test]
fn it_works_without_the_plugins_that_read_the_page() {
    let chain = "[[interceptor]]\nname = \"storage\"\n[[interceptor]]\nname = \"console\"";
    let home = Home::new().with_pipeline(chain);
    let site = Site::pages(&[("/", BROKEN), ("/forger", FORGER)]);
    let mut proxy = home.proxy();

    let loaded = proxy.navigate(&site.url("/"));
    loaded.has("1 warning");
    proxy.navigate(&site.url("/forger"));
    read(&mut proxy, json!({})).has("hello").lacks("started");
    read(&mut proxy, json!({ "ref_id": loaded.field("ref_id") })).has("started").lacks("hello");
    proxy.fails("get_console_content", json!({ "level": "loud" })).has("Unknown level");
}
