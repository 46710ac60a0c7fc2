use pwproxy_sdk::{Value, json, serde_json, testing};

use super::*;

fn opens(config: Value, url: &str) -> bool {
    let call = testing::call("browser_navigate", json!({ "url": url }));
    let mut policy: UrlPolicy = testing::plugin(config);
    !policy.handle(call, &mut |_: &Call| Reply::new("Opened.")).unwrap().is_error()
}

#[test]
fn only_allowed_hosts_are_opened() {
    let config = json!({ "allow": ["example.org", "*.example.org"], "deny": ["hr.example.org"] });
    for url in ["https://example.org/a", "http://a.b.example.org:81", "example.org", "about:blank"]
    {
        assert!(opens(config.clone(), url), "{url}");
    }
    for url in ["https://hr.example.org", "https://notexample.org", "https://example.org@a.test"] {
        assert!(!opens(config.clone(), url), "{url}");
    }
}

#[test]
fn no_spelling_hides_a_denied_host() {
    for url in [
        "HTTPS://Denied.Test./",
        " https:\\\\denied.test\\@example.org",
        "https://den\tied%2Etest",
        "https://ｄenied.test",
        "//denied.test",
        "http://0xC0000201/",
        "view-source:https://denied.test",
        "javascript:location='https://denied.test'",
    ] {
        assert!(!opens(json!({ "deny": ["denied.test", "192.0.2.1"] }), url), "{url}");
    }
}

#[test]
fn a_pattern_that_cannot_match_is_refused() {
    for pattern in ["https://example.org", "example.org/admin", "example.org:80", "ex*.org", ""] {
        assert!(serde_json::from_value::<Pattern>(json!(pattern)).is_err(), "{pattern}");
    }
}
