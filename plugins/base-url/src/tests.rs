use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use pwproxy_sdk::{Value, json, serde_json, testing};

use super::*;

/// The URL that upstream is asked for, or the refusal.
fn send(config: Value, tool: &str, arguments: Value) -> Result<String, String> {
    let mut echo = |call: &Call| Reply::new(call.arguments()["url"].as_str().unwrap_or_default());
    let mut plugin: BaseUrl = testing::plugin(config);
    let reply = plugin.handle(testing::call(tool, arguments), &mut echo).unwrap();
    if reply.is_error() { Err(reply.text()) } else { Ok(reply.text()) }
}

fn open(config: &Value, url: &str) -> Result<String, String> {
    send(config.clone(), "browser_navigate", json!({ "url": url }))
}

#[test]
fn relative_urls_resolve_as_links_do() {
    let config = json!({ "url": "http://app.test:8080/shop/list?sort=up#top" });
    for (given, path) in [
        ("/login", "/login"),
        (" /login\n", "/login"),
        ("cart", "/shop/cart"),
        ("cart/items?a=../b", "/shop/cart/items?a=../b"),
        ("index.html", "/shop/index.html"),
        ("v1.2/notes", "/shop/v1.2/notes"),
        ("./", "/shop/"),
        ("..", "/"),
        ("../../../a/./b/../c", "/a/c"),
        ("?page=2", "/shop/list?page=2"),
        ("#end", "/shop/list?sort=up#end"),
        ("", "/shop/list?sort=up"),
        ("go?to=https://other.test/", "/shop/go?to=https://other.test/"),
    ] {
        assert_eq!(open(&config, given).unwrap(), format!("http://app.test:8080{path}"), "{given}");
    }
    assert_eq!(open(&config, "//other.test/a").unwrap(), "http://other.test/a");
    assert_eq!(open(&json!({ "url": "localhost:3000" }), "a").unwrap(), "http://localhost:3000/a");
}

#[test]
fn hosts_and_other_schemes_are_left_alone() {
    for url in [
        "https://other.test/a",
        "other.test/a",
        "localhost",
        "localhost:3000/a",
        "10.0.0.7/a",
        "[::1]:3000",
        "about:blank",
        "data:text/html,<p>1:2",
        "file:///srv/index.html",
    ] {
        assert_eq!(open(&json!({ "url": "http://app.test" }), url).unwrap(), url);
        assert_eq!(open(&json!({}), url).unwrap(), url);
    }
}

#[test]
fn only_a_whole_origin_is_moved() {
    let config = json!({ "url": "http://localhost:3000/app/", "origins": ["https://shop.test/"] });
    for url in ["https://shop.test/a?b#c", "HTTPS://Shop.Test:443/a?b#c", "shop.test/a?b#c"] {
        assert_eq!(open(&config, url).unwrap(), "http://localhost:3000/a?b#c");
    }
    assert_eq!(open(&config, "https://shop.test").unwrap(), "http://localhost:3000/");
    for url in [
        "http://shop.test/",
        "https://shop.test:8443/",
        "https://shop.test.other.test/",
        "https://my.shop.test/",
        "https://shop.test@other.test/",
        "https://other.test\\@shop.test/",
        "https://other.test/?next=https://shop.test/",
    ] {
        assert_eq!(open(&config, url).unwrap(), url);
    }
}

#[test]
fn a_relative_url_without_a_base_is_refused() {
    for url in ["/login", "../a", "?q=1", "#top", "index.html", ""] {
        assert!(open(&json!({}), url).unwrap_err().ends_with("or set BASE_URL."), "{url}");
    }
    assert_eq!(open(&json!({}), "intranet/wiki").unwrap(), "intranet/wiki");
}

#[test]
fn a_new_tab_is_resolved_unless_it_is_blank() {
    let tab = |url| {
        send(
            json!({ "url": "http://app.test" }),
            "browser_tabs",
            json!({ "action": "new", "url": url }),
        )
    };
    assert_eq!(tab("/a").unwrap(), "http://app.test/a");
    assert_eq!(tab("").unwrap(), "");
}

#[test]
fn the_setting_wins_and_a_bad_one_only_fails_the_calls_that_need_it() {
    let config = json!({ "url": "http://app.test", "origins": ["https://shop.test"] });
    testing::set_setting("base-url", "http://staging.test");
    assert_eq!(open(&config, "/a").unwrap(), "http://staging.test/a");

    testing::set_setting("base-url", "/");
    assert_eq!(open(&config, "https://other.test").unwrap(), "https://other.test");
    for url in ["/a", "https://shop.test/a"] {
        assert!(open(&config, url).unwrap_err().starts_with("BASE_URL must be a URL"));
    }
}

#[test]
fn bad_config_names_its_key() {
    let problem =
        |config| BaseUrl::new(serde_json::from_value(config).unwrap()).err().unwrap().to_string();
    assert!(problem(json!({ "url": "ftp://app.test" })).starts_with("`url` must be a URL"));
    assert!(
        problem(json!({ "origins": ["https://shop.test/a"] })).ends_with("Use https://shop.test.")
    );
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn a_changed_url_is_always_on_the_base(url in r"([/\\.:@?#\[\] é]|a|80|shop.test|https://){0,8}") {
        let config = json!({ "url": "http://app.test/a/", "origins": ["https://shop.test"] });
        let opened = open(&config, &url).unwrap();
        let names_host = url.trim().starts_with("//");
        prop_assert!(names_host || opened == url || opened.starts_with("http://app.test/"), "{opened}");
    }
}
