use crate::address::{matches, pattern_for, relative};

#[test]
fn a_pattern_checks_only_what_it_names() {
    let url = "http://h:1/app/caf%C3%A9/7?q=a#/list";
    for (pattern, fits) in [
        ("/app/café/*", true),
        ("/café/7", true),
        ("/café", false),
        ("/café/7?q=*", true),
        ("/café/7?q=b", false),
        ("/café/7#/list", true),
        ("/café/7#/done", false),
        ("http://h:1/app/*/7", true),
        ("http://h:2/*", false),
        ("*/7*7", false),
    ] {
        assert_eq!(matches(pattern, url, Some("http://h:1/app")), fits, "{pattern}");
    }
    assert!(matches("about:blank", "about:blank", None));
}

#[test]
fn a_recorded_pattern_leaves_out_what_the_next_run_changes() {
    for (url, wanted) in [
        ("http://h/v2/users/217/change/?next=1#top", "/v2/users/*/change/"),
        ("http://h/orders/3f2a9c1e-77b0-4c1d-9e55-0a1b2c3d4e5f", "/orders/*"),
        ("http://h#/todos/12?tab=1", "/#/todos/*"),
    ] {
        assert_eq!(pattern_for(url, Some("http://h")).unwrap(), wanted);
        assert!(matches(wanted, url, None), "{url}");
    }
}

#[test]
fn a_url_is_under_a_base_only_at_a_boundary() {
    assert_eq!(relative("http://h:80/app?x", "http://h:80/app/").unwrap(), "/?x");
    assert_eq!(relative("http://h:8000/", "http://h:80"), None);
    assert_eq!(relative("http://h/application", "http://h/app"), None);
    assert_eq!(relative("http://h//other.test/", "http://h"), None);
}
