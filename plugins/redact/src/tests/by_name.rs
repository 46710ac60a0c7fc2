use super::*;

fn type_into(target: &str, text: &str) -> Reply {
    testing::add_secret("APP", "s3cret-value", ORIGIN);
    open(&[("f1e1", false, ""), ("f1e9", true, "")]);
    run(&mut plugin(), "browser_type", json!({"target": target, "text": text}), |call| {
        log::info(call.arguments()["text"].as_str().unwrap());
        Reply::new(format!("The page says {}", call.arguments()["text"]))
    })
}

#[test]
fn a_secret_is_typed_but_not_seen() {
    let reply = type_into("e1", "{{secret:APP}}");
    assert_eq!(testing::log(), ["Info: s3cret-value"]);
    assert_eq!(reply.text(), "The page says \"[redacted]\"");
    assert_eq!(public(&reply), ["/text"]);

    assert!(public(&type_into("e1", "pin{{secret: APP }}")).is_empty());
    assert_eq!(testing::log()[1], "Info: pins3cret-value");
}

#[test]
fn nothing_is_typed_unless_the_fields_own_origin_is_allowed() {
    for (target, text, reason) in [
        ("e9", "{{secret:APP}}", "not allowed on https://other.test"),
        ("e0", "{{secret:APP}}", "whose site is known"),
        ("e1", "{{secret:APPP}}", "These are configured: APP."),
        ("e1", "{{secret:APP", "is missing"),
    ] {
        let reply = type_into(target, text);
        assert!(reply.is_error() && reply.text().contains(reason), "{}", reply.text());
    }
    assert!(testing::log().is_empty());
}

#[test]
fn names_are_offered_once_at_the_first_field_of_their_site() {
    testing::add_secret("APP", "s3cret-value", ORIGIN);
    let mut plugin = plugin();
    let mut visit = |url: &str, tree: &str| {
        let answer = |_: &Call| {
            let reply = with_part(TREE, tree);
            reply.put(&Page { url: url.into(), ..Page::default() }).unwrap();
            reply
        };
        run(&mut plugin, "browser_navigate", json!({}), answer).text()
    };
    assert_eq!(visit("https://other.test/", "- textbox"), "Done.");
    assert_eq!(visit("https://app.test/", "- link"), "Done.");
    let offer = "Secrets you can type here: {{secret:APP}}\nDone.";
    assert_eq!(visit("https://app.test/in?a=/b", "- textbox"), offer);
    assert_eq!(visit("https://app.test/in", "- textbox"), "Done.");
}
