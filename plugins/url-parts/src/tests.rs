use super::*;

#[test]
fn any_text_is_split_as_it_was_written() {
    for parts in [
        ["HTTP://h:80", "", "", ""],
        ["http://*.test", "/{{id}}/a b|é", "?", "#"],
        ["http://h", "", "", "#/list?tab=1"],
        ["file://", "/srv/a.html", "", ""],
        ["", "about:blank", "", "#top"],
        ["", "blob:http://h/1", "", ""],
        ["", "//h/a", "", ""],
        ["", "/go", "?to=http://h/?a", ""],
        ["", "", "", ""],
    ] {
        let text = parts.concat();
        let Url { origin, path, query, fragment, .. } = Url::split(&text);
        assert_eq!([origin, path, query, fragment], parts);
    }
}

#[test]
fn a_login_ends_at_the_last_at_sign_before_the_path() {
    let url = Url::split("https://ann:p@ss@[::1]:8443/@bob");
    assert_eq!((url.login(), url.host()), (Some("ann:p@ss"), "[::1]:8443"));
    assert_eq!(Url::split("https://h?to=a@b").login(), None);
}

#[test]
fn only_a_url_of_the_same_origin_is_shortened() {
    assert_eq!(shortened("http://h:80/a?b", "http://h:80/page"), "/a?b");
    for url in ["http://h:8000/a", "https://h:80/a"] {
        assert_eq!(shortened(url, "http://h:80/page"), url);
    }
}

#[test]
fn joining_never_leaves_the_origin() {
    assert_eq!(join("http://h/a/b", "//other.test/c"), "http://h//other.test/c");
    assert_eq!(join("http://h/a/b", ".x:y"), "http://h/a/.x:y");
}
