//! Reloads under a real browser.

use super::*;

const COUNTER: &str = "<h1>Counter</h1><button onclick='out.textContent = `Count ${++window.count}`'>More</button>\
                       <p id=out>Count 0</p><script>window.count = 0</script>";

/// Saves the file, and waits until the proxy has loaded or refused it.
fn save(home: &Home, text: &str) {
    let verdicts = || home.log().matches("reload").count();
    let before = verdicts();
    std::fs::rename(home.write("pipeline.toml~", text), home.path("pipeline.toml")).unwrap();
    eventually("the reload", || (verdicts() > before).then_some(()));
}

#[test]
fn a_reload_keeps_the_page_refs_and_cursors_and_any_one_builtin_may_go() {
    let (site, home) = (Site::pages(&[("/", COUNTER)]), Home::new().without(&[]));
    let (default, mut proxy) = (read(&home, "pipeline.toml"), home.proxy());
    let button = proxy.navigate(&site.url("/")).ref_of("button \"More\"");
    proxy.click(&button).has("Count 1");
    proxy.ok("get_content", json!({})).has("Counter");
    save(&home, &default.replace("# config", "config"));
    proxy.ok("get_content", json!({})).has("No changes");
    proxy.click(&button).has("Count 2");

    for (name, count) in ids(&home).into_iter().zip(3..) {
        let line = format!("name = \"{name}\"");
        save(&home, &default.replace(&line, &format!("{line}\nenabled = false")));
        let clicked = proxy.click(&button);
        match name.as_str() {
            "page" => clicked.has("Add `page` below it"),
            _ => clicked.lacks("did not reload"),
        };
        proxy.ok("browser_snapshot", json!({})).has(&format!("Count {count}"));
    }
    assert_eq!(site.hits("/"), 1);
}
