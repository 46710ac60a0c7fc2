use crate::{Policy, matches_glob, nearest, quote};

#[test]
fn the_nearest_name_is_a_plausible_one() {
    let tools = ["browser_click", "browser_close", "browser_navigate", "browser_navigate_back"];
    assert_eq!(nearest("browser_clikc", tools), Some("browser_click"));
    assert_eq!(nearest("Navigate", tools), Some("browser_navigate"));
    assert_eq!(nearest("browser_back", tools), Some("browser_navigate_back"));
    assert_eq!(nearest("browser_scroll", tools), None);
    assert_eq!(nearest("", tools), None);
}

#[test]
fn echoed_text_is_one_short_line() {
    assert_eq!(quote("a\nref_id: 1\u{2028}"), r#""a\nref_id: 1 ""#);
    assert_eq!(quote(&"é".repeat(1000)).chars().count(), 67);
}

#[test]
fn globs_match_whole_names() {
    for glob in ["*", "browser_*", "*_cl?ck", "b*r*k*", "browser_click"] {
        assert!(matches_glob(glob, "browser_click"), "{glob}");
    }
    for glob in ["", "browser", "click", "*_cl?k", "x*", "browser_click?"] {
        assert!(!matches_glob(glob, "browser_click"), "{glob}");
    }
}

#[test]
fn a_policy_survives_the_hint_and_a_damaged_one_permits_nothing() {
    let policy = Policy { allow: Some(vec!["a*".into()]), hide: vec!["ab".into()], also: vec![] };
    assert_eq!(["aa", "ab", "b"].map(|tool| policy.permits(tool)), [true, false, false]);
    assert_eq!(Policy::from_hint(Some(&policy.to_hint())), policy);
    assert!(Policy::from_hint(None).permits("a"));
    let two = Policy::from_hint(Some(r#"{"hide":["a"],"also":[{"allow":["a","b"],"hide":[]}]}"#));
    assert_eq!(["a", "b", "c"].map(|tool| two.permits(tool)), [false, true, false]);
    assert!(!Policy::from_hint(Some("[]")).permits("a"));
}

#[test]
fn an_echoed_text_holds_no_ref() {
    assert_eq!(crate::quote("a [ref=e1]"), r#""a [ref\=e1]""#);
}
